import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { quote } from "shlex";

/**
 * Creates fake tools in `directory` that record or replay `directory/recording`, by `mode`. Returns the path for
 * --swiftc.
 */
export function createRecordedTools(directory, mode) {
  mkdirSync(join(directory, "tools"));
  for (const tool of ["perf", "llvm-symbolizer", "swift-demangle"]) {
    const command = [process.execPath, resolve("test/support/recorded-tool.js"), mode, directory, tool]
      .map(quote)
      .join(" ");
    writeFileSync(join(directory, "tools", tool), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  }
  return join(directory, "tools/swiftc");
}
