// npm run bench:profile
// Measures the time and peak memory of reading large profiles, in the formats of `perf script` and Instruments.
import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createRecordedTools } from "../test/support/recorded-toolchain.js";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "sil-dispatch-bench-")));
const getPath = (name) => join(cwd, name);

function writePerf(sampleCount) {
  const text = readFileSync(getPath("recording/perf.txt"), "utf8").replaceAll("/recorded", cwd);
  const stacks = text.split("\n\n").filter((block) => block.includes("\t") && !block.includes("PERF_RECORD"));
  writeFileSync(getPath("script.txt"), `${text.match(/^(?:#|.*PERF_RECORD).*/gm).join("\n")}\n`);
  for (let remainingCount = sampleCount; remainingCount > 0; remainingCount -= stacks.length)
    appendFileSync(getPath("script.txt"), `${stacks.slice(0, remainingCount).join("\n\n")}\n\n`);
  writeFileSync(getPath("tools/perf"), `#!/bin/sh\n[ "$1" = --version ] || exec cat script.txt\n`);
  writeFileSync(getPath("profile"), "PERFILE2");
}

/** Writes an Instruments export in which every row defines a new backtrace: the worst case for the parser's memory. */
function writeExport(sampleCount) {
  const frames =
    '<frame id="2" name="swift_dynamicCast"/><frame id="3" name="total(_:)"><source line="11"><path>/a/Workload.swift</path></source></frame>';
  writeFileSync(
    getPath("profile"),
    `<trace-query-result><row><weight id="1">1</weight><backtrace>${frames}</backtrace></row>`,
  );
  const formatRow = (id) =>
    `<row><sample-time id="${id}">${id}</sample-time><weight ref="1"/><backtrace id="${id + 1}">${'<frame ref="2"/>'.repeat(9)}<frame ref="3"/></backtrace></row>\n`;
  for (let writtenCount = 0; writtenCount < sampleCount; writtenCount += 1000)
    appendFileSync(
      getPath("profile"),
      Array.from({ length: 1000 }, (_, index) => formatRow(4 + 2 * (writtenCount + index))).join(""),
    );
  appendFileSync(getPath("profile"), "</trace-query-result>");
}

try {
  cpSync("fixtures/profiled/swift-6.0", getPath("recording"), { recursive: true });
  writeFileSync(
    getPath("Workload"),
    Buffer.from(readFileSync(getPath("recording/headers.base64"), "utf8"), "base64"),
  );
  const args = [
    "recording/Workload.sil",
    "--swiftc",
    createRecordedTools(cwd, "replay"),
    "--profile",
    "profile",
  ];
  const nodeArguments = ["--require", resolve("bench/peak-memory.cjs"), resolve("bin/sil-dispatch.js")];
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  for (const [name, write] of Object.entries({ "perf script": writePerf, Instruments: writeExport }))
    for (const sampleCount of [100_000, 1_000_000]) {
      write(sampleCount);
      const start = performance.now();
      const { status, output } = spawnSync(process.execPath, [...nodeArguments, ...args], {
        cwd,
        env,
        stdio: ["ignore", "ignore", "inherit", "pipe"],
      });
      if (status !== 0) throw new Error(`Reading ${name} failed.`);
      const seconds = ((performance.now() - start) / 1000).toFixed(1);
      console.log(
        `${name}, ${sampleCount} samples: ${seconds} s, ${Math.round(Number(output[3]) / 1024)} MB`,
      );
    }
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
