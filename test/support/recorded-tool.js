// node recorded-tool.js record|replay DIRECTORY TOOL ARGUMENTS…
// A fake perf, llvm-symbolizer or swift-demangle. `record` runs the real tool and saves its output in
// DIRECTORY/recording; `replay` prints the saved output.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";

const [mode, directory, tool, ...args] = process.argv.slice(2);
if (args[0] === "--version") process.exit(0);
const recordingFile = `${directory}/recording/${tool}${tool === "swift-demangle" ? args[0] : ""}.txt`;
const input = tool === "perf" ? "" : readFileSync(0, "utf8");
const inputLines = input.split("\n").filter(Boolean);

if (mode === "record") {
  const output = execFileSync(tool, args, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
  const outputs = output.split("\n");
  // Omits non-executable mappings, and the header lines that describe the recording machine.
  const isPortable = (line) => !/^#(?! event :)|PERF_RECORD_MMAP(?!.*r-xp)/.test(line);
  const lines =
    tool === "perf"
      ? outputs.filter(isPortable)
      : inputLines.map((line, index) => `${line}\t${outputs[index]}`);
  appendFileSync(recordingFile, `${lines.join("\n").replaceAll(directory, "/recorded")}\n`);
  process.stdout.write(output);
} else {
  const text = readFileSync(recordingFile, "utf8").replaceAll("/recorded", directory);
  const outputs = new Map(text.split("\n").map((line) => line.split("\t")));
  process.stdout.write(
    tool === "perf" ? text : inputLines.map((line) => `${outputs.get(line) ?? line}\n`).join(""),
  );
}
