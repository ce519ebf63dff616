import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Writable } from "node:stream";
import { Ajv } from "ajv";
import { execa } from "execa";
import PQueue from "p-queue";
import { expect, onTestFinished } from "vitest";
import { runCli } from "../../src/cli/program.ts";

export const LAUNCHER = resolve("bin/sil-dispatch.js");

/** Runs the bundled CLI in a child process. Use it to test the bundle, signals, color or process startup. */
export function runCliProcess(args, options = {}) {
  const env = { NO_COLOR: undefined, FORCE_COLOR: undefined, ...options.env };
  return execa(process.execPath, [LAUNCHER, ...args], { reject: false, input: "", ...options, env });
}

/** Sets `variables` in this process, or deletes those that are undefined. Returns the previous values. */
function setEnvironment(variables) {
  const previous = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries<string | undefined>(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return previous;
}

/** Returns a stream, and a function that returns the text written to it without the final newline, as execa does. */
function createOutputCapture() {
  const chunks: Buffer[] = [];
  const stream = new Writable({
    write(chunk, _, done) {
      chunks.push(chunk);
      done();
    },
  });
  return { stream, getText: () => Buffer.concat(chunks).toString().replace(/\n$/, "") };
}

/** The working directory and the environment are global to the process, so invocations must not overlap. */
const invocationQueue = new PQueue({ concurrency: 1 });

/**
 * Runs the CLI in this process, with `options.cwd` and `options.env`, which saves the startup of a child process.
 * Falls back to a child process if the command uses real file descriptors: for standard input, `--run` or `--test`.
 */
export async function invokeCli(args, options = {}) {
  if (options.input !== undefined || ["-", "--run", "--test"].some((word) => args.includes(word)))
    return runCliProcess(args, options);
  return invocationQueue.add(async () => {
    const [stdout, stderr] = [createOutputCapture(), createOutputCapture()];
    const previousDirectory = process.cwd();
    process.chdir(options.cwd ?? previousDirectory);
    const previousEnvironment = setEnvironment({ NO_COLOR: "1", ...options.env });
    try {
      const exitCode = await runCli(args, stdout.stream, stderr.stream);
      return { exitCode, stdout: stdout.getText(), stderr: stderr.getText() };
    } finally {
      setEnvironment(previousEnvironment);
      process.chdir(previousDirectory);
    }
  });
}

export async function getCliJson(args, options = {}) {
  const [first, ...rest] = args;
  const { exitCode, stdout, stderr } = await invokeCli([first, "--json", ...rest], options);
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Asserts that the CLI exits with status 2, with no output and no stack trace. Returns its standard error. */
export async function getCliError(args, options = {}) {
  const { exitCode, stdout, stderr } = await invokeCli(args, options);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).not.toMatch(/\n\s+at |bug in sil-dispatch/);
  return stderr;
}

/**
 * Creates a temporary directory with `files`, a map from relative path to content. It is removed when the test
 * ends.
 */
export function createDirectory(files = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "sil-dispatch-test-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

export function listSchemaErrors(name, document) {
  const validate = new Ajv().compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8")));
  return validate(document) ? [] : validate.errors;
}
