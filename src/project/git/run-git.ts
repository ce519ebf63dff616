import { SilDispatchError } from "../../base/errors.ts";
import { runProcess, type ProcessOptions, type ProcessResult } from "../run-process.ts";

/** Disables the git features that write to the repository, run a hook, or omit files. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "submodule.recurse=false",
];

const ENVIRONMENT = {
  // Inside a git hook, these variables would select the hook's repository.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone fetches missing objects on demand. A git that ignores the first variable obeys the second.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
};

/** Runs git in `cwd` with hooks and fetches disabled. */
export async function runGit(cwd: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const result = await runProcess("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    ...options,
    cwd,
    env: { ...ENVIRONMENT, ...options.env },
  });
  if (result.startError !== undefined)
    throw new SilDispatchError("--against needs git, which was not found.");
  return result;
}
