import { createHash } from "node:crypto";
import { readFileSync, statSync, type Stats } from "node:fs";

export function hashValues(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

export interface FileState {
  hash: string;
  /**
   * The file's inode, size, mtime and ctime. While it is unchanged, the hash is valid: no program can set ctime
   * back.
   */
  stamp?: string | undefined;
}

/** The state of some files at one time, by absolute path. */
export type FileSnapshot = Record<string, FileState>;

/** File timestamps are coarse, so a file modified within this interval can change again and keep its stamp. */
const TIMESTAMP_RESOLUTION_MS = 2000;

/** Memoizes file states by path, because every module reads the same large SDK files. */
const fileStates = new Map<string, FileState>();

/** Returns undefined for any path that cannot be opened, such as one with a file as a parent component. */
function readStatus(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const formatStamp = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

export function getFileState(
  path: string,
  knownState = fileStates.get(path),
): FileState & { changedAt: number } {
  const status = readStatus(path);
  if (!status?.isFile()) return { hash: "absent", changedAt: 0 };
  const changedAt = Math.floor(status.ctimeMs);
  const stamp = formatStamp(status);
  if (knownState?.stamp === stamp) return { ...knownState, changedAt };
  const state = {
    stamp: Date.now() - changedAt > TIMESTAMP_RESOLUTION_MS ? stamp : undefined,
    hash: createHash("sha256").update(readFileSync(path)).digest("hex"),
  };
  fileStates.set(path, state);
  return { ...state, changedAt };
}

/**
 * Returns the states of `paths`, which a process started at time `start` has read. A file modified after `start`
 * gets a hash that never matches, because the content that the process read is unknown.
 */
export function snapshotFiles(paths: Iterable<string>, start: number): FileSnapshot {
  const states = [...paths].map((path): [string, FileState] => {
    const { changedAt, ...state } = getFileState(path);
    return [path, changedAt > start ? { hash: "unknown" } : state];
  });
  return Object.fromEntries(states);
}

export function isCurrent(snapshot: FileSnapshot): boolean {
  return Object.entries(snapshot).every(
    ([path, knownState]) => getFileState(path, knownState).hash === knownState.hash,
  );
}

/** Snapshots files that only this run writes. Their stamps are valid at once, so a later run need not hash them. */
export function snapshotProducts(paths: readonly string[]): FileSnapshot {
  return Object.fromEntries(
    paths.map((path) => {
      const status = readStatus(path);
      return [path, { hash: getFileState(path).hash, stamp: status && formatStamp(status) }];
    }),
  );
}
