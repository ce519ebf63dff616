// Compares all of the SIL of two builds, and accepts only the differences that the fixes declare.
import { SwiftSource } from "../source/swift-source.ts";
import { MovedCodeComparison } from "./compare-moved-code.ts";
import { NarrowingComparison } from "./compare-narrowing.ts";
import { getOutermostName, type Name } from "../model/name.ts";
import {
  getTableMember,
  getVtableMember,
  SYMBOL,
  type Definition,
  type TopLevelItem,
  type NormalizedModule,
} from "../swift/normalize/normalized-module.ts";
import type { Effect } from "../rules/support/fix.ts";
import { findDeclarationDifference } from "./compare-declarations.ts";
import { findOperationDifference, type ComparisonContext } from "./compare-operations.ts";
import { DeclaredEffects } from "./declared-effects.ts";

/** The part of a private declaration's symbol that identifies its file. */
const PRIVATE_DISCRIMINATOR = /33_[\dA-F]{32}LL/g;

/** Pairs definitions by symbol. A fix can change a symbol, so the rest are paired by name and order. */
function pairDefinitions(
  before: NormalizedModule,
  after: NormalizedModule,
): Map<Definition, Definition | undefined> {
  const getKey = ({ fileName, name }: Definition): string => `${fileName} ${name.display}`;
  const oldSymbols = new Set(before.definitions.map(({ symbol }) => symbol));
  const bySymbol = new Map(after.definitions.map((definition) => [definition.symbol, definition]));
  const renamed = Map.groupBy(
    after.definitions.filter(({ symbol }) => !oldSymbols.has(symbol)),
    getKey,
  );
  return new Map(
    before.definitions.map((definition) => [
      definition,
      bySymbol.get(definition.symbol) ?? renamed.get(getKey(definition))?.shift(),
    ]),
  );
}

const isSerialized = ({ attributes }: Definition): boolean => attributes.includes("serialized");

/** Whether an effect accounts for any change to the instructions of a definition. */
function isAffected({ name, operations }: Definition, effects: DeclaredEffects): boolean {
  const members = operations.flatMap((operation) =>
    operation.kind === "call" ? operation.name : operation.kind === "key-path" ? operation.members : [],
  );
  return [getOutermostName(name), ...members].some(
    (member) => effects.isMadeFinal(member) || effects.isMadeGeneric(member),
  );
}

interface ModuleComparison extends ComparisonContext {
  narrowing: NarrowingComparison;
  movedCode: MovedCodeComparison;
}

function findDefinitionDifference(
  before: Definition,
  after: Definition | undefined,
  context: ModuleComparison,
): string | undefined {
  const { effects, isSameSymbol, narrowing, movedCode } = context;
  const { name } = before;
  // The compiler emits a helper, or an accessor of a final property, only where something refers to it.
  if (!after)
    return before.linkage === "shared" || (name.accessor && effects.isMadeFinal(name))
      ? undefined
      : "would be removed";
  const isSynthesized = name.isThunk || name.kind === "helper" || before.attributes.includes("transparent");
  const mayBeInlined =
    isSynthesized || effects.hasWithOwner(getOutermostName(name), "inlinable", "usable-from-inline");
  if (isSerialized(after) && !isSerialized(before) && !mayBeInlined)
    return "would become a part of its clients";
  const isIdentical =
    before.hash === after.hash &&
    before.references.every((symbol, index) => isSameSymbol(symbol, after.references[index] ?? ""));
  if (isIdentical) return undefined;
  const difference =
    findOperationDifference(before, after, context) ??
    (isAffected(before, effects) ? undefined : "would have other instructions");
  if (difference === undefined) return undefined;
  if (effects.has(getOutermostName(name), "hoisted-cast", "stored-error"))
    return movedCode.findDifference(before, after);
  return narrowing.isAffected(before) || narrowing.isAffected(after)
    ? narrowing.findDifference(before, after, context)
    : difference;
}

function findTableDifference(
  before: TopLevelItem[],
  after: TopLevelItem[],
  renameSymbols: (text: string) => string,
  { effects, narrowing }: ModuleComparison,
): string | undefined {
  const isSameEntry = (oldEntry: string, newEntry = ""): boolean => {
    if (oldEntry === newEntry) return true;
    const member = getTableMember(oldEntry);
    return member !== undefined && effects.isNarrowed(member) && narrowing.isNarrowedText(oldEntry, newEntry);
  };
  // A property descriptor is derived from its declaration, which is compared separately.
  const isTable = ({ header }: TopLevelItem): boolean => !header.startsWith("sil_property ");
  const isRemovedByFinal = (entry: string): boolean => {
    const member = getVtableMember(entry);
    return member !== undefined && effects.isMadeFinal(member);
  };
  const unmatched = Map.groupBy(after.filter(isTable), ({ header }) => header);
  for (const { header, entries } of before.filter(isTable)) {
    const counterpart = unmatched.get(header)?.shift();
    const newEntries = new Set(counterpart?.entries);
    const oldEntries = entries
      .map(renameSymbols)
      .filter((entry) => newEntries.has(entry) || !isRemovedByFinal(entry));
    if (
      oldEntries.length !== counterpart?.entries.length ||
      !oldEntries.every((entry, index) => isSameEntry(entry, counterpart.entries[index]))
    )
      return `${header.replace(/ \{$/, "")} would change`;
  }
  const [added] = [...unmatched.values()].flat();
  return added && `${added.header.replace(/ \{$/, "")} would be added`;
}

/**
 * Describes the first difference between two unoptimized builds that `declaredEffects` does not account for.
 * Returns undefined if their declarations, access levels, functions, globals and tables agree otherwise.
 */
export function findUndeclaredDifference(
  before: NormalizedModule[],
  after: NormalizedModule[],
  declaredEffects: Effect[],
  isFinalClass: (type: string) => boolean,
): string | undefined {
  const effects = new DeclaredEffects(declaredEffects);
  const modules = before.map((oldModule, index) => {
    const newModule = after[index] ?? { ...oldModule, declarationText: "" };
    return { oldModule, newModule, pairs: [...pairDefinitions(oldModule, newModule)] };
  });
  const newSymbols = new Map(
    modules.flatMap(({ pairs }) => pairs.map(([old, renamed]) => [old.symbol, renamed?.symbol])),
  );
  const getNewSymbol = (symbol: string): string => newSymbols.get(symbol) ?? symbol;
  // An opaque result type is named by the symbol of its property, which has no definition.
  const isSameSymbol = (oldSymbol: string, newSymbol: string): boolean =>
    getNewSymbol(oldSymbol) === newSymbol ||
    (!newSymbols.has(oldSymbol) && oldSymbol.replace(PRIVATE_DISCRIMINATOR, "") === newSymbol);
  let printedSources: SwiftSource[] | undefined;
  const isConstantField = ({ owner, base }: Name): boolean =>
    (printedSources ??= before.map(({ declarationText }) => new SwiftSource("", declarationText))).some(
      (source) => source.findMembers(owner, base)[0]?.declaration.keyword === "let",
    );
  const baseContext = { effects, isSameSymbol, isFinalClass };
  const narrowing = new NarrowingComparison(effects, after);
  const movedCode = new MovedCodeComparison(
    baseContext,
    after.flatMap(({ definitions }) => definitions),
    isConstantField,
  );
  const context = { ...baseContext, narrowing, movedCode };
  for (const { oldModule, newModule, pairs } of modules) {
    const difference =
      findDeclarationDifference(
        oldModule.declarationText,
        newModule.declarationText,
        effects,
        (oldText, newText) => narrowing.isNarrowedText(oldText, newText),
      ) ??
      findTableDifference(
        oldModule.items,
        newModule.items,
        (text) => text.replace(SYMBOL, getNewSymbol),
        context,
      );
    if (difference !== undefined) return difference;
    // A written initializer assigns each parameter to its property, where a synthesized one creates the value at once.
    // The symbols of its entry points and of its default arguments differ only after this prefix.
    const initializerPrefixes = oldModule.definitions.flatMap(({ name, symbol }) =>
      effects.isWrittenInitializer(name) ? symbol.replace(/f[cC]$/, "f") : [],
    );
    for (const [oldDefinition, newDefinition] of pairs) {
      if (newDefinition && initializerPrefixes.some((prefix) => oldDefinition.symbol.startsWith(prefix)))
        continue;
      const change = findDefinitionDifference(oldDefinition, newDefinition, context);
      if (change !== undefined) return `${oldDefinition.name.display} ${change}`;
    }
  }
  return narrowing.findLayoutObserver();
}
