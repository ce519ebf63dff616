import { setImmediate } from "node:timers/promises";

/**
 * Throws if `signal` is aborted. A SIGINT handler cannot run during synchronous analysis, so this first waits
 * for two event loop iterations, within which a pending SIGINT is delivered.
 */
export async function throwIfInterrupted(signal: AbortSignal | undefined): Promise<void> {
  if (!signal) return;
  await setImmediate();
  await setImmediate();
  signal.throwIfAborted();
}
