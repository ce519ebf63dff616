import type { SilLocation } from "../../../grammar/sil/syntax.ts";

export function isMacroBuffer(file: string): boolean {
  return file.includes("@__swiftmacro_");
}

/**
 * Matches file names that appear in debug locations but are not user code: placeholders, module interfaces
 * and headers.
 */
const NON_SOURCE_FILE =
  /^<.*>$|^$|\.(?:swiftinterface|swiftmodule|modulemap|h|hh|hpp|hxx|def|inc)$|\/include\/c\+\+\//;

/** Returns true if `location` is in a source file or a macro expansion. */
export function isInSource(location: SilLocation | undefined): location is SilLocation {
  return (
    location !== undefined &&
    location.line > 0 &&
    (location.file.endsWith(".swift") || !NON_SOURCE_FILE.test(location.file))
  );
}

export function isSameLocation(a: SilLocation | undefined, b: SilLocation | undefined): boolean {
  return a !== undefined && a.line === b?.line && a.column === b.column && a.file === b.file;
}
