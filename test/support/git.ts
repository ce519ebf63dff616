import { execa } from "execa";

export async function runGit(cwd: string, ...args: string[]): Promise<string> {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return (await execa("git", [...identity, ...args], { cwd })).stdout;
}

/** Commits every file under `directory`, and initializes the repository if there is none. */
export async function commitAll(directory: string): Promise<string> {
  await runGit(directory, "init");
  await runGit(directory, "add", "--all");
  await runGit(directory, "commit", "--message", "Update");
  return runGit(directory, "rev-parse", "HEAD");
}
