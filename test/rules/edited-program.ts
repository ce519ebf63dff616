// Applies the fixes that a rule offers for a program in `fixtures/fixes/`, and runs the program before and after them.
import { join } from "node:path";
import { advise } from "../../src/index.ts";
import type { AdviceRule } from "../../src/model/kinds.ts";
import { Toolchain } from "../../src/project/toolchain.ts";
import { SourceChange } from "../../src/source/source-change.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";

interface EditedProgram {
  text: string;
  output: string;
  originalOutput: string;
}

/** Returns the standard output of the program `text`. Throws if its compile has an error or a warning. */
async function runProgram(text: string): Promise<string> {
  const cwd = createDirectory({ "Example.swift": text });
  const [tools, program] = [new Toolchain({}), join(cwd, "example")];
  const build = await tools.compile(["-warnings-as-errors", join(cwd, "Example.swift"), "-o", program], {
    cwd,
  });
  const { succeeded, stdout, stderr } = build.succeeded ? await tools.runProgram(program, [], {}) : build;
  if (!succeeded) throw new Error(`The program failed to compile or to run.\n${stderr}`);
  return stdout;
}

/** Applies the preferred fix of each piece of advice that `rule` gives for the fixture `name`. */
export async function applyFixes(rule: AdviceRule, name: string, lineBreak = "\n"): Promise<EditedProgram> {
  const original = readText(`fixtures/fixes/${name}.swift`).replaceAll("\n", lineBreak);
  const source = new SwiftSource(
    join(createDirectory({ "Example.swift": original }), "Example.swift"),
    original,
  );
  const { advice } = await advise([source.file]);
  const edits = advice
    .flatMap((suggestion) => (suggestion.rule === rule ? (suggestion.fix?.edits ?? []) : []))
    .map((edit) => {
      const start = source.lines.getOffset(edit);
      return { source, range: { start, end: start + edit.remove.length }, newText: edit.insert };
    });
  const text = new SourceChange(edits).getNewText(source);
  return { text, output: await runProgram(text), originalOutput: await runProgram(original) };
}
