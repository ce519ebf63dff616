import { expect, test } from "vitest";
import { renderGithub } from "../../src/render/annotations.ts";
import { renderSarif } from "../../src/render/sarif.ts";

const createItem = (kind, line, level = "note") => ({
  rule: { name: kind, description: kind },
  level,
  location: line === null ? null : { file: "a.swift", line, column: 1 },
  caller: "f()",
  stableCaller: "f()",
  kind,
  subject: "g()",
  message: `${kind} at ${line}`,
});
const createReportView = (items) => ({ notes: [], problems: [], sections: [{ title: "", items }] });
const createVtableCalls = (count) =>
  Array.from({ length: count }, (_, index) => createItem("vtable", index + 1));

test("GitHub gets ten annotations of each level, the costliest first, and the rest in the log", () => {
  const lines = [
    ...renderGithub(
      createReportView([
        ...createVtableCalls(12),
        createItem("unspecialized", 99),
        createItem("vtable", 7, "error"),
      ]),
    ),
  ];
  const notices = lines.filter((line) => line.startsWith("::notice"));
  expect(lines[0]).toMatch(/^::error /);
  expect(notices).toHaveLength(10);
  expect(notices[0]).toContain("unspecialized at 99");
  expect(notices[9]).toContain("4 more are left out");
  expect(lines.filter((line) => !line.startsWith("::"))).toHaveLength(4);
});

test("SARIF has at most 25,000 results, each with a physical location and a hash of its own, and says what is left out", () => {
  const [text] = renderSarif(
    createReportView([...createVtableCalls(25_001), createItem("box", 5), createItem("box", null)]),
  );
  const [{ results, invocations }] = JSON.parse(text).runs;
  expect(results[0].ruleId).toBe("box");
  expect(results.filter(({ locations }) => locations[0].physicalLocation)).toHaveLength(25_000);
  expect(
    new Set(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).size,
  ).toBe(25_000);
  expect(invocations[0].toolExecutionNotifications.map(({ message }) => message.text)).toEqual([
    expect.stringContaining("1 result with no place"),
    expect.stringContaining("2 results past the 25,000"),
  ]);
});
