// Generates a large Swift module with a typical mix of classes, protocols, generics, closures and literals.

export const MODULE = "Bench0";

function generateFeature(n) {
  return `
public protocol Source${n} {
  associatedtype Item
  var title: String { get }
  func load(page: Int) throws -> [Item]
}

public protocol Observer${n}: AnyObject {
  func changed(to value: Int, reason: String)
}

public enum State${n}: String { case idle, loading, failed }

public struct Record${n}: Hashable {
  public var id: Int
  public var name: String
  public var tags: [String] = []
  public func matches(_ query: String) -> Bool { name.hasPrefix(query) || tags.contains(query) }
}

open class Store${n} {
  public private(set) var state = State${n}.idle
  public weak var observer: (any Observer${n})?
  var records: [Int: Record${n}] = [:]
  var onChange: ((Int) -> Void)?

  public init() {}

  open func insert(_ record: Record${n}) {
    records[record.id] = record
    onChange?(record.id)
    observer?.changed(to: records.count, reason: "inserted \\(record.name)")
  }

  public func refresh<S: Source${n}>(from source: S) where S.Item == Record${n} {
    state = .loading
    defer { if state == .loading { state = .idle } }
    do {
      for record in try source.load(page: 1) where record.matches(source.title) { insert(record) }
    } catch {
      state = .failed
    }
  }
}

final class CachingStore${n}: Store${n} {
  var hits = 0
  override func insert(_ record: Record${n}) {
    hits += 1
    super.insert(record)
  }
}

public func names${n}(in store: Store${n}, query: String) -> [String] {
  if let caching = store as? CachingStore${n}, caching.hits > 10 { return [] }
  return store.records.values.filter { $0.matches(query) }.map(\\.name)
}
`;
}

/** Returns a `[fileName, source]` pair for each of `count` features. */
export function generateModule(count) {
  return Array.from({ length: count }, (_, n) => [`Feature${n}.swift`, generateFeature(n)]);
}

/** Returns a `[path, source]` pair for each file of a package with `moduleCount` modules, each of which imports the previous one. */
export function generatePackage(moduleCount, featuresPerModule) {
  const names = Array.from({ length: moduleCount }, (_, index) => `Module${index}`);
  const targets = names.map(
    (name, index) => `.target(name: "${name}", dependencies: [${index > 0 ? `"${names[index - 1]}"` : ""}])`,
  );
  const manifest = `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "Generated", targets: [${targets.join(", ")}])
`;
  const sources = names.flatMap((name, moduleIndex) =>
    Array.from({ length: featuresPerModule }, (_, featureIndex) => {
      const n = moduleIndex * featuresPerModule + featureIndex;
      const imported = n - featuresPerModule;
      const client = `import ${names[moduleIndex - 1]}
public func count${n}(in store: Store${imported}) -> Int { names${imported}(in: store, query: "a").count }
`;
      return [`Sources/${name}/Feature${n}.swift`, (moduleIndex > 0 ? client : "") + generateFeature(n)];
    }),
  );
  return [["Package.swift", manifest], ...sources];
}
