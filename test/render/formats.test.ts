import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { invokeCli } from "../support/cli.ts";
import { readText, getRecordedPath } from "../support/fixtures.ts";
import { createInputWithSites, MARKUP_FILE, createMarkupInput } from "../support/markup-input.ts";

const render = async (format, args, options) =>
  (await invokeCli([...args, "--format", format], options)).stdout;

describe("SARIF", () => {
  const ajv = new Ajv2020({ strict: false, unicodeRegExp: false });
  addFormats(ajv);
  const validate = ajv.compile(
    JSON.parse(readText("node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json")),
  );
  const getResults = async (args, options) => {
    const log = JSON.parse(await render("sarif", args, options));
    expect(validate(log) ? [] : validate.errors).toEqual([]);
    return log.runs[0].results;
  };

  test.each([
    [[getRecordedPath("Kennel")], ["witness", "vtable", "closure"]],
    [
      ["compare", getRecordedPath("Optimized"), getRecordedPath("Optimized.O")],
      ["dynamic", "mixed", "dynamic", "dynamic"],
    ],
    [["check", getRecordedPath("Kennel"), "--max", "vtable=0"], ["limit"]],
    [["fixtures/handwritten/BlockOrder.sil"], ["vtable", "vtable"]],
  ])("%j fits the 2.1.0 schema", async (args, rules) => {
    expect((await getResults(args)).map(({ ruleId }) => ruleId)).toEqual(rules);
  });

  test("fingerprints are distinct, and stable when lines and files move", async () => {
    const listFingerprints = async (input) =>
      (await getResults(["-"], { input })).map(({ partialFingerprints }) =>
        JSON.stringify(partialFingerprints),
      );
    const sil = readText(getRecordedPath("Implicit"));
    const original = await listFingerprints(sil);
    expect(new Set(original).size).toBe(original.length);
    expect(await listFingerprints(sil.replace(/Implicit.swift":(\d+)/g, 'Moved.swift":1$1'))).toEqual(
      expect.arrayContaining(original),
    );
  });

  test("markup in names is escaped", async () => {
    const [first, second] = await getResults(["a.sil"], createMarkupInput());
    expect(decodeURIComponent(first.locations[0].physicalLocation.artifactLocation.uri)).toBe(MARKUP_FILE);
    expect(second.message.text).toContain(String.raw`\[a\](b) {{0}}`);
  });
});

test("GitHub annotations escape their properties, and start no other command", async () => {
  const lines = (await render("github", ["a.sil"], createMarkupInput())).split("\n");
  expect(lines[0]).toBe(
    "::notice file=a b%2Cc%3A%25<i>#|.swift,line=1,col=3,title=sil-dispatch vtable::vtable call to Box.<|>() in probe: overridable",
  );
  expect(lines).toHaveLength(2);
  expect(lines[1]).not.toContain("##[");
});

test("Xcode gets a warning at an absolute path for each call that is not static", async () => {
  const lines = (await render("xcode", [getRecordedPath("Kennel")])).split("\n");
  expect(lines[0]).toBe(
    `${join(process.cwd(), "fixtures/programs/Kennel.swift")}:21:7: warning: vtable call to Dog.bark() in visit(dog:pet:bowl:done:): overridable`,
  );
  expect(lines).toHaveLength(3);
});

describe("Markdown", () => {
  test("keeps operators and backticks inside their cells", async () => {
    const rows = (await render("markdown", ["a.sil"], createMarkupInput()))
      .split("\n")
      .filter((line) => line.includes("Box."));
    expect(rows[0]).toContain("| `Box.<\\|>()` |");
    expect(rows[1]).toContain("| `` Box.`[a](b) {0} ##[error] </script>`() `` |");
    expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual([7, 7]);
  });

  test("contains no @-mention", async () => {
    expect(await render("markdown", [getRecordedPath("ObjCMatrix")])).not.toContain("@objc");
  });

  test("fits in a pull request's comment, and says what it left out", async () => {
    const markdown = await render("markdown", ["a.sil"], createInputWithSites(3000));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/[\d,]+ more are in/);
  });
});

describe("a large terminal report", () => {
  test("opens with the callees and functions that have the most dynamic sites", async () => {
    expect(await render("text", ["a.sil"], createInputWithSites(141))).toMatch(
      /most dynamic sites\n +21 +Box\.f0\(\)[^]*Functions with the most dynamic sites\n +141 +probe/,
    );
  });

  test.each([
    ["callee", "Dog.bark() (1)"],
    ["type", "Dog (2)"],
    ["function", "visit(dog:pet:bowl:done:) (6)"],
  ])("can be grouped by %s", async (key, heading) => {
    expect((await render("text", [getRecordedPath("Kennel"), "--group-by", key])).split("\n")).toContain(
      heading,
    );
  });
});
