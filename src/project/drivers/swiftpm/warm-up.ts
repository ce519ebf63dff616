import { existsSync } from "node:fs";
import { join } from "node:path";
import { readUpTo } from "../../../base/text.ts";
import { getMajorToolsVersion } from "../../../source/manifest.ts";
import type { BuildContext } from "../../jobs.ts";

/** The flags that SwiftPM passes for every module on Linux. Clang reuses a cached module only if its flags match. */
const SWIFTPM_DEFAULT_FLAGS = "-g -Xcc -fPIC -Xcc -g -Xcc -fno-omit-frame-pointer".split(" ");

/**
 * Builds Foundation's clang modules into `moduleCache` on the core that is idle while SwiftPM plans. Nearly every
 * package imports Foundation, and its first compile would wait a second for them. If the flags do not match, only
 * idle time is lost.
 */
export async function warmModuleCache(
  root: string,
  moduleCache: string,
  level: string,
  context: BuildContext,
): Promise<void> {
  if (process.platform !== "linux" || existsSync(moduleCache)) return;
  const toolsVersion = getMajorToolsVersion(await readUpTo(join(root, "Package.swift"), 1));
  const flags = [
    ...SWIFTPM_DEFAULT_FLAGS,
    level,
    "-swift-version",
    toolsVersion >= 6 ? "6" : "5",
    "-module-cache-path",
    moduleCache,
  ];
  await context.tools.compile(["-typecheck", "-", ...flags], {
    input: "import Foundation",
    temporaryDirectory: await context.getTemporaryDirectory(),
  });
}
