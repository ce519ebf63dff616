import { expect, test } from "vitest";
import { createDirectory, getCliJson } from "../support/cli.ts";
import { canSample, hasSwift } from "../support/tools.ts";

/** Each statement at the end takes a similar time. */
const SOURCE = `struct Report: CustomStringConvertible { var body: String; var description: String { body.uppercased() } }
@inline(never) func describe(_ value: Any) -> String { String(describing: value) }
enum Level { case debug, error }
@inline(never) func interpolate(_ level: Level) -> String { "\\(level)" }
struct Key: Hashable { var row: Int }
@inline(never) func lookUp(_ row: Int, in table: [AnyHashable: Int]) -> Int { table[Key(row: row)] ?? 0 }
final class Tree {
  let children: [Tree]
  init(_ depth: Int) { children = depth == 0 ? [] : (0..<3).map { _ in Tree(depth - 1) } }
  var all: AnySequence<Tree> { AnySequence([AnySequence([self]), AnySequence(children.lazy.flatMap(\\.all))].joined()) }
}
@inline(never) func count(_ tree: Tree) -> Int { var total = 0; for _ in tree.all { total += 1 }; return total }
let (report, tree) = (Report(body: String(repeating: "é lorem ", count: 500)), Tree(5))
let table = Dictionary(uniqueKeysWithValues: (0..<500).map { (AnyHashable(Key(row: $0)), $0) })
var total = 0
for _ in 0..<700 { total += describe(report).utf8.count }
for index in 0..<250_000 { total += interpolate(index & 1 == 0 ? .debug : .error).utf8.count }
for index in 0..<400_000 { total += lookUp(index % 500, in: table) }
for _ in 0..<100 { total += count(tree) }
print(total)
`;

test.skipIf(!hasSwift || !canSample)(
  "library work goes to the construct that causes it, and a description's work does not",
  async () => {
    const cwd = createDirectory({ "App.swift": SOURCE });
    const { overheads, profile } = await getCliJson(["App.swift", "--run", "App"], { cwd });
    const getShare = (kind, line) =>
      overheads
        .filter((site) => site.kind === kind && site.location.line === line)
        .reduce((sum, { share }) => sum + share, 0);
    expect(getShare("reflection", 2)).toBeLessThan(0.03);
    expect(profile.categories.strings).toBeGreaterThan(0.08);
    for (const [kind, line] of [
      ["reflection", 4],
      ["box", 6],
      ["erasure", 12],
    ])
      expect(getShare(kind, line), kind).toBeGreaterThan(0.1);
    expect(profile.elsewhere.share).toBeLessThan(0.1 * profile.share);
  },
);

test.skipIf(!hasSwift || !canSample)(
  "functions that differ only in a type keep their own samples",
  async () => {
    const functions = ["A", "B"].map(
      (name) =>
        `struct ${name} { var size = 1 }; @inline(never) func get${name}(_ value: Any) -> Int { ((value as? ${name})?.size ?? 0) &+ 3 }`,
    );
    const loop =
      "let values: [Any] = [1, A(), B()]; print((0..<2_000_000).reduce(0) { $0 &+ getA(values[$1 % 3]) &+ getB(values[$1 % 3]) })";
    const cwd = createDirectory({ "App.swift": [...functions, loop].join("\n") });
    const { casts } = await getCliJson(["App.swift", "--run", "App"], { cwd });
    expect(casts.map(({ to, share }) => [to, share > 0.2])).toEqual([
      ["A", true],
      ["B", true],
    ]);
  },
);
