// npm run bench:growth [-- shape …]
// Prints each command's slowdown on ten times the input, for input shapes that expose quadratic algorithms.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const CLI = resolve("bin/sil-dispatch.js");
const SWIFTC = process.env.SWIFT_EXEC || "swiftc";
const temporaryDirectory = mkdtempSync(join(tmpdir(), "sil-dispatch-growth-"));
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const TYPE = "$@convention(method) (Bell) -> ()";
const LOOKUP = `%1 = class_method %0, #Bell.ring : (Bell) -> () -> (), ${TYPE}`;
const createProbeSil = (preamble, body) =>
  `sil_stage canonical\n${preamble}\nsil @probe : ${TYPE} {\nbb0(%0 : $Bell):\n  ${LOOKUP}\n${body}\n}\n`;

/** Maps a shape's name to its base size and to a function that generates Swift or SIL of size `n`. */
const SHAPES = {
  classes: [
    200,
    (n) =>
      repeat(
        n,
        (i) => `public class C${i} { public func f() {} }\npublic func use${i}(_ c: C${i}) { c.f() }`,
      ),
  ],
  overloads: [
    200,
    (n) =>
      `public class C {\n${repeat(n, (i) => `public func f(a${i}: S${i}) {}`)}\n}\n` +
      repeat(n, (i) => `public struct S${i} {}\npublic func use${i}(_ c: C, _ s: S${i}) { c.f(a${i}: s) }`),
  ],
  // Generated as SIL, because swiftc takes minutes on a class hierarchy of this depth.
  depth: [
    200,
    (n) =>
      createProbeSil(
        repeat(
          n,
          (i) => `class C${i}${i > 0 ? ` : C${i - 1}` : ""} {\n  ${i > 0 ? "override " : ""}func f()\n}`,
        ),
        repeat(
          n,
          (i) =>
            `  %${2 * i + 2} = class_method %0, #C${i}.f : (C${i}) -> () -> (), ${TYPE}\n  %${2 * i + 3} = apply %${2 * i + 2}(%0) : ${TYPE}`,
        ),
      ) +
      repeat(
        n,
        (i) =>
          `sil @f${i} : ${TYPE}\nsil_vtable C${i} {\n  #C0.f: (C0) -> () -> () : @f${i}${i > 0 ? " [override]" : ""}\t// C${i}.f()\n}`,
      ),
  ],
  line: [
    200,
    (n) => `public class C { public func f() {} }\npublic func use(_ c: C) { ${"c.f(); ".repeat(n)}}`,
  ],
  copies: [
    1000,
    (n) =>
      createProbeSil(
        "",
        repeat(
          n,
          (i) =>
            `  %${2 * i + 3} = copy_value %${2 * i + 1}\n  %${2 * i + 4} = apply %${2 * i + 3}(%0) : ${TYPE}`,
        ),
      ),
  ],
  inlining: [
    1000,
    (n) =>
      createProbeSil(
        `sil_scope 1 { loc "a.swift":1:1 parent @probe : ${TYPE} }\n` +
          repeat(
            n,
            (i) =>
              `sil_scope ${i + 2} { loc "a.swift":${i + 2}:1 parent @f${i} : ${TYPE} inlined_at ${i + 1} }`,
          ),
        repeat(n, (i) => `  %${i + 2} = apply %1(%0) : ${TYPE}, loc "a.swift":${i + 2}:9, scope ${i + 2}`),
      ),
  ],
};

const COMMANDS = {
  report: (sil) => [sil, "--json"],
  source: (sil) => [sil, "--source"],
  html: (sil) => [sil, "--format", "html"],
  compare: (sil) => ["compare", sil, sil],
  check: (sil) => ["check", sil, "--max", "dynamic=1000000"],
  advise: (sil) => ["advise", sil],
  tables: (sil) => ["tables", sil, "--json"],
};

function writeSil(name, text) {
  const isSil = text.startsWith("sil_stage");
  writeFileSync(join(temporaryDirectory, `${name}.${isSil ? "sil" : "swift"}`), text);
  const flags = ["-emit-sil", "-Xllvm", "-sil-print-debuginfo", "-module-name", "Shape"];
  if (!isSil)
    execFileSync(SWIFTC, [...flags, `${name}.swift`, "-o", `${name}.sil`], { cwd: temporaryDirectory });
  return `${name}.sil`;
}

function measureSeconds(args) {
  const start = performance.now();
  execFileSync(process.execPath, [CLI, ...args], {
    cwd: temporaryDirectory,
    stdio: ["ignore", "ignore", "inherit"],
  });
  return (performance.now() - start) / 1000;
}

try {
  const selectedShapes = process.argv.slice(2);
  for (const name of selectedShapes.length > 0 ? selectedShapes : Object.keys(SHAPES)) {
    const [size, generate] = SHAPES[name];
    const files = [size, 10 * size].map((inputSize) => writeSil(name + inputSize, generate(inputSize)));
    const cells = Object.entries(COMMANDS).map(([command, getArguments]) => {
      const [small, large] = files.map((file) => measureSeconds(getArguments(file)));
      return `${command} ${(large / small).toFixed(1)}x (${large.toFixed(1)} s)`;
    });
    console.log(`${name.padEnd(10)}${cells.join("  ")}`);
  }
} finally {
  rmSync(temporaryDirectory, { recursive: true, force: true });
}
