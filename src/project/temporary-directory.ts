import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wrapFileError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";

/** A directory that is created on first use, and removed with its contents on disposal. */
export class TemporaryDirectory implements AsyncDisposable {
  private directory: ReturnType<typeof mkdtempDisposable> | undefined;

  async getPath(): Promise<string> {
    this.directory ??= mkdtempDisposable(join(getRealPath(tmpdir()), "sil-dispatch-")).catch(
      (error: unknown) => {
        throw wrapFileError("write", tmpdir(), error);
      },
    );
    return (await this.directory).path;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.directory?.catch(() => undefined))?.remove();
  }
}
