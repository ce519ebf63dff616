// The logs here are hand-written, in the formats that Xcode prints.
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { analyze, compare, listJobs, tables } from "../../src/index.ts";
import { expandResponseFiles, formatResponseFile } from "../../src/project/response-file.ts";
import { getAnalysisFlags } from "../../src/project/swift-arguments.ts";
import { invokeCli, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift, isInstalled, SWIFTC } from "../support/tools.ts";

const hasClang = isInstalled("clang++");

function formatDriverStep(
  target,
  {
    triple = "arm64-apple-ios17.0",
    flags = "",
    directory = "/Users/a/App",
    prefix = "builtin-SwiftDriver -- ",
  } = {},
) {
  const name = target.replaceAll(" ", "\\ ");
  return [
    `SwiftDriver ${name} normal arm64 com.apple.xcode.tools.swift.compiler (in target '${target}' from project 'App')`,
    `    cd ${directory}`,
    "    export SDKROOT\\=/SDK",
    `    ${prefix}/Xcode/usr/bin/swiftc -module-name ${target.replaceAll(" ", "_")} -O @/DD/${name}.SwiftFileList -target ${triple} -c ${flags}`,
    "",
  ].join("\n");
}
const formatCompileStep = (target, file) =>
  `SwiftCompile normal arm64 ${file} (in target '${target}' from project 'App')\n`;
const listJobsInLog = (text, options) =>
  listJobs(join(createDirectory({ "build.log": text }), "build.log"), options);
const listExclusions = ({ jobs }) => jobs.map(({ module, leftOut }) => `${module} ${leftOut}`);

test("output flags are removed from a build's flags, and forwarded arguments are preserved", () => {
  const args =
    "-O -j8 -v -Xcc -v -num-threads 8 -Xfrontend -entry-point-function-name -Xfrontend A_main -DX -emit-module " +
    "-emit-module-path M -Xcc -ivfsstatcache -Xcc S -Xcc -o -module-cache-path A -module-cache-path B -Xlinker -S -g";
  expect(getAnalysisFlags(args.split(" "), "/own").join(" ")).toBe(
    "-O -Xcc -v -DX -Xcc -o -module-cache-path /own -g",
  );
});

test("a response file is read in Xcode's and SwiftPM's quoting, and in our own", () => {
  const specialPaths = [`a "b' \\c.swift`];
  const directory = createDirectory({
    list: `/a\\ b.swift\n'/it\\'s c.swift' "d e"\n// comment\n@own\n@list`,
    own: formatResponseFile(specialPaths),
  });
  expect(expandResponseFiles(["-c", "@list", "@gone"], directory)).toEqual([
    "-c",
    "/a b.swift",
    "/it's c.swift",
    "d e",
    ...specialPaths,
    "@list",
    "@gone",
  ]);
});

describe("--dry-run", () => {
  test("lists one job for each module of another machine's log, with no value of a define", async () => {
    const log = formatDriverStep("My App", {
      flags: "-Xcc -DKEY\\=secret -DNOTE\\='a\nb'",
      directory: "/Users/a/My\\ App",
    });
    const cwd = createDirectory({
      log:
        log + log.replace("SwiftDriver --", "Swift-Compilation --") + formatDriverStep("Old", { prefix: "" }),
    });
    const list = await getCliJson(["check", "--commands", "log", "--dry-run"], { cwd });
    expect(listSchemaErrors("jobs", list)).toEqual([]);
    expect(list.jobs).toMatchObject([
      { module: "My_App", folder: "/Users/a/My App", compiler: "/Xcode/usr/bin/swiftc", sources: null },
      { module: "Old" },
    ]);
    expect(list.jobs[0].flags).toEqual(expect.arrayContaining(["-DKEY=…", "-DNOTE=…"]));
    expect((await invokeCli(["--commands", "log", "--dry-run"], { cwd })).stdout).toMatch(
      /^My_App +no file list +arm64/,
    );
  });

  test.each([
    ["CRLF and a byte order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["a CI's time stamps", (text) => text.replace(/^/gm, "2026-01-02T03:04:05.6789Z ")],
    ["colors", (text) => text.replace(/^.+/gm, "\u001b[1m$&\u001b[0m")],
  ])("reads a log with %s", async (_, encode) => {
    expect(await listJobsInLog(encode(formatDriverStep("App")))).toEqual(
      await listJobsInLog(formatDriverStep("App")),
    );
  });

  test("marks dependencies, tests and macros by their sources, and not by their directory", async () => {
    const log = [
      formatDriverStep("Fetched") + formatCompileStep("Fetched", "/DD/SourcePackages/checkouts/f/F.swift"),
      formatDriverStep("Pod", { directory: "/Users/a/Pods" }) +
        formatCompileStep("Pod", "/Users/a/Pods/Pod/P.swift"),
      formatDriverStep("OwnPod", { directory: "/Users/a/Pods" }) +
        formatCompileStep("OwnPod", "/Users/a/Own/O.swift"),
      formatDriverStep("Macros"),
      formatDriverStep("App", { flags: "-Xfrontend -load-plugin-executable -Xfrontend /DD/Macros\\#Macros" }),
      `${formatDriverStep("Checks")}MkDir /DD/Checks.xctest (in target 'Checks' from project 'App')\n`,
    ].join("");
    expect(listExclusions(await listJobsInLog(log))).toEqual([
      "Fetched dependency",
      "Pod dependency",
      "OwnPod null",
      "Macros tool",
      "App null",
      "Checks test",
    ]);
    expect(listExclusions(await listJobsInLog(log, { targets: ["Pod"] }))).toEqual(
      expect.arrayContaining(["Pod null", "App unnamed"]),
    );
  });

  test("chooses the product's platform and arm64, says so, and takes another from -target", async () => {
    const [watch, intel, phone] = ["arm64-apple-watchos9.0", "x86_64-apple-ios13.0", "arm64-apple-ios13.0"];
    const log =
      [phone, intel, watch].map((triple) => formatDriverStep("Kit", { triple })).join("") +
      formatDriverStep("App");
    const { jobs, notes } = await listJobsInLog(log);
    expect(jobs[0].triple).toBe(phone);
    expect(notes[0]).toContain(`${phone} was chosen for Kit. The build also has ${intel}, ${watch}`);
    const other = await listJobsInLog(log, { flags: ["-target", watch] });
    expect(other.jobs.map(({ flags }) => flags[flags.lastIndexOf("-target") + 1])).toEqual([
      watch,
      "arm64-apple-ios17.0",
    ]);
    await expect(listJobsInLog(log, { flags: ["-target", "wasm32-unknown-wasi"] })).rejects.toThrow(
      "Choose from",
    );
  });
});

test.each([
  ["▸ Compiling A.swift\n▸ Build Succeeded\n", /xcbeautify or xcpretty/],
  ["[App] Compiling A.swift\nBuild Succeeded\n", /xcbeautify or xcpretty/],
  ["Command line invocation:\n** BUILD SUCCEEDED **\n", /incremental build[^]*xcodebuild clean build/],
  ["[3/4] Compiling A a.swift\nBuild complete! (1s)\n", /without -v/],
  [formatDriverStep("App"), /App.SwiftFileList, which is missing[^]*derived data/],
  ['[{"directory": "/", "file": "a.swift", "command": ":"}]', /CMake 3.29/],
  ['[{"directory": "/"', /not a compile_commands.json/],
  ["/bin/sh -c 'swiftc -module-name A -c a.swift'\n", /contains no swiftc/],
])("%j gets a message that names the cause", async (text, message) => {
  expect(await getCliError(["--commands", "log"], { cwd: createDirectory({ log: text }) })).toMatch(message);
});

test("a log runs nothing as an ordinary input or in a dry run, and never a shell", async () => {
  const cwd = createDirectory({ "a.swift": "" });
  writeFileSync(join(cwd, "swiftc"), '#!/bin/sh\necho "$@" >> ran\n', { mode: 0o755 });
  writeFileSync(
    join(cwd, "log"),
    `${cwd}/swiftc -module-name A -c a.swift '$(touch shell)' && touch shell\n`,
  );
  const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
  await getCliError(["log"], options);
  await getCliJson(["--commands=log", "--dry-run"], options);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
  await getCliError(["--commands", "log"], options);
  expect(readText(join(cwd, "ran"))).toContain("$(touch shell)");
  expect(existsSync(join(cwd, "shell"))).toBe(false);
});

describe.skipIf(!hasSwift)("with a compiler", () => {
  test("the log of swift build -v gives the package's report, and follows an edit to an imported module", async () => {
    const [directory, cache] = [join(createDirectory(), "Shop"), createDirectory()];
    cpSync("fixtures/Shop", directory, { recursive: true });
    const commands = join(createDirectory(), "build.log");
    writeFileSync(
      commands,
      (await execa("swift", ["build", "-c", "release", "-v"], { cwd: directory, all: true })).all,
    );
    const expectSameCalls = async (flags) => {
      const { calls } = await analyze([], { commands, swiftc: SWIFTC, cache, flags });
      expect(calls).toEqual((await analyze([directory], { cache, flags })).calls);
      return calls.find(({ callee }) => callee.includes("price"))?.kind;
    };
    expect([await expectSameCalls([]), await expectSameCalls(["-O"])]).toEqual(["vtable", "vtable"]);
    const source = join(directory, "Sources/Catalog/Price List.swift");
    writeFileSync(source, readText(source).replace("public class", "public final class"));
    expect(await expectSameCalls([])).toBe("static");
  });

  const SOURCES = {
    "CMakeLists.txt": "",
    "build/CMakeCache.txt": "",
    "src/Dog.swift": "class Dog { @inline(never) func bark() { print(1) } }\n",
    "src/Walk.swift":
      "@inline(never) func walk(_ dog: Dog) { dog.bark() }\npublic func go() { walk(Dog()) }\n",
    "include/shape.h": "struct Shape { virtual int area() const; };\n",
    "build/_deps/lib/lib.h": "struct Lib { virtual int run(); int go() { return run(); } };\n",
    "src/shape.cpp":
      '#include "shape.h"\n#include "lib.h"\nint Shape::area() const { return 1; }\nint measure(Shape &s, Lib &l) { return s.area() + l.go(); }\n',
    "tests/all.cpp": "not C++",
    "build/made.cpp": "not C++",
  };
  function createCompilationDatabase(swiftFlags = "-O -wmo") {
    const root = createDirectory(SOURCES);
    const directory = join(root, "build");
    const swift = `swiftc -c -module-name Pets ${swiftFlags} -emit-module-path Pets.swiftmodule ../src/Dog.swift ../src/Walk.swift`;
    const formatCxxCommand = (file) =>
      `ccache /usr/bin/g++ -I../include -I_deps/lib -O2 -Werror -fno-gnu-unique -flto -MD -MF x.d -o x.o -c ${file}`;
    const entries = [
      ...["../src/Dog.swift", "../src/Walk.swift"].map((file) => ({ directory, file, command: swift })),
      ...["../src/shape.cpp", "../tests/all.cpp"].map((file) => ({
        directory,
        file,
        command: formatCxxCommand(file),
      })),
      { directory, file: "made.cpp", arguments: formatCxxCommand("made.cpp").split(" ") },
    ];
    const commands = join(directory, "compile_commands.json");
    writeFileSync(commands, JSON.stringify(entries));
    return { commands, swiftc: SWIFTC, cache: createDirectory(), directory };
  }

  test.skipIf(!hasClang)(
    "a compile_commands.json with both languages gives one report of the user's own code",
    async () => {
      const options = createCompilationDatabase();
      const { calls, builds, notes } = await analyze([], { ...options, kinds: ["vtable"] });
      expect(calls.map(({ callee, build }) => [callee, builds[build].sil])).toEqual([
        ["Dog.bark()", "Pets.sil"],
        ["Shape::area() const", "shape.cpp.ll"],
      ]);
      expect(notes.join()).toContain("-fno-gnu-unique");
      const { sites } = await compare([], options);
      expect(sites.filter(({ outcome }) => outcome !== "introduced").map(({ outcome }) => outcome)).toEqual([
        "devirtualized",
        "dynamic",
      ]);
      const { vtables } = await tables([], { ...options, flags: ["-O"], types: ["Shape"] });
      expect(vtables[0].entries.at(-1).implementation).toBe("Shape::area() const");
      expect(readdirSync(options.directory).toSorted()).toEqual([
        "CMakeCache.txt",
        "_deps",
        "compile_commands.json",
        "made.cpp",
      ]);
    },
  );

  test("a module that the build optimizes file by file is shown so, unless -wmo is passed", async () => {
    const options = { ...createCompilationDatabase("-O"), targets: ["Pets"] };
    const countVtableCalls = async (flags) => (await analyze([], { ...options, flags })).summary.vtable;
    expect([await countVtableCalls(["-O"]), await countVtableCalls(["-O", "-wmo"])]).toEqual([1, 0]);
  });
});
