import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createDirectory } from "../support/cli.ts";

/** Loads the tool checks with fake tools, of which `perf stat` exits with `statStatus`. */
function loadToolChecks(statStatus: number, isRequired: boolean) {
  const directory = createDirectory();
  for (const tool of ["perf", "llvm-symbolizer", "swiftc"])
    writeFileSync(join(directory, tool), `#!/bin/sh\n[ "$1" = --version ] || exit ${statStatus}\n`, {
      mode: 0o755,
    });
  const script = `console.log(String((await import("./test/support/tools.ts")).canSample))`;
  return execa(process.execPath, ["--input-type=module", "--eval", script], {
    reject: false,
    env: { PATH: directory, SWIFT_EXEC: undefined, SIL_DISPATCH_REQUIRE_TOOLS: isRequired ? "1" : undefined },
  });
}

test("a refused perf stat is an error only with SIL_DISPATCH_REQUIRE_TOOLS", async () => {
  expect(await loadToolChecks(255, true)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('"perf stat" exited with status 255'),
  });
  expect(await loadToolChecks(255, false)).toMatchObject({ exitCode: 0, stdout: "false" });
  expect(await loadToolChecks(0, true)).toMatchObject({ exitCode: 0, stdout: "true" });
});
