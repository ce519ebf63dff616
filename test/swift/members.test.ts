// All SIL here is hand-written.
import { expect, test } from "vitest";
import { parseName } from "../../src/swift/names/names.ts";
import { analyzeText } from "../support/fixtures.ts";

test.each([
  ["North.Item.count.getter", { owner: "North.Item", base: "count", accessor: "getter" }],
  ["static Box<A>.make(of:)", { owner: "Box", base: "make", labels: "of:", isStatic: true }],
  ["run()", { owner: "", base: "run", labels: "" }],
  ["Suite.`adds 1.5`()", { owner: "Suite", base: "adds 1.5" }],
  ["static North.Item.== infix(_:_:)", { owner: "North.Item", base: "==" }],
])("the name %s", (demangled, parts) => {
  expect(parseName(demangled)).toMatchObject(parts);
});

// The two counts cover both lookups: a linear search in a small type, and an index in a large type.
test.each([0, 300])("only an open member has the cause open, among %i others", async (count) => {
  const others = Array.from({ length: count }, (_, index) => `  open var size${index}: Int { get }`);
  const formatCall = (name, value) =>
    `  %${value} = class_method %0 : $Door, #Door.${name}!getter : (Door) -> () -> Int, $@convention(method) (Door) -> Int
  %${value + 1} = apply %${value}(%0) : $@convention(method) (Door) -> Int`;
  const { calls } = await analyzeText(`sil_stage raw

open class Door {
  public var size: Int { get }
  public var opened: Int { get }
  open var width: Int { get }
${others.join("\n")}
}

sil @probe : $@convention(thin) (Door) -> () {
bb0(%0 : $Door):
${formatCall("size", 1)}
${formatCall("opened", 3)}
${formatCall("width", 5)}
}
`);
  expect(calls.map(({ callee, cause }) => [callee, cause])).toEqual([
    ["Door.size.getter", "overridable"],
    ["Door.opened.getter", "overridable"],
    ["Door.width.getter", "open"],
  ]);
});
