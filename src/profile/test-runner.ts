// The command line and the output of the executable that SwiftPM builds for XCTest and Swift Testing on Linux.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import type { BuildContext } from "../project/jobs.ts";
import { describeTermination, measureCpuTime } from "./cpu-time.ts";

/** The identifiers that `swift test --filter` matches. Those of Swift Testing end in a source location. */
export interface TestList {
  xctest: string[];
  swiftTesting: string[];
}

interface XCTestSuite {
  name: string;
  tests?: XCTestSuite[];
}

interface SwiftTestingRecord {
  kind: string;
  payload: { kind: string; id: string };
}

const SWIFT_TESTING = ["--testing-library", "swift-testing"];
const MAX_LISTED_TESTS = 20;

/** Parses the value of `--test`, which is a regular expression. */
export function parseFilter(filter: string): RegExp {
  if (filter === "")
    throw new SilDispatchError(
      "--test needs a filter, such as the name of a test. To run every test, pass a dot.",
    );
  // JavaScript accepts inline flags only on a group.
  const source = filter.replace(/^\(\?([ims]+)\)(.*)/s, "(?$1:$2)");
  try {
    return new RegExp(source);
  } catch {
    throw new SilDispatchError(
      `--test takes a regular expression, and ${filter} is not a valid one. Write a backslash before a literal parenthesis or bracket.`,
    );
  }
}

function listXCTestCases({ name, tests = [] }: XCTestSuite): string[] {
  return tests.flatMap((child) => (child.tests ? listXCTestCases(child) : `${name}/${child.name}`));
}

/** Lists the tests in `program`. */
export async function listTests(program: string, cwd: string, context: BuildContext): Promise<TestList> {
  const directory = await context.getTemporaryDirectory();
  const runProgram = async (...args: string[]): ReturnType<typeof measureCpuTime> =>
    measureCpuTime({ args: [program, ...args], cwd }, directory, context.tools);
  const dump = await runProgram("--dump-tests-json");
  const suite = /^\{.*\}$/m.exec(dump.stdout)?.[0];
  if (!dump.succeeded || suite === undefined)
    throw new SilDispatchError(
      `The test executable did not list its tests, and ended with ${describeTermination(dump)}.\n\n${dump.stderr}`.trim(),
    );
  const eventFile = join(directory, "tests.jsonl");
  const eventOptions = ["--event-stream-output-path", eventFile, "--event-stream-version", "0"];
  await runProgram(...SWIFT_TESTING, "--list-tests", ...eventOptions);
  // The file is missing if the toolchain has no Swift Testing.
  const lines = (await readFile(eventFile, "utf8").catch(() => "")).split("\n").filter(Boolean);
  return {
    xctest: listXCTestCases(JSON.parse(suite) as XCTestSuite),
    swiftTesting: lines
      .map((line) => JSON.parse(line) as SwiftTestingRecord)
      .flatMap(({ kind, payload }) => (kind === "test" && payload.kind === "function" ? payload.id : [])),
  };
}

function createNoMatchError({ xctest, swiftTesting }: TestList, filter: string): SilDispatchError {
  const names = [...xctest, ...swiftTesting.map((id) => id.replace(/\/[^/]+:\d+:\d+$/, ""))].sort();
  if (names.length === 0) return new SilDispatchError("The package's test targets contain no tests.");
  const words = filter.toLowerCase().match(/\w+/g) ?? [];
  const countMatches = (name: string): number =>
    words.filter((word) => name.toLowerCase().includes(word)).length;
  const listed = names.toSorted((a, b) => countMatches(b) - countMatches(a)).slice(0, MAX_LISTED_TESTS);
  const rest = names.length > listed.length ? [`and ${names.length - listed.length} more`] : [];
  return new SilDispatchError(
    [`No test matches the regular expression ${filter}. Choose from:`, ...listed, ...rest].join("\n  "),
  );
}

/** Returns XCTest's argument for the `tests` that match `pattern`. A whole class is named once, since an argument's length is limited. */
function formatXCTestSelection(tests: string[], pattern: RegExp): string {
  return [...Map.groupBy(tests, (test) => test.slice(0, test.lastIndexOf("/")))]
    .flatMap(([className, cases]) => {
      const selected = cases.filter((test) => pattern.test(test));
      return selected.length === cases.length ? className : selected;
    })
    .join(",");
}

/** Returns the command line that runs the `tests` of `program` that match `filter`, one at a time. Throws if none does. */
export function createTestCommand(
  program: string,
  tests: TestList,
  filter: string,
  pattern: RegExp,
): string[] {
  const selection = formatXCTestSelection(tests.xctest, pattern);
  const swiftTesting = [program, ...SWIFT_TESTING, "--no-parallel", "--filter", filter];
  if (!tests.swiftTesting.some((id) => pattern.test(id))) {
    if (selection === "") throw createNoMatchError(tests, filter);
    return [program, selection];
  }
  if (selection === "") return swiftTesting;
  // Each library needs its own process. The shell receives the words as arguments, and does not interpret them.
  return ["sh", "-c", '"$2" "$1" && shift && exec "$@"', "sh", selection, ...swiftTesting];
}

/** The parts of the test libraries' own lines that vary between runs. Each pattern captures the text that is kept. */
const VARYING_TEXT = [
  /(Test (?:Suite|Case) '.*' \w+) at \d{4}-\d\d-\d\d [\d:.]+$/gm,
  /(Test Case '.*' \w+) \([\d.]+ seconds\)\.?$/gm,
  /(Test Case '.*' measured) \[.*$/gm,
  /(Executed \d+ tests?, with .*) in [\d.]+ \([\d.]+\) seconds$/gm,
  /((?:Test|Suite) .* (?:passed|failed)) after [\d.]+ seconds/g,
];

export function normalizeTestOutput(text: string): string {
  return VARYING_TEXT.reduce((result, pattern) => result.replace(pattern, "$1"), text);
}
