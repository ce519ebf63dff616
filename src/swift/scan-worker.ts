// The entry point of a thread that scans one SIL file for each message.
import { parentPort, receiveMessageOnPort } from "node:worker_threads";
import { SilDispatchError } from "../base/errors.ts";
import type { ScanMessage, ScanReply } from "./scan-pool.ts";
import { scanSil } from "./scan.ts";
import { encodeSummary } from "./summary.ts";

async function handleMessage({ request, port, replyFlag }: ScanMessage): Promise<ScanReply> {
  const answers = new Map<string, boolean>();
  // A scan is synchronous, so it blocks until the main thread has evaluated the driver's predicate.
  const isExcluded = (file: string): boolean =>
    answers.getOrInsertComputed(file, () => {
      Atomics.store(replyFlag, 0, 0);
      port.postMessage(file);
      // The notification for the previous answer can arrive late, and end a wait before this answer is posted.
      while (Atomics.load(replyFlag, 0) === 0) Atomics.wait(replyFlag, 0, 0);
      return receiveMessageOnPort(port)?.message === true;
    });
  try {
    return { summary: encodeSummary(await scanSil(request, isExcluded)) };
  } catch (error) {
    if (!(error instanceof SilDispatchError)) throw error;
    return { errorMessage: error.message };
  }
}

parentPort?.on("message", (message: ScanMessage) => {
  void handleMessage(message).then((reply) => parentPort?.postMessage(reply));
});
