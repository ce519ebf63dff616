// Removes two fixed costs of the Swift toolchain from every test, with a wrapper around swift-frontend.
// Set SIL_DISPATCH_NO_FRONTEND_WRAPPER to run the tests without the wrapper.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { quote, split } from "shlex";
import { FRONTEND_VARIABLE, hasSwift, SWIFTC } from "./tools.ts";

/**
 * Returns a shell script that runs `frontend`, except in two cases:
 * - The driver starts the frontend three times before each compile, only to query constants. Each query's output
 *   is cached in `cacheDirectory`.
 * - `warmModuleCache` type-checks standard input to precompile Foundation, which few test packages import.
 *   That is skipped, and a package that does import Foundation precompiles it on demand.
 */
const createWrapperScript = (frontend: string, cacheDirectory: string): string => `#!/bin/sh
case "$#:$*" in
  "2:-frontend -print-target-info" | "4:-frontend -print-target-info -target "*) key=target-info-$4 ;;
  "3:-frontend -emit-supported-features "*) key=features ;;
  *":-frontend -typecheck -primary-file - "*" -module-cache-path "*) exit 0 ;;
  *) exec ${quote(frontend)} "$@" ;;
esac
output=${quote(cacheDirectory)}/$key
if [ ! -f "$output" ]; then
  temporary=$(mktemp "$output.XXXXXX") && ${quote(frontend)} "$@" > "$temporary" && mv "$temporary" "$output" || exit
fi
exec cat "$output"
`;

/** Installs the wrapper for all workers, and returns the function that removes it. */
export function setup(): (() => void) | undefined {
  if (!hasSwift || process.platform !== "linux" || process.env.SIL_DISPATCH_NO_FRONTEND_WRAPPER)
    return undefined;
  const [frontend] = split(execFileSync(SWIFTC, ["-###", "-typecheck", "-"], { encoding: "utf8" }));
  const directory = mkdtempSync(join(tmpdir(), "sil-dispatch-frontend-"));
  const wrapper = join(directory, "bin/swift-frontend");
  mkdirSync(dirname(wrapper));
  writeFileSync(wrapper, createWrapperScript(frontend, directory), { mode: 0o755 });
  // The driver resolves the macro plugins of the toolchain relative to the frontend.
  for (const path of ["../lib", "../local", "swift-plugin-server"])
    symlinkSync(join(dirname(frontend), path), join(dirname(wrapper), path));
  process.env[FRONTEND_VARIABLE] = wrapper;
  return () => rmSync(directory, { recursive: true, force: true });
}
