import { SilDispatchError } from "../base/errors.ts";
import type { Input } from "../project/input.ts";
import type { BuildContext } from "../project/jobs.ts";
import type { ProfileOptions } from "../project/options.ts";
import { openExecutableWorkload } from "./executable-workload.ts";
import { openTestWorkload } from "./test-workload.ts";
import type { Workload } from "./workload.ts";

/**
 * Returns the workload that `options` selects in `input`, or undefined if it selects none. Throws for invalid options,
 * before anything is compiled.
 */
export async function openWorkload(
  { run, test, profile }: ProfileOptions,
  input: Input,
  context: BuildContext,
): Promise<Workload | undefined> {
  const [first, second] = Object.entries({ run, test, profile }).flatMap(([name, value]) =>
    value === undefined ? [] : name,
  );
  if (second !== undefined) throw new SilDispatchError(`Give --${first} or --${second}, not both.`);
  if (run !== undefined) return openExecutableWorkload(run, input, context);
  return test === undefined ? undefined : openTestWorkload(test, input, context);
}
