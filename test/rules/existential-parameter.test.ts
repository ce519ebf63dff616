import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listMessages, listSubjects, runExample } from "./example.ts";
import { proveCandidates } from "./prove-candidates.ts";

describe.skipIf(!hasSwift)("existential-parameter", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("existential-parameter");
    expect(actual).toEqual(expected);
  });

  test("does not report a function whose only caller already has an existential", async () => {
    const source = `
public protocol Shape { func area() -> Int }
@inline(never) func measure(_ shape: any Shape) throws -> Int { shape.area() }
public func run(_ shapes: [any Shape]) throws -> Int { try measure(shapes[0]) }`;
    expect(await listSubjects("existential-parameter", source)).toEqual([]);
  });

  test("reports an inout parameter of a witness, if a caller's variable holds a concrete value", async () => {
    const source = `
protocol Visitor { mutating func visit(_ value: Int) }
protocol Message { func traverse(_ visitor: inout any Visitor) }
struct Counter: Visitor { var count = 0; mutating func visit(_ value: Int) { count &+= value } }
struct Sample: Message {
  var values: [Int]
  @inline(never) func traverse(_ visitor: inout any Visitor) { for value in values { visitor.visit(value) } }
}
extension Message {
  func count() -> Int {
    var visitor: any Visitor = Counter()
    traverse(&visitor)
    return (visitor as! Counter).count
  }
}
public func run(_ values: [Int]) -> Int { Sample(values: values).count() }`;
    expect(await listMessages("existential-parameter", source)).toEqual([
      expect.stringMatching(/^Sample\.traverse.*With inout some Visitor.*the requirement of Message/),
    ]);
  });

  test("changes all that depends on a parameter, unless that changes behavior", async () => {
    const source = `
protocol Sink { var total: Int { get }; mutating func add(_ value: Int) }
struct Sum: Sink { var total = 0; mutating func add(_ value: Int) { total &+= value } }
final class Last: Sink { var total = 0; func add(_ value: Int) { total = value } }
protocol Node { func write(to sink: inout any Sink) }
struct Leaf: Node {
  @inline(never) func write(to sink: inout Sink) { sink.add(1) }
}
class Pair: Node {
  func write(to output: inout any Sink) { emit(Leaf(), &output) }
}
func emit(_ node: any Node, _ sink: inout any Sink) { node.write(to: &sink) }
@inline(never) func addAll(_ sinks: [any Sink], from start: Int = 0) -> Int { sinks.map { $0.total }.reduce(start, +) + sinks[0].total }
@inline(never) func mixed(_ sinks: [any Sink]) -> Int { sinks[0].total }
func describe(_ sink: any Sink) -> Int { 1 }
func describe(_ sink: Sum) -> Int { 2 }
@inline(never) func overloaded(_ sink: inout any Sink) { sink.add(2) }
@inline(never) func replacing(_ sink: inout any Sink) { sink.add(3); sink = Last() }
@inline(never) func typed(_ sinks: [any Sink]) -> Int { print(type(of: sinks)); return sinks[0].total }
@inline(never) func conditional(_ sink: inout any Sink) {
  sink.add(4)
  #if os(Windows)
  sink = Last()
  #endif
}
public func run(_ count: Int) -> Int {
  var sum: any Sink = Sum()
  emit(Pair(), &sum)
  var sinks: [any Sink] = []
  for index in 0..<count { sinks.append(Sum(total: index)) }
  var first: any Sink = Sum()
  var result = mixed([Sum(), Last()]) + typed([Sum()]) + addAll(sinks)
  overloaded(&first)
  var second: any Sink = Sum()
  replacing(&second)
  var third: any Sink = Sum()
  conditional(&third)
  result += describe(first)
  return result + (sum as! Sum).total
}`;
    expect(await proveCandidates("existential-parameter", source)).toEqual({
      "Leaf.write(to:)": [
        "protocol Node { func write(to sink: inout some Sink) }",
        "@inline(never) func write(to sink: inout some Sink) { sink.add(1) }",
        "func write(to output: inout some Sink) { emit(Leaf(), &output) }",
        "func emit(_ node: any Node, _ sink: inout some Sink) { node.write(to: &sink) }",
        "var sum = Sum()",
        "return result + sum.total",
      ],
      "addAll(_:from:)": [
        "@inline(never) func addAll(_ sinks: [some Sink], from start: Int = 0) -> Int { sinks.map { $0.total }.reduce(start, +) + sinks[0].total }",
        "var sinks: [Sum] = []",
      ],
      "overloaded(_:)": expect.stringContaining("has a call of describe(_:)"),
      "replacing(_:)": expect.stringContaining("it breaks the"),
      "typed(_:)": expect.stringContaining("may change what the program does"),
      "conditional(_:)": expect.stringContaining("was not compiled here"),
    });
  });

  test("changes a plain parameter of a requirement, and offers a public one as unsafe", async () => {
    const source = `
public protocol Shape { func area() -> Int }
struct Square: Shape { var side: Int; func area() -> Int { side * side } }
protocol Canvas { func draw(_ shape: any Shape) throws -> Int }
struct Screen: Canvas {
  @inline(never) func draw(_ shape: any Shape) throws -> Int { shape.area() }
}
public func measure(_ shape: any Shape) -> Int { shape.area() }
public func run(_ side: Int) throws -> Int { try Screen().draw(Square(side: side)) }`;
    expect(await proveCandidates("existential-parameter", source)).toEqual({
      "Screen.draw(_:)": [
        "protocol Canvas { func draw(_ shape: some Shape) throws -> Int }",
        "@inline(never) func draw(_ shape: some Shape) throws -> Int { shape.area() }",
      ],
      "measure(_:)": "unsafe",
    });
  });
});

test.skipIf(!hasSwift)(
  "an inout parameter gets no advice without a caller whose variable could change",
  async () => {
    const source = `
public protocol Shape { func area() -> Int }
public func total(_ first: any Shape, _ other: inout any Shape) -> Int { first.area() + other.area() }`;
    expect(await listMessages("existential-parameter", source)).toEqual([
      expect.stringContaining("first: any Shape"),
    ]);
  },
);
