import { isAscii } from "node:buffer";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { toCopyPath, toOriginalPath, type Mirror } from "../base/mirror.ts";
import { getDisplayPath, isInside, isRegularFile, getRealPath } from "../base/paths.ts";
import type { Location, SourceReader } from "../model/location.ts";
import { LineIndex, normalizeLineBreaks } from "./line-index.ts";

const SOURCE_FILE = /\.(?:swift|c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx)$/;

interface FileInfo {
  path: string;
  /** The file decoded as Latin-1, so that offsets count bytes. Undefined if the file is ASCII or unreadable. */
  byteLines: LineIndex | undefined;
  columnsByLine: Map<number, number[]>;
}

/**
 * Returns the character column of each byte in the line `bytes`, and of the line's end. A byte order mark has no
 * width.
 */
function getCharacterColumns(bytes: string): number[] {
  let column = bytes.startsWith("\xef\xbb\xbf") ? -1 : 0;
  return Array.from(bytes.endsWith("\n") ? bytes : `${bytes}\n`, (byte) =>
    Math.max(1, byte >= "\x80" && byte < "\xc0" ? column : ++column),
  );
}

/**
 * Reads the user's source files. Only allowed files are read, because a location in compiler output can name any
 * path and reports are shared.
 */
export class FileStore implements SourceReader {
  private readonly allowedFiles = new Set<string>();
  private readonly infoByFile = new Map<string, FileInfo>();
  private allowedDirectory: string | undefined;
  /** The text of each unsaved buffer, by the real path of its file. */
  private readonly buffers = new Map<string, Buffer>();
  /** The real path of each buffer's file, by the path of the copy that the compiler reads. */
  private readonly bufferCopies = new Map<string, string>();
  private readonly mirrors: Mirror[];

  constructor(...mirrors: Mirror[]) {
    this.mirrors = mirrors;
  }

  /** Must be called before any file in `mirrors` is read. */
  addMirrors(mirrors: readonly Mirror[]): void {
    this.mirrors.push(...mirrors);
  }

  /** Returns the path of `file` for display, mapped from a mirror to the original directory. */
  getDisplayPath(file: string): string {
    return getDisplayPath(
      toOriginalPath(this.mirrors, this.bufferCopies.get(resolve(file)) ?? resolve(file)),
    );
  }

  /** Makes `texts` the contents of their files, which the compiler reads from `copies`. Both are keyed by real path. */
  addOverlay({ texts, copies }: Record<"texts" | "copies", ReadonlyMap<string, string>>): void {
    for (const [path, text] of texts) this.buffers.set(path, Buffer.from(text));
    for (const [path, copy] of copies) this.bufferCopies.set(copy, path);
  }

  /**
   * Allows reading the files in `compiled`. If that is undefined, as for saved compiler output, allows all source
   * files under the working directory.
   */
  allowFiles(allowedFiles: readonly string[] | undefined): void {
    if (!allowedFiles) this.allowedDirectory = realpathSync(".");
    for (const file of allowedFiles ?? []) this.allowedFiles.add(getRealPath(file));
  }

  /** Returns the contents of `file`, or undefined if it is not allowed or cannot be read. */
  readBytes(file: string): Buffer | undefined {
    const buffer =
      this.buffers.size > 0 &&
      this.buffers.get(
        this.bufferCopies.get(resolve(file)) ?? getRealPath(toOriginalPath(this.mirrors, resolve(file))),
      );
    if (buffer) return buffer;
    const path = getRealPath(toCopyPath(this.mirrors, resolve(file)));
    const isAllowed =
      this.allowedFiles.has(path) ||
      (this.allowedDirectory !== undefined &&
        isInside(this.allowedDirectory, path) &&
        SOURCE_FILE.test(path));
    try {
      return isAllowed && isRegularFile(path) ? readFileSync(path) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Converts a compiler location to a relative path and a column that counts characters instead of bytes. */
  resolveLocation({ file, line, column }: Location): Location {
    const { path, byteLines, columnsByLine } = this.infoByFile.getOrInsertComputed(file, () =>
      this.createFileInfo(file),
    );
    const text = byteLines?.getLineText(line);
    const characterColumn =
      text === undefined
        ? undefined
        : columnsByLine.getOrInsertComputed(line, () => getCharacterColumns(text))[column - 1];
    return { file: path, line, column: characterColumn ?? column };
  }

  private createFileInfo(file: string): FileInfo {
    const bytes = this.readBytes(file);
    // A path from another machine is not made relative to the working directory.
    const isForeign = isAbsolute(file)
      ? !bytes && !existsSync(file) && getDisplayPath(file).startsWith("..")
      : /^[A-Za-z]:/.test(file);
    return {
      path: isForeign ? file.replaceAll("\\", "/") : this.getDisplayPath(file),
      byteLines:
        bytes && !isAscii(bytes)
          ? new LineIndex(normalizeLineBreaks(file, bytes.toString("latin1")))
          : undefined,
      columnsByLine: new Map(),
    };
  }

  readLines(file: string): string[] | undefined {
    const bytes = this.readBytes(file);
    return (
      bytes &&
      normalizeLineBreaks(file, new TextDecoder().decode(bytes))
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
    );
  }
}
