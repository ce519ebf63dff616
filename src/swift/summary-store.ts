import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { SummaryLevel } from "../model/analysis.ts";
import { hashValues, getFileState } from "../project/cache/content.ts";
import { readRecord, writeRecord } from "../project/cache/records.ts";
import { getUnitName, type BuildContext, type Unit } from "../project/jobs.ts";
import type { Scheduler } from "../project/scheduler.ts";
import { isMangled } from "./names/symbols.ts";
import { ScanPool } from "./scan-pool.ts";
import { encodeSummary, type FileSummary } from "./summary.ts";

/** One SIL file's summary, with the names that only a demangler gives. */
export interface SummarizedUnit extends FileSummary {
  unit: Unit;
  demangled: Map<string, string>;
}

interface SummaryRecord extends Omit<SummarizedUnit, "unit"> {
  /** The hash of the SIL and of the scanner's code. */
  key: string;
  /** The result of the driver's `isExcluded` for each file that the scan asked about. */
  exclusions: Map<string, boolean>;
}

/** A smaller file takes less time to scan than a thread takes to start. */
const WORKER_THRESHOLD_BYTES = 4_000_000;

/** The worker's bundle contains all the code that determines a summary, so its hash is the version of their format. */
let scannerHash: string | undefined;
const getScannerHash = (): string =>
  (scannerHash ??= getFileState(fileURLToPath(import.meta.resolve("#scan-worker"))).hash);

async function demangleSymbols(
  { modules }: FileSummary,
  { tools }: BuildContext,
): Promise<Map<string, string>> {
  const symbols = [...new Set(modules.flatMap(({ unnamedSymbols }) => unnamedSymbols))];
  const swift = await tools.demangleSwift(symbols.filter(isMangled));
  const cxx = await tools.demangleCxx(symbols.filter((symbol) => /^_Z\w+$/.test(symbol)));
  return new Map([...(swift ?? []), ...(cxx ?? [])]);
}

/** Gives the summary of each SIL file. That of a file in the cache is stored beside the file. */
export class SummaryStore implements AsyncDisposable {
  private readonly pool = new ScanPool();
  private readonly scheduler: Scheduler;

  constructor(scheduler: Scheduler) {
    this.scheduler = scheduler;
  }

  async getSummary(unit: Unit, level: SummaryLevel, run: BuildContext): Promise<SummarizedUnit> {
    const { contentHash, isExcluded = () => false } = unit.compiled ?? {};
    const path = `${unit.path}.${level}-summary`;
    const key = contentHash && hashValues(contentHash, getScannerHash());
    const stored = key === undefined ? undefined : readRecord<SummaryRecord>(path);
    if (
      stored &&
      stored.key === key &&
      stored.exclusions.entries().every(([file, answer]) => isExcluded(file) === answer)
    )
      return { ...stored, unit };

    const exclusions = new Map<string, boolean>();
    const recordExclusion = (file: string): boolean => exclusions.getOrInsertComputed(file, isExcluded);
    const summary = await this.scheduler.schedule(
      () => this.scanUnit(unit, level, recordExclusion, run),
      run.signal,
    );
    const demangled = await demangleSymbols(summary, run);
    if (key !== undefined)
      await writeRecord(path, {
        ...encodeSummary(summary),
        demangled,
        key,
        exclusions,
      } satisfies SummaryRecord);
    return { ...summary, demangled, unit };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.pool[Symbol.asyncDispose]();
  }

  private async scanUnit(
    unit: Unit,
    level: SummaryLevel,
    isExcluded: (file: string) => boolean,
    run: BuildContext,
  ): Promise<FileSummary> {
    const { path, compiled } = unit;
    const request = { path, displayName: getUnitName(unit), level, module: compiled?.build.module };
    run.onProgress?.(`Reading ${request.displayName}`);
    const isLarge = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > WORKER_THRESHOLD_BYTES;
    // A light scan of one file has nothing to run beside, and would pay for encoding its summary.
    if (isLarge && (level === "full" || compiled?.contentHash !== undefined))
      return this.pool.scan(request, isExcluded, run.signal);
    return (await import("./scan.ts")).scanSil(request, isExcluded, run.signal);
  }
}
