import { basename, resolve } from "node:path";
import { SilDispatchError } from "../../../base/errors.ts";
import { findCommonDirectory, getDisplayPath } from "../../../base/paths.ts";
import { getDriverFlags, parseArguments } from "../../flags.ts";
import { getTargetModuleName } from "../../module-name.ts";
import { expandResponseFiles } from "../../response-file.ts";
import { getAnalysisFlags, isLinkerInput, takesValue } from "../../swift-arguments.ts";
import type { Command, ReplayJob } from "./command.ts";
import { splitCxxArguments } from "./cxx-arguments.ts";
import { markExternalPackages } from "./external-packages.ts";
import { isCxxTest, isSwiftTest, SourceClassifier } from "./source-classifier.ts";
import type { BuildOptions } from "../../options.ts";

/** A placeholder for the module cache path, replaced once the cache directory is known. */
export const MODULE_CACHE_PLACEHOLDER = "<cache>/ModuleCache";
const getFlagValue = (flags: readonly string[], name: string): string | undefined =>
  flags.includes(name) ? flags[flags.lastIndexOf(name) + 1] : undefined;

export function parseReplayJob(command: Command): ReplayJob {
  const { language, directory } = command;
  const expanded = expandResponseFiles(command.args, directory);
  const isResponseFile = (arg: string): boolean => /^@(?!(?:rpath|\w+_path)\b)./.test(arg);
  const missing = expanded.find(isResponseFile)?.slice(1);
  const args = expanded.filter((arg) => !isResponseFile(arg));
  const driverFlags = getDriverFlags(args);
  const triple =
    getFlagValue(driverFlags, "-target") ??
    driverFlags.find((flag) => flag.startsWith("--target="))?.split("=")[1];
  const common = { ...command, missingResponseFile: missing, triple, leftOut: undefined };
  if (language === "cxx") {
    const { flags, source = "" } = splitCxxArguments(args);
    return { ...common, module: null, flags, sources: [resolve(directory, source)], isWholeModule: false };
  }
  const flags = getAnalysisFlags(args, MODULE_CACHE_PLACEHOLDER);
  const isSource = (flag: string): boolean => flag.endsWith(".swift") && !flag.startsWith("-");
  const base = resolve(directory, getFlagValue(driverFlags, "-working-directory") ?? ".");
  const wholeModule = driverFlags.findLast((flag) =>
    /^-(?:wmo|(?:no-)?whole-module-optimization)$/.test(flag),
  );
  return {
    ...common,
    module: getFlagValue(driverFlags, "-module-name") ?? "main",
    flags: parseArguments(flags).flatMap(({ text, forwarder, words }, index, parsed) => {
      const isValue = forwarder !== undefined || takesValue(parsed[index - 1]?.text);
      return isValue || !(isSource(text) || isLinkerInput(text)) ? words : [];
    }),
    sources: flags.filter(isSource).map((file) => resolve(base, file)),
    isWholeModule: wholeModule !== undefined && !wholeModule.startsWith("-no-"),
  };
}

export const getJobName = ({ module, sources }: ReplayJob): string =>
  module ?? getDisplayPath(sources[0] ?? "");

/**
 * Returns a triple such as `arm64-apple-ios17.0-simulator` without its OS version, which can differ between the
 * modules of one app.
 */
export const getPlatform = ({ triple = "" }: Pick<ReplayJob, "triple">): string =>
  triple.replace(/(?<=-[a-z]+)[\d.]+(?=-|$)/, "");

/** Returns true for SwiftPM's second build of a module, which a plugin or a macro uses on the host. */
const isForHost = ({ args }: Command): boolean =>
  args.some((arg) => /[\\/]Modules-tool(?:[\\/]|$)/.test(arg));

/**
 * Returns one job for each module or C++ file. Prefers, in order: a non-host build, `requestedTriple`, the platform
 * of the product (the last module built), and arm64.
 */
function chooseTriples(
  allJobs: ReplayJob[],
  requestedTriple: string | undefined,
  notes: string[],
): ReplayJob[] {
  const triples = new Set(allJobs.flatMap(({ triple }) => triple ?? []));
  if (
    requestedTriple !== undefined &&
    triples.size > 0 &&
    !allJobs.some((job) => getPlatform(job) === getPlatform({ triple: requestedTriple }))
  )
    throw new SilDispatchError(
      `The build has no command for ${requestedTriple}. Choose from ${[...triples].join(", ")}.`,
    );
  const getSystem = (job: ReplayJob): string => getPlatform(job).replace(/^[^-]*/, "");
  const product = allJobs.findLast(({ language }) => language === "swift") ?? allJobs.at(-1);
  const getRank = (job: ReplayJob): number =>
    8 * Number(!isForHost(job)) +
    4 * Number(getPlatform(job) === getPlatform({ triple: requestedTriple })) +
    2 * Number(product !== undefined && getSystem(job) === getSystem(product)) +
    Number(job.triple?.startsWith("arm64-") ?? false);
  const chosen = [...Map.groupBy(allJobs, getJobName).values()].map((candidates) => ({
    job: candidates.reduce((best, job) => (getRank(job) >= getRank(best) ? job : best)),
    builtTriples: new Set(candidates.filter((job) => !isForHost(job)).map(({ triple }) => triple)),
  }));
  const multiTripleJobs = chosen.filter(({ job, builtTriples }) => builtTriples.size > 1 && !job.leftOut);
  for (const [triple, group] of Map.groupBy(multiTripleJobs, ({ job }) => job.triple)) {
    const others = new Set(
      group.flatMap(({ builtTriples }) => [...builtTriples].filter((other) => other !== triple)),
    );
    const names = new Set(group.map(({ job }) => job.module ?? "C++"));
    notes.push(
      `${triple} was chosen for ${[...names].join(", ")}. The build also has ${[...others].join(", ")}: to choose, pass -target after --.`,
    );
  }
  return chosen.map(({ job }) => job);
}

function markExcludedJobs(jobs: ReplayJob[], classifier: SourceClassifier): void {
  const macros = new Set(
    jobs.flatMap(({ flags }) => flags.flatMap((flag) => /\/.*#([\w,]+)$/.exec(flag)?.[1]?.split(",") ?? [])),
  );
  const userFiles = jobs.flatMap(({ sources }) => sources).filter((file) => !classifier.classifyFile(file));
  const root = findCommonDirectory(userFiles);
  for (const job of jobs) {
    const { module, target, flags } = job;
    const sources = job.sources.length > 0 ? job.sources : (target?.sampleSources ?? []);
    // A fallback for a job with no known source: Xcode and SwiftPM both suppress the warnings of a fetched package.
    const isLikelyFetched =
      basename(job.directory) === "Pods" ||
      (flags.includes("-suppress-warnings") && flags.includes("-DSWIFT_PACKAGE"));
    const isTest =
      target?.isTestBundle ||
      (module === null ? isCxxTest(sources[0] ?? "", root) : isSwiftTest(module, sources));
    job.leftOut =
      sources.length === 0 && isLikelyFetched ? "dependency" : classifier.classifySources(sources);
    if (isTest) job.leftOut ??= "test";
    if (isForHost(job) || macros.has(module ?? "")) job.leftOut ??= "tool";
  }
}

function isNamed({ module, target }: ReplayJob, name: string): boolean {
  return target?.name === name || module === getTargetModuleName(name);
}

export interface JobSelection {
  /** One job for each Swift module or C++ file. */
  jobs: ReplayJob[];
  /** The jobs of the targets that the user named, or else all jobs of user code. */
  selected: ReplayJob[];
  notes: string[];
  classifier: SourceClassifier;
}

/**
 * Parses `commands` into jobs and selects those to analyze. `projectDirectory` is undefined for a log, which does
 * not name its project.
 */
export function selectReplayJobs(
  commands: Command[],
  { flags = [], targets = [] }: BuildOptions,
  projectDirectory?: string,
): JobSelection {
  const allJobs = commands.map(parseReplayJob);
  const [classifier, notes]: [SourceClassifier, string[]] = [new SourceClassifier(), []];
  markExcludedJobs(allJobs, classifier);
  const packageNotes = markExternalPackages(allJobs, projectDirectory);
  if (targets.length === 0) notes.push(...packageNotes);
  const jobs = chooseTriples(allJobs, getFlagValue(getDriverFlags(flags), "-target"), notes);
  const unknown = targets.find((name) => !jobs.some((job) => isNamed(job, name)));
  if (unknown !== undefined) {
    const modules = jobs.flatMap(({ module }) => module ?? []).sort();
    const choice = modules.length > 0 ? `Choose from ${modules.join(", ")}.` : "It names no targets.";
    throw new SilDispatchError(`The build has no target ${unknown}. ${choice}`);
  }
  const selectedJobs = jobs.filter((job) =>
    targets.length > 0 ? targets.some((name) => isNamed(job, name)) : !job.leftOut,
  );
  return { jobs, selected: selectedJobs, notes, classifier };
}
