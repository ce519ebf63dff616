// The cost of each kind of call and cast. Each subject has its own function, which the optimizer may
// not inline or specialize, and a test checks that the optimized build has the kinds in the comments.
import Dispatch

public protocol Stepper { func step(_ n: Int) -> Int }
public protocol Marker: AnyObject {}
public struct Value: Stepper {
  var by = 1
  @inline(never) public func step(_ n: Int) -> Int { n &+ by }
}
open class Base {
  @inline(never) open func step(_ n: Int) -> Int { n &+ 1 }
}
open class Middle: Base {}
public final class Leaf: Middle, Marker {}

/// Hides a value's origin from the optimizer.
@inline(never) @_optimize(none) func opaque<T>(_ value: T) -> T { value }

@inline(never) public func direct(_ value: Value, _ n: Int) -> Int {
  value.step(n) &+ 1  // calls: static
}
@inline(never) public func vtable(_ value: Base, _ n: Int) -> Int {
  value.step(n) &+ 1  // calls: vtable
}
@inline(never) public func witness(_ value: any Stepper, _ n: Int) -> Int {
  value.step(n) &+ 1  // calls: witness
}
@inline(never) public func closure(_ value: (Int) -> Int, _ n: Int) -> Int {
  value(n) &+ 1  // calls: closure
}
@inline(never) public func exact(_ value: Base, _ n: Int) -> Int {
  value is Leaf ? n &+ 1 : n  // casts: exact
}
@inline(never) public func superclass(_ value: Base, _ n: Int) -> Int {
  value is Middle ? n &+ 1 : n  // casts: class
}
@inline(never) public func conformance(_ value: Base, _ n: Int) -> Int {
  value is any Marker ? n &+ 1 : n  // casts: conformance
}
@inline(never) public func general(_ value: Any, _ n: Int) -> Int {
  n &+ (value as? Int ?? 0)  // casts: general
}
@inline(never) public func collection(_ value: [Any], _ n: Int) -> Int {
  n &+ ((value as? [Int])?.count ?? 0)  // casts: collection
}
@inline(never) public func typeOf(_ value: Any, _ n: Int) -> Int {
  n &+ Int(bitPattern: ObjectIdentifier(type(of: value)))  // casts: type-of
}

/// Prints the best time of several rounds, in nanoseconds. Each result feeds the next call, so none can be dropped.
@inline(__always) func measure(_ name: String, _ count: Int, _ body: (Int) -> Int) {
  var best = Double.infinity
  for _ in 0..<9 {
    var n = opaque(0)
    let start = DispatchTime.now().uptimeNanoseconds
    for _ in 0..<count { n = body(n) }
    best = min(best, Double(DispatchTime.now().uptimeNanoseconds - start) / Double(count))
    _ = opaque(n)
  }
  print("\(name)\t\(best)")
}

func main() {
  let (value, object) = opaque((Value(), Leaf() as Base))
  let (existential, any, list) = opaque((value as any Stepper, 1 as Any, [Any](repeating: 1, count: 100)))
  let function = opaque([{ (n: Int) in n &+ value.by }])[0]
  let many = 10_000_000
  measure("static", many) { direct(value, $0) }
  measure("vtable", many) { vtable(object, $0) }
  measure("witness", many) { witness(existential, $0) }
  measure("closure", many) { closure(function, $0) }
  measure("exact", many) { exact(object, $0) }
  measure("class", many) { superclass(object, $0) }
  measure("type-of", many) { typeOf(any, $0) }
  measure("conformance", many / 10) { conformance(object, $0) }
  measure("general", many / 10) { general(any, $0) }
  measure("collection of 100", many / 1000) { collection(list, $0) }
}
main()
