import { once } from "node:events";
import { MessageChannel, Worker, type MessagePort } from "node:worker_threads";
import { SilDispatchError } from "../base/errors.ts";
import type { ScanRequest } from "./scan.ts";
import type { FileSummary } from "./summary.ts";

export interface ScanMessage {
  request: ScanRequest;
  /** The worker posts a source file's path on it, and receives whether that file is excluded. */
  port: MessagePort;
  /** Becomes 1 once that answer has been posted. */
  replyFlag: Int32Array;
}

export type ScanReply = { summary: FileSummary } | { errorMessage: string };

/** Worker threads that scan SIL. The caller limits how many scans run at once. */
export class ScanPool implements AsyncDisposable {
  private readonly idleWorkers: Worker[] = [];

  /** Like `scanSil`, in another thread. The summary's sections are encoded. */
  async scan(
    request: ScanRequest,
    isExcluded: ((file: string) => boolean) | undefined,
    signal: AbortSignal | undefined,
  ): Promise<FileSummary> {
    signal?.throwIfAborted();
    const worker = this.idleWorkers.pop() ?? new Worker(new URL(import.meta.resolve("#scan-worker")));
    const { port1: ownPort, port2: port } = new MessageChannel();
    const replyFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const failure = new AbortController();
    const scanSignal = AbortSignal.any(signal ? [signal, failure.signal] : [failure.signal]);
    ownPort.on("message", (file: string) => {
      try {
        ownPort.postMessage(isExcluded?.(file) ?? false);
      } catch (error) {
        failure.abort(error);
        return;
      }
      Atomics.store(replyFlag, 0, 1);
      Atomics.notify(replyFlag, 0);
    });
    worker.ref();
    worker.postMessage({ request, port, replyFlag } satisfies ScanMessage, [port]);
    let reply: ScanReply;
    try {
      [reply] = (await once(worker, "message", { signal: scanSignal })) as [ScanReply];
    } catch (error) {
      await worker.terminate();
      scanSignal.throwIfAborted();
      throw error;
    } finally {
      ownPort.close();
    }
    worker.unref();
    this.idleWorkers.push(worker);
    if ("errorMessage" in reply) throw new SilDispatchError(reply.errorMessage);
    return reply.summary;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.idleWorkers.splice(0).map((worker) => worker.terminate()));
  }
}
