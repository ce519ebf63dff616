import { chmodSync, existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { getBuildMode } from "../../src/project/flags.ts";
import { runCliProcess, getCliError, getCliJson, createDirectory, LAUNCHER } from "../support/cli.ts";
import { listCallKinds, getProgramPath, readText } from "../support/fixtures.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const TWO_FILES = {
  "Pets/Dog.swift": "class Dog { @inline(never) func bark() { print(1) } }\n",
  "Pets/Walk.swift":
    "@inline(never) func walk(_ dog: Dog) { dog.bark() }\npublic func go() { walk(Pets.Dog()) }\n",
};

test.each([
  [[], "-emit-silgen"],
  [["-D", "X"], "-emit-silgen"],
  [["-Xcc", "-O"], "-emit-silgen"],
  [["-O", "-emit-silgen"], "-emit-silgen"],
  [["-Onone"], "-emit-sil"],
  [["-wmo"], "-emit-sil"],
])("the flags %j select %s", (flags, emit) => {
  expect(getBuildMode(flags).emit).toBe(emit);
});

describe.skipIf(!hasSwift)("running swiftc", () => {
  test("-O alone is not whole-module, before or after the inputs or --", async () => {
    const cwd = createDirectory(TWO_FILES);
    const getBarkDispatch = async (...args) => {
      const { calls, builds } = await getCliJson(args, { cwd });
      return [calls.find(({ callee }) => callee === "Dog.bark()").kind, builds.map(({ stage }) => stage)];
    };
    expect(await getBarkDispatch("Pets")).toEqual(["vtable", ["raw"]]);
    expect(await getBarkDispatch("-O", "Pets")).toEqual(["vtable", ["canonical", "canonical"]]);
    expect(await getBarkDispatch("Pets", "-O", "--", "-wmo")).toEqual(["static", ["canonical"]]);
  });

  test("copies of one site count once", async () => {
    const source = `open class A { open func f() {} }
@inline(__always) func once(_ a: A) { a.f() }
public func twice(_ a: A, _ b: A) { once(a); once(b) }`;
    const { calls } = await getCliJson(["A.swift", "-O", "-wmo", "--dynamic"], {
      cwd: createDirectory({ "A.swift": source }),
    });
    expect(calls).toMatchObject([{ callee: "A.f()", caller: "once(_:)", location: { line: 2 }, copies: 2 }]);
  });

  test.each(["My Dog.swift", "-dog.swift", "@dog.swift", "Dispatch.swift", '犬 "$(x)".swift'])(
    "the file %s",
    async (name) => {
      const cwd = createDirectory({ [name]: "import Foundation\nprint(1)\n", "dog.swift": "not Swift" });
      expect((await getCliJson([name], { cwd })).calls).toMatchObject([
        { location: { file: name, line: 2 } },
      ]);
    },
  );

  test("@main, with a BOM and CRLF", async () => {
    const cwd = createDirectory({
      "App.swift": '\ufeff@main struct É { static func main() { print("é") } }\r\n',
    });
    expect((await getCliJson(["App.swift"], { cwd })).calls).toMatchObject([
      { caller: "É.main()", location: { column: 39 } },
    ]);
  });

  test("a directory input excludes Tests, hidden directories and manifests", async () => {
    const cwd = createDirectory({
      ...TWO_FILES,
      "Pets/Tests/T.swift": "?",
      "Pets/.build/B.swift": "?",
      "Pets/Old/Package.swift": "?",
    });
    expect((await getCliJson(["Pets"], { cwd })).builds[0].sources).toEqual(Object.keys(TWO_FILES));
  });

  test("a C++ virtual method called from Swift is a vtable call, by its own name", async () => {
    const reference = ["import_reference", "retain:immortal", "release:immortal"]
      .map((text) => `swift_attr("${text}")`)
      .join();
    const cwd = createDirectory({
      "module.modulemap": 'module Shapes { header "shape.h" requires cplusplus }',
      "shape.h": `struct __attribute__((${reference})) Shape { virtual int area(); int sides(); };`,
      "A.swift": "import Shapes\nfunc f(_ shape: Shape) { _ = shape.area(); _ = shape.sides() }\n",
    });
    const { calls } = await getCliJson(["A.swift", "--", "-I", ".", "-cxx-interoperability-mode=default"], {
      cwd,
    });
    expect(calls.map(({ kind, callee }) => `${kind} ${callee}`)).toEqual([
      "vtable Shape::area()",
      "static Shape::sides()",
    ]);
  });

  test("flags after -- reach the compiler", async () => {
    const cwd = createDirectory({ "A.swift": "#if LOUD\nprint(1)\n#endif\n" });
    expect(listCallKinds(await getCliJson(["A.swift"], { cwd }))).toEqual([]);
    expect(listCallKinds(await getCliJson(["A.swift", "--", "-D", "LOUD"], { cwd }))).toEqual(["static"]);
  });

  test.skipIf(process.platform === "darwin")(
    "interop is turned on only after the compiler reports that it is required, and the report says so",
    async () => {
      const [plain, objc] = await Promise.all([
        getCliJson([getProgramPath("Kennel")]),
        getCliJson([getProgramPath("Messages")]),
      ]);
      expect(plain.builds[0].flags).not.toContain("-enable-objc-interop");
      expect(plain.notes).toEqual([]);
      expect(objc.builds[0].flags).toContain("-enable-objc-interop");
      expect(objc.notes).toEqual([
        expect.stringContaining("native Swift here"),
        expect.stringContaining("stand-in"),
      ]);
      expect(JSON.stringify(objc)).not.toContain(tmpdir() + "/sil-dispatch");
    },
  );

  test("two runs give the same bytes, and leave nothing behind but the saved SIL", async () => {
    const cwd = createDirectory({ "K.swift": readText(getProgramPath("Kennel")) });
    const env = { TMPDIR: createDirectory() };
    const first = await runCliProcess(["K.swift", "--json", "--all"], { cwd, env });
    expect(readdirSync(cwd)).toEqual(["K.swift"]);
    expect(
      (await runCliProcess(["K.swift", "--json", "--all", "--save-sil", "kept"], { cwd, env })).stdout,
    ).toBe(first.stdout);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    const { builds, calls } = JSON.parse(first.stdout);
    expect(readText(join(cwd, "kept", builds[0].sil)).split("\n")[calls[0].silLine - 1]).toContain("apply");
  });

  test("a failed compile shows the compiler's diagnostics", async () => {
    const cwd = createDirectory({ "A.swift": "bark()\n", "B.swift": "import UIKit\n" });
    expect(await getCliError(["A.swift"], { cwd })).toContain(
      "A.swift:1:1: error: cannot find 'bark' in scope",
    );
    expect(await getCliError(["B.swift"], { cwd })).toMatch(/no such module 'UIKit'[^]*-sdk .* -target /);
  });

  test("an SDK that does not fit the target gets a hint", async () => {
    const args = ["fixtures/programs/Kennel.swift", "--", "-target", "arm64-apple-ios17.0"];
    expect(await getCliError(args, { env: { SDKROOT: "/iPhoneOS.sdk" } })).toContain(
      "SDKROOT is /iPhoneOS.sdk",
    );
    expect(await getCliError(args, { env: { SDKROOT: undefined } })).toContain("xcrun --show-sdk-path");
  });

  test("a directory of several modules suggests one target", async () => {
    const cwd = createDirectory({
      "Sources/App/main.swift": "import Kit\n",
      "Sources/Kit/Kit.swift": "public struct Kit {}\n",
    });
    expect(await getCliError(["Sources"], { cwd })).toContain(
      "Pass one target's directory: Sources/App, Sources/Kit",
    );
  });
});

describe.skipIf(process.platform !== "linux")("with a fake compiler", () => {
  function createFakeCompiler(body) {
    const path = join(createDirectory({ swiftc: `#!/bin/sh\n${body}\n` }), "swiftc");
    chmodSync(path, 0o755);
    return path;
  }

  test("--swiftc overrides SWIFT_EXEC, which overrides PATH", async () => {
    const env = { SWIFT_EXEC: createFakeCompiler("echo from-environment >&2; exit 1") };
    expect(await getCliError([getProgramPath("Kennel")], { env })).toContain("from-environment");
    expect(
      await getCliError(
        [getProgramPath("Kennel"), "--swiftc", createFakeCompiler("echo from-option >&2; exit 1")],
        {
          env,
        },
      ),
    ).toContain("from-option");
  });

  test.skipIf(!isInstalled("script"))(
    "a slow compile shows progress on a terminal, and only there",
    async () => {
      const args = [getProgramPath("Kennel"), "--swiftc", createFakeCompiler("sleep 2; exit 1")];
      const command = [process.execPath, LAUNCHER, ...args].map((word) => `'${word}'`).join(" ");
      const [terminal, piped] = await Promise.all([
        execa("script", ["-qec", command, "/dev/null"], { reject: false }),
        runCliProcess(args),
      ]);
      expect(terminal).toMatchObject({
        exitCode: 2,
        stdout: expect.stringContaining("Compiling fixtures/programs/Kennel.swift"),
      });
      expect(piped.stderr).not.toContain("Compiling");
    },
  );

  test("a compiler that writes nothing is an error, not an empty report", async () => {
    expect(await getCliError([getProgramPath("Kennel"), "--swiftc", createFakeCompiler("exit 0")])).toContain(
      "wrote no SIL",
    );
  });

  test("Ctrl-C stops the compiler's children, in any process group, and leaves no temporary files", async () => {
    const pidFile = join(createDirectory(), "pid");
    const swiftc = createFakeCompiler(
      `[ "$1" = --version ] && exit\ntouch "$TMPDIR/scratch"\nsetsid sleep 60 &\necho $! > '${pidFile}'\nwait`,
    );
    const env = { TMPDIR: createDirectory() };
    const child = runCliProcess([getProgramPath("Kennel"), "--swiftc", swiftc], { env });
    await vi.waitFor(() => expect(readText(pidFile)).toMatch(/\d\n/), 30_000);
    child.kill("SIGINT");
    expect(await child).toMatchObject({ exitCode: 130, stdout: "", stderr: "" });
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    const status = `/proc/${readText(pidFile).trim()}/stat`;
    await vi.waitFor(() => expect(existsSync(status) ? readText(status) : "(gone) Z").toMatch(/\) Z/));
  });
});

test.skipIf(!hasSwift)("a compile error is shown before the warnings", async () => {
  const cwd = createDirectory({ "a.swift": "func f() { let unused = 1 }\nfunc g() { missing() }\n" });
  expect(await getCliError(["a.swift"], { cwd })).toMatch(/failed\.\s+a\.swift:2:12: error: [^]*warning: /);
});
