// Records the SIL of every fixture program with the swiftc on PATH, in a directory named for its version,
// and the LLVM IR of each C++ program with clang. Pass file names to record only those programs.
import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { analyze } from "../src/index.ts";

const PROGRAMS = "fixtures/programs";
const DEMANGLED = ["NativeMatrix.swift", "Indirect.swift", "Messages.swift"];
const programs = process.argv.length > 2 ? process.argv.slice(2) : await readdir(PROGRAMS);
const temporaryDirectory = await mkdtemp("fixtures/recording-");

async function record(program, flags, suffix) {
  const { builds } = await analyze([join(PROGRAMS, program)], { flags, saveSil: temporaryDirectory });
  const [{ compiler, sil }] = builds;
  const directory = `fixtures/recorded/swift-${/\d+\.\d+/.exec(compiler)[0]}`;
  const target = join(directory, `${basename(program, ".swift")}${suffix}.sil`);
  await mkdir(directory, { recursive: true });
  await rename(join(temporaryDirectory, sil), target);
  if (DEMANGLED.includes(program) && suffix === "") {
    const demangled = execFileSync("swift-demangle", { input: await readFile(target) });
    await writeFile(target.replace(/\.sil$/, ".demangled.sil"), demangled);
  }
  console.log(target);
}

try {
  for (const program of programs.filter((name) => name.endsWith(".swift"))) {
    const source = await readFile(join(PROGRAMS, program), "utf8");
    await record(program, [], "");
    if (/ (?:becomes|written|overheads):/.test(source)) await record(program, ["-O", "-wmo"], ".O");
  }
  await mkdir("fixtures/recorded/clang", { recursive: true });
  for (const program of programs.filter((name) => name.endsWith(".cpp"))) {
    // Without this flag the IR would contain the absolute path of the working directory.
    await analyze([join(PROGRAMS, program)], {
      flags: ["-fdebug-compilation-dir=."],
      saveSil: temporaryDirectory,
    });
    await rename(
      join(temporaryDirectory, `${program}.ll`),
      `fixtures/recorded/clang/${basename(program, ".cpp")}.ll`,
    );
  }
} finally {
  await rm(temporaryDirectory, { recursive: true });
}
