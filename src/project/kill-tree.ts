import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

/** Returns the PID and parent PID of every process. Prefers /proc, because a minimal container may have no `ps`. */
function listProcesses(): number[][] {
  if (!existsSync("/proc/self/stat")) {
    const table = spawnSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).stdout ?? "";
    return table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  }
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [
      Number(pid),
      Number(ignoreErrors(() => /^.*\) \S+ (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))?.[1])),
    ]);
}

/** Returns the result of `action`, or undefined if it throws, as it does when its target process has exited. */
function ignoreErrors<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * Kills the process `rootPid` and its descendants. The compiler driver puts each child in its own process group, so
 * one signal cannot reach them all. Each process is stopped when it is found, so that it cannot spawn more.
 */
export function killTree(rootPid: number): void {
  const tree = new Set<number>();
  for (let pendingPids = [rootPid]; pendingPids.length > 0;) {
    for (const pid of pendingPids) {
      tree.add(pid);
      ignoreErrors(() => process.kill(pid, "SIGSTOP"));
    }
    pendingPids = listProcesses().flatMap(([pid = 0, parent = 0]) =>
      tree.has(parent) && !tree.has(pid) ? [pid] : [],
    );
  }
  for (const pid of tree) ignoreErrors(() => process.kill(pid, "SIGKILL"));
}
