import { existsSync } from "node:fs";
import { cp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { wrapFileError } from "../../../base/errors.ts";
import type { Mirror } from "../../../base/mirror.ts";
import { createCacheDirectory, removeOtherType, updateCacheFile } from "../../cache/entries.ts";

/** The cache directories for building one package with one compiler and one set of flags. */
export interface PackageCache {
  /** The package's directory. */
  root: string;
  directory: string;
  /** The path options for `swift build` and `swift package`. */
  flags: string[];
  scratch: string;
  /** Maps the fetched dependencies in `scratch` to the paths that they have in the package's own `.build`. */
  mirrors: Mirror[];
}

const escapeXml = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Copies `source` to `target`, or removes `target` if `source` is missing. An identical `target` is not rewritten,
 * because SwiftPM would plan again.
 */
async function syncFile(source: string, target: string): Promise<void> {
  if (existsSync(source)) updateCacheFile(target, await readFile(source));
  else await rm(target, { recursive: true, force: true });
}

/**
 * Prepares `directory` for building the package at `root`. `--scratch-path` relocates `.build`, but SwiftPM would
 * still write `Package.resolved` beside the manifest. Building the package as the only member of a workspace
 * relocates that file too.
 */
export async function prepareScratch(root: string, directory: string): Promise<PackageCache> {
  const workspace = join(directory, "Package.xcworkspace");
  const shared = join(workspace, "xcshareddata", "swiftpm");
  try {
    createCacheDirectory(directory, shared);
    for (const name of ["build", "ModuleCache"]) removeOtherType(join(directory, name), "directory");
    const member = `<FileRef location="absolute:${escapeXml(root)}"></FileRef>`;
    updateCacheFile(
      join(workspace, "contents.xcworkspacedata"),
      `<?xml version="1.0" encoding="UTF-8"?><Workspace version="1.0">${member}</Workspace>`,
    );
    await syncFile(join(root, "Package.resolved"), join(shared, "Package.resolved"));
    // This directory configures dependency mirrors and registries.
    const configuration = join(root, ".swiftpm", "configuration");
    await rm(join(shared, "configuration"), { recursive: true, force: true });
    if (existsSync(configuration))
      await cp(configuration, join(shared, "configuration"), { recursive: true, dereference: true });
  } catch (error) {
    throw wrapFileError("write", directory, error);
  }
  const scratch = join(directory, "build");
  return {
    root,
    directory,
    scratch,
    mirrors: ["checkouts", "registry"].map((name) => ({
      original: join(root, ".build", name),
      copy: join(scratch, name),
    })),
    flags: ["--package-path", root, "--scratch-path", scratch, "--multiroot-data-file", workspace],
  };
}
