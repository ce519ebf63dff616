// A fake xcodebuild. It builds with the real swiftc, and prints what Xcode 16 prints.
// Its project.pbxproj is JSON: { schemes: […], targets: { name: directory } }, with dependencies first.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const args = process.argv.slice(2);
const getOption = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
const project = getOption("-project") ?? getOption("-workspace");
const { schemes, targets } = JSON.parse(readFileSync(join(project, "project.pbxproj"), "utf8"));
if (args.includes("-list")) {
  console.log(`Resolve Package Graph\n${JSON.stringify({ project: { name: "App", schemes } }, null, 2)}`);
  process.exit();
}

const escapeShellWord = (word) => word.replace(/[ !"#$&'()*;<=>?[\\\]^`{|}~]/g, "\\$&");
const configuration = getOption("-configuration");
const build = join(getOption("-derivedDataPath"), "Build");
const products = join(build, "Products", configuration);
if (args.includes("clean")) {
  rmSync(build, { recursive: true, force: true });
  console.log("** CLEAN SUCCEEDED **");
}
console.log(`note: Target dependency graph (${Object.keys(targets).length} targets)`);
for (const name of Object.keys(targets)) console.log(`    Target '${name}' in project 'App'`);

for (const [name, directory] of Object.entries(targets)) {
  const module = name.replaceAll(" ", "_");
  const objects = join(
    build,
    "Intermediates.noindex/App.build",
    configuration,
    `${name}.build/Objects-normal/arm64`,
  );
  const generated = join(objects, "../../DerivedSources/GeneratedAssetSymbols.swift");
  const root = join(dirname(project), directory);
  const sources = [...readdirSync(root).map((file) => join(root, file)), generated];
  for (const path of [objects, dirname(generated), products]) mkdirSync(path, { recursive: true });
  writeFileSync(generated, "class Asset { func load() { load() } }\n");

  const stamp = join(objects, "stamp");
  const text = sources.map((file) => readFileSync(file, "utf8")).join();
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === text) continue;
  const list = join(objects, `${name}.SwiftFileList`);
  writeFileSync(list, sources.map((file) => `${file.replace(/[ \\"']/g, "\\$&")}\n`).join(""));
  const level =
    configuration === "Release" ? ["-O", "-whole-module-optimization"] : ["-Onone", "-enable-testing"];
  const requiredFlags = [
    "-module-name",
    module,
    ...level,
    `@${list}`,
    "-parse-as-library",
    "-I",
    products,
    "-disable-cmo",
  ];
  const outputs = ["-emit-module", "-emit-module-path", join(products, `${module}.swiftmodule`)];
  const appleOnly = [
    ..."-c -num-threads 8 -enforce-exclusivity=checked -use-frontend-parseable-output -emit-localized-strings".split(
      " ",
    ),
    ..."-save-temps -serialize-diagnostics -emit-dependencies -validate-clang-modules-once -emit-objc-header".split(
      " ",
    ),
    ...[
      "-index-store-path",
      "-clang-build-session-file",
      "-emit-objc-header-path",
      "-output-file-map",
      "-module-cache-path",
    ].flatMap((flag) => [flag, join(objects, flag.slice(1))]),
    "-Xcc",
    "-ivfsstatcache",
    "-Xcc",
    join(objects, "statcache"),
    "-working-directory",
    dirname(project),
  ];
  const swiftc = process.env.SWIFT_EXEC || "swiftc";
  const command = [swiftc, ...requiredFlags, ...outputs, ...appleOnly].map(escapeShellWord).join(" ");
  for (const [heading, prefix] of [
    ["SwiftDriver", "builtin-SwiftDriver"],
    ["SwiftDriver\\ Compilation", "builtin-Swift-Compilation"],
  ]) {
    console.log(
      `\n${heading} ${escapeShellWord(name)} normal arm64 com.apple.xcode.tools.swift.compiler (in target '${name}' from project 'App')`,
    );
    console.log(`    cd ${escapeShellWord(dirname(project))}\n    ${prefix} -- ${command}`);
  }
  const { status, stderr } = spawnSync(swiftc, [...requiredFlags, ...outputs], { encoding: "utf8" });
  if (status !== 0) {
    console.log(`${stderr}\n** BUILD FAILED **`);
    process.exit(65);
  }
  writeFileSync(stamp, text);
}
console.log("\n** BUILD SUCCEEDED **");
