import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { afterAll, afterEach, beforeAll, vi } from "vitest";
import { createFakeSwift } from "./fake-tools.ts";
import { readText } from "./fixtures.ts";
import { SWIFTC } from "./tools.ts";

export const APP_FILE = "Sources/App/App.swift";

/** Returns the text of `APP_FILE` with `callCount` vtable calls, one on each line from line 3. */
export const createAppSource = (callCount: number): string =>
  `import Lib\npublic func start(_ hook: Hook) {\n${"  hook.run()\n".repeat(callCount)}}\n`;

const FILES = {
  "Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "P", targets: [.target(name: "Lib"), .target(name: "App", dependencies: ["Lib"])])
`,
  "Sources/Lib/Lib.swift": "open class Hook { open func run() {} }\n",
  [APP_FILE]: createAppSource(1),
};

export const waitUntil = (condition: () => boolean) =>
  vi.waitUntil(condition, { timeout: 120_000, interval: 10 });

/**
 * Creates a package with two modules, a cache and a toolchain that can be paused, for all the tests of a suite.
 * The package's files are restored after each test.
 */
export function setUpTinyPackage() {
  const root = join(realpathSync(tmpdir()), `sil-dispatch-test-${crypto.randomUUID()}`);
  const [directory, cache, swiftc] = ["package", "cache", "swiftc"].map((name) => join(root, name));
  const pausedFile = join(root, "paused");
  const writeSource = (name: string, text: string): void => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  };
  const restoreFiles = (): void => {
    for (const [name, text] of Object.entries(FILES))
      if (!existsSync(join(directory, name)) || readText(join(directory, name)) !== text)
        writeSource(name, text);
  };
  const resume = (): void => rmSync(pausedFile, { force: true });
  /** The rename is atomic, so only one process pauses. It waits in a child process, and records both PIDs. */
  const formatPause = (step: string, argumentPattern: string): string => `case "$*" in ${argumentPattern})
  if mv ${quote(join(root, step))} ${quote(pausedFile)} 2>/dev/null; then
    while [ -e ${quote(pausedFile)} ]; do sleep 0.02; done &
    echo $$ $! > ${quote(pausedFile)}
    wait
  fi
esac`;

  beforeAll(() => {
    mkdirSync(root, { mode: 0o700 });
    restoreFiles();
    createFakeSwift(root, formatPause("plan", "build*"));
    const pause = formatPause("compile", '*-emit-sil*"-module-name App"*');
    writeFileSync(swiftc, `#!/bin/sh\n${quote(SWIFTC)} "$@" || exit\n${pause}\n`);
  });
  afterEach(() => {
    resume();
    restoreFiles();
  });
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  return {
    directory,
    options: { cache, swiftc },
    writeSource,
    resume,
    /** Pauses the next `swift build` before it starts, or the next compile of App after it has written its SIL. */
    pauseNext: (step: "plan" | "compile"): void => writeFileSync(join(root, step), ""),
    /** Returns the PIDs of the paused tool and of its child process. */
    waitUntilPaused: async (): Promise<number[]> => {
      await waitUntil(() => existsSync(pausedFile) && readText(pausedFile).endsWith("\n"));
      return readText(pausedFile).split(" ").map(Number);
    },
  };
}
