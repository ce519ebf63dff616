import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { getPortableTitle, redactDefineValues } from "../../src/base/redaction.ts";
import { invokeCli, getCliError, createDirectory } from "../support/cli.ts";
import { wrapInFunction, getProgramPath, readText } from "../support/fixtures.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const SECRET = "// hunter2\n";
const renderSourceViews = async (args, cwd) =>
  (
    await Promise.all(
      [["--source"], ["--format", "html"]].map((flags) => invokeCli([...args, ...flags], { cwd })),
    )
  ).map(({ stdout }) => stdout);

describe("a report shows only permitted source files", () => {
  const createSilReferencing = (file) =>
    wrapInFunction(`bb0(%0 : $() -> ()):\n%1 = apply %0() : $() -> (), loc "${file}":1:1`);

  test.each([
    ["an absolute path", (directory) => join(directory, "Secret.swift")],
    ["a path outside the working directory", () => "../Secret.swift"],
    ["a link to a file outside the working directory", () => "Out.swift"],
    ["a link to a non-source file", () => "Env.swift"],
  ])("saved SIL that names %s", async (_, file) => {
    const directory = createDirectory({ "Secret.swift": SECRET, "work/.env": SECRET });
    const cwd = join(directory, "work");
    symlinkSync("../Secret.swift", join(cwd, "Out.swift"));
    symlinkSync(".env", join(cwd, "Env.swift"));
    const sil = join(createDirectory({ "a.sil": createSilReferencing(file(directory)) }), "a.sil");
    for (const output of await renderSourceViews([sil], cwd))
      expect(output).toMatch(/^(?![^]*hunter2)[^]*closure/);
  });

  test.skipIf(!hasSwift)(
    "#sourceLocation opens nothing, while a compiled file outside the working directory is shown",
    async () => {
      const directory = createDirectory({
        "A.swift": 'print(1) // compiled\n#sourceLocation(file: "Secret.swift", line: 1)\nprint(2)\n',
        "work/Secret.swift": SECRET,
      });
      for (const output of await renderSourceViews(["../A.swift"], join(directory, "work")))
        expect(output).toMatch(/^(?![^]*hunter2)[^]*\/\/ compiled/);
    },
  );

  test.skipIf(!isInstalled("clang++"))("#line opens nothing, while an included header is shown", async () => {
    const cwd = createDirectory({
      "a.cpp": '#include "my lib.h"\n#line 1 "secret.cpp"\nvoid g(A *a) { a->f(); h(a); }\n',
      "my lib.h": "struct A { virtual void f(); };\ninline void h(A *a) { a->f(); } // included\n",
      "secret.cpp": SECRET,
    });
    for (const output of await renderSourceViews(["a.cpp"], cwd))
      expect(output).toMatch(/^(?![^]*hunter2)[^]*\/\/ included/);
  });
});

describe("a define keeps its name and never its value", () => {
  test.each([
    [["-Xcc", "-DTOKEN=a -b"], "-Xcc -DTOKEN=…"],
    [["-Xcc", "-D", "-Xcc", "TOKEN=a"], "-Xcc -D -Xcc TOKEN=…"],
    [["-D", "TOKEN=a", "-D", "DEBUG", "-std=c++20"], "-D TOKEN=… -D DEBUG -std=c++20"],
    [["--define-macro=TOKEN=a"], "--define-macro=TOKEN=…"],
    [["-Wp,-DTOKEN=a,-DOTHER=b"], "-Wp,-DTOKEN=…"],
  ])("%j", (flags, expected) => {
    expect(redactDefineValues(flags).join(" ")).toBe(expected);
  });

  test("a baseline's title holds no absolute path", () => {
    expect(getPortableTitle("-O -I /My Code/a -F/b -Iinc/c -fmodule-map-file=/d -sdk C:\\e -wmo")).toBe(
      "-O -I <path> -F<path> -Iinc/c -fmodule-map-file=<path> -sdk <path> -wmo",
    );
  });

  test.skipIf(!hasSwift)("in every command, and in the baseline", async () => {
    const cwd = createDirectory({ "K.swift": readText(getProgramPath("Kennel")) });
    const flags = ["--", "-Xcc", "-DTOKEN=hunter2", "-I", cwd];
    for (const command of [
      [],
      ["compare"],
      ["tables"],
      ["advise"],
      ["check", "--baseline", "b.json", "--update"],
    ]) {
      const { stdout } = await invokeCli([...command, "K.swift", "--json", ...flags], { cwd });
      expect(stdout).toMatch(/^(?![^]*hunter2)[^]*-DTOKEN=…/);
    }
    expect(JSON.parse(readText(join(cwd, "b.json"))).build).toBe("-O -wmo -Xcc -DTOKEN=… -I <path>");
  });

  test.skipIf(!isInstalled("clang++"))("in C++, and in errors", async () => {
    const cwd = createDirectory({
      "a.cpp": "int f();",
      "b.cpp": "#define TOKEN 1\n#error no\n",
      "a.sil": wrapInFunction(""),
    });
    const flags = ["--", "-DTOKEN=hunter2"];
    const outputs = [
      (await invokeCli(["a.cpp", "--json", ...flags], { cwd })).stdout,
      await getCliError(["b.cpp", ...flags], { cwd }),
      await getCliError(["a.sil", ...flags], { cwd }),
    ];
    for (const output of outputs) expect(output).toMatch(/^(?![^]*hunter2)[^]*TOKEN/);
  });
});

test.skipIf(!hasSwift)(
  "with a linked cache and temporary directory, generated code is still not the user's",
  async () => {
    const directory = createDirectory({
      "App/Package.swift":
        '// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(name: "App", targets: [.target(name: "App", resources: [.copy("a.txt")])])\n',
      "App/Sources/App/a.txt": "a",
      "App/Sources/App/App.swift": "public func go() { print(1) }\n",
    });
    mkdirSync(join(directory, "real"));
    symlinkSync("real", join(directory, "link"));
    const env = { SIL_DISPATCH_CACHE: join(directory, "link"), TMPDIR: join(directory, "link") };
    const { stdout } = await invokeCli(["App", "--json"], { cwd: directory, env });
    expect(JSON.parse(stdout).calls.map(({ caller }) => caller)).toEqual(["go()"]);
    expect(stdout).not.toContain(join(directory, "link"));
  },
);
