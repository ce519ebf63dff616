import { isCallOfRequirement, listDefaultWitnesses, type DefaultWitness } from "../analysis/conformances.ts";
import type { IndexedBuild } from "../analysis/indexed-build.ts";
import type { CallSite } from "../model/site.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import { formatNames } from "./support/format-names.ts";

/** A call on `self` in one default, whose requirement the conforming type implements with the default `callee`. */
interface Edge {
  call: CallSite;
  callee: DefaultWitness;
}

/** Returns the calls from `caller` to `witnesses`, the defaults of the same type, that cannot be bounded recursion. */
function listEdges(caller: DefaultWitness, witnesses: DefaultWitness[], silgen: IndexedBuild): Edge[] {
  const { fn, member } = caller.implementation;
  return silgen.listCallsIn([fn.symbol]).flatMap((call) => {
    const selfCall = silgen.getCallRecord(call)?.use?.onSelf;
    if (!selfCall) return [];
    const callee = witnesses.find((witness) => isCallOfRequirement(call, witness, silgen));
    // A conditional call may be recursion that terminates, unless it only supplies a default argument.
    const suppliesDefaultArgument =
      callee === caller &&
      selfCall.forwardsParameters &&
      member.parameters?.some(({ defaultValue }) => defaultValue);
    return callee && (selfCall.isUnavoidable || suppliesDefaultArgument) ? { call, callee } : [];
  });
}

/** Returns a shortest cycle from `start` back to itself, by breadth-first search. */
function findCycle(
  start: DefaultWitness,
  witnesses: DefaultWitness[],
  silgen: IndexedBuild,
): Edge[] | undefined {
  const paths = new Map<DefaultWitness, Edge[]>([[start, []]]);
  for (const [caller, path] of paths)
    for (const edge of listEdges(caller, witnesses, silgen)) {
      if (edge.callee === start) return [...path, edge];
      paths.getOrInsert(edge.callee, [...path, edge]);
    }
  return undefined;
}

function createDiagnostic(start: DefaultWitness, cycle: Edge[], silgen: IndexedBuild): Diagnostic {
  const { conformer } = start;
  const subject = conformer.type.name;
  const witnesses = [start, ...cycle.slice(0, -1).map(({ callee }) => callee)];
  const names = formatNames(witnesses.map(({ implementation }) => implementation.fn.name.display));
  return {
    subject,
    message:
      cycle.length === 1
        ? `${subject} takes ${names} from the protocol's extension, where it calls the requirement, and so itself. Implement it in ${subject}.`
        : `${subject} takes ${names} from the protocol's extension, where they call each other without end. Implement one of them in ${subject}.`,
    location: silgen.findLocation(conformer),
    module: conformer.module.name,
    sites: cycle.map(({ call }) => call),
    candidates: [],
  };
}

/** Defaults that call each other's requirements recurse forever for a type that implements none of them. */
export const recursiveDefault: Rule = {
  name: "recursive-default",
  description: "A default that calls itself for some conforming type",
  category: "correctness",
  check({ written }) {
    const witnessesByType = Map.groupBy(listDefaultWitnesses(written), ({ conformer }) => conformer.type);
    const reported = new Set<DefaultWitness>();
    return [...witnessesByType.values()].flatMap((witnesses) =>
      witnesses.flatMap((start) => {
        const cycle = reported.has(start) ? undefined : findCycle(start, witnesses, written);
        if (!cycle) return [];
        for (const { callee } of cycle) reported.add(callee);
        return createDiagnostic(start, cycle, written);
      }),
    );
  },
};
