// npm run bench:costs
// Runs Costs.swift and costs.cpp, and prints each time in nanoseconds and relative to that program's static call.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";

function printCosts(title, output) {
  const rows = output
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  console.log(`\n${title}`);
  for (const [name, time] of rows)
    console.log(
      `${name.padEnd(24)}${Number(time).toFixed(1).padStart(9)} ns${(time / rows[0][1]).toFixed(1).padStart(9)}x`,
    );
}

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

console.log(cpus()[0].model);
// `swift` compiles the file and runs it in the toolchain's own process, where its libraries are.
printCosts("Swift", run("swift", "-O", "bench/Costs.swift"));

const temporaryDirectory = mkdtempSync(join(tmpdir(), "sil-dispatch-costs-"));
try {
  // Static linking lets the executable run where the toolchain's libraries differ from the system's.
  run(
    "clang++",
    "-O2",
    ...(process.platform === "linux" ? ["-static"] : []),
    "bench/costs.cpp",
    "-o",
    join(temporaryDirectory, "costs"),
  );
  printCosts("C++", run(join(temporaryDirectory, "costs")));
} finally {
  rmSync(temporaryDirectory, { recursive: true });
}
