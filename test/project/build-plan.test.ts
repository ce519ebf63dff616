import { availableParallelism } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { executePlan } from "../../src/project/build-plan.ts";
import { Scheduler } from "../../src/project/scheduler.ts";
import { createDirectory } from "../support/cli.ts";

test("the job that starts the longest chain of source is compiled first", async () => {
  const directory = createDirectory({ small: "x", medium: "x".repeat(50), large: "x".repeat(500) });
  const createJob = (module, file, imports = []) => ({ module, sources: [join(directory, file)], imports });
  const leaves = Array.from({ length: availableParallelism() }, () => createJob("Leaf", "medium"));
  const base = createJob("Base", "small");
  const startedModules = [];
  const compile = async ({ module }) => {
    startedModules.push(module);
    return { units: [] };
  };
  const jobs = [...leaves, createJob("App", "large", [base])];
  await executePlan({ jobs, run: {}, savedLanguage: "swift", compile }, new Scheduler(), async () => {});
  expect(startedModules[0]).toBe("Base");
  expect(startedModules.toSorted((a, b) => a.localeCompare(b))).toEqual([
    "App",
    "Base",
    ...leaves.map(() => "Leaf"),
  ]);
});
