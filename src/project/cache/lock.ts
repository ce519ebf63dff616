import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import { truncate } from "node:fs/promises";
import { removeOtherType } from "./entries.ts";

const [SQLITE_BUSY, SQLITE_NOTADB] = [5, 26];
const RETRY_INTERVAL_MS = 100;

/**
 * Waits for an exclusive lock on the file `path`. SQLite is Node's only interface to the file locks of the operating
 * system, which releases them even if the process is killed.
 */
export async function acquireLock(path: string, signal: AbortSignal | undefined): Promise<Disposable> {
  removeOtherType(path, "file");
  for (;;) {
    const database = new DatabaseSync(path);
    try {
      database.exec("BEGIN EXCLUSIVE");
      return database;
    } catch (error) {
      database.close();
      const { errcode } = error as { errcode?: number };
      if (errcode === SQLITE_NOTADB) await truncate(path);
      else if (errcode !== SQLITE_BUSY) throw error;
    }
    await setTimeout(RETRY_INTERVAL_MS);
    signal?.throwIfAborted();
  }
}
