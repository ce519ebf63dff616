import { Option, type Command } from "commander";
import { serializeJsonLines } from "../base/json.ts";
import { listSites } from "../commands/report.ts";
import { serializeReport } from "../render/json/report.ts";
import type { SiteListing } from "../model/results.ts";
import { createListingView } from "../render/views/report.ts";
import { GROUPINGS, type Grouping, type Renderer } from "../render/options.ts";
import { createSharedRenderers } from "../render/shared-formats.ts";
import {
  addFilterOptions,
  addFromOption,
  addOutputOptions,
  addProfileOptions,
  addToolchainOptions,
  LISTED_KINDS,
  createSiteFilter,
  formatFromOption,
  type FilterFlags,
  type FromFlags,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

interface ReportFlags extends ToolchainFlags, FilterFlags, FromFlags, OutputFlags {
  all?: boolean;
  full?: boolean;
  summary?: boolean;
  source?: boolean;
  targets?: boolean;
  groupBy?: Grouping;
}

const FORMATS: Record<string, Renderer<SiteListing>> = {
  text: async (...args) => (await import("../render/text/report.ts")).renderReportText(...args),
  json: (result, { summary }) =>
    serializeJsonLines(serializeReport(summary ? { ...result, listing: "none", sites: [] } : result)),
  ...createSharedRenderers(createListingView),
};

const HELP = `
Optimization:
  -O, -Osize, -Onone, -Ounchecked and -wmo mean what they mean to swiftc, and show dispatch
  after the optimizer. With none, the report shows dispatch as written. Flags after -- go to
  the compiler.

Examples:
  sil-dispatch Dog.swift                      how each call is dispatched
  sil-dispatch Dog.swift --source             the same, marked in the source
  sil-dispatch Sources/App -O -wmo --dynamic  what stays dynamic in a release build
  sil-dispatch . --from Mixer.render          every site that one function can reach
  sil-dispatch . --run "App --size 9"         the sites that a real run spends its time on
  sil-dispatch . --test testLargeLedger       the same for a test, so a library needs no driver
  sil-dispatch . --format html --output d.html  a whole package, as one page
  sil-dispatch App.xcodeproj --scheme App -O  an Xcode project's release build
  sil-dispatch --commands build.log           the modules in a build's log
  sil-dispatch App.swift -- -D DEBUG          more flags for swiftc
  sil-dispatch saved.sil --json               saved SIL needs no compiler
  swiftc -emit-sil Dog.swift | sil-dispatch -`;

export function defineReportCommand(command: Command, session: Session): void {
  command
    .usage("[options] <inputs...> [-- compiler flags]")
    .argument(
      "[inputs...]",
      "Swift files, a directory of them, a package, an Xcode project, SIL, C++ files, LLVM IR, or - for standard input",
    );
  addFilterOptions(command, LISTED_KINDS);
  addFromOption(command);
  command.option("--all", "every call instruction, with those that the compiler wrote");
  addProfileOptions(command);
  addOutputOptions(command, FORMATS);
  command
    .option("--full", "list every call of a large report, static ones too")
    .option("--summary", "totals alone")
    .addOption(
      new Option("--targets", "list the functions that each dynamic call can reach").conflicts([
        "source",
        "groupBy",
      ]),
    )
    .addOption(new Option("--source", "print the source with each call marked").conflicts("summary"))
    .addOption(
      new Option("--group-by <key>", "how to group the text report").choices(GROUPINGS).conflicts("source"),
    );
  addToolchainOptions(command);
  command.addHelpText("after", HELP).action(async (inputs: string[], flags: ReportFlags) => {
    if (inputs.length === 0 && flags.commands === undefined && !flags.dryRun) command.help({ error: true });
    const reportOptions = {
      ...createSiteFilter(flags),
      all: flags.all,
      from: flags.from,
      explains: flags.format === "html" && !flags.summary,
    };
    await runCommand(session, flags, {
      inputs,
      filterOptions: formatFromOption(flags),
      formats: FORMATS,
      execute: (options) => listSites(inputs, { ...options, ...reportOptions }),
    });
  });
}
