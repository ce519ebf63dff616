import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const TYPE_HEADERS = {
  struct: "struct T",
  class: "class T",
  "NSObject subclass": "class T: NSObject",
  protocol: "protocol T",
};

function listCells() {
  const [table] = /^\| Method .*\n(?:\|.*\n)+/m.exec(readText("docs/dispatch-rules.md"));
  const [[, ...types], , ...rows] = table
    .trim()
    .split("\n")
    .map((row) =>
      row
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return rows.flatMap(([method, ...kinds]) => kinds.map((kind, index) => [method, types[index], kind]));
}

function createSource(method, type) {
  const modifiers = /`(.*)`/.exec(method)?.[1] ?? "";
  const isProtocol = type === "protocol";
  const header = (isProtocol && modifiers.includes("@objc") ? "@objc " : "") + TYPE_HEADERS[type];
  const declaration = method.includes("extension")
    ? `${header} {}\nextension T { ${modifiers} func f() {} }`
    : `${header} { ${modifiers} func f() ${isProtocol ? "" : "{}"} }`;
  return `import Foundation\n${declaration}\nfunc use(_ t: ${isProtocol ? "any " : ""}T) { t.f() }\n`;
}

test("the guide's table has a cell for each kind of type and method", () => {
  expect(listCells()).toHaveLength(28);
});

describe.skipIf(!hasSwift)("the guide agrees with the compiler", () => {
  test.each(listCells())("%s, of a %s: %s", async (method, type, kind) => {
    const file = join(createDirectory({ "Cell.swift": createSource(method, type) }), "Cell.swift");
    const actual = await analyze([file], { functions: ["use("] }).then(
      ({ calls }) => calls.map((call) => call.kind).join(" "),
      (error) => (error.message.startsWith("The compile failed") ? "–" : error.message),
    );
    expect(actual).toBe(kind);
  });
});
