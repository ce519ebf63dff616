// npm run bench:commands [-- <directory of Swift sources>]
// Times every command in every format, on the saved SIL of a small program and of a large module.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { generateModule } from "./generate.js";

const CLI = resolve("bin/sil-dispatch.js");
const FEATURE_COUNT = 120;
const ROUND_COUNT = 3;
const SHARED_FORMATS = ["json", "text", "github", "xcode", "sarif", "markdown", "html"];

const temporaryDirectory = mkdtempSync(join(tmpdir(), "sil-dispatch-bench-"));
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

function measureSeconds(args, cwd) {
  const times = Array.from({ length: ROUND_COUNT }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, [CLI, ...args], {
      cwd,
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (status > 1) throw new Error(`${args.join(" ")} failed:\n${String(stderr)}`);
    return (performance.now() - start) / 1000;
  });
  return times.sort((a, b) => a - b)[ROUND_COUNT >> 1];
}

function runBenchmark(name, writeSources) {
  const cwd = join(temporaryDirectory, name);
  mkdirSync(join(cwd, "Module"), { recursive: true });
  writeSources(join(cwd, "Module"));
  const saveSil = (directory, ...flags) =>
    JSON.parse(
      execFileSync(process.execPath, [CLI, "Module", ...flags, "--save-sil", directory, "--json"], {
        cwd,
        maxBuffer: 2 ** 30,
      }),
    );
  const { builds, calls } = saveSil("written");
  const [unoptimized, optimized] = [
    `written/${builds[0].sil}`,
    `optimized/${saveSil("optimized", "-O", "-wmo").builds[0].sil}`,
  ];
  const { file, line } = calls.find(({ kind }) => kind !== "static").location;
  const formatMegabytes = (path) => (statSync(join(cwd, path)).size / 1e6).toFixed(1);
  console.log(
    `\n${name}: ${calls.length} calls, ${formatMegabytes(unoptimized)} MB of SIL as written and ${formatMegabytes(optimized)} MB optimized`,
  );
  const commands = {
    report: [[unoptimized], SHARED_FORMATS],
    compare: [["compare", unoptimized, optimized], SHARED_FORMATS],
    advise: [
      ["advise", optimized],
      [...SHARED_FORMATS, "diff"],
    ],
    check: [["check", optimized, "--max", "dynamic=0"], SHARED_FORMATS],
    explain: [
      ["explain", `${file}:${line}`, unoptimized],
      ["json", "text"],
    ],
    tables: [
      ["tables", unoptimized],
      ["json", "text"],
    ],
  };
  for (const [command, [args, formats]] of Object.entries(commands)) {
    const cells = formats.map(
      (format) => `${format} ${measureSeconds([...args, "--format", format], cwd).toFixed(2)}`,
    );
    console.log(`${command.padEnd(9)}${cells.join("  ")}`);
  }
}

try {
  const [directory] = process.argv.slice(2);
  runBenchmark("small", (outputDirectory) =>
    cpSync("fixtures/programs/Traps.swift", join(outputDirectory, "Traps.swift")),
  );
  runBenchmark("large", (outputDirectory) => {
    if (directory) cpSync(directory, outputDirectory, { recursive: true, dereference: true });
    else
      for (const [name, source] of generateModule(FEATURE_COUNT))
        writeFileSync(join(outputDirectory, name), source);
  });
} finally {
  rmSync(temporaryDirectory, { recursive: true, force: true });
}
