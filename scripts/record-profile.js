// Samples each Workload.swift in fixtures/profiled with the swiftc and perf on PATH, and saves its SIL and the tools'
// output beside it.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createRecordedTools } from "../test/support/recorded-toolchain.js";

/** Byte count that covers the ELF program headers, which give the load address of the executable's code. */
const HEADERS_SIZE = 1024;

function recordWorkload(fixtureDirectory) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "sil-dispatch-recording-")));
  const run = (program, ...args) => execFileSync(program, args, { cwd: directory, encoding: "utf8" });
  const runCliProcess = (...args) => run(process.execPath, resolve("bin/sil-dispatch.js"), ...args);

  try {
    cpSync(join(fixtureDirectory, "Workload.swift"), join(directory, "Workload.swift"));
    const [{ compiler }] = JSON.parse(
      runCliProcess("Workload.swift", "-O", "-wmo", "--save-sil", "recording", "--json"),
    ).builds;
    run("swiftc", ..."-O -wmo -g -module-name main Workload.swift -o Workload".split(" "));
    run("perf", ..."record -q -N -e cpu-clock:u -F 250 --call-graph dwarf,4096 ./Workload".split(" "));
    console.log(
      runCliProcess(
        "recording/Workload.sil",
        "--profile",
        "perf.data",
        "--swiftc",
        createRecordedTools(directory, "record"),
      ),
    );
    const headers = readFileSync(join(directory, "Workload")).subarray(0, HEADERS_SIZE);
    writeFileSync(join(directory, "recording/headers.base64"), `${headers.toString("base64")}\n`);
    const target = `${fixtureDirectory}/swift-${/\d+\.\d+/.exec(compiler)[0]}`;
    rmSync(target, { recursive: true, force: true });
    mkdirSync(target);
    cpSync(join(directory, "recording"), target, { recursive: true });
  } finally {
    rmSync(directory, { recursive: true });
  }
}

for (const directory of ["fixtures/profiled", "fixtures/profiled/constructs"]) recordWorkload(directory);
