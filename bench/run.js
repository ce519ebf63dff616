// npm run bench [-- [--reference <built checkout>] [--cached-only] <SIL file | directory of Swift sources | package> …]
// Times whole processes. The two sides of each ratio alternate, and the median of each side is reported.
import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { cpus, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { generateModule, generatePackage, MODULE } from "./generate.js";

const { values: options, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: {
    // Another built checkout of this project, which is timed on first reports and on SIL files too.
    reference: { type: "string" },
    // Skips the first reports and the builds of a package.
    "cached-only": { type: "boolean" },
    rounds: { type: "string", default: "3" },
  },
});

const SPLIT_LINES = resolve("bench/split-lines.js");
const PEAK_MEMORY = resolve("bench/peak-memory.cjs");
const SWIFTC = process.env.SWIFT_EXEC || "swiftc";
/** About 100 MB of SIL. */
const LARGE_FEATURE_COUNT = 510;
const SMALL_FEATURE_COUNT = 60;
const PACKAGE_SIZE = { moduleCount: 4, featuresPerModule: 25 };
const ROUND_COUNT = 5;
const FIRST_REPORT_ROUND_COUNT = Number(options.rounds);

const temporaryDirectory = mkdtempSync(join(tmpdir(), "sil-dispatch-bench-"));
const cacheDirectory = join(temporaryDirectory, "cache");
// Loading extra certificates more than doubles Node's startup time, which would lower every ratio.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, SIL_DISPATCH_CACHE: cacheDirectory };

/** Returns a function that runs `program` and returns its wall time and peak memory. */
const createCommand = (program, args) => () => {
  const start = performance.now();
  const { status, stderr, output } = spawnSync(program, args, {
    env,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${program} ${args.slice(0, 5).join(" ")} failed:\n${String(stderr)}`);
  return { seconds: (performance.now() - start) / 1000, megabytes: Number(output[3]) / 1024 };
};

function getCliPath(checkout) {
  const { bin } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  return resolve(checkout, bin["sil-dispatch"]);
}

const createNodeCommand = (...args) => createCommand(process.execPath, args);
const createCheckoutCommand = (checkout, ...args) =>
  createNodeCommand("--require", PEAK_MEMORY, getCliPath(checkout), ...args, "--json");
const createCliCommand = (...args) => createCheckoutCommand(".", ...args);
const listReferenceCommands = (...args) =>
  options.reference ? [createCheckoutCommand(options.reference, ...args)] : [];

/** Runs `commands` in turn `roundCount` times, and returns the median measurement of each. */
function measureInterleaved(roundCount, ...commands) {
  const rounds = Array.from({ length: roundCount }, () => commands.map((command) => command()));
  return commands.map(
    (_, index) => rounds.map((round) => round[index]).sort((a, b) => a.seconds - b.seconds)[roundCount >> 1],
  );
}

function printRow(label, result, detail = "") {
  console.log(`${label.padEnd(60)}${result.padStart(8)}  ${detail}`);
}

function printRatio(label, measured, baseline) {
  const ratio = measured.seconds / baseline.seconds;
  printRow(
    label,
    `${ratio.toFixed(ratio < 3 ? 2 : 1)}x`,
    `${measured.seconds.toFixed(2)} s against ${baseline.seconds.toFixed(2)} s`,
  );
}

const printMemory = (label, { megabytes }) => printRow(label, `${Math.round(megabytes)} MB`);
const formatSize = (file) => `${Math.round(statSync(file).size / 1e6)} MB`;

function measureSilFile(file) {
  const [measured, splitting, reference] = measureInterleaved(
    ROUND_COUNT,
    createCliCommand(file),
    createNodeCommand(SPLIT_LINES, file),
    ...listReferenceCommands(file),
  );
  printRatio(`--json on ${formatSize(file)}, against splitting lines`, measured, splitting);
  printMemory("  peak memory", measured);
  if (reference) {
    printRatio("  against the reference", measured, reference);
    printMemory("  peak memory of the reference", reference);
  }
  return measured;
}

function readReport(...args) {
  const path = join(temporaryDirectory, "report.json");
  createCliCommand(...args, "--output", path)();
  return JSON.parse(readFileSync(path, "utf8"));
}

/** Prints the time that the tool adds to the same compile run alone. */
function measureModule(directory) {
  for (const flags of [[], ["-O", "-wmo"]]) {
    const [build] = readReport(directory, ...flags).builds;
    const output = join(temporaryDirectory, "alone.sil");
    const [total, compile] = measureInterleaved(
      ROUND_COUNT,
      createCliCommand(directory, ...flags),
      createCommand(SWIFTC, [...build.flags, ...build.sources, "-o", output]),
    );
    printRow(
      `added time on ${build.module} ${flags.join(" ") || "as written"}`,
      `${Math.round((total.seconds / compile.seconds - 1) * 100)}%`,
      `${total.seconds.toFixed(2)} s against ${compile.seconds.toFixed(2)} s`,
    );
  }
}

/** Returns a command that removes `stateDirectory` before it runs `command`. */
const createColdCommand = (stateDirectory, command) => () => {
  rmSync(stateDirectory, { recursive: true, force: true });
  return command();
};

/** Compares reports with `swift build`: first with no cache and no build directory, then with nothing changed. */
function measureReports(directory, name) {
  const buildDirectory = join(temporaryDirectory, "products");
  const swift = basename(SWIFTC) === SWIFTC ? "swift" : join(dirname(SWIFTC), "swift");
  const buildFlags = ["-c", "release", "--package-path", directory, "--scratch-path", buildDirectory];
  const build = createCommand(swift, ["build", ...buildFlags]);
  const modes = [
    { mode: "as written", args: [directory] },
    { mode: "with -O", args: [directory, "-O"] },
  ];
  const reports = modes.map(({ args }) => createCliCommand(...args));
  const references = modes.flatMap(({ args }) => listReferenceCommands(...args));
  const [firstBuild, ...firstReports] = measureInterleaved(
    FIRST_REPORT_ROUND_COUNT,
    createColdCommand(buildDirectory, build),
    ...[...references, ...reports].map((command) => createColdCommand(cacheDirectory, command)),
  );
  for (const [index, { mode }] of modes.entries()) {
    const measured = firstReports[references.length + index];
    printRatio(`${name}: first report ${mode}, against its build`, measured, firstBuild);
    if (options.reference) printRatio("  against the reference", measured, firstReports[index]);
  }
  for (const report of reports) report();
  const [emptyBuild, ...cachedReports] = measureInterleaved(ROUND_COUNT, build, ...reports);
  for (const [index, { mode }] of modes.entries())
    printRatio(`${name}: cached report ${mode}, against a null build`, cachedReports[index], emptyBuild);
}

/** Compares each command with the plain report, when nothing has changed. */
function measureCachedCommands(directory, name) {
  const dynamicCalls = readReport(directory).calls.filter(
    ({ kind, location }) => kind !== "static" && location,
  );
  const { file, line } = dynamicCalls[dynamicCalls.length >> 1].location;
  const commands = {
    explain: createCliCommand("explain", `${file}:${line}`, directory),
    advise: createCliCommand("advise", directory),
    compare: createCliCommand("compare", directory),
    check: createCliCommand("check", directory, "--max", "dynamic=1000000"),
  };
  for (const command of Object.values(commands)) command();
  const [report, ...results] = measureInterleaved(
    ROUND_COUNT,
    createCliCommand(directory),
    ...Object.values(commands),
  );
  for (const [index, command] of Object.keys(commands).entries())
    printRatio(`${name}: cached ${command}, against the cached report`, results[index], report);
}

function measurePackage(directory) {
  const name = basename(resolve(directory));
  if (!options["cached-only"]) measureReports(directory, name);
  measureCachedCommands(directory, name);
}

function measurePath(path) {
  if (existsSync(join(path, "Package.swift"))) measurePackage(path);
  else (statSync(path).isDirectory() ? measureModule : measureSilFile)(path);
}

function writeFiles(relativeDirectory, files) {
  const directory = join(temporaryDirectory, relativeDirectory);
  for (const [path, source] of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), source);
  }
  return directory;
}

const writeModule = (featureCount) => writeFiles(`${featureCount}/${MODULE}`, generateModule(featureCount));

/** Writes ten copies of the SIL in `file`, each with its own module name, so that none is dropped as a duplicate. */
function writeTenCopies(file) {
  const path = join(temporaryDirectory, "ten-copies.sil");
  const text = readFileSync(file, "latin1");
  for (let index = 0; index < 10; index++)
    appendFileSync(path, text.replaceAll(MODULE, `Bench${index}`), "latin1");
  return path;
}

function measureGeneratedSil() {
  const tinyReport = createNodeCommand(getCliPath("."), "fixtures/recorded/swift-6.0/DogStruct.sil");
  printRatio(
    "a tiny file, against node -e 0",
    ...measureInterleaved(21, tinyReport, createNodeCommand("-e", "0")),
  );
  createCliCommand(writeModule(LARGE_FEATURE_COUNT), "--summary", "--save-sil", temporaryDirectory)();
  const largeFile = join(temporaryDirectory, `${MODULE}.sil`);
  const large = measureSilFile(largeFile);
  const hugeFile = writeTenCopies(largeFile);
  const huge = createCliCommand(hugeFile)();
  printRatio(`${formatSize(hugeFile)}, against ${formatSize(largeFile)}`, huge, large);
  printMemory("  peak memory", huge);
  measureModule(writeModule(SMALL_FEATURE_COUNT));
}

try {
  console.log(`Node ${process.version} on ${cpus().length} x ${cpus()[0].model}\n`);
  for (const path of paths) measurePath(path);
  if (paths.length === 0) {
    if (!options["cached-only"]) measureGeneratedSil();
    const { moduleCount, featuresPerModule } = PACKAGE_SIZE;
    measurePackage(writeFiles("Generated", generatePackage(moduleCount, featuresPerModule)));
  }
} finally {
  rmSync(temporaryDirectory, { recursive: true, force: true });
}
