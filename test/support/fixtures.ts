import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { analyze } from "../../src/index.ts";
import { createDirectory } from "./cli.ts";

export const VERSIONS = readdirSync("fixtures/recorded").filter((name) => name.startsWith("swift-"));

export const getProgramPath = (name) => `fixtures/programs/${name}.swift`;
export const getRecordedPath = (name, version = "swift-6.0") => `fixtures/recorded/${version}/${name}.sil`;
export const getHandwrittenPath = (name) => `fixtures/handwritten/${name}`;
export const readText = (path) => readFileSync(path, "utf8");

/** Returns the names of the fixture programs that have a trailing `// marker:` comment. */
export function listProgramsWithMarker(marker) {
  return readdirSync("fixtures/programs")
    .filter(
      (file) => file.endsWith(".swift") && readText(`fixtures/programs/${file}`).includes(`// ${marker}:`),
    )
    .map((file) => basename(file, ".swift"));
}

/**
 * Returns, for each line of `file`, the `field` values of `entries` (actual) and the values in the line's
 * trailing `// marker:` comment (expected), both sorted. A line with no values expects no entries.
 * A line marked `varies` is skipped: its macro expansion depends on the compiler version.
 */
export function compareWithComments(file, marker, entries, field) {
  const pattern = new RegExp(`// ${marker}:([a-z -]*)(?://.*)?$`);
  const expected = {};
  const actual = {};
  for (const [index, text] of readText(file).split("\n").entries()) {
    const annotation = pattern.exec(text)?.[1] ?? "";
    if (annotation.trim() === "varies") continue;
    const label = `${index + 1}: ${text.replace(pattern, "").trim()}`;
    const lineEntries = entries.filter(
      ({ location }) => location?.line === index + 1 && basename(location.file) === basename(file),
    );
    expected[label] = annotation.split(" ").filter(Boolean).toSorted().join(" ");
    actual[label] = lineEntries
      .map((entry) => entry[field])
      .toSorted((a, b) => (a < b ? -1 : 1))
      .join(" ");
  }
  return { actual, expected };
}

export function analyzeText(sil, options = {}) {
  // With no demangler, the result is the same on every machine.
  return analyze([join(createDirectory({ "input.sil": sil }), "input.sil")], {
    swiftc: "/nonexistent/swiftc",
    ...options,
  });
}

export const listCallKinds = (report) => report.calls.map(({ kind }) => kind);

/** Returns a SIL module with one function, `probe`, whose instructions are `body`. */
export const wrapInFunction = (body) =>
  `sil_stage canonical\nsil @probe : $@convention(thin) () -> () {\n${body}\n}\n`;
