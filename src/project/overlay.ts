import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Edited copies of source files, which are compiled instead of the originals. */
export interface SourceOverlay {
  /** The output directory for the modules that contain an edited file or depend on such a module. */
  directory: string;
  /** The path of each copy, keyed by the real path of the original file. */
  copies: ReadonlyMap<string, string>;
  /** The text of each copy, with the same keys. */
  texts: ReadonlyMap<string, string>;
}

/** Writes `texts`, which are keyed by real path, under `root`. A later call with the same `root` reuses its build products. */
export async function writeOverlay(root: string, texts: ReadonlyMap<string, string>): Promise<SourceOverlay> {
  const copies = new Map<string, string>();
  for (const [path, text] of texts) {
    // The symbol of a private declaration depends on the name of its file, and a profile identifies a file by its last directories.
    const copy = join(root, "sources", path.replace(":", ""));
    await mkdir(dirname(copy), { recursive: true });
    await writeFile(copy, text);
    copies.set(path, copy);
  }
  return { directory: join(root, "products"), copies, texts };
}
