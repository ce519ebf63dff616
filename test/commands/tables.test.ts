import { describe, expect, test } from "vitest";
import { analyze, tables } from "../../src/index.ts";
import { invokeCli, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import {
  analyzeText,
  getHandwrittenPath,
  getProgramPath,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const listEntries = ({ entries }) =>
  entries.map(({ member, implementation, status }) => `${member} ${implementation} ${status}`);

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  const SIL = getRecordedPath("Hierarchy", version);

  test("a vtable lists its slots in order, each new, overridden or inherited", async () => {
    const { vtables } = await tables([SIL], { types: ["Puppy"] });
    expect(vtables).toMatchObject([{ type: "Puppy", superclass: "Dog" }]);
    expect(listEntries(vtables[0])).toEqual([
      "Animal.speak() Puppy.speak() overridden",
      "Animal.play() Dog.play() inherited",
      "Animal.tag(a:) Animal.tag(a:) inherited",
      "Animal.tag(b:) Animal.tag(b:) inherited",
      "Animal.unused() Animal.unused() inherited",
      "Animal.init() Puppy.init() overridden",
      "Puppy.deinit Puppy.deinit new",
    ]);
  });

  test("two classes with the same name are not merged", async () => {
    const { vtables } = await tables([SIL], { types: ["Item"] });
    expect(vtables.map((table) => [table.type, listEntries(table)[0]])).toEqual([
      ["North.Item", "North.Item.put() North.Item.put() new"],
      ["South.Item", "South.Item.put() South.Item.put() new"],
    ]);
  });

  test("a witness is the function behind its thunk", async () => {
    const { witnessTables } = await tables([SIL]);
    expect(witnessTables.map((table) => [`${table.type}: ${table.protocol}`, ...listEntries(table)])).toEqual(
      [
        ["Animal: Pet", "Pet.play() Animal.play() vtable"],
        ["Rock: Pet", "Pet.play() Pet.play() default"],
        ["Rock: Shared", "Shared.share() Rock.share() own"],
      ],
    );
  });

  test("a nil witness in saved SIL is dropped", async () => {
    const { witnessTables, notes } = await tables([getRecordedPath("Hierarchy.O", version)], {
      types: ["Pet"],
    });
    expect(witnessTables.flatMap(listEntries)).toEqual([
      "Pet.play() null dropped",
      "Pet.play() null dropped",
    ]);
    expect(notes).toEqual([expect.stringContaining("leaves no trace in saved SIL")]);
  });

  test("a call lists its targets, and says when the list is not complete", async () => {
    const { calls } = await analyze([SIL], { functions: ["use("] });
    expect(
      calls.map(({ targets, targetsComplete, targetsNote }) => [
        targets.join(" "),
        targetsComplete,
        targetsNote,
      ]),
    ).toEqual([
      ["Animal.speak() Cat.speak() Dog.speak() Puppy.speak()", true, undefined],
      ["Dog.speak() Puppy.speak()", true, undefined],
      ["Animal.tag(a:) Animal.tag(b:)", false, expect.stringContaining("overloads cannot be told apart")],
      ["Animal.play() Dog.play() Pet.play()", true, undefined],
      ["Rock.share()", false, "Shared is public"],
      ["Open.run()", false, "Open is open"],
      ["North.Item.put()", true, undefined],
    ]);
  });
});

test("SIL that may be one file of several proves no list complete", async () => {
  const { calls } = await analyzeText(
    `${readText(getRecordedPath("Hierarchy"))}//   'main/Other.swift' => 'Other.swift'\n`,
    { functions: ["speak(_:)"] },
  );
  expect(calls).toMatchObject([
    { targetsComplete: false, targetsNote: expect.stringContaining("only a part") },
  ]);
});

test.each([
  ["Swift3.sil", ["Dog.bark() Dog.bark() -> () new"]],
  ["BlockOrder.sil", ["Bell.ring(…) ring_impl new"]],
])("the tables of %s", async (name, expected) => {
  expect((await tables([getHandwrittenPath(name)])).vtables.flatMap(listEntries)).toEqual(expected);
});

describe("the command", () => {
  test("draws the hierarchy, and marks methods that are in no witness table", async () => {
    const { stdout } = await invokeCli(["tables", getRecordedPath("Surprises")]);
    expect(stdout).toMatch(/\nQuiet\n[^]*\n└─ Loud: Quiet\n/);
    expect(stdout).toContain("Loud.hello() is in no witness table");
  });

  test("has a schema, and refuses a type that has no table", async () => {
    expect(listSchemaErrors("tables", await getCliJson(["tables", getRecordedPath("Hierarchy")]))).toEqual(
      [],
    );
    expect(await getCliError(["tables", getRecordedPath("Hierarchy"), "--type", "Dgo"])).toContain(
      "matches no class",
    );
  });

  test("--targets prints them under each call", async () => {
    expect((await invokeCli([getRecordedPath("Hierarchy"), "--targets"])).stdout).toMatch(
      /→ Dog.speak\(\)\n +→ Puppy.speak\(\)\n +and no others/,
    );
  });
});

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test("entries that the optimizer deleted show as dropped", async () => {
    const { vtables } = await tables([getProgramPath("Hierarchy")], {
      flags: ["-O", "-wmo"],
      types: ["Cat"],
    });
    expect(listEntries(vtables[0])).toEqual(
      expect.arrayContaining(["Animal.speak() Cat.speak() overridden", "Animal.unused() null dropped"]),
    );
  });

  test("private classes of one name in two files are not merged", async () => {
    const createSource = (name) => `private class Item { func put() {} }\nfunc ${name}() { Item().put() }\n`;
    const cwd = createDirectory({ "M/A.swift": createSource("a"), "M/B.swift": createSource("b") });
    expect((await getCliJson(["tables", "M"], { cwd })).vtables).toHaveLength(2);
    expect(
      (await getCliJson(["M", "--dynamic"], { cwd })).calls.map(({ targetsComplete }) => targetsComplete),
    ).toEqual([false, false]);
  });
});
