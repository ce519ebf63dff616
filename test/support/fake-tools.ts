import { writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { quote } from "shlex";
import { SWIFTC } from "./tools.ts";

function writeScript(path, body) {
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/**
 * Creates a toolchain in `directory` whose `swift` logs its arguments, runs the shell code `prelude`, then runs
 * the real tool.
 */
export function createFakeSwift(directory, prelude) {
  const log = join(directory, "swift.log");
  const swift = basename(SWIFTC) === SWIFTC ? "swift" : join(dirname(SWIFTC), "swift");
  writeScript(join(directory, "swift"), `echo "$*" >> ${quote(log)}\n${prelude}\nexec ${quote(swift)} "$@"`);
  return { log, swiftc: writeScript(join(directory, "swiftc"), `exec ${quote(SWIFTC)} "$@"`) };
}

/** Creates a fake `xcodebuild` in `directory`. Returns its argument log, and an environment that puts it on PATH. */
export function createFakeXcodebuild(directory) {
  const program = [process.execPath, resolve("test/support/fake-xcodebuild.js")].map(quote).join(" ");
  const log = join(directory, "xcodebuild.log");
  writeScript(join(directory, "xcodebuild"), `echo "$*" >> ${quote(log)}\nexec ${program} "$@"`);
  return {
    log,
    env: { PATH: `${directory}:${process.env.PATH}`, SIL_DISPATCH_CACHE: join(directory, "cache") },
  };
}
