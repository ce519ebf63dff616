// Builds the prerequisites that a SIL compile cannot produce: macro executables, generated sources and binary
// frameworks.
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { isInside } from "../../../base/paths.ts";
import { hashValues, isCurrent, snapshotProducts, type FileSnapshot } from "../../cache/content.ts";
import { readRecord, writeRecord } from "../../cache/records.ts";
import { createSwiftpmError, type PackageBuild } from "./build-package.ts";
import { isGenerated, type Plan, type SwiftCommand } from "./plan.ts";
import { runFreshBuild } from "./stale-build.ts";

export interface Prerequisites {
  macros: string[];
  macroExecutables: string[];
  /** The targets that have generated sources or a binary dependency. */
  targets: string[];
}

/**
 * Returns true if a command has a generated source that only a build writes. Planning already writes the resource
 * accessor.
 */
function hasBuildGeneratedSources({ sources }: SwiftCommand, scratch: string): boolean {
  return sources.some(
    (file) => isGenerated(scratch, file) && basename(file) !== "resource_bundle_accessor.swift",
  );
}

export function listPrerequisites(commands: SwiftCommand[], plan: Plan, scratch: string): Prerequisites {
  const macroExecutables = commands
    .flatMap(({ otherArguments }) => otherArguments.flatMap((word) => /^(.+)#[^/]+$/.exec(word)?.[1] ?? []))
    .filter((path) => isInside(scratch, path));
  const macros = macroExecutables.map((path) => basename(path).replace(/-tool$/, ""));
  const targets = commands
    .filter(
      (command) =>
        hasBuildGeneratedSources(command, scratch) ||
        command.inputs.some(({ name }) => plan.copiedPaths.includes(name)),
    )
    .map(
      ({ moduleName }) =>
        plan.manifest.targets.find(({ c99name }) => c99name === moduleName)?.name ?? moduleName,
    );
  return {
    macros: [...new Set(macros)].sort(),
    macroExecutables: [...new Set(macroExecutables)].sort(),
    targets,
  };
}

export async function buildPrerequisites(
  build: PackageBuild,
  { macros, macroExecutables, targets }: Prerequisites,
  plan: Plan,
): Promise<void> {
  const recordPath = join(build.cache.scratch, "sil-dispatch-macros");
  const key = hashValues(macros, plan.id);
  const cached = readRecord<{ key: string; read: FileSnapshot }>(recordPath);
  if (targets.length === 0 && (macros.length === 0 || (cached?.key === key && isCurrent(cached.read))))
    return;
  await rm(recordPath, { recursive: true, force: true });
  const selections = [
    ...macros.map((name) => ["--product", name]),
    ...targets.map((name) => ["--target", name]),
  ];
  const read = await runFreshBuild(build.cache, async () => {
    for (const selection of selections) {
      const result = await build.build(selection);
      if (!result.succeeded) throw createSwiftpmError(result);
    }
  });
  await writeRecord(recordPath, { key, read: { ...read, ...snapshotProducts(macroExecutables) } });
}
