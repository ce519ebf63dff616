import { expect, test } from "vitest";
import { parseReplayJob } from "../../src/project/drivers/replay/select-jobs.ts";
import { createDirectory, getCliJson } from "../support/cli.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

function listReplayedFlags(text: string): string {
  const args = `-c a.swift ${text}`.split(" ");
  const { flags } = parseReplayJob({ language: "swift", directory: "/", compiler: "swiftc", args });
  return flags.slice(0, flags.indexOf("-module-cache-path")).join(" ");
}

test.each([
  "-language-mode 6",
  "-library-level api",
  "-library-level=spi",
  "-load-plugin-executable /build/Macros#Macros",
  "-load-plugin-library /build/libMacros.so",
  "-load-resolved-plugin /build/libMacros.so#/bin/server#Macros",
  "-lto-library /lib/libLTO.dylib",
])("a replay keeps %s, and drops the libraries to link", (option) => {
  expect(listReplayedFlags(`-lm ${option} -llibxml libA.a`)).toBe(option);
});

test.skipIf(!hasSwift)("the frontend commands of one module are replayed as one compile", async () => {
  const createEntry = (file: string, other: string) => ({
    directory: ".",
    file,
    command: `${SWIFTC} -frontend -module-name App ${other} -emit-object -o ${file}.o -primary-file ${file}`,
  });
  const cwd = createDirectory({
    "Dog.swift": "class Dog { func bark() {} }\n",
    "Walk.swift": "func walk(_ dog: Dog) { dog.bark() }\n",
    "compile_commands.json": JSON.stringify([
      createEntry("Dog.swift", "Walk.swift"),
      createEntry("Walk.swift", "Dog.swift"),
    ]),
  });
  const { calls } = await getCliJson(["--commands=compile_commands.json"], { cwd });
  expect(calls).toMatchObject([{ kind: "vtable", callee: "Dog.bark()" }]);
});
