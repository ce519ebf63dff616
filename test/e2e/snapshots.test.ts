// Snapshots of every command's output on the recorded fixtures. Update them with `npm run snapshots`, and review the diff.
import { existsSync, readdirSync } from "node:fs";
import { Writable } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import { runCli } from "../../src/cli/program.ts";
import { isInstalled } from "../support/tools.ts";

const RECORDED = "fixtures/recorded";
const FILES = readdirSync(RECORDED, { recursive: true, encoding: "utf8" }).filter((name) =>
  /(?<!\.demangled)\.(?:sil|ll)$/.test(name),
);

function listCommands(file) {
  const optimized = file.replace(/\.sil$/, ".O.sil");
  const commands = [
    [file],
    ["tables", file],
    ["check", file, "--max", "dynamic=0,cast=0"],
    ...(file.endsWith(".sil") ? [["advise", file]] : []),
    ...(optimized !== file && existsSync(optimized)
      ? [["compare", file, optimized, "--kind", "closure"]]
      : []),
  ];
  return [...commands.flatMap((command) => [command, [...command, "--json"]]), [file, "--all"]];
}

async function createTranscript(commands) {
  vi.stubEnv("NO_COLOR", "1");
  const sections = [];
  for (const args of commands) {
    let text = "";
    const output = new Writable({
      write(chunk, _, done) {
        text += chunk;
        done();
      },
    });
    // With no Swift demangler, the output is the same on every machine.
    const status = await runCli(
      [...args, "--swiftc", "/nonexistent/swiftc"],
      output.setMaxListeners(0),
      output,
    );
    sections.push(`$ sil-dispatch ${args.join(" ")}\n${text.replace(/\n$/, "")}\n[exit ${status}]\n`);
  }
  return sections.join("\n").replaceAll(process.cwd(), "<checkout>");
}

describe.skipIf(!isInstalled("c++filt"))("the output is unchanged", () => {
  test.each(FILES)("for %s", async (name) => {
    await expect(await createTranscript(listCommands(`${RECORDED}/${name}`))).toMatchFileSnapshot(
      `snapshots/${name}.txt`,
    );
  });

  test("in each format and layout", async () => {
    const [traps, optimized, casts, surprises, reasons] = [
      "Traps",
      "Traps.O",
      "Casts",
      "Surprises",
      "Reasons",
    ].map((name) => `${RECORDED}/swift-6.0/${name}.sil`);
    const commands = [
      [traps],
      ["compare", traps, optimized],
      ["check", casts, "--max", "exact=0"],
      ["advise", surprises],
    ];
    const output = await createTranscript([
      ...["sarif", "github", "xcode", "markdown"].flatMap((format) =>
        commands.map((args) => [...args, "--format", format]),
      ),
      ...["function", "callee", "type"].map((key) => [reasons, "--group-by", key]),
      [traps, "--source"],
      [reasons, "--targets", "--dynamic"],
      [traps, "--all", "--json"],
    ]);
    await expect(output).toMatchFileSnapshot("snapshots/formats.txt");
  });
});
