export interface Location {
  file: string;
  line: number;
  column: number;
}

/**
 * Reads the user's source files. `readBytes` and `readLines` return undefined for a file that is missing or not
 * allowed.
 */
export interface SourceReader {
  readBytes(file: string): Buffer | undefined;
  readLines(file: string): string[] | undefined;
  /** Converts a location as the compiler gives it to a relative path and a column in characters. */
  resolveLocation(location: Location): Location;
}

/** Returns a map key that identifies a file, line and column. */
export function getLocationKey({ file, line, column }: Location): string {
  return `${line}:${column}:${file}`;
}

/** Returns a map key that identifies the file and line of `location`. */
export function getLineKey(location: Location | null | undefined): string {
  return `${location?.line} ${location?.file}`;
}

export function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Orders locations by file, line and column, with null last. */
export function compareLocations(a: Location | null, b: Location | null): number {
  if (!a || !b) return Number(!a) - Number(!b);
  return compareText(a.file, b.file) || a.line - b.line || a.column - b.column;
}
