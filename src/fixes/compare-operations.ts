// Compares a function whose SIL a fix is declared to change: a call becomes direct, or a parameter generic.
import type { Name } from "../model/name.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import type { Definition } from "../swift/normalize/normalized-module.ts";
import { OPENED_TYPE, type Operation } from "../swift/normalize/operations.ts";
import { UNWRAP_OPCODES } from "../swift/sil/values.ts";
import type { DeclaredEffects } from "./declared-effects.ts";

export interface ComparisonContext {
  effects: DeclaredEffects;
  /** Whether `after` is the symbol that `before` has with the fixes. */
  isSameSymbol: (before: string, after: string) => boolean;
  /** Whether the type is a class that cannot have a subclass. */
  isFinalClass: (type: string) => boolean;
}

const splitWords = (text: string): string[] => text.split(/\s+/);

/** A getter returns a copy of a property. Code for a final property works on its address instead. */
const DIRECT_ACCESS_OPCODES = splitWords(
  `struct_extract struct_element_addr destructure_struct load_weak store_weak strong_copy_unowned_value
  ref_to_unowned unowned_to_ref ref_to_unmanaged unmanaged_to_ref strong_copy_unmanaged_value switch_enum
  switch_enum_addr select_enum select_enum_addr ${UNWRAP_OPCODES.join(" ")} upcast`,
);

/** An existential is opened before each use, and the value of a generic parameter is not. */
const OPENING_OPCODES = splitWords("open_existential_addr open_existential_ref deinit_existential_addr");

function describeOperation(operation: Operation | undefined): string {
  if (!operation) return "nothing";
  if (operation.kind === "other") return operation.text;
  if (operation.kind === "key-path") return `a key path of type ${operation.type}`;
  if (operation.kind === "field") return `an access to ${formatPropertyName(operation.name)}`;
  if (operation.kind === "wrap")
    return `${operation.isObject ? "the dynamic type" : "a use"} of ${operation.type}`;
  const { name, typeArguments } = operation;
  return `a call of ${name.display}${typeArguments.length > 0 ? ` with ${typeArguments.join(", ")}` : ""}`;
}

const containsExistential = (type: string): boolean => /\bany /.test(type);

/** Whether `after` is `before` with more type arguments, each of them concrete. */
function hasAddedConcreteTypes(before: string[], after: string[]): boolean {
  let matchedCount = 0;
  for (const type of after) {
    if (type === before[matchedCount]) matchedCount++;
    // An existential that the call does not open becomes the parameter's type.
    else if (containsExistential(type)) return false;
  }
  return matchedCount === before.length;
}

export function isSameOperation(
  before: Operation | undefined,
  after: Operation | undefined,
  { effects, isSameSymbol }: ComparisonContext,
): boolean {
  if (before?.kind !== "call" || after?.kind !== "call")
    return describeOperation(before) === describeOperation(after);
  const hasSameTypes = effects.isMadeGeneric(before.name)
    ? hasAddedConcreteTypes(before.typeArguments, after.typeArguments)
    : before.typeArguments.join() === after.typeArguments.join();
  if (before.symbol !== undefined) return hasSameTypes && isSameSymbol(before.symbol, after.symbol ?? "");
  const isMadeDirect =
    effects.isMadeFinal(before.name) && formatPropertyName(before.name) === formatPropertyName(after.name);
  return hasSameTypes && (before.member === after.member || isMadeDirect);
}

export function describeMismatch(before: Operation | undefined, after: Operation | undefined): string {
  const [oldText, newText] = [describeOperation(before), describeOperation(after)];
  return `has ${oldText}, and would have ${oldText === newText ? "a call of another overload" : newText}`;
}

export function findSequenceDifference(
  before: Operation[],
  after: Operation[],
  context: ComparisonContext,
): string | undefined {
  for (let index = 0; index < Math.max(before.length, after.length); index++)
    if (!isSameOperation(before[index], after[index], context))
      return describeMismatch(before[index], after[index]);
  return undefined;
}

/** Whether a value behaves the same with and without its existential. In `(shape, 1) as Any`, the type of `shape` is part of the result. */
export function isRemovableWrap(
  { type, isObject }: Extract<Operation, { kind: "wrap" }>,
  { isFinalClass }: ComparisonContext,
): boolean {
  const isComposite = type !== OPENED_TYPE && (type.includes(OPENED_TYPE) || containsExistential(type));
  return !isComposite && (!isObject || type === OPENED_TYPE || isFinalClass(type));
}

/** Describes the first difference between the operations of two definitions that no effect accounts for. */
export function findOperationDifference(
  before: Definition,
  after: Definition,
  context: ComparisonContext,
): string | undefined {
  const { effects } = context;
  const callees = before.operations.flatMap((operation) => (operation.kind === "call" ? operation.name : []));
  const isFinalAccessor = (name: Name): boolean => name.accessor !== undefined && effects.isMadeFinal(name);
  const isFinalAccess = (operation: Operation): operation is Operation & { name: Name } =>
    operation.kind === "field"
      ? effects.isMadeFinal(operation.name)
      : operation.kind === "call" && isFinalAccessor(operation.name);
  const involvesGeneric = [before.name, ...callees].some((name) => effects.isMadeGeneric(name));
  const ignoredOpcodes = [
    ...(callees.some(isFinalAccessor) ? DIRECT_ACCESS_OPCODES : []),
    ...(involvesGeneric ? OPENING_OPCODES : []),
  ];
  const isIgnored = (operation: Operation): boolean => {
    if (operation.kind === "other") return ignoredOpcodes.includes(operation.opcode);
    if (operation.kind !== "wrap") return isFinalAccess(operation);
    return involvesGeneric && isRemovableWrap(operation, context);
  };
  const [oldOperations = [], newOperations = []] = [before, after].map(({ operations }) =>
    operations.filter((operation) => !isIgnored(operation)),
  );
  const difference = findSequenceDifference(oldOperations, newOperations, context);
  if (difference !== undefined) return difference;
  // One `modify` can become a getter and a setter, so only the set of accessed properties is compared.
  const [oldAccesses, newAccesses] = [before, after].map(({ operations }) =>
    [...new Set(operations.filter(isFinalAccess).map(({ name }) => formatPropertyName(name)))]
      .sort()
      .join(", "),
  );
  return oldAccesses === newAccesses
    ? undefined
    : `accesses ${oldAccesses || "no property"}, and would access ${newAccesses || "none"}`;
}
