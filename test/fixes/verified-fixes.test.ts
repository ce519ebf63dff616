import { chmodSync, cpSync, globSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, check } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { canSample, hasSwift } from "../support/tools.ts";

const readSources = (directory) =>
  Object.fromEntries(
    globSync("**/*.swift", { cwd: directory }).map((file) => [file, readText(join(directory, file))]),
  );

function copyCase(name) {
  const directory = createDirectory();
  cpSync(`fixtures/safety/${name}`, directory, { recursive: true });
  return directory;
}

/** Runs `--fix` on the package in `directory`. `changed` has the new text of each file that differs. */
async function applyPackageFixes(directory, options = {}) {
  const before = readSources(directory);
  const report = await advise([directory], { fix: true, cache: createDirectory(), ...options });
  const changed = Object.entries(readSources(directory)).filter(([file, text]) => text !== before[file]);
  return { ...report, changed: Object.fromEntries(changed) };
}

const createManifest = (appSettings = "") => `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "P", targets: [.target(name: "Lib"), .executableTarget(name: "App", dependencies: ["Lib"]${appSettings})])
`;

describe.skipIf(!hasSwift)("--fix writes nothing", () => {
  test.each([
    ["PrivateBecomesWitness", "may change what the program does: protocol witness for Limited.limit.getter"],
    ["UncheckedClient", "App with -Ounchecked"],
    ["LibraryEvolution", "under library evolution it would change the ABI of Counter"],
    ["OtherPlatform", "Lib.swift:5 was not compiled here, and is a part of Stats.checksum"],
    ["SlowerFix", "may make the program slower: it adds a vtable call, Accumulator."],
  ])("in %s, and keeps the advice", async (name, reason) => {
    const { advice, changed } = await applyPackageFixes(copyCase(name));
    expect(changed).toEqual({});
    expect(advice.at(-1)).toMatchObject({
      fix: null,
      verified: false,
      message: expect.stringContaining(reason),
    });
  });

  test("where the added vtable call is in a specialization that is not inlined", async () => {
    const library = readText("fixtures/safety/SlowerFix/Sources/Lib/Lib.swift");
    const { advice, changed } = await applyPackageFixes(
      createDirectory({
        "Package.swift": createManifest(),
        "Sources/Lib/Lib.swift": library.replace(
          "public func checksum",
          "@inline(never) public func checksum",
        ),
        "Sources/App/main.swift": readText("fixtures/safety/SlowerFix/Sources/App/main.swift"),
      }),
    );
    expect(changed).toEqual({});
    expect(advice[0].message).toContain("it adds a vtable call");
  });

  test("where a private type would get another reflected name", async () => {
    const { advice, changed } = await applyPackageFixes(
      createDirectory({
        "Package.swift": createManifest(),
        "Sources/Lib/Lib.swift":
          'private enum Failure { case negative }\npublic func describe<T>(_ value: T) -> String { "\\(value) \\([Failure.negative])" }\n',
        "Sources/App/main.swift": "import Lib\nprint(describe(1))\n",
      }),
    );
    expect(changed).toEqual({});
    expect(advice[0].message).toContain("Failure is a private type");
  });

  test("where final would let a client with fewer checks inline a precondition", async () => {
    const unchecked = ', swiftSettings: [.unsafeFlags(["-Ounchecked"], .when(platforms: [.iOS]))]';
    const { advice, changed } = await applyPackageFixes(
      createDirectory({
        "Package.swift": createManifest(unchecked),
        "Sources/Lib/Lib.swift":
          "public class Gate { public init() {}; public func pass(_ n: Int) { precondition(n > 1) } }\n",
        "Sources/App/main.swift":
          "import Lib\n@inline(never) public func run(_ gate: Gate) { gate.pass(Int(CommandLine.argc)) }\nrun(Gate())\n",
      }),
    );
    expect(changed).toEqual({});
    expect(advice[0].message).toContain("the manifest passes -Ounchecked in another configuration");
  });
});

describe.skipIf(!hasSwift)("--fix leaves a class that is subclassed", () => {
  const STORE = "public class Store { public init() {}; @inline(never) public func count() -> Int { 1 } }\n";
  const CALLER = "@inline(never) public func use(_ store: Store) -> Int { store.count() }\n";
  const MOCK = "class Mock: Store { override func count() -> Int { 2 } }\n";

  test("by the tests of a path package", async () => {
    const directory = createDirectory({
      "App/Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "App", dependencies: [.package(path: "../Lib")], targets: [.target(name: "App", dependencies: ["Lib"])])`,
      "App/Sources/App/App.swift": `import Lib\n${CALLER}`,
      "Lib/Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "Lib", products: [.library(name: "Lib", targets: ["Lib"])], targets: [.target(name: "Lib")])`,
      "Lib/Sources/Lib/Lib.swift": STORE,
      "Lib/Tests/LibTests/Mock.swift": `@testable import Lib\n${MOCK}`,
    });
    const { written, unfixable } = await advise([join(directory, "App")], {
      fix: true,
      cache: createDirectory(),
    });
    expect({ written, unfixable }).toMatchObject({
      written: [],
      unfixable: [{ reason: expect.stringContaining("overridden") }],
    });
  });

  test("by a file beside the input", async () => {
    const directory = createDirectory({ "Store.swift": STORE + CALLER, "Mock.swift": MOCK });
    const options = { fix: true, flags: ["-Onone"] };
    expect(await advise([join(directory, "Store.swift")], options)).toMatchObject({
      advice: [],
      written: [],
    });
  });
});

test.skipIf(!hasSwift)("a target's own optimization level is the one that is checked", async () => {
  const directory = createDirectory({
    "Package.swift": createManifest(', swiftSettings: [.unsafeFlags(["-Onone"])]'),
    "Sources/Lib/Lib.swift": "",
    "Sources/App/main.swift":
      "protocol P { func f() }\nstruct S: P { func f() {} }\nfunc g(_ p: some P) { p.f() }\ng(S())\n",
  });
  expect(await check([directory], { max: { witness: 0 }, cache: createDirectory() })).toMatchObject({
    passed: false,
  });
});

describe.skipIf(!hasSwift)("--fix", () => {
  test("makes a private member of a public extension internal", async () => {
    const { changed } = await applyPackageFixes(copyCase("PublicExtension"));
    expect(changed["Sources/Lib/Lib.swift"]).toContain("    @inlinable internal func mixValue(");
  });

  test("makes an exposed internal class final, and its methods inlinable", async () => {
    const library = readText("fixtures/safety/SlowerFix/Sources/Lib/Lib.swift");
    const { changed } = await applyPackageFixes(
      createDirectory({
        "Package.swift": createManifest(),
        "Sources/Lib/Lib.swift": library.replace(/^final class Empty.*/m, ""),
        "Sources/App/main.swift": readText("fixtures/safety/SlowerFix/Sources/App/main.swift"),
      }),
    );
    expect(changed["Sources/Lib/Lib.swift"]).toMatch(
      /^@usableFromInline final class Accumulator.*@inlinable func add/s,
    );
  });

  test("changes both files of a fix", async () => {
    expect(Object.keys((await applyPackageFixes(copyCase("TwoFileFix"))).changed).toSorted()).toEqual([
      "Sources/Lib/Stats.swift",
      "Sources/Lib/Vendor/Modulus.swift",
    ]);
  });

  // Root can write to any directory. `source-change.test.ts` covers a failing write for every user.
  test.skipIf(process.getuid?.() === 0)("changes neither file if one's directory is read-only", async () => {
    const directory = copyCase("TwoFileFix");
    chmodSync(join(directory, "Sources/Lib/Vendor"), 0o555);
    const { changed, notes } = await applyPackageFixes(directory).finally(() =>
      chmodSync(join(directory, "Sources/Lib/Vendor"), 0o755),
    );
    expect(changed).toEqual({});
    expect(notes).toEqual([expect.stringContaining("its directory is read-only")]);
  });
});

describe.skipIf(!hasSwift || !canSample)("--run --fix", () => {
  test("does not write a fix that gains nothing", async () => {
    const { changed, timing } = await applyPackageFixes(copyCase("NoGain"), { run: "App" });
    expect({ changed, timing }).toEqual({ changed: {}, timing: undefined });
  });

  test("does not write a fix whose loss another's gain would hide", async () => {
    const { changed, timing } = await applyPackageFixes(copyCase("SlowerFixMasked"), { run: "App" });
    expect(Object.keys(changed)).toEqual(["Sources/Lib/Stats.swift"]);
    expect(timing).toMatchObject({ verdict: "faster", sameOutput: true });
  });
});

test.skipIf(!hasSwift).each([
  ["CommentStartInString", true],
  ["NestedComment", false],
  ["RegexLiteral", false],
  ["UrlInInterpolation", false],
])("the allow comment in %s covers only its own declaration", async (name, passed) => {
  const file = join(
    createDirectory({ "A.swift": readText(`fixtures/safety/allow/${name}.swift`) }),
    "A.swift",
  );
  expect(await check([file], { max: { dynamic: 0 } })).toMatchObject({ passed });
});

describe.skipIf(!hasSwift)("a helper that takes a closure", () => {
  const createPackage = () =>
    createDirectory({
      "Package.swift": createManifest(),
      "Sources/Lib/Lib.swift": `func repeatSum(_ n: Int, _ body: (Int) -> Int) -> Int {
  var total = 0
  for i in 0..<n { total = total &+ body(i) }
  if total == 42 { print("unlikely", n, total) }
  return total
}
public struct Summer<T: Hashable> {
  var seen: [T: Int] = [:]
  public init() {}
  @inline(never) public mutating func sum(_ key: T, _ n: Int) -> Int {
    seen[key] = n
    return repeatSum(n) { $0 ^ 5 }
  }
}
`,
      "Sources/App/main.swift":
        "import Lib\nvar summer = Summer<Int>()\nprint(summer.sum(1, CommandLine.arguments.count))\n",
    });

  test("becomes inlinable with its caller, so that the client still specializes it", async () => {
    const { changed } = await applyPackageFixes(createPackage());
    expect(changed["Sources/Lib/Lib.swift"]).toContain("@inlinable func repeatSum");
  });
});
