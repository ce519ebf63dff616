import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Estimates the relative duration of a test file from its source: package builds dominate, then single compiles. */
function estimateCost({ moduleId }) {
  const source = readFileSync(moduleId, "utf8");
  const countMatches = (pattern) => source.match(pattern)?.length ?? 0;
  return 20 * countMatches(/canSample/g) + 5 * countMatches(/cache\b/gi) + countMatches(/hasSwift/g);
}

/** Starts the longest files first, so that the workers finish together. A fresh checkout has no recorded durations. */
class LongestFirstSequencer extends BaseSequencer {
  async sort(files) {
    return files.toSorted((a, b) => estimateCost(b) - estimateCost(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // The default leaves one core idle, and most compiles are single-threaded.
    maxWorkers: availableParallelism(),
    // Each worker loads src/, constructs the parsers and probes the tools once, not once per file.
    isolate: false,
    unstubEnvs: true,
    sequence: { sequencer: LongestFirstSequencer },
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
