import { expect, test } from "vitest";
import { getSpecializationAttribute } from "../../src/analysis/specializations.ts";

test.each([
  ["Swift 6.2.3", [], "@_specialize"],
  ["Swift 6.3", [], "@specialized"],
  ["Swift 6.4", ["// swift-tools-version: 6.3"], "@specialized"],
  ["Swift 6.4", ["// swift-tools-version:6.3", "// swift-tools-version:5.9"], "@_specialize"],
  ["Swift 7.0", ["// swift-tools-version:6.10"], "@specialized"],
])("%s with the manifests %j gets %s", (compiler, manifests, expected) => {
  expect(getSpecializationAttribute(compiler, manifests)).toBe(expected);
});
