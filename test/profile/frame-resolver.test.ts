import { expect, test } from "vitest";
import type { SiteList } from "../../src/model/analysis.ts";
import type { Frame, FrameClassification } from "../../src/model/profile.ts";
import { FrameResolver } from "../../src/profile/frame-resolver.ts";
import { FileStore } from "../../src/source/file-store.ts";

const [USER_FILE, FETCHED_FILE] = [
  "Sources/App/Util.swift",
  ".build/checkouts/Stats/Sources/Stats/Util.swift",
];

test.each([
  ["/elsewhere/Renamed/Sources/App/Util.swift", USER_FILE],
  ["/DerivedData/SourcePackages/checkouts/Stats/Sources/Stats/Util.swift", FETCHED_FILE],
  ["/DerivedData/SourcePackages/checkouts/Other/Sources/App/Util.swift", undefined],
])("the frame in %s is in %s", (file, expected) => {
  const sources = [USER_FILE, FETCHED_FILE, "../Local/Sources/Local/Local.swift"];
  const analysis = { sites: [], builds: [{ sources }], files: new FileStore() } as unknown as SiteList;
  const resolver = new FrameResolver(analysis, () => ({}) as FrameClassification);
  expect(resolver.resolveFrame({ file, line: 1, column: 1 } as Frame).location?.file).toBe(expected);
});
