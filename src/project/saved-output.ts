import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { wrapFileError, SilDispatchError } from "../base/errors.ts";
import { throwIfInterrupted } from "../base/interruption.ts";
import { writeAtomically } from "../base/write-atomically.ts";
import type { Unit } from "./jobs.ts";
import type { BuildOptions } from "./options.ts";

/**
 * Returns a trailing comment with the checksum of `content`, which identifies a file that this tool saved and nobody
 * edited.
 */
async function createChecksumLine(path: string, content: Buffer): Promise<Buffer> {
  const { createHash } = await import("node:crypto");
  const checksum = createHash("sha256").update(content).digest("hex").slice(0, 16);
  return Buffer.from(`\n${path.endsWith(".ll") ? ";" : "//"} Saved by sil-dispatch, ${checksum}\n`);
}

async function requireOverwritable(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const content = await readFile(path).catch((error: unknown) => {
    throw wrapFileError("write", path, error);
  });
  const end = Math.max(0, content.length - (await createChecksumLine(path, Buffer.alloc(0))).length);
  if (!content.subarray(end).equals(await createChecksumLine(path, content.subarray(0, end))))
    throw new SilDispatchError(
      `--save-sil would overwrite ${path}, which is not as sil-dispatch saved it. Move it, or name another directory.`,
    );
}

/** Writes `files` to `directory`. Writes none if any would overwrite a user's file. */
export async function saveFiles(
  directory: string,
  files: { name: string; read: () => Promise<Buffer> }[],
  signal: AbortSignal | undefined,
): Promise<void> {
  for (const { name } of files) await requireOverwritable(join(directory, name));
  await mkdir(directory, { recursive: true }).catch((error: unknown) => {
    throw wrapFileError("write", directory, error);
  });
  for (const { name, read } of files) {
    const content = await read();
    await throwIfInterrupted(signal);
    await writeAtomically(join(directory, name), [content, await createChecksumLine(name, content)]);
  }
}

/** Copies the output files of `units` to the `--save-sil` directory, if that option is set. */
export async function saveCompilerOutput(units: Unit[], { saveSil, signal }: BuildOptions): Promise<void> {
  const files = units.map(({ path }) => ({ name: basename(path), read: () => readFile(path) }));
  if (saveSil !== undefined) await saveFiles(saveSil, files, signal);
}
