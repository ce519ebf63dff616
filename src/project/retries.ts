import { join } from "node:path";
import { createCacheDirectory, updateCacheFile } from "./cache/entries.ts";
import type { ProcessResult } from "./run-process.ts";

/** Flags to add when a compile fails with output that matches `error`. */
interface Retry {
  error: RegExp;
  getFlags: (directory: string) => string[];
  note?: string;
}

/** A stub of Apple's ObjectiveC module, with the two types that SILGen needs for `Bool` and `#selector`. */
const OBJECTIVE_C_INTERFACE = `// swift-interface-format-version: 1.0
// swift-module-flags: -enable-library-evolution -swift-version 5 -module-name ObjectiveC
import Swift
@frozen public struct ObjCBool { internal var value: Swift.Int8 }
public func _convertBoolToObjCBool(_ value: Swift.Bool) -> ObjectiveC.ObjCBool
public func _convertObjCBoolToBool(_ value: ObjectiveC.ObjCBool) -> Swift.Bool
@frozen public struct Selector { internal var pointer: Swift.OpaquePointer }
`;

/** Overrides the flag that prints source locations in SIL. */
const NO_LOCATIONS_FLAG = "-sil-print-debuginfo=false";

const RETRIES: readonly Retry[] = [
  {
    error:
      /error: Objective-C interoperability is disabled|error: '#selector' can only be used with the Objective-C runtime/,
    getFlags: () => [
      "-Xfrontend",
      "-enable-objc-interop",
      "-Xfrontend",
      "-disable-objc-attr-requires-foundation-module",
    ],
    note:
      "Compiled again with Objective-C interoperability, which is off on this platform. Your own @objc code " +
      "shows its true dispatch. Foundation's classes are native Swift here, so a vtable call into one " +
      "would be a message on Apple platforms.",
  },
  {
    error:
      /error: could not find Objective-C bridge type for type 'Bool'|error: import the 'ObjectiveC' module/,
    getFlags(directory) {
      const stubDirectory = join(directory, "stand-ins");
      const file = join(stubDirectory, "ObjectiveC.swiftinterface");
      createCacheDirectory(directory, stubDirectory);
      updateCacheFile(file, OBJECTIVE_C_INTERFACE);
      return ["-I", stubDirectory, "-Xfrontend", "-import-module", "-Xfrontend", "ObjectiveC"];
    },
    note: "A stand-in for the ObjectiveC module supplied ObjCBool and Selector, which this platform lacks.",
  },
  {
    error: /error: 'main' attribute cannot be used in a module that contains top-level code/,
    getFlags: () => ["-parse-as-library"],
  },
  {
    // Swift 6.0 crashes when it prints the location of a runtime function that modifies a value through a key path.
    error: /Program arguments: .* -sil-print-debuginfo\s/,
    getFlags: () => ["-Xllvm", NO_LOCATIONS_FLAG],
  },
];

/** The flags that retries added to a compile, and the report notes that describe them. */
export interface RetryResult {
  addedFlags: string[];
  notes: string[];
}

export const omitsLocations = (addedFlags: string[]): boolean => addedFlags.includes(NO_LOCATIONS_FLAG);

/** Returns those of `addedFlags` that the importers of the compiled module need too. */
export function listInheritedFlags(addedFlags: string[]): string[] {
  return addedFlags.filter(
    (flag, index) =>
      flag !== "-parse-as-library" &&
      flag !== NO_LOCATIONS_FLAG &&
      addedFlags[index + 1] !== NO_LOCATIONS_FLAG,
  );
}

/**
 * Calls `compile`, and retries with more flags for each failure that matches `RETRIES`. Files that the flags need
 * are written to `directory`.
 */
export async function runWithRetries(
  compile: (addedFlags: string[]) => Promise<ProcessResult>,
  directory: string,
): Promise<RetryResult & { result: ProcessResult }> {
  const remainingRetries = new Set(RETRIES);
  const addedFlags: string[] = [];
  const notes: string[] = [];
  for (;;) {
    const result = await compile(addedFlags);
    const retry = result.succeeded
      ? undefined
      : [...remainingRetries].find(({ error }) => error.test(result.stderr + result.stdout));
    if (!retry) return { result, addedFlags, notes };
    remainingRetries.delete(retry);
    addedFlags.push(...retry.getFlags(directory));
    if (retry.note) notes.push(retry.note);
  }
}
