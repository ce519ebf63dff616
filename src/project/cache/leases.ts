// Lets several processes share a project's cache directory: none removes SIL that another may be reading.
import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { createCacheDirectory } from "./entries.ts";

/** The process of a lease from another host cannot be checked, so that lease is valid for this long. */
const REMOTE_LEASE_MS = 24 * 3_600_000;

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** A file that marks the cache directory of one project as being in use by one build. */
export class CacheLease implements Disposable {
  private readonly directory: string;
  private readonly name = [process.pid, randomUUID(), encodeURIComponent(hostname())].join("+");

  constructor(root: string) {
    this.directory = join(root, "leases");
    createCacheDirectory(root, this.directory);
    writeFileSync(join(this.directory, this.name), "", { flag: "wx" });
  }

  /** Returns true if no other build holds a lease. Removes the leases of processes that have ended. */
  isExclusive(): boolean {
    const isHeld = (name: string): boolean => {
      const [pid, , host] = name.split("+");
      const path = join(this.directory, name);
      const ageMs = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (
        ageMs < REMOTE_LEASE_MS &&
        (host !== encodeURIComponent(hostname()) || isProcessRunning(Number(pid)))
      )
        return true;
      rmSync(path, { recursive: true, force: true });
      return false;
    };
    return !readdirSync(this.directory).some((name) => name !== this.name && isHeld(name));
  }

  [Symbol.dispose](): void {
    rmSync(join(this.directory, this.name), { force: true });
  }
}
