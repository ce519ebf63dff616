import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { getDisplayPath } from "../base/paths.ts";

const isProject = (directory: string): boolean =>
  readdirSync(directory).some((name) => name === "Package.swift" || /\.xc(?:odeproj|workspace)$/.test(name));

/**
 * Returns `start` and its ancestors, nearest first, up to the first project or repository root. `root` is that
 * directory, if there is one.
 */
export function listAncestorDirectories(start: string): { directories: string[]; root: string | undefined } {
  const directories: string[] = [];
  for (let directory = start; dirname(directory) !== directory; directory = dirname(directory)) {
    directories.push(directory);
    if (isProject(directory) || existsSync(join(directory, ".git"))) return { directories, root: directory };
  }
  return { directories, root: undefined };
}

/** Returns the inputs that can contain `file`, most likely first. The last input is `file` alone. */
export function listEnclosingInputs(file: string): string[][] {
  if (!file.endsWith(".swift")) return [[file]];
  const parentDirectory = dirname(resolve(file));
  const { directories, root } = listAncestorDirectories(parentDirectory);
  const module = directories.find((directory) => basename(dirname(directory)) === "Sources");
  const inputs = root !== undefined && isProject(root) ? [[getDisplayPath(root)]] : [];
  const siblings = readdirSync(parentDirectory).filter(
    (name) => name.endsWith(".swift") && !name.startsWith("Package") && !name.startsWith("."),
  );
  if (module !== undefined) inputs.push([getDisplayPath(module)]);
  else if (siblings.length > 1)
    inputs.push(siblings.sort().map((name) => getDisplayPath(join(parentDirectory, name))));
  return [...inputs, [file]];
}
