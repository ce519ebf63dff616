// Finds dynamic calls, closure calls, casts and overheads that an optimized build has only with the fixes.
import { basename } from "node:path";
import { getOutermostName, type FunctionInfo } from "../model/name.ts";
import { isCall, isCast, getSubject, type Site } from "../model/site.ts";
import { ConstructSites } from "../swift/link/construct-sites.ts";
import { createOverheadSite } from "../swift/link/overheads.ts";
import { createSite } from "../swift/link/sites.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import type { InstructionRecord } from "../swift/sites/records.ts";
import type { SwiftUnit } from "../swift/link/program.ts";
import type { IndexedBuild } from "../analysis/indexed-build.ts";

/** One instruction of the user's code, in any module that it was inlined or specialized into. */
interface Instruction {
  site: Site;
  /** The user's function that contains the instruction in the source, as far as the SIL shows. */
  origin: string;
  /** Equal for the instructions of one inlined or specialized copy of `origin`. */
  copy: string;
  /** Undefined in code from another module, which has no source locations. */
  line: string | undefined;
}

/** Identifies a function and its closures by owner and base name, because a fix or a specialization changes its symbol. */
const getFunctionKey = ({ name }: Pick<FunctionInfo, "name">): string =>
  formatPropertyName(getOutermostName(name));

/** Returns a key for `site` that is stable under specialization. An unspecialized call has the key of a direct call. */
function getSubjectKey(site: Site): string {
  // The name of a closure's variable is not serialized into other modules.
  if (site.kind === "closure") return site.kind;
  if (isCall(site)) return `${site.kind} ${formatPropertyName(site.callee)}`;
  if (isCast(site)) return site.kind === "type-of" ? site.kind : "cast";
  return site.kind === "unspecialized"
    ? `static ${formatPropertyName(site.subject)}`
    : `${site.kind} ${getSubject(site)}`;
}

function createInstructions(site: Site, record: InstructionRecord, unit: SwiftUnit): Instruction[] {
  const { inlinedCallee, emittedFunction, inlinedAt } = record;
  const copy = `${unit.unitIndex} ${emittedFunction} ${inlinedAt}`;
  if (record.origin !== "library") {
    const line = `${basename(site.location?.file ?? "")}:${site.location?.line}`;
    return [{ site, copy, origin: getFunctionKey(site.sourceFunction), line }];
  }
  const symbol = [inlinedCallee, emittedFunction].find((candidate) => unit.program.defines(candidate));
  const isFromUser = symbol !== undefined && (symbol === inlinedCallee || inlinedCallee === undefined);
  const origin = getFunctionKey(unit.getFunction(symbol ?? emittedFunction));
  // Specialized library code can call a member of the user's class through its vtable.
  const isOnUserClass = site.kind === "vtable" && unit.module.index.findType(site.callee.owner) !== undefined;
  return isFromUser || isOnUserClass ? [{ site, copy, origin, line: undefined }] : [];
}

/** Returns the dynamic calls and the casts of `build`, hidden ones included, and its direct calls and overheads. */
function listInstructions({ program }: IndexedBuild): Instruction[] {
  const constructs = new ConstructSites();
  return program.units.flatMap((unit) => {
    const { instructions, overheads } = unit.getSection("sites");
    return [
      ...[...instructions, ...unit.getSection("hiddenInstructions")].map((record) => ({
        record,
        site: createSite(record, unit),
      })),
      ...overheads.map((record) => ({
        record,
        site:
          record.recordKind === "construct"
            ? constructs.create(record, unit)
            : createOverheadSite(record, unit),
      })),
    ].flatMap(({ record, site }) => (site ? createInstructions(site, record, unit) : []));
  });
}

export class AddedSiteFinder {
  /** The largest number of instructions in one copy without the fixes, by subject and by line or function. */
  private readonly counts = new Map<string, number>();

  constructor(before: IndexedBuild) {
    const copies = new Map<string, Map<string, number>>();
    for (const { site, origin, line, copy } of listInstructions(before)) {
      // Another module sees a function with its callees already inlined, so count by the containing function too.
      const { emittedFunction } = site.copies[0];
      const scopes = new Map([
        [line, copy],
        [origin, copy],
        [getFunctionKey(emittedFunction), emittedFunction.symbol],
      ]);
      for (const [scope, copyKey] of scopes) {
        const key = `${getSubjectKey(site)} ${scope}`;
        const counts = copies.getOrInsertComputed(key, () => new Map<string, number>());
        const count = (counts.get(copyKey) ?? 0) + 1;
        counts.set(copyKey, count);
        this.counts.set(key, Math.max(count, this.counts.get(key) ?? 0));
      }
    }
  }

  /** Describes the first site of `after` that is not a copy of a site in the build without fixes. */
  findAddedSite(after: IndexedBuild): string | undefined {
    const { callGraph } = after.program;
    // An inlinable function that takes a closure keeps a general copy, even if every caller has a specialized one.
    const isUnusedClosureCall = ({ kind, copies }: Site): boolean =>
      kind === "closure" &&
      callGraph
        .getIncomingEdges(copies[0].emittedFunction.symbol)
        .every(({ edge }) => edge.kind === "inlined");
    const dynamicInstructions = listInstructions(after).filter(
      ({ site }) => site.kind !== "static" && !isUnusedClosureCall(site),
    );
    const getKey = ({ site, origin, line }: Instruction): string =>
      `${getSubjectKey(site)} ${line ?? origin}`;
    for (const group of Map.groupBy(
      dynamicInstructions,
      (instruction) => `${getKey(instruction)} ${instruction.copy}`,
    ).values()) {
      const [first] = group;
      const oldCount = first ? (this.counts.get(getKey(first)) ?? 0) : 0;
      // The optimizer may duplicate an instruction, so where the line is known, any number of copies is accepted.
      if (first && oldCount < (first.line === undefined ? group.length : 1)) {
        const { site } = first;
        const kind = isCall(site) ? `${site.kind} call` : isCast(site) ? "cast" : `${site.kind} overhead`;
        return `it adds a ${kind}, ${getSubject(site)}, to ${site.copies[0].emittedFunction.name.display}`;
      }
    }
    return undefined;
  }
}
