import { SilDispatchError } from "../../base/errors.ts";
import { CONSTRUCT_NAMES } from "../../model/construct.ts";
import { getCheckedKinds, type SiteFilter } from "../../model/filter.ts";
import { isConstructKind, OVERHEAD_KINDS } from "../../model/kinds.ts";
import type { Baseline } from "../../model/schemas/check.ts";
import { includesScope, lacksOverheads, type Scope } from "./scope.ts";

interface ScopeOptions extends SiteFilter {
  targets?: readonly string[] | undefined;
  update?: boolean | undefined;
}

/** Returns the kinds of `baseline`. An update adds the overheads that did not exist when it was recorded. */
function getRecordedKinds({ scope, coversConstructs }: Baseline, isUpdate: boolean): string[] {
  const hasEveryOlderOverhead = OVERHEAD_KINDS.every(
    (kind) => isConstructKind(kind) || scope.kinds.includes(kind),
  );
  const addsOverheads = isUpdate && (lacksOverheads(scope) || (!coversConstructs && hasEveryOlderOverhead));
  return addsOverheads ? [...new Set([...scope.kinds, ...OVERHEAD_KINDS])] : scope.kinds;
}

/**
 * Returns the scope of a run, and whether the run judges constructs. A filter that `options` omits defaults to its
 * value in `baseline`. A baseline without `coversConstructs` gains it only from an update of all its entries.
 */
export function resolveScope(
  options: ScopeOptions,
  baseline: Baseline | undefined,
): { scope: Scope; coversConstructs: boolean } {
  const { update = false } = options;
  const kinds = options.kinds || !baseline ? getCheckedKinds(options) : getRecordedKinds(baseline, update);
  const scope = {
    kinds: [...kinds].sort(),
    functions: [...(options.functions ?? baseline?.scope.functions ?? [])].sort(),
    targets: [...(options.targets ?? baseline?.scope.targets ?? [])].sort(),
  };
  if (!baseline || baseline.coversConstructs || (update && includesScope(scope, baseline.scope)))
    return { scope, coversConstructs: true };
  const olderKinds = scope.kinds.filter((kind) => !isConstructKind(kind));
  if (olderKinds.length === 0)
    throw new SilDispatchError(
      `The baseline is from before ${CONSTRUCT_NAMES} were judged. Run --update with no filter to add them.`,
    );
  return { scope: { ...scope, kinds: olderKinds }, coversConstructs: false };
}
