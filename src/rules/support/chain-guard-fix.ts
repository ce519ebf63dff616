// Creates the fixes that test a value's exact type before a chain of casts. The casts remain, for the other values.
import { basename } from "node:path";
import type { CastChain } from "../../analysis/cast-groups.ts";
import { CastTargets, formatOptionalType } from "../../analysis/cast-targets.ts";
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import { listDisjunctions } from "../../source/disjunctions.ts";
import { getSourceText, type SourceCast } from "../../source/expressions.ts";
import type { SwiftSource } from "../../source/swift-source.ts";
import {
  CastGuardEditor,
  findGuardableCast,
  MIN_GUARDED_FRACTION,
  type GuardableCast,
} from "./cast-guard-editor.ts";
import {
  ACCEPTED_TYPE_TEST_NAME,
  createAcceptedTypeTest,
  createMatchFilter,
  FILTER_NAME,
} from "./cast-guard-helpers.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";

/** The types that `Any` most often holds. Values of these also skip the casts to other types. */
const COMMON_TYPES = ["Bool", "Int", "Double", "String", "Array<Any>", "Dictionary<String, Any>"];
const CONSEQUENCE = "It assumes that no other library bridges one of these types to another.";

/** The casts of a chain whose targets a helper can list. */
interface GuardableChain {
  chain: CastChain;
  casts: [GuardableCast, ...GuardableCast[]];
  source: SwiftSource;
  targets: CastTargets;
  parameterType: string;
}

/** A series `a is X || a is Y` on the value of a chain. */
interface Disjunction {
  /** The first test of the series, which need not be one of `terms`. */
  firstTest: SourceCast;
  terms: GuardableChain["casts"];
  /** Whether a type test already precedes the series. */
  isGuarded: boolean;
}

function findGuardableChain(chain: CastChain, snapshot: AnalysisSnapshot): GuardableChain | undefined {
  const targets = new CastTargets(snapshot, chain.written[0].sourceFunction.module);
  // A helper at the end of the file may not be able to name a type that an `#if` branch uses.
  const isConditional = ({ source, syntax }: GuardableCast): boolean =>
    source.tokens.branches.some(({ start, end }) => start <= syntax.start && syntax.start < end);
  const casts = chain.written
    .flatMap((site) => findGuardableCast(site, snapshot) ?? [])
    .filter(
      (cast) =>
        targets.isConcrete(cast.site.to) &&
        cast.filterName === undefined &&
        !cast.isSequence &&
        !isConditional(cast),
    )
    .sort((a, b) => a.syntax.start - b.syntax.start);
  const [first, ...others] = casts;
  // A cast between classes is already a comparison of types.
  if (
    !first ||
    others.length === 0 ||
    casts.every(({ site }) => site.kind === "class" || site.kind === "exact")
  )
    return undefined;
  const { from } = first.site;
  if (from === "AnyHashable" || from === "AnyObject") return undefined;
  const type = from.startsWith("any ") && targets.isVisibleAtFileScope(from) ? from : "Any";
  const parameterType = casts.some(({ isOptional }) => isOptional) ? formatOptionalType(type) : type;
  return { chain, casts: [first, ...others], source: first.source, targets, parameterType };
}

/**
 * Returns the series that has most of the chain's casts, if there is one. Its other terms
 * must have no effects, because the test skips them.
 */
function findDisjunction({ casts, source }: GuardableChain): Disjunction | undefined {
  const [{ syntax, operand, isConstant }] = casts;
  const list = source.tokens;
  const operandText = getSourceText(source, operand);
  for (const disjunction of isConstant ? listDisjunctions(source, syntax) : []) {
    const [first, ...others] = casts.filter((cast) =>
      disjunction.some(({ start }) => start === cast.syntax.start),
    );
    const hasOneOperand = disjunction.every((term) => {
      const text = getSourceText(source, term.operand ?? term);
      const [, callee = "", argument] = /^(\w+)\((.*)\)$/.exec(text) ?? [];
      return text === operandText || (FILTER_NAME.test(callee) && argument === operandText);
    });
    if (!first || !hasOneOperand || others.length + 1 <= casts.length / 2) continue;
    const precedingTokens = list.getTokensIn({
      start: first.syntax.statement.start,
      end: first.syntax.start,
    });
    return {
      firstTest: disjunction[0] ?? first.syntax,
      terms: [first, ...others],
      isGuarded: precedingTokens.some(({ text }) => ACCEPTED_TYPE_TEST_NAME.test(text)),
    };
  }
  return undefined;
}

/** Returns the `||` after `test`, with its line break and indentation. */
function getSeparator(source: SwiftSource, test: SourceCast): string {
  const rest = source.text.slice(test.end).replace(/[ \t]*\/\/[^\r\n]*/g, "");
  return /^\s*\|\|\s*/.exec(rest)?.[0] ?? " || ";
}

/** Filters the casts of `chains`, which have the same `parameterType`, with one helper. */
function filterCasts(chains: GuardableChain[], editor: CastGuardEditor): void {
  const [first] = chains;
  if (!first) return;
  const { targets, parameterType, source } = first;
  const casts = chains.flatMap((chain) => chain.casts);
  const chainTypes = casts.map(({ site }) => site.to);
  // Of two types that can cast to each other, the first is listed.
  const preferredTypes = [
    ...chainTypes.filter((type) => COMMON_TYPES.includes(type)),
    ...chainTypes,
    ...(parameterType.startsWith("Any") ? COMMON_TYPES.filter((type) => targets.isConcrete(type)) : []),
  ];
  const listedTypes: string[] = [];
  for (const type of preferredTypes)
    if (listedTypes.every((other) => targets.areDisjoint(type, other))) listedTypes.push(type);
  const helper = createMatchFilter(parameterType, listedTypes);
  for (const cast of casts.filter(({ site }) => listedTypes.includes(site.to)))
    editor.filterOperand(cast, helper, `, for: ${getSourceText(source, cast.syntax.target)}.self`);
}

function createFileFix(source: SwiftSource, chains: GuardableChain[]): [CastChain, Fix][] {
  const editor = new CastGuardEditor(source);
  const [testedChains, otherChains]: [GuardableChain[], GuardableChain[]] = [[], []];
  for (const chain of chains) {
    const disjunction = findDisjunction(chain);
    if (!disjunction) otherChains.push(chain);
    if (!disjunction || disjunction.isGuarded) continue;
    const { firstTest, terms } = disjunction;
    const helper = createAcceptedTypeTest(chain.parameterType, [
      ...new Set(terms.map(({ site }) => site.to)),
    ]);
    editor.insertTest(firstTest.start, terms[0].operand, helper, getSeparator(source, firstTest));
    testedChains.push(chain);
  }
  for (const group of Map.groupBy(otherChains, ({ parameterType }) => parameterType).values())
    filterCasts(group, editor);
  const { edits, filteredCasts } = editor.finish();
  const guarded = [
    ...testedChains,
    ...otherChains.filter(({ casts }) => casts.some((cast) => filteredCasts.includes(cast))),
  ];
  const scope =
    guarded.length > 1
      ? `chains of casts in ${basename(source.file)}`
      : `casts in ${guarded[0]?.chain.functionName.display}`;
  const fix = createUnsafeFix(`Test type(of:) before the ${scope}`, CONSEQUENCE, edits);
  return guarded.map(({ chain }) => [chain, fix]);
}

/** Returns the fix for each of `chains` that has one. The chains of a file share a fix, without those that a profile shows to be cold. */
export function createChainGuardFixes(chains: CastChain[], snapshot: AnalysisSnapshot): Map<CastChain, Fix> {
  const guardable = chains
    .filter(({ optimized }) => (snapshot.profile?.getSampleFraction(optimized) ?? 1) >= MIN_GUARDED_FRACTION)
    .flatMap((chain) => findGuardableChain(chain, snapshot) ?? []);
  return new Map(
    [...Map.groupBy(guardable, ({ source }) => source)].flatMap(([source, group]) =>
      createFileFix(source, group),
    ),
  );
}
