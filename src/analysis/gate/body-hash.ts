import type { Analysis } from "../../model/analysis.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { Site } from "../../model/site.ts";
import { createBodyHasher, type BodyHashes } from "../../source/function-body.ts";

/** Hashes the source of the functions that contain the sites of one analysis. */
export class BodyHasher {
  private readonly fileHashers = new Map<string, ReturnType<typeof createBodyHasher> | null>();
  private readonly hashes = new Map<FunctionInfo, BodyHashes | null>();
  private readonly analysis: Pick<Analysis, "files" | "builds">;

  constructor(analysis: Pick<Analysis, "files" | "builds">) {
    this.analysis = analysis;
  }

  /**
   * Returns the hashes of the function body that contains a site. Returns undefined if the site has no location, or is
   * from saved output, whose source may have changed since it was compiled.
   */
  getHash({ location, sourceFunction, copies }: Site): BodyHashes | undefined {
    const { files, builds } = this.analysis;
    if (!location || !builds[copies[0].buildIndex]?.compiler) return undefined;
    const computeHash = (): BodyHashes | null => {
      const hashBody = this.fileHashers.getOrInsertComputed(location.file, () => {
        const bytes = files.readBytes(location.file);
        return bytes ? createBodyHasher(location.file, bytes.toString()) : null;
      });
      return hashBody?.(location) ?? null;
    };
    return this.hashes.getOrInsertComputed(sourceFunction, computeHash) ?? undefined;
  }
}
