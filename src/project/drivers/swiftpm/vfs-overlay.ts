// Substitutes edited copies for a package's files in SwiftPM's compiles, through the compiler's `-vfsoverlay`.
import { toCopyPath } from "../../../base/mirror.ts";
import { getFileState } from "../../cache/content.ts";
import { resolveSourcePath, type BuildContext } from "../../jobs.ts";
import { listManifestPaths } from "./manifest-inputs.ts";
import { isManifest } from "./manifest.ts";
import type { PackageCache } from "./scratch.ts";

/** The path of each copy, keyed by the path under which the compiler opens the original. */
export type Replacements = Map<string, string>;

/** Returns the replacements for those of `files` whose copy in the overlay has other contents. */
export function listReplacements(
  files: Iterable<string>,
  { mirrors }: PackageCache,
  { overlay }: BuildContext,
): Replacements {
  const pairs = Array.from(files, (file) => [file, resolveSourcePath({ overlay, mirrors }, file)] as const);
  return new Map(
    pairs.filter(([file, copy]) => file !== copy && getFileState(file).hash !== getFileState(copy).hash),
  );
}

export function listManifestReplacements(cache: PackageCache, context: BuildContext): Replacements {
  const paths = [...(context.overlay?.copies.keys() ?? [])].filter(isManifest);
  if (paths.length === 0) return new Map();
  // SwiftPM can open a manifest through a symbolic link, and lists a dependency only once it is resolved.
  const manifests = [
    ...paths.map((path) => toCopyPath(cache.mirrors, path)),
    ...listManifestPaths(cache.root, cache.scratch),
  ];
  return listReplacements(manifests, cache, context);
}

/** Returns the contents of a `-vfsoverlay` file. Diagnostics and line tables keep the paths of the originals. */
export function formatVfsOverlay(replacements: Replacements): string {
  const roots = [...replacements].map(([name, copy]) => ({ type: "file", name, "external-contents": copy }));
  return JSON.stringify({ version: 0, "use-external-names": false, roots });
}

/** Returns the path and the hash of each manifest that the overlay changes, which together identify a build plan. */
export function hashEditedManifests({ overlay }: BuildContext): string[] {
  return [...(overlay?.copies ?? [])].flatMap(([path, copy]) => {
    const hash = isManifest(path) && getFileState(copy).hash;
    return hash && hash !== getFileState(path).hash ? [path, hash] : [];
  });
}
