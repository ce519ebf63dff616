import { basename, resolve } from "node:path";
import { getDisplayPath, isInside } from "../../base/paths.ts";
import { redactDefineValues } from "../../base/redaction.ts";
import { getBuildMode, DEBUG_INFO_FLAGS, getDriverFlags } from "../flags.ts";
import { resolveSourcePath, type CompileJob, type Driver } from "../jobs.ts";
import { guessModuleName } from "../module-name.ts";
import { findOmittedSource } from "./omitted-sources.ts";

/** The driver for loose Swift files, which are compiled as one module. */
export const planSwiftFiles: Driver = async (input, context) => {
  const { paths, directory } = input;
  const omitted = await context.runOnce(`omitted ${paths.join("\0")}`, () => findOmittedSource(input));
  if (omitted !== undefined)
    context.incompleteReasons.push(
      `The input omits ${getDisplayPath(omitted)}, which can change how its calls are dispatched. Pass the whole directory or package.`,
    );
  const mode = getBuildMode(context.flags ?? []);
  const driverFlags = getDriverFlags(mode.flags);
  const explicitModuleName = driverFlags.includes("-module-name")
    ? driverFlags[driverFlags.lastIndexOf("-module-name") + 1]
    : undefined;
  const module = explicitModuleName ?? (await guessModuleName(paths, directory));
  // Whole-module mode does not change SILGen output, and needs one compiler process instead of one per file.
  // Embedded Swift requires it.
  const addsWholeModuleFlag =
    !mode.isWholeModule &&
    ((paths.length > 1 && mode.emit === "-emit-silgen") || driverFlags.includes("Embedded"));
  const flags = [
    mode.emit,
    ...mode.flags,
    ...(addsWholeModuleFlag ? ["-wmo"] : []),
    ...(explicitModuleName === undefined ? ["-module-name", module] : []),
    ...DEBUG_INFO_FLAGS,
  ];
  const isOneOutput = paths.length > 1 && (addsWholeModuleFlag || mode.isWholeModule);
  const outputs = (isOneOutput ? [module] : paths.map((path) => basename(path, ".swift"))).map(
    (name) => `${name}.sil`,
  );
  const sources = paths.map((path) => resolveSourcePath(context, path));
  return [{ language: "swift", module, sources, flags, title: mode.title, outputs, directory: directory }];
};

const IR_FLAGS = [
  "-S",
  "-emit-llvm",
  "-gline-tables-only",
  // Preserves the mangled names of inlined functions, and distinguishes calls on the same line.
  "-fdebug-info-for-profiling",
  // Annotates each virtual call with its static class. As a driver flag it would require -flto, which changes
  // optimization.
  "-Xclang",
  "-fwhole-program-vtables",
  "-Xclang",
  "-flto-unit",
];

interface CxxFile extends Pick<CompileJob, "flags" | "title" | "cwd" | "isExcluded"> {
  source: string;
}

/** Returns one compile job for each of the C++ `files`. */
export function createCxxJobs(files: CxxFile[]): CompileJob[] {
  const byName = Map.groupBy(files, ({ source }) => basename(source));
  return files.map(({ source, flags, title, cwd, isExcluded }, index) => {
    const prefix = byName.get(basename(source))?.length === 1 ? "" : `${index + 1}-`;
    const systemDirectories = flags
      .flatMap((flag, flagIndex) =>
        flag.startsWith("-isystem") ? flag.slice(8) || (flags[flagIndex + 1] ?? []) : [],
      )
      .map((directory) => resolve(cwd ?? ".", directory));
    return {
      language: "cxx",
      module: null,
      sources: [source],
      flags: [...IR_FLAGS, ...flags],
      cwd,
      title,
      outputs: [`${prefix}${basename(source)}.ll`],
      isExcluded: (file) =>
        isExcluded?.(file) || systemDirectories.some((directory) => isInside(directory, file)),
    };
  });
}

export const planCxxFiles: Driver = async ({ paths }, { flags = [] }) => {
  const level = flags.some((flag) => flag.startsWith("-O")) ? [] : ["-O0"];
  const title = [...level, ...redactDefineValues(flags)].join(" ");
  return createCxxJobs(paths.map((source) => ({ source, flags: [...flags], title })));
};
