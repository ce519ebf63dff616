import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { CallGraph, type CallEdge } from "../../src/model/call-graph.ts";
import { getRecordedPath, VERSIONS } from "../support/fixtures.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

async function getCallGraph(paths: string[]): Promise<CallGraph> {
  await using host = await AnalysisHost.open(paths, {});
  return (await host.analyzeSwift({}, undefined)).program.callGraph;
}

describe("CallGraph", () => {
  const createEdge = (caller: string, callee: CallEdge["callee"], sourceCaller = caller): CallEdge => ({
    kind: "call",
    caller,
    sourceCaller,
    callee,
    location: undefined,
    inLoop: false,
  });
  const [serverEdge, clientEdge] = [createEdge("main", "log"), createEdge("main", "log")];
  const inlinedEdge = createEdge("main", { owner: "Logger", name: "log" }, "helper");
  const graph = new CallGraph([
    { module: "Server", edges: [serverEdge, inlinedEdge] },
    { module: "Client", edges: [clientEdge] },
  ]);
  const mainEdges = [
    { module: "Server", unit: 0, edge: serverEdge },
    { module: "Client", unit: 1, edge: clientEdge },
  ];

  test("a module selects one of the functions that share a symbol", () => {
    expect(graph.getOutgoingEdges({ symbol: "main" })).toEqual(mainEdges);
    expect(graph.getOutgoingEdges({ symbol: "main", module: "Client" })).toEqual([mainEdges[1]]);
    expect(graph.getOutgoingEdges({ symbol: "main", module: null })).toEqual([]);
  });

  test("an edge in inlined code belongs to the function whose source has it", () => {
    expect(graph.getOutgoingEdges({ symbol: "helper" }).map(({ edge }) => edge)).toEqual([inlinedEdge]);
  });

  test("incoming edges come from every module, and exclude a table slot of the same name", () => {
    expect(graph.getIncomingEdges("log")).toEqual(mainEdges);
  });

  test("an unknown symbol has no edges", () => {
    expect([graph.getOutgoingEdges({ symbol: "other" }), graph.getIncomingEdges("other")]).toEqual([[], []]);
  });
});

test.for(VERSIONS)(
  "a dynamic call's callee is a table slot, and a static call's is a symbol (%s)",
  async (version) => {
    const { edges } = await getCallGraph([getRecordedPath("Kennel", version)]);
    const visitEdges = edges.map(({ edge }) => edge).filter(({ caller }) => caller.includes("5visit"));
    // The call of the closure parameter `done`, on line 25, has no known callee.
    expect(visitEdges.map(({ location, callee }) => [location?.line, callee])).toEqual([
      [20, expect.stringContaining("4BowlV4fill")],
      [21, { owner: "Dog", name: "bark" }],
      [22, expect.stringContaining("3DogC3sit")],
      [23, { owner: "Pet", name: "play" }],
      [24, expect.stringContaining("3nap")],
    ]);
  },
);

const SOURCES = {
  "Lib.swift": "public func emit() { flush() }\nfunc flush() {}\n",
  "First.swift": `import Lib
func leaf() {}
func direct() { leaf(); leaf() }
func looping(_ isDone: Bool) { while !isDone { leaf() } }
func recurse() { recurse() }
func escaping() -> () -> Void { return { leaf() } }
func crossing() { emit() }
protocol Shape { func draw() }
struct Square: Shape { func draw() {} }
func fallback() -> Int { 0 }
func padded(_ width: Int = fallback()) {}
func implicit() { padded() }
func show(_ value: Int) { leaf() }
func show(_ value: Bool) { emit() }
func overloads(_ number: Int, _ flag: Bool) { show(number); show(flag) }
private func helper() { leaf() }
func first() { helper() }
`,
  "Second.swift": "import Lib\nprivate func helper() { emit() }\nfunc second() { helper() }\n",
};

// The expected symbols follow Swift's mangling: `$s`, length-prefixed names, the type, and `F` for a function.
describe.skipIf(!hasSwift)("the graph of two compiled modules", () => {
  const [LEAF, EMIT] = ["$s3App4leafyyF", "$s3Lib4emityyF"];
  let graph: CallGraph;
  const listEdges = (symbol) => graph.getOutgoingEdges({ symbol }).map(({ edge }) => edge);
  const listCallees = (symbol) => listEdges(symbol).map(({ callee }) => callee);

  beforeAll(async () => {
    await using directory = await mkdtempDisposable(join(tmpdir(), "sil-dispatch-test-"));
    for (const [name, text] of Object.entries(SOURCES)) await writeFile(join(directory.path, name), text);
    const flags = "-wmo -parse-as-library -I . -Xllvm -sil-print-debuginfo";
    for (const command of [
      "-emit-sil -module-name Lib Lib.swift -emit-module-path Lib.swiftmodule -o Lib.sil",
      "-emit-silgen -module-name App First.swift Second.swift -o App.sil",
    ])
      await execa(SWIFTC, `${flags} ${command}`.split(" "), { cwd: directory.path });
    graph = await getCallGraph(["Lib.sil", "App.sil"].map((name) => join(directory.path, name)));
  });

  test("repeated direct calls are one edge, at the location of the first", () => {
    expect(listEdges("$s3App6directyyF")).toMatchObject([
      { kind: "call", callee: LEAF, inLoop: false, location: { line: 3, column: 17 } },
    ]);
    expect(listEdges(LEAF)).toEqual([]);
  });

  test("a call in a loop is marked", () => {
    expect(listEdges("$s3App7loopingyySbF")).toContainEqual(
      expect.objectContaining({ callee: LEAF, inLoop: true }),
    );
  });

  test("a recursive function has an edge to itself", () => {
    expect(listCallees("$s3App7recurseyyF")).toEqual(["$s3App7recurseyyF"]);
  });

  test("a closure is a node that its function references, and it owns the calls in its body", () => {
    const closure = "$s3App8escapingyycyFyycfU_";
    expect(listEdges("$s3App8escapingyycyF")).toMatchObject([{ kind: "reference", callee: closure }]);
    expect(listCallees(closure)).toEqual([LEAF]);
  });

  test("a witness thunk calls the method that satisfies the requirement", () => {
    expect(graph.getIncomingEdges("$s3App6SquareV4drawyyF")).toMatchObject([
      { edge: { kind: "call", caller: expect.stringMatching(/6Square.*5Shape.*4draw.*TW$/) } },
    ]);
  });

  test("the compiler's call of a default argument generator is an edge", () => {
    const generator = "$s3App6paddedyySiFfA_";
    expect(listCallees("$s3App8implicityyF")).toEqual([generator, "$s3App6paddedyySiF"]);
    expect(listCallees(generator)).toEqual(["$s3App8fallbackSiyF"]);
  });

  test("a call chain continues in the callee's module", () => {
    expect(graph.getOutgoingEdges({ symbol: "$s3App8crossingyyF" })).toMatchObject([
      { module: "App", edge: { callee: EMIT } },
    ]);
    expect(graph.getOutgoingEdges({ symbol: EMIT })).toMatchObject([
      { module: "Lib", edge: { callee: "$s3Lib5flushyyF" } },
    ]);
  });

  test("overloads are distinct nodes", () => {
    expect(listCallees("$s3App9overloadsyySi_SbtF").map(listCallees)).toEqual([[LEAF], [EMIT]]);
  });

  test("private functions of the same name in two files are distinct nodes", () => {
    const helpers = ["$s3App5firstyyF", "$s3App6secondyyF"].flatMap(listCallees);
    expect(helpers.map(listCallees)).toEqual([[LEAF], [EMIT]]);
  });
});
