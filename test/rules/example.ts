// Compiles the example on a rule's page, and other Swift code, with the installed compiler.
import { join } from "node:path";
import { advise } from "../../src/index.ts";
import type { AdviceRule } from "../../src/model/kinds.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";

type AdviseOptions = Parameters<typeof advise>[1];
type AdviceReport = Awaited<ReturnType<typeof advise>>;

/** A package in which the module `App` depends on the module `Kit`. */
export const TWO_MODULE_MANIFEST = `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "P", targets: [.target(name: "Kit"), .target(name: "App", dependencies: ["Kit"])])
`;

const MARKER = /\s*\/\/ reported$/;

export function createPackage(kit: string, app: string, manifest = TWO_MODULE_MANIFEST): string {
  return createDirectory({
    "Package.swift": manifest,
    "Sources/Kit/Kit.swift": kit,
    "Sources/App/App.swift": app,
  });
}

/** Runs `advise` on `source` as one file, or as the module `Kit` of a package if `appSource` is given. */
function adviseOnSource(
  source: string,
  appSource?: string,
  options: AdviseOptions = {},
): Promise<AdviceReport> {
  return appSource === undefined
    ? advise([join(createDirectory({ "Example.swift": source }), "Example.swift")], options)
    : advise([createPackage(source, appSource)], { ...options, cache: createDirectory() });
}

/** Returns the subjects that `rule` reports in the single file `source`. */
export async function listSubjects(rule: AdviceRule, source: string): Promise<string[]> {
  const { advice } = await adviseOnSource(source);
  return advice.filter((suggestion) => suggestion.rule === rule).map(({ subject }) => subject);
}

/** Returns the messages of `rule` for the single file `source`. */
export async function listMessages(rule: AdviceRule, source: string): Promise<string[]> {
  const { advice } = await adviseOnSource(source);
  return advice.filter((suggestion) => suggestion.rule === rule).map(({ message }) => message);
}

function listCodeBlocks(markdown: string, language: string): string[] {
  return [...markdown.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(
    ([, code = ""]) => code,
  );
}

/** Returns the lines of `diff` that start with `sign`, without that sign and without the marker comment. */
function listChangedLines(diff: string, sign: "+" | "-"): string[] {
  return diff
    .split("\n")
    .filter((line) => line.startsWith(sign) && !line.startsWith(sign.repeat(3)))
    .map((line) => line.slice(1).replace(MARKER, ""));
}

/** Returns a diff of the safe fixes in `advice`, each edit within one line. The patch omits a fix that needs a timed run. */
function createTimedDiff(advice: AdviceReport["advice"]): string {
  return advice
    .flatMap(({ fix }) => (fix?.safety === "safe" ? fix.edits : []))
    .map(({ file, line, column, remove, insert }) => {
      const text = readText(file).split("\n")[line - 1] ?? "";
      return `-${text}\n+${text.slice(0, column - 1)}${insert}${text.slice(column - 1 + remove.length)}\n`;
    })
    .join("");
}

interface ExampleResult {
  /** The advice of all rules, as `rule: line of source`. */
  reported: string[];
  /** The lines that the automatic fix removes and adds. */
  removed: string[];
  added: string[];
}

/**
 * Runs the example in `docs/rules/${rule}.md`: one `swift` block, or one for each of the modules `Kit` and `App`.
 * The expected result has the lines that end in `// reported`, and the page's `diff` block as the automatic fix.
 */
export async function runExample(
  rule: AdviceRule,
  options?: AdviseOptions,
): Promise<{ actual: ExampleResult; expected: ExampleResult }> {
  const page = readText(`docs/rules/${rule}.md`);
  const sources = listCodeBlocks(page, "swift");
  const [source = "", appSource] = sources;
  const markedLines = sources.flatMap((text) => text.split("\n")).filter((line) => MARKER.test(line));
  if (markedLines.length === 0)
    throw new Error(`The example of ${rule} has no line that ends in "// reported".`);
  const { advice, patch } = await adviseOnSource(source, appSource, options);
  const createResult = (reported: string[], diff: string): ExampleResult => ({
    reported: reported.toSorted(),
    removed: listChangedLines(diff, "-"),
    added: listChangedLines(diff, "+"),
  });
  return {
    actual: createResult(
      advice.map(
        ({ rule: name, location }) =>
          `${name}: ${location && readText(location.file).split("\n")[location.line - 1]}`,
      ),
      patch || (page.includes("```diff") ? createTimedDiff(advice) : ""),
    ),
    expected: createResult(
      markedLines.map((line) => `${rule}: ${line}`),
      listCodeBlocks(page, "diff").join(""),
    ),
  };
}
