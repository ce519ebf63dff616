/** An error that the user can correct: invalid usage, invalid input or a failed compilation. */
export class SilDispatchError extends Error {
  override name = "SilDispatchError";
}

/** Thrown when the compiler runs and rejects the source code. */
export class CompileError extends SilDispatchError {}

const FILE_ERROR_MESSAGES: Record<string, string> = {
  ENOENT: "no such file or directory",
  ENOTDIR: "a component of the path is not a directory",
  EACCES: "permission denied",
  EISDIR: "it is a directory",
  EEXIST: "a file already exists at that path",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

/** Converts a system `error` on `path` to a `SilDispatchError`. Returns any other error unchanged. */
export function wrapFileError(action: "read" | "write", path: string, error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) return error;
  return new SilDispatchError(
    `Cannot ${action} ${path}: ${FILE_ERROR_MESSAGES[String(error.code)] ?? error.message}.`,
  );
}
