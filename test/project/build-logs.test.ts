// The logs are hand-written, in the formats of each build tool.
import { join } from "node:path";
import { expect, test } from "vitest";
import { listJobs } from "../../src/index.ts";
import { getCliError, createDirectory } from "../support/cli.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

const COMPILE = `${SWIFTC} -module-name A -O -wmo -parse-as-library -c a.swift`;
const SWIFTPM = `${COMPILE} -DSWIFT_PACKAGE`;
const XCODE = `SwiftDriver A normal arm64 (in target 'A' from project 'A')\n    builtin-SwiftDriver -- ${COMPILE}`;
const CMAKE = "[ 50%] Building CXX object CMakeFiles/a.dir/a.cpp.o\nclang++ -O2 -c a.cpp";

async function readNotes(log: string): Promise<string> {
  return (await listJobs(join(createDirectory({ "build.log": `${log}\n` }), "build.log"))).notes.join();
}

test.each([
  "error: Build failed",
  "error: Build cancelled",
  "a.swift:1:1: error: cannot find 'x' in scope",
  "error: emit-module command failed with exit code 1 (use -v to see invocation)",
  "** TEST FAILED **",
  "** ANALYZE INTERRUPTED **",
  "The following build commands failed:",
  "FAILED: a.o",
  "ninja: build stopped: interrupted by user.",
  "make: *** [Makefile:2: all] Error 1",
  "gmake[2]: *** [a.o] Interrupt",
  "make: *** No rule to make target 'b.swift', needed by 'b.o'.  Stop.",
  "*** Error code 1",
  "Killed",
])("a log that ends with %j is of a failed build", async (line) => {
  expect(await readNotes(`${COMPILE}\n${line}`)).toContain("a build that failed");
});

test.each([
  ["SwiftPM", SWIFTPM],
  ["a second SwiftPM build", `${SWIFTPM}\nBuild complete! (1s)\n${SWIFTPM}`],
  ["xcodebuild", `** CLEAN SUCCEEDED **\n${XCODE}`],
  ["xcodebuild with a nested SwiftPM build", `${XCODE}\nBuild complete! (1s)`],
  ["Ninja", `[1/3] ${COMPILE}`],
  ["CMake's Makefiles", `${CMAKE}\n[ 50%] Built target a`],
  ["make --keep-going", `${CMAKE}\n[100%] Built target b`],
])("a log of %s without its success line is unfinished", async (_, log) => {
  expect(await readNotes(log)).toContain("does not show that its build succeeded");
});

test.each([
  `[1/3] Write sources\n${SWIFTPM}\nBuild complete! (1s)`,
  `${SWIFTPM}\nBuild of product 'A' complete! (1s)`,
  `${XCODE}\nerror: printed by a script\n** ARCHIVE SUCCEEDED ** [1.0 sec]`,
  `[1/2] ${COMPILE}\n[2/2] : && swiftc a.o -o a`,
  `${CMAKE}\n[100%] Built target a`,
  `${COMPILE}\nmake: [Makefile:2: clean] Error 1 (ignored)\n3 |   log("error: none")`,
])("a successful log has no note: %j", async (log) => {
  expect(await readNotes(log)).toBe("");
});

test.skipIf(!hasSwift)(
  "check gives no verdict on a failed build, with or without standard error",
  async () => {
    const cwd = createDirectory({
      "a.swift": "public func run() {}\n",
      "both.log": `${SWIFTPM}\nerror: Build failed\n`,
      "stdout.log": `${SWIFTPM}\n`,
    });
    const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
    for (const log of ["both.log", "stdout.log"])
      expect(await getCliError(["check", "--commands", log, "--max", "dynamic=0"], options)).toContain(
        "may lack",
      );
  },
);
