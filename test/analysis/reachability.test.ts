import { describe, expect, test } from "vitest";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { findEntryAt } from "../../src/analysis/reachability-entries.ts";
import { resolveEntry } from "../../src/analysis/reachability-names.ts";
import { findCallPaths } from "../../src/analysis/reachability.ts";
import { formatCallPath } from "../../src/render/views/call-paths.ts";
import { hasSwift } from "../support/tools.ts";

const FILE = "fixtures/call-paths/Reachability.swift";

describe.skipIf(!hasSwift)("findCallPaths", () => {
  test("finds the witness call from an entry that is given by name or by declaration", async () => {
    await using host = await AnalysisHost.open([FILE], {});
    const analysis = await host.analyze({ flags: host.releaseBuild, selection: "with-imported" }, undefined);
    const entry = resolveEntry(analysis, "renderSample");
    expect(findEntryAt(analysis, { file: FILE, line: 12, endLine: 12 })).toEqual(entry);
    expect(findEntryAt(analysis, { file: FILE, line: 11, endLine: 11 })).toBeUndefined();

    const { sites, opaqueCalls } = findCallPaths(analysis, entry);
    expect(
      sites
        .filter(({ site }) => site.kind !== "static")
        .map(({ site, chain }) => [site.kind, formatCallPath(chain)]),
    ).toEqual([["witness", "renderSample(_:) → applyEffects(_:to:)"]]);
    expect(opaqueCalls).toEqual([]);
  });
});
