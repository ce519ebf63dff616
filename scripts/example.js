// Prints the report for Kennel.swift, or for its recorded SIL if no compiler is installed.
import { spawnSync } from "node:child_process";

const hasCompiler = spawnSync(process.env.SWIFT_EXEC || "swiftc", ["--version"]).status === 0;
const input = hasCompiler ? "fixtures/programs/Kennel.swift" : "fixtures/recorded/swift-6.0/Kennel.sil";
if (!hasCompiler)
  console.log("No swiftc was found, so this reads SIL recorded from fixtures/programs/Kennel.swift.");
console.log(`$ sil-dispatch ${input}\n`);
const args = ["bin/sil-dispatch.js", input, ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1;
