import { getLocationKey } from "../../model/location.ts";
import { isCallOpcode, type BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { CallRecord, CastRecord } from "./records.ts";
import { isInSource, isSameLocation } from "./locations.ts";

interface Occurrence {
  record: CallRecord | CastRecord;
  line: BodyLine;
  /** The ID of the instruction's debug scope at the user source location that it is attributed to. */
  scope: number | undefined;
}

/** Opcodes that the optimizer does not move, and that therefore mark statement boundaries. */
const STATEMENT_BOUNDARY_OPCODES = new Set(["debug_value", "store", "cond_fail"]);

function groupDuplicates(
  occurrences: Occurrence[],
  getKey: (occurrence: Occurrence) => unknown,
): Occurrence[][] {
  return occurrences.length < 2
    ? []
    : [...Map.groupBy(occurrences, getKey).values()].filter(({ length }) => length > 1);
}

/**
 * Assigns ordinals to calls of the same member that share a location, as calls in an autoclosure or in `case`
 * patterns do. Calls that are distinct in the source are consecutive, with no other statement between them:
 *
 *     %9  = apply %8(%7, %1), loc "a.swift":4:9
 *     %12 = apply %8(%11, %1), loc "a.swift":4:9
 *
 * Copies of a call in an unrolled loop are always separated by the rest of the loop body, which
 * includes at least the `debug_value` of the loop counter.
 */
export class OrdinalAssigner {
  private readonly occurrences: Occurrence[] = [];
  private readonly body: SilFunction;
  private readonly isRaw: boolean;

  constructor(body: SilFunction, isRaw: boolean) {
    this.body = body;
    this.isRaw = isRaw;
  }

  add(record: CallRecord | CastRecord, line: BodyLine): void {
    if (record.location && record.origin !== "source") return;
    const callSite = this.body.scopes.getScope(record.inlinedAt)?.parent;
    this.occurrences.push({
      record,
      line,
      scope: typeof callSite === "number" ? callSite : line.debugInfo.scope,
    });
  }

  /**
   * Assigns each record an ordinal among the records with the same location and `getGroupKey` value. Only
   * compiler-made copies of one call share an ordinal.
   */
  assignOrdinals(getGroupKey: (record: CallRecord | CastRecord) => string): void {
    // Group by a numeric hash first, so that the more expensive string key is computed for few records.
    const hashLocation = ({ record: { location } }: Occurrence): number =>
      location ? location.line * 256 + location.column : 0;
    const getKey = ({ record }: Occurrence): string =>
      `${record.location ? getLocationKey(record.location) : ""} ${getGroupKey(record)}`;
    for (const bucket of groupDuplicates(this.occurrences, hashLocation))
      for (const duplicates of groupDuplicates(bucket, getKey)) {
        const { record } = duplicates[0] as Occurrence;
        // SILGen duplicates a call across branches: `a.b?.c = 1` calls the setter on each exit path.
        if (record.location)
          this.assignGroupOrdinals(duplicates, !this.isRaw && !getGroupKey(record).endsWith(".setter"));
        else duplicates.forEach((occurrence, index) => (occurrence.record.ordinal = index));
      }
  }

  private assignGroupOrdinals(occurrences: Occurrence[], areBranchesDistinct: boolean): void {
    const { scopes } = this.body;
    // Each `case` has a scope of its own.
    const getStatementKey = ({ scope }: Occurrence): string => {
      const location = scopes.getScope(scope)?.location;
      return location ? getLocationKey(location) : "";
    };
    for (const [inlinedAt, copyOccurrences] of Map.groupBy(
      occurrences,
      ({ scope }) => scopes.getScope(scope)?.inlinedAt,
    )) {
      let nextOrdinal = 0;
      for (const statementOccurrences of Map.groupBy(copyOccurrences, getStatementKey).values()) {
        const startOrdinal = nextOrdinal;
        for (const evaluation of groupByEvaluation(
          statementOccurrences,
          inlinedAt,
          this.body,
          this.isRaw,
          areBranchesDistinct,
        )) {
          evaluation.forEach(({ record }, index) => (record.ordinal = startOrdinal + index));
          nextOrdinal = Math.max(nextOrdinal, startOrdinal + evaluation.length);
        }
      }
    }
  }
}

/** Partitions `occurrences`, which share a location, into one group per copy of the enclosing expression. */
function groupByEvaluation(
  occurrences: Occurrence[],
  inlinedAt: number | undefined,
  body: SilFunction,
  isRaw: boolean,
  areBranchesDistinct: boolean,
): Iterable<Occurrence[]> {
  const [first, second] = occurrences;
  if (!first || !second) return [occurrences];
  const flow = body.controlFlow;
  const calls = new Set(occurrences.map(({ line }) => line));

  const isOtherCode = (line: BodyLine): boolean => {
    const isFork = flow.isConditionalBranch(line);
    if (!isFork && (isRaw || !(isCallOpcode(line.opcode) || STATEMENT_BOUNDARY_OPCODES.has(line.opcode))))
      return false;
    const { instruction } = line;
    if (instruction?.kind === "cast" && instruction.isExact) return true;
    const location = body.scopes.getLocationWithin(inlinedAt, line.debugInfo.scope, line.debugInfo.location);
    return (
      !isSameLocation(location, first.record.location) &&
      (isFork || line.opcode === "debug_value" || isInSource(location))
    );
  };

  /**
   * Returns the nearest calls that precede `start` in the same expression and, if `areBranchesDistinct`, the
   * conditional branches on the paths to them.
   */
  const findLinkedLines = (start: BodyLine): BodyLine[] => {
    const links: BodyLine[] = [];
    const getPredecessors = (line: BodyLine): readonly BodyLine[] =>
      line.isLabel
        ? flow.listBranchesTo(line.block)
        : body.lines.slice(Math.max(0, line.index - 1), line.index);
    const visited = new Set(getPredecessors(start));
    for (const line of visited) {
      if (!calls.has(line) && isOtherCode(line)) continue;
      if (calls.has(line) || (flow.isConditionalBranch(line) && areBranchesDistinct)) links.push(line);
      if (!calls.has(line)) for (const next of getPredecessors(line)) visited.add(next);
    }
    // `while next() {}` has one copy of the call before the loop, and a second that is its own predecessor.
    return links.includes(start) ? [] : links;
  };

  const parents = new Map<BodyLine, BodyLine>();
  const findRoot = (line: BodyLine): BodyLine => {
    let root = line;
    for (let next = parents.get(root); next; next = parents.get(root)) root = next;
    return root;
  };
  for (const line of calls) {
    for (const link of findLinkedLines(line)) {
      const [lineRoot, linkRoot] = [findRoot(line), findRoot(link)];
      if (lineRoot !== linkRoot) parents.set(lineRoot, linkRoot);
    }
  }
  return Map.groupBy(occurrences, ({ line }) => findRoot(line)).values();
}
