import { runCli } from "./program.ts";

// Ignore stream errors here: `writeLines` reports write failures, and EPIPE is not a failure.
process.stdout.on("error", () => {});
// With SIGXFSZ handled, exceeding the file size limit fails the write with an error instead of killing the
// process.
process.on("SIGXFSZ", () => {});
process.exitCode = await runCli(process.argv.slice(2), process.stdout, process.stderr);
