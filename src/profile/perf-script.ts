// Parses the output of `perf script`: each process's memory mappings, and each sample with one line per frame.
import { SilDispatchError } from "../base/errors.ts";
import { addToGroup } from "../base/grouping.ts";
import { detachString } from "../base/string-pool.ts";
import { forEachLine } from "../base/text.ts";
import type { Frame } from "../model/profile.ts";
import type { ProfileBuilder } from "./profile-builder.ts";

/**
 * Options for `perf script`. Source lines are omitted, since perf resolves them over 100 times more slowly than
 * llvm-symbolizer.
 */
const SCRIPT_OPTIONS =
  "--header --no-inline --no-demangle --show-mmap-events --show-task-events --show-switch-events";

/** Returns the arguments of `perf script`, which rejects the `time` field unless the recording `hasTimestamps`. */
export function getScriptArguments(hasTimestamps: boolean): string[] {
  return [
    ...SCRIPT_OPTIONS.split(" "),
    "-F",
    `pid,tid,${hasTimestamps ? "time," : ""}period,event,ip,sym,dso`,
  ];
}

/** A code address in an executable or a library. */
export interface Address {
  path: string;
  /** The byte offset in the file at `path`. */
  offset: number;
  symbol: string | undefined;
  /** Whether the address is in a call instruction. */
  isCall: boolean;
  /** Set by `symbolize`: the functions inlined at this address, innermost first, then the containing function. */
  frames?: Frame[];
}

interface Sample {
  process: string;
  weight: number;
  stack: Address[];
}

interface Mapping {
  process: number;
  start: number;
  size: number;
  offset: number;
}

/** The number of samples that are buffered for one call of the symbolizer. */
const BATCH_SIZE = 25_000;

/** The process ID, thread ID and timestamp that precede a sample or any other record. */
const RECORD_PREFIX = /^\s*(-?\d+)(?:\/(-?\d+))?\s+(?:(\d+\.\d+):\s+)?(.*)/;
const SAMPLE = /^(\d+)\s+(\S+):\s*(\S?)/;
const CONTEXT_SWITCH = /^PERF_RECORD_SWITCH (IN|OUT)( preempt)?/;
const TASK_EVENT = /^PERF_RECORD_(FORK|EXIT)\(\d+:(\d+)\)/;
/** A system-wide recording samples idle CPUs under this process ID. */
const IDLE_PROCESS = "0";
const MAPPING = /PERF_RECORD_MMAP2? .*?\[0x(\w+)\(0x(\w+)\) @ (\w+).*?\]: (?:r-xp|rwxp|x) (.*)/;
const FRAME = /^\s+([\da-f]+) (.*?) \(([/[].*)\)$/;
/** Matches the perf events that measure CPU time. Samples of other events are ignored. */
const TIME_EVENT = /clock|cycles/;
const KERNEL_ADDRESS = /^ffff[\da-f]{12}$/;

export class PerfScriptParser {
  /** The executable memory mappings, by file path. */
  readonly mappings = new Map<string, Mapping[]>();
  /** Whether perf copied the stacks for DWARF unwinding, instead of following frame pointers. */
  hasCopiedStacks = false;
  /** Addresses by output line: one map for leaf frames and one for callers. A kernel address is null. */
  private readonly addresses = [
    new Map<string, Address | null>(),
    new Map<string, Address | null>(),
  ] as const;
  /** Addresses by file offset and path, since each process loads a library at a different base address. */
  private readonly addressesByOffset = new Map<string, Address>();
  /** The number of `exec` calls by process ID. Each `exec` starts another program, and so counts as a new process. */
  private readonly execCounts = new Map<string, number>();
  private batch: Promise<void> | undefined;
  private unresolvedAddresses: Address[] = [];
  private pendingSamples: Sample[] = [];
  private sample: Sample | undefined;
  private readonly name: string;
  private readonly builder: ProfileBuilder;
  private readonly symbolize: (addresses: Address[]) => Promise<void>;

  constructor(name: string, builder: ProfileBuilder, symbolize: (addresses: Address[]) => Promise<void>) {
    this.name = name;
    this.builder = builder;
    this.symbolize = symbolize;
  }

  async read(chunks: AsyncIterable<string>): Promise<void> {
    await forEachLine(this.readInBatches(chunks), this.name, (text, start, end) =>
      this.parseLine(text.slice(start, end)),
    );
    this.parseLine("");
    await this.startBatch();
    await this.batch;
  }

  /** Returns the paths of all files mapped by the processes that mapped any of `paths`. */
  listFilesLoadedWith(paths: string[]): string[] {
    const processes = new Set(
      paths.flatMap((path) => this.mappings.get(path) ?? []).map(({ process }) => process),
    );
    return [...this.mappings].flatMap(([path, fileMappings]) =>
      fileMappings.some(({ process }) => processes.has(process)) ? path : [],
    );
  }

  private async *readInBatches(chunks: AsyncIterable<string>): AsyncGenerator<string> {
    for await (const chunk of chunks) {
      yield chunk;
      if (this.pendingSamples.length >= BATCH_SIZE) await this.startBatch();
    }
  }

  /** Starts symbolizing the buffered samples. The next batch is parsed concurrently, so that perf is not blocked. */
  private async startBatch(): Promise<void> {
    await this.batch;
    const { unresolvedAddresses, pendingSamples } = this;
    [this.unresolvedAddresses, this.pendingSamples] = [[], []];
    this.batch = this.symbolize(unresolvedAddresses).then(() => {
      for (const { process, weight, stack } of pendingSamples) {
        const frames: Frame[] = [];
        for (const address of stack) for (const frame of address.frames ?? []) frames.push(frame);
        this.builder.addSample(this.builder.attributeStack(frames), process, weight);
      }
    });
    // Prevents an unhandled rejection. The error is rethrown where `batch` is awaited.
    this.batch.catch(() => {});
  }

  private parseLine(line: string): void {
    if (line.startsWith("\t")) return this.parseFrame(line);
    if (this.sample) this.pendingSamples.push(this.sample);
    this.sample = undefined;
    if (line.startsWith("#")) this.hasCopiedStacks ||= line.includes("STACK_USER");
    else if (line !== "") this.parseRecord(line);
  }

  private parseRecord(line: string): void {
    const [, process = "", thread = process, timestamp, body = ""] = RECORD_PREFIX.exec(line) ?? [];
    // The records that perf synthesizes for existing processes have the timestamp 0.
    const time = Number(timestamp) || undefined;
    if (body.startsWith("PERF_RECORD_MMAP")) this.parseMapping(line);
    else if (body.startsWith("PERF_RECORD_")) this.parseThreadEvent(body, process, thread, time);
    else this.parseSample(body, process, thread, time);
  }

  private parseThreadEvent(body: string, process: string, thread: string, time: number | undefined): void {
    const isExec = body.startsWith("PERF_RECORD_COMM exec");
    if (isExec) this.execCounts.set(detachString(process), (this.execCounts.get(process) ?? 0) + 1);
    if (time === undefined) return;
    const { timeline } = this.builder;
    const [, direction, preemption] = CONTEXT_SWITCH.exec(body) ?? [];
    const [, taskEvent, task] = TASK_EVENT.exec(body) ?? [];
    timeline.advanceTo(time);
    if (isExec) timeline.setThreadState(thread, "created");
    else if (task !== undefined) timeline.setThreadState(task, taskEvent === "FORK" ? "created" : "exited");
    else if (direction !== undefined) {
      timeline.hasContextSwitches = true;
      timeline.setThreadState(thread, direction === "OUT" && !preemption ? "blocked" : "runnable");
    }
  }

  private parseSample(body: string, process: string, thread: string, time: number | undefined): void {
    const [, period, event = "", inlineFrame] = SAMPLE.exec(body) ?? [];
    if (inlineFrame)
      throw new SilDispatchError(
        `${this.name} has no call stacks. Record it with: perf record --call-graph dwarf,4096 PROGRAM`,
      );
    if (!TIME_EVENT.test(event) || process === IDLE_PROCESS) return;
    const weight = Number(period);
    this.sample = { process: `${process}:${this.execCounts.get(process) ?? 0}`, weight, stack: [] };
    this.builder.timeline.addSample(time, event.includes("clock") ? weight / 1e9 : undefined);
    this.builder.timeline.setThreadState(thread, "runnable");
  }

  private parseMapping(line: string): void {
    const [, start = "", size = "", offset = "", path] = MAPPING.exec(line) ?? [];
    if (path !== undefined)
      addToGroup(this.mappings, detachString(path), {
        process: parseInt(line),
        start: parseInt(start, 16),
        size: parseInt(size, 16),
        offset: parseInt(offset, 16),
      });
  }

  private parseFrame(line: string): void {
    const { stack } = this.sample ?? {};
    if (!stack) return;
    const isCaller = stack.length > 0;
    const addressesByLine = this.addresses[isCaller ? 1 : 0];
    let address = addressesByLine.get(line);
    if (address === undefined) {
      const detachedLine = detachString(line);
      addressesByLine.set(detachedLine, (address = this.parseAddress(detachedLine, isCaller)));
    }
    if (address) stack.push(address);
  }

  private parseAddress(line: string, isCaller: boolean): Address | null {
    const [, hex = "", symbol, path] = FRAME.exec(line) ?? [];
    if (path === undefined || KERNEL_ADDRESS.test(hex)) return null;
    const value = parseInt(hex, 16);
    // Some versions of perf print a file offset, and others a virtual address.
    const mapping = this.mappings
      .get(path)
      ?.findLast(({ start, size }) => value >= start && value < start + size);
    // A return address points after the call, so subtract 1 to get an offset within the call instruction.
    const offset = (mapping ? value - mapping.start + mapping.offset : value) - Number(isCaller);
    return this.addressesByOffset.getOrInsertComputed(`${offset} ${path}`, () => {
      const address = { path, offset, isCall: isCaller, symbol: symbol === "[unknown]" ? undefined : symbol };
      this.unresolvedAddresses.push(address);
      return address;
    });
  }
}
