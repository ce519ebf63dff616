// Finds the Swift files of a module that an input of loose files omits.
import { existsSync, readdirSync, readFileSync, type Dirent } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isRegularFile, getRealPath } from "../../base/paths.ts";
import type { Input } from "../input.ts";

/** The search depth outside a project, where a file's directory can be as large as a home directory. */
const MAX_LOOSE_DEPTH = 3;
const SKIPPED_DIRECTORIES = new Set(["Tests", "node_modules"]);

function readEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

const isManifest = (name: string): boolean => name === "Package.swift" || name.startsWith("Package@swift-");
const isProjectEntry = ({ name }: Dirent): boolean =>
  isManifest(name) || /\.xc(?:odeproj|workspace)$/.test(name);

/** Returns the Swift files in `directory` and `depth` levels below it, excluding tests and nested projects. */
function listSwiftFiles(directory: string, depth: number, entries = readEntries(directory)): string[] {
  return entries.flatMap((entry) => {
    const { name } = entry;
    const path = join(directory, name);
    if (name.startsWith(".") || isManifest(name)) return [];
    if (!entry.isDirectory()) return name.endsWith(".swift") && isRegularFile(path) ? [path] : [];
    if (depth === 0 || SKIPPED_DIRECTORIES.has(name)) return [];
    const children = readEntries(path);
    return children.some(isProjectEntry) ? [] : listSwiftFiles(path, depth - 1, children);
  });
}

interface SearchRoot {
  directory: string;
  /** Every file under a `target` root is in the module. A file under a `project` or `loose` root may be. */
  kind: "target" | "project" | "loose";
}

function findSearchRoot(start: string): SearchRoot {
  let target: string | undefined;
  for (let directory = start; dirname(directory) !== directory; directory = dirname(directory)) {
    if (readEntries(directory).some(isProjectEntry)) {
      const isTarget = target !== undefined && dirname(dirname(target)) === directory;
      return target !== undefined && isTarget && existsSync(join(directory, "Package.swift"))
        ? { directory: target, kind: "target" }
        : { directory, kind: "project" };
    }
    if (existsSync(join(directory, ".git"))) break;
    if (["Sources", "Source", "src", "Tests"].includes(basename(dirname(directory)))) target = directory;
  }
  return { directory: start, kind: "loose" };
}

function readSource(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** Returns a file outside `paths` that is in their package target or can change their sites, if there is one. */
export async function findOmittedSource({ paths, directory }: Input): Promise<string | undefined> {
  const files = new Set(paths.map(getRealPath));
  const starts = directory === undefined ? [...files].map((file) => dirname(file)) : [getRealPath(directory)];
  const roots = new Map([...new Set(starts)].map(findSearchRoot).map((root) => [root.directory, root.kind]));
  const candidates: string[] = [];
  for (const [root, kind] of roots) {
    const others = listSwiftFiles(root, kind === "loose" ? MAX_LOOSE_DEPTH : Infinity)
      .filter((file) => !files.has(getRealPath(file)))
      .sort();
    if (kind === "target" && others.length > 0) return others[0];
    candidates.push(...others);
  }
  if (candidates.length === 0) return undefined;
  const [{ createCouplingTest }, { SwiftSource }] = await Promise.all([
    import("../../source/file-coupling.ts"),
    import("../../source/swift-source.ts"),
  ]);
  const isCoupled = createCouplingTest([...files].map((file) => new SwiftSource(file, readSource(file))));
  return candidates.find((file) => isCoupled(new SwiftSource(file, readSource(file))));
}
