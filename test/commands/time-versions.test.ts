import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createDirectory, getCliError, getCliJson, listSchemaErrors, runCliProcess } from "../support/cli.ts";
import { commitAll } from "../support/git.ts";
import { canSample, hasSwift } from "../support/tools.ts";

const createSource = (loopBody, coldStatement = "") => `protocol Priced { var price: Int { get } }
struct Apple: Priced { var price: Int }
@inline(never) func erase(_ apple: Apple) -> Any { apple }
@inline(never) func sumPrices(_ apples: [Apple]) -> Int {
  var total = 0
  for apple in apples { ${loopBody} }
  return total
}
let apples = (0..<1000).map { Apple(price: $0) }
var total = 0
for _ in 0..<2000 { total &+= sumPrices(apples) }
for round in 0..<40_000_000 { total = (total &* 31 &+ round) ^ (total >> 7) }
${coldStatement}
print(total)
`;
const FAST = createSource("total &+= apple.price");
const SLOW = createSource("total &+= (erase(apple) as? any Priced)?.price ?? 0");
const TIMED = ["App.swift", "--against", "HEAD", "--run", "App"];

/** Returns the options of a CLI run in a repository whose commit has `before`, and whose work tree has `after`. */
async function createVersions(before, after) {
  const cwd = createDirectory({ "App.swift": before });
  await commitAll(cwd);
  writeFileSync(join(cwd, "App.swift"), after);
  return { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
}

test("a timed check needs a commit, and a timed comparison two different builds", async () => {
  const cwd = createDirectory({ "App.swift": FAST });
  expect(await getCliError(["check", "App.swift", "--max", "dynamic=0", "--run", "App"], { cwd })).toContain(
    "needs --against",
  );
  expect(await getCliError(["compare", "App.swift", "--run", "App"], { cwd })).toContain("needs --against");
});

describe.skipIf(!hasSwift)("two timed versions", () => {
  test.skipIf(!canSample)("check fails on a slowdown, and names the site whose time grew", async () => {
    const { exitCode, stdout } = await runCliProcess(
      ["check", ...TIMED, "--json"],
      await createVersions(FAST, SLOW),
    );
    const result = JSON.parse(stdout);
    expect(listSchemaErrors("check", result)).toEqual([]);
    expect({ exitCode, ...result }).toMatchObject({
      exitCode: 1,
      passed: false,
      timing: { verdict: "slower", sameOutput: true },
    });
    expect(result.timing.sites[0]).toMatchObject({
      kind: "conformance",
      location: { line: 6 },
      secondsBefore: 0,
    });
  });

  test("check passes a new site that costs nothing, and says that the output changed", async () => {
    const options = await createVersions(
      SLOW,
      createSource("total &+= apple.price", "print(erase(apples[0]) is any Hashable)"),
    );
    const { passed, regressions, timing } = await getCliJson(["check", ...TIMED], options);
    expect({ passed, regressionCount: regressions.length, ...timing }).toMatchObject({
      passed: true,
      regressionCount: 1,
      sameOutput: false,
    });
  });

  test("compare gives the gain of an edit", async () => {
    const { stdout } = await runCliProcess(["compare", ...TIMED], await createVersions(SLOW, FAST));
    expect(stdout.replace(/\s+/g, " ")).toMatch(/it is [\d.]+× faster: .* the output is the same/);
  });

  test("a version that fails is an error, and not a verdict", async () => {
    const options = await createVersions(createSource("total &+= apple.price", "fatalError()"), FAST);
    expect(await getCliError(["check", ...TIMED], options)).toContain("At HEAD, App ended with signal");
  });
});
