import { join, relative } from "node:path";
import { isInside } from "./paths.ts";

/** A copy of a directory. Files under `copy` are identified and displayed by their paths under `original`. */
export interface Mirror {
  original: string;
  copy: string;
}

/** Returns the path that identifies the absolute `path`. The original of a mirror can be in the copy of an earlier one. */
export function toOriginalPath(mirrors: readonly Mirror[], path: string): string {
  return mirrors.reduceRight(
    (result, { original, copy }) =>
      isInside(copy, result) ? join(original, relative(copy, result)) : result,
    path,
  );
}

/** Returns the path that has the contents of the absolute `path`. It is the inverse of `toOriginalPath`. */
export function toCopyPath(mirrors: readonly Mirror[], path: string): string {
  if (mirrors.some(({ copy }) => isInside(copy, path))) return path;
  return mirrors.reduce(
    (result, { original, copy }) =>
      isInside(original, result) ? join(copy, relative(original, result)) : result,
    path,
  );
}
