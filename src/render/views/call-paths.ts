// The wording of `--from`, for every format.
import type { CallChain, CallPaths, OpaqueCall } from "../../model/call-paths.ts";
import type { OpaqueKind } from "../../model/code-graph.ts";
import { formatCount } from "../plain-text.ts";
import type { Section, ViewItem } from "./report-view.ts";

export const OPAQUE_TITLES: Record<OpaqueKind, string> = {
  external: "Functions whose bodies are not in the input",
  dynamic: "Dynamic calls that can have other targets",
  closure: "Calls of function values",
  unlisted: "Dynamic calls and casts in library or generated code",
  deinit: "Deinitializers that a release can run",
  runtime: "Functions of the standard library",
};

export const WHOLE_RUN_NOTE = "A site's share covers all of its callers, not only the chain that is shown.";

/** Returns `chain` on one line, such as `render() → Mixer.mix(_:) → applyEffects(_:to:)`. */
export function formatCallPath(chain: CallChain): string {
  return chain.map((step) => step.function.name.display).join(" → ");
}

/** Returns `item` with `chain` in its message and its detail. */
export function addCallPath(item: ViewItem, chain: CallChain | undefined): ViewItem {
  if (!chain || chain.length < 2) return item;
  const suffix = `; reached by ${formatCallPath(chain)}`;
  return { ...item, detail: item.detail + suffix, message: item.message + suffix };
}

/** Returns a sentence that limits the result to the code that was seen, or none if every call was followed. */
export function describeOpaqueCalls({ entry, opaqueCalls }: CallPaths): string[] {
  return opaqueCalls.length === 0
    ? []
    : [`${formatCount(opaqueCalls.length, "call")} could not be followed, so ${entry.name} may reach more.`];
}

export function describeAdviceScope(callPaths: CallPaths): string {
  return [
    `The advice covers only the sites that ${callPaths.entry.name} can reach.`,
    ...describeOpaqueCalls(callPaths),
  ].join(" ");
}

function createOpaqueItem({ kind, callee, reason, location, chain }: OpaqueCall): ViewItem {
  const { name, module } = chain.at(-1)?.function ?? {};
  const caller = name?.display ?? "";
  return {
    rule: { name: `opaque-${kind}`, description: OPAQUE_TITLES[kind] },
    level: undefined,
    location,
    silLocation: undefined,
    module: module ?? "(no module)",
    caller,
    stableCaller: name?.stable ?? "",
    kind: "opaque",
    subject: callee.display,
    detail: reason,
    message: `${callee.display} in ${caller} is not followed: ${reason}`,
  };
}

export function createOpaqueSection({ opaqueCalls }: CallPaths): Section {
  return {
    title: "Calls that are not followed",
    items: opaqueCalls.map((call) => addCallPath(createOpaqueItem(call), call.chain)),
  };
}
