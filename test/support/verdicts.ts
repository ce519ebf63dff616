import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { check } from "../../src/index.ts";
import { createDirectory } from "./cli.ts";

/**
 * Commits `files` and records their baseline. Returns a function that overwrites some of them, and returns
 * the results of `check` against that baseline and against that commit.
 */
export async function recordBaselineAndCommit(files, options = {}, input = ".") {
  const cwd = createDirectory(files);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const command of ["init", "add .", "commit -m First"])
    await execa("git", [...identity, ...command.split(" ")], { cwd });
  const [inputs, cache, baseline] = [
    [join(cwd, input)],
    createDirectory(),
    join(createDirectory(), "baseline.json"),
  ];
  await check(inputs, { ...options, cache, baseline, update: true });
  return async (changedFiles, runOptions = {}) => {
    for (const [name, text] of Object.entries<string>(changedFiles)) writeFileSync(join(cwd, name), text);
    const allOptions = { ...options, ...runOptions, cache };
    return [
      await check(inputs, { ...allOptions, baseline }),
      await check(inputs, { ...allOptions, against: "HEAD" }),
    ];
  };
}

export const listRegressions = ({ regressions }) =>
  regressions.map(({ kind, callee }) => `${kind} ${callee}`);
