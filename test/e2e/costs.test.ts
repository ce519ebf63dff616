import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { compareWithComments, readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

test.skipIf(!hasSwift)(
  "the optimizer preserves each measured call and cast of the cost benchmark",
  async () => {
    const file = "bench/Costs.swift";
    const report = await analyze([file], { flags: ["-O"] });
    // The code from `measure` onward is the timing harness, whose calls are not annotated.
    const harnessLine = readText(file)
      .split("\n")
      .findIndex((line) => line.includes("func measure("));
    for (const marker of ["calls", "casts"]) {
      const subjects = report[marker].filter(({ location }) => location.line <= harnessLine);
      const { actual, expected } = compareWithComments(file, marker, subjects, "kind");
      expect(actual).toEqual(expected);
    }
  },
);
