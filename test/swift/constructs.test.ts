import { describe, expect, test } from "vitest";
import { analyze, check } from "../../src/index.ts";
import { listSchemaErrors } from "../support/cli.ts";
import {
  analyzeText,
  compareWithComments,
  getProgramPath,
  getRecordedPath,
  readText,
  VERSIONS,
} from "../support/fixtures.ts";

describe.each(VERSIONS)("constructs in SIL recorded from %s", (version) => {
  const path = getRecordedPath("Constructs.O", version);

  test("are those in the comments", async () => {
    const report = await analyze([path]);
    const { actual, expected } = compareWithComments(
      getProgramPath("Constructs"),
      "overheads",
      report.overheads,
      "kind",
    );
    expect(actual).toEqual(expected);
    expect(listSchemaErrors("report", report)).toEqual([]);
  });

  test("an erasure says where its value comes from", async () => {
    const { overheads } = await analyze([path], { kinds: ["erasure"] });
    expect(
      Object.fromEntries(overheads.map(({ caller, reason }) => [caller, reason.split("; ")[1]])),
    ).toMatchObject({
      "loopOverResult()": "returned by makeNumbers(_:)",
      "countStored(_:)": "stored in Source.values",
      "advance(_:)": "passed to advance(_:) as iterator",
      "reduceErased(_:)": "made in passErased(_:), and passed to reduceErased(_:) as numbers",
    });
  });

  test("the calls inside an erased type are not listed, but count against a limit on dynamic calls", async () => {
    const functions = ["advance"];
    expect((await analyze([path], { functions })).calls).toEqual([]);
    const { limits } = await check([path], { functions, max: { vtable: 0, erasure: 0 } });
    expect(limits.map(({ count }) => count)).toEqual([1, 1]);
  });

  test("without the source, the element types distinguish a conversion from a forced cast", async () => {
    const { overheads, casts } = await analyzeText(
      readText(path).replaceAll("fixtures/programs/", "missing/"),
    );
    const listKinds = (caller) =>
      [...overheads, ...casts].filter((site) => site.caller === caller).map(({ kind }) => kind);
    expect(["passArray(_:)", "narrowComposition(_:)", "forceCast(_:)"].map(listKinds)).toEqual([
      ["conversion"],
      ["conversion"],
      ["collection"],
    ]);
  });
});

test("an array upcast that shares its storage is no conversion", async () => {
  // Hand-written SIL, after `_arrayForceCast` for the Objective-C runtime.
  const symbol = "$ss15_arrayForceCastySayq_GSayxGr0_lF1M3DogC_AC6AnimalCTg5";
  const type = "$@convention(thin) (@guaranteed Array<Dog>) -> @owned Array<Animal>";
  const listKinds = async (helper) => {
    const { overheads } = await analyzeText(`sil_stage canonical
class Animal {
}
class Dog : Animal {
}
sil @upcast : ${type} {
bb0(%0 : $Array<Dog>):
  %1 = function_ref @${symbol} : ${type}
  %2 = apply %1(%0) : ${type}
  return %2
}
sil shared @${symbol} : ${type} {
bb0(%0 : $Array<Dog>):
  // function_ref specialized ${helper}
  %1 = function_ref @helper : ${type}
  %2 = apply %1(%0) : ${type}
  return %2
}
`);
    return overheads.map(({ kind }) => kind);
  };
  expect(await listKinds("_ContiguousArrayBuffer.storesOnlyElementsOfType<A>(_:)")).toEqual([]);
  expect(await listKinds("Collection.map<A, B>(_:)")).toEqual(["conversion"]);
});
