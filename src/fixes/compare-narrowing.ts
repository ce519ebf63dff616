// Compares code in which a fix replaces `any P` with `some P` or with a type that conforms to `P`.
import { getOutermostName, type Name } from "../model/name.ts";
import { SwiftSource } from "../source/swift-source.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import {
  getConformance,
  SYMBOL,
  type Definition,
  type NormalizedModule,
} from "../swift/normalize/normalized-module.ts";
import { abstractTypeParameters, OPENED_TYPE, type Operation } from "../swift/normalize/operations.ts";
import { abstractRepresentation } from "../swift/normalize/representation.ts";
import {
  describeMismatch,
  isRemovableWrap,
  isSameOperation,
  type ComparisonContext,
} from "./compare-operations.ts";
import type { DeclaredEffects } from "./declared-effects.ts";

type Call = Extract<Operation, { kind: "call" }>;

/** The standard library's members that move or count the elements of an array, and never inspect their type. */
const ELEMENT_AGNOSTIC_MEMBERS = new Set(
  `_allocateUninitializedArray _finalizeUninitializedArray makeIterator next subscript count isEmpty indices startIndex
  endIndex first last enumerated reversed map compactMap filter reduce forEach allSatisfy contains append
  reserveCapacity dropFirst dropLast prefix suffix zip`.split(/\s+/),
);
const STANDARD_SYMBOL = /^\$s[sS]/;
/** Matches the symbol of a reabstraction thunk or of a closure. */
const ADAPTER_SYMBOL = /(?:TR|f[Uu]\d*_)$/;
const DEFAULT_ARGUMENT_SYMBOL = /fA\d*_$/;
const SCALAR_TYPE = /^(?:U?Int\d*|Double|Float|Bool)$/;

const listCalls = (operations: Operation[]): Call[] =>
  operations.filter((operation) => operation.kind === "call");

/** Whether a call can observe the declared type, or the size, of a stored property. */
function observesLayout({ name: { owner, base }, typeArguments }: Call): boolean {
  const readsMemory = owner === "MemoryLayout" || /^(?:unsafeBitCast|withUnsafe\w*Bytes)$/.test(base);
  return owner === "Mirror" || (readsMemory && !typeArguments.every((type) => SCALAR_TYPE.test(type)));
}

export class NarrowingComparison {
  /** The types that conform to a narrowed protocol. */
  private readonly conformers = new Set<string>();
  /** The thunks in each type's witness tables, by type and member name. */
  private readonly thunks = new Map<string, { entry: string; thunk: Definition }[]>();
  /** The types that store a narrowed property, directly or in a nested value. */
  private readonly resizedTypes: Set<string>;
  private readonly effects: DeclaredEffects;
  private readonly modules: NormalizedModule[];

  /** `modules` is the build with the fixes. */
  constructor(effects: DeclaredEffects, modules: NormalizedModule[]) {
    this.effects = effects;
    this.modules = modules;
    this.resizedTypes = effects.listNarrowedPropertyOwners();
    if (effects.narrowedProtocols.size === 0) return;
    for (const module of modules) this.indexWitnessTables(module);
    const containers = (this.resizedTypes.size > 0 ? modules : []).flatMap(({ declarationText }) => {
      const source = new SwiftSource("", declarationText);
      return source.declarations
        .filter(({ keyword }) => /^(?:struct|enum|class|actor)$/.test(keyword))
        .map((declaration) => ({ name: declaration.name, usedNames: source.listNames(declaration) }));
    });
    for (const type of this.resizedTypes)
      for (const { name, usedNames } of containers) if (usedNames.has(type)) this.resizedTypes.add(name);
  }

  /** Describes code that could observe the new type of a stored property without any change to its instructions. */
  findLayoutObserver(): string | undefined {
    for (const { name, operations } of this.resizedTypes.size > 0
      ? this.modules.flatMap(({ definitions }) => definitions)
      : []) {
      const call = listCalls(operations).find(observesLayout);
      if (call)
        return `${name.display} calls ${call.name.display}, which can observe the type of a stored property`;
    }
    return undefined;
  }

  /** Whether `definition` has a value whose type the fixes can change. */
  isAffected({ typeNames }: Definition): boolean {
    return (
      [...this.effects.narrowedProtocols].some((protocol) =>
        typeNames.has(protocol.split(".").at(-1) ?? ""),
      ) || !this.resizedTypes.isDisjointFrom(typeNames)
    );
  }

  /** Whether `after` is `before` with some of the narrowed existentials replaced, by a conformer only if `allowsConformers`. */
  isNarrowedText(oldText: string, newText: string, allowsConformers = true): boolean {
    const [before = "", after = ""] = [oldText, newText].map(abstractTypeParameters);
    const protocols = [...this.effects.narrowedProtocols].map((name) => RegExp.escape(name)).join("|");
    const existential = new RegExp(
      String.raw`\(any (?:${protocols})\)(?=\?)|\bany (?:${protocols})\b(?!\.| &)`,
      "g",
    );
    const replacements = [OPENED_TYPE, ...(allowsConformers ? this.conformers : [])]
      .map((type) => `${RegExp.escape(type)}(?:<.*>)?`)
      .join("|");
    const matches = before.match(existential) ?? [];
    const pattern = before
      .split(existential)
      .map(
        (part, index) =>
          RegExp.escape(part) +
          (matches[index] ? `(?:${RegExp.escape(matches[index])}|${replacements})` : ""),
      );
    // The compiler prints the generic signature of a `some P` method of a class as one more space.
    return protocols !== "" && new RegExp(`^${pattern.join("")}$`).test(after.replace(/ {2}/, " "));
  }

  /** Describes the first difference between two definitions that narrowing does not account for. */
  findDifference(before: Definition, after: Definition, context: ComparisonContext): string | undefined {
    const { base } = before.name;
    // A synthesized initializer or deinitializer addresses each field only if the value is in memory.
    const isLifecycle = /^(?:init|deinit|__\w+_(?:de)?init)$/.test(base);
    const [oldOperations = [], newOperations = []] = [before, after].map(({ operations }) =>
      abstractRepresentation(operations).filter((operation) =>
        operation.kind === "wrap"
          ? !isRemovableWrap(operation, context)
          : !(
              isLifecycle &&
              operation.kind === "field" &&
              this.resizedTypes.has(operation.name.owner.split(".").at(-1) ?? "")
            ),
      ),
    );
    let newIndex = 0;
    for (const operation of oldOperations) {
      const counterpart = newOperations[newIndex];
      if (counterpart && this.isSameOperation(operation, counterpart, context)) newIndex++;
      else if (!this.isRemoved(operation, before.name)) return describeMismatch(operation, counterpart);
    }
    if (newIndex < newOperations.length) return describeMismatch(undefined, newOperations[newIndex]);
    const [oldReferences = [], newReferences = []] = [before, after].map(({ references, operations }) => {
      const callees = new Set(listCalls(operations).map(({ symbol }) => symbol));
      // A reference that starts with `$S` is a type, such as `$String`.
      return [...new Set(references)].filter(
        (symbol) => symbol.startsWith("$s") && !callees.has(symbol) && !ADAPTER_SYMBOL.test(symbol),
      );
    });
    const hasSameReferences =
      oldReferences.length === newReferences.length &&
      oldReferences.every((symbol, index) => context.isSameSymbol(symbol, newReferences[index] ?? ""));
    return hasSameReferences ? undefined : "would refer to another function or global variable";
  }

  private indexWitnessTables({ items, definitions }: NormalizedModule): void {
    const bySymbol = new Map(definitions.map((definition) => [definition.symbol, definition]));
    for (const { header, entries } of items) {
      const { type, protocol = "" } = getConformance(header) ?? {};
      if (type === undefined) continue;
      if (this.effects.narrowedProtocols.has(protocol)) this.conformers.add(type);
      for (const entry of entries) {
        const thunk = bySymbol.get(entry.match(SYMBOL)?.at(-1) ?? "");
        if (thunk) this.thunks.getOrInsertComputed(type, () => []).push({ entry, thunk });
      }
    }
  }

  /** Whether `operation` converts a value to or from an existential that no longer exists. */
  private isRemoved(operation: Operation, functionName: Name): boolean {
    if (operation.kind === "call") {
      const [from = "", to = ""] = operation.typeArguments;
      return operation.name.base === "_arrayForceCast" && this.isNarrowedText(to, from);
    }
    const cast =
      operation.kind === "other" && operation.opcode.startsWith("unconditional") ? operation.cast : undefined;
    return (
      cast !== undefined &&
      this.isNarrowedText(cast.source ?? "", cast.target) &&
      this.effects.removesCast(getOutermostName(functionName), cast.target)
    );
  }

  private isSameOperation(before: Operation, after: Operation, context: ComparisonContext): boolean {
    if (isSameOperation(before, after, context)) return true;
    // A cast reads the dynamic type, whether its operand is an existential or a generic value.
    if (before.kind === "other" && after.kind === "other")
      return (
        before.cast?.source !== undefined &&
        before.cast.target === after.cast?.target &&
        before.opcode === after.opcode &&
        this.isNarrowedText(before.cast.source, after.cast.source ?? "", false)
      );
    if (before.kind !== "call") return false;
    if (
      before.member !== undefined &&
      before.typeArguments[0] === OPENED_TYPE &&
      this.isWitnessOf(before, after)
    )
      return true;
    if (after.kind !== "call") return false;
    const isGeneric = this.effects.isMadeGeneric(before.name);
    // A default argument gets the generic parameters of its function, and its body is compared by itself.
    if (DEFAULT_ARGUMENT_SYMBOL.test(before.symbol ?? "") && before.symbol !== after.symbol)
      return context.isSameSymbol(before.symbol ?? "", after.symbol ?? "");
    const isSameCallee =
      before.symbol === undefined
        ? this.isNarrowedText(before.member ?? "", after.member ?? "", !isGeneric)
        : context.isSameSymbol(before.symbol, after.symbol ?? "");
    const isAgnostic =
      STANDARD_SYMBOL.test(before.symbol ?? "") &&
      (ELEMENT_AGNOSTIC_MEMBERS.has(before.name.base) ||
        (before.name.owner === "Array" && before.name.base === "init"));
    const typeArguments = before.typeArguments.map((type, index) => {
      const newType = after.typeArguments[index] ?? "";
      const isNarrowed =
        type === OPENED_TYPE
          ? this.conformers.has(newType.replace(/<.*>$/, ""))
          : isAgnostic && this.isNarrowedText(type, newType);
      return isNarrowed ? newType : type;
    });
    return (
      isSameCallee &&
      isSameOperation({ ...after, name: before.name, typeArguments }, after, {
        ...context,
        isSameSymbol: () => true,
      })
    );
  }

  /** Whether `after` does what a conforming type's witness table does for the requirement that `call` calls. */
  private isWitnessOf(call: Call, after: Operation): boolean {
    const { owner, base, accessor } = call.name;
    const otherTypes = call.typeArguments.slice(1).join();
    return [...this.conformers].some((type) => {
      const [witness, overload] = (this.thunks.get(type) ?? []).filter(
        ({ entry, thunk: { name } }) =>
          entry.includes(`#${owner}.`) &&
          name.base === base &&
          name.accessor === accessor &&
          (call.name.labels === undefined || name.labels === call.name.labels),
      );
      const [target, otherCall] = witness && !overload ? listCalls(witness.thunk.operations) : [];
      if (!target || otherCall) return false;
      if (after.kind === "field")
        return accessor !== undefined && formatPropertyName(target.name) === formatPropertyName(after.name);
      return (
        after.kind === "call" &&
        target.symbol === after.symbol &&
        target.member === after.member &&
        after.typeArguments.join().endsWith(otherTypes)
      );
    });
  }
}
