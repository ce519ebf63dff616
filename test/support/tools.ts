import { spawnSync } from "node:child_process";

/**
 * Returns true if `program --version` succeeds. Throws instead of returning false if SIL_DISPATCH_REQUIRE_TOOLS
 * is set.
 */
export function isInstalled(program) {
  const isFound = spawnSync(program, ["--version"]).status === 0;
  if (!isFound && process.env.SIL_DISPATCH_REQUIRE_TOOLS)
    throw new Error(`${program} is required, and was not found.`);
  return isFound;
}

export const SWIFTC = process.env.SWIFT_EXEC || "swiftc";
export const hasSwift = isInstalled(SWIFTC);

/** The variable through which `global-setup.ts` gives the Swift driver a wrapper around swift-frontend. */
export const FRONTEND_VARIABLE = "SWIFT_DRIVER_SWIFT_FRONTEND_EXEC";

/**
 * Returns true if `perf stat` is permitted, which a container may deny. Throws instead of returning false if
 * SIL_DISPATCH_REQUIRE_TOOLS is set.
 */
function checkSamplingPermission(): boolean {
  const { status, stderr } = spawnSync("perf", ["stat", "-e", "cpu-clock", "true"], { encoding: "utf8" });
  if (status !== 0 && process.env.SIL_DISPATCH_REQUIRE_TOOLS)
    throw new Error(`perf is required, and "perf stat" exited with status ${status}.\n${stderr}`);
  return status === 0;
}

export const canSample = isInstalled("perf") && isInstalled("llvm-symbolizer") && checkSamplingPermission();
