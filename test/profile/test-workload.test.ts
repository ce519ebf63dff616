import { describe, expect, test } from "vitest";
import { createTestCommand, normalizeTestOutput, parseFilter } from "../../src/profile/test-runner.ts";
import { createDirectory, getCliError, getCliJson, invokeCli } from "../support/cli.ts";
import { listPrintedCommands } from "../support/printed-commands.ts";
import { canSample, hasSwift } from "../support/tools.ts";

describe("a filter", () => {
  const tests = {
    xctest: ["Kit.Sums/testLarge", "Kit.Sums/testSmall", "Kit.Names/testLarge"],
    swiftTesting: ["Kit.Ranks/median()/Ranks.swift:3:4"],
  };
  const createCommand = (filter: string): string[] =>
    createTestCommand("run", tests, filter, parseFilter(filter));

  test.each([
    ["Sums", "Kit.Sums"],
    ["Sums/testL", "Kit.Sums/testLarge"],
    ["(?i)LARGE$", "Kit.Sums/testLarge,Kit.Names"],
  ])("%s selects the XCTest cases %s", (filter, selection) => {
    expect(createCommand(filter)).toEqual(["run", selection]);
  });

  test("is passed on to Swift Testing", () => {
    expect(createCommand("median").join(" ")).toBe(
      "run --testing-library swift-testing --no-parallel --filter median",
    );
  });

  test("that matches nothing lists the most similar test first", () => {
    expect(() => createCommand("MEDIAN")).toThrow(
      "Choose from:\n  Kit.Ranks/median()\n  Kit.Names/testLarge",
    );
  });

  test.each([
    ["", "needs a filter"],
    ["median(", "not a valid one"],
  ])("%j is an error", (filter, message) => {
    expect(() => parseFilter(filter)).toThrow(message);
  });
});

test("only the times of the test libraries are removed from the output", () => {
  const formatOutput = (digit: number, printed: string): string =>
    [
      `Test Case 'Sums.testLarge' started at 2027-01-08 15:42:1${digit}.496`,
      printed,
      `Test Case 'Sums.testLarge' passed (0.69${digit} seconds)`,
      `\t Executed 1 test, with 0 failures (0 unexpected) in 0.${digit} (0.${digit}) seconds`,
      `✔ Test median() passed after 0.00${digit} seconds.`,
    ].join("\n");
  const expected = normalizeTestOutput(formatOutput(1, "took 1.5 seconds"));
  expect(normalizeTestOutput(formatOutput(2, "took 1.5 seconds"))).toBe(expected);
  expect(normalizeTestOutput(formatOutput(1, "took 2.5 seconds"))).not.toBe(expected);
});

test.each([
  [["--test", "sum"], "the input must be a directory with a Package.swift"],
  [["--test", "sum", "--run", "App"], "Give --run or --test, not both."],
])("a loose file with %j is an error", async (args, message) => {
  expect(await getCliError(["App.swift", ...args], { cwd: createDirectory({ "App.swift": "" }) })).toContain(
    message,
  );
});

const PACKAGE = {
  "Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "Ledger-Kit", targets: [.target(name: "Kit"), .testTarget(name: "KitTests", dependencies: ["Kit"])])
`,
  // Only with -enable-testing can another module override Rounder.round, so only then is line 2 a vtable call.
  "Sources/Kit/Kit.swift": `class Rounder { @inline(never) func round(_ value: Int) -> Int { value & ~1 } }
@inline(never) func sum(_ count: Int, _ rounder: Rounder) -> Int { (0..<count).reduce(0) { $0 &+ rounder.round($1) } }
public func sumRounded(_ count: Int) -> Int { sum(count, Rounder()) }
public func checksum<Value: FixedWidthInteger>(_ values: [Value]) -> Value {
  var total: Value = 0
  for value in values { total = (total &+ value) % 1009 }
  return total
}
`,
  "Tests/KitTests/SumTests.swift": `import XCTest
@testable import Kit
final class SumTests: XCTestCase {
  func testSum() { XCTAssertEqual(sum(40_000_000, Rounder()), 799_999_960_000_000) }
  func testFailure() { XCTFail("broken on purpose") }
}
`,
  "Tests/KitTests/Checksums.swift": `import Foundation
import Kit
import Testing
@Test func largeChecksum() {
  #expect(FileManager.default.fileExists(atPath: "Package.swift"))
  for first in 0..<5000 { #expect(checksum([first] + Array(1..<1000)) == (first + 45) % 1009) }
}
`,
};

test.skipIf(!canSample || !hasSwift)("--test profiles both test libraries, and times a fix", async () => {
  const root = createDirectory(
    Object.fromEntries(Object.entries(PACKAGE).map(([path, text]) => [`My Kit/${path}`, text])),
  );
  // Debian's Swift 6.2.3 lacks this library, which every test executable links. The linker prefers a toolchain's own.
  const libraries = createDirectory({ "lib_Testing_Foundation.a": "!<arch>\n" });
  const options = { cwd: root, env: { SIL_DISPATCH_CACHE: createDirectory(), LIBRARY_PATH: libraries } };
  const workload = ["--test", String.raw`testSum$|largeChecksum\(`];
  const { stdout, stderr } = await invokeCli(["My Kit", ...workload], options);
  expect(stderr).toMatch(/testSum' passed[^]*largeChecksum\(\) passed/);

  const commands = listPrintedCommands(stdout);
  expect(commands).toEqual([["advise", "My Kit", ...workload, "--verify"]]);
  const { advice, timing, builds } = await getCliJson(commands[0], options);
  expect(builds.map(({ module }) => module)).toEqual(["Kit", "KitTests"]);
  expect(advice).toContainEqual(expect.objectContaining({ rule: "inlinable-generic", verified: true }));
  expect(timing).toMatchObject({ verdict: "faster", sameOutput: true });
  expect(advice.find(({ rule }) => rule === "final-class")).toMatchObject({
    fix: null,
    message: expect.stringContaining("only the test build has these sites"),
  });

  const explanation = await getCliJson(
    ["explain", "My Kit/Tests/KitTests/Checksums.swift:6", ...workload],
    options,
  );
  expect(explanation.sites).toContainEqual(
    expect.objectContaining({ subject: "checksum(_:)", category: "overhead" }),
  );

  expect(await getCliError(["My Kit", "--test", "testFailure"], options)).toMatch(
    /broken on purpose[^]*A test failed/,
  );
});
