// Finds the conformances that a generic call passes to its callee, through which the callee can call back.
import { GenericSignature, listTypeNames } from "../../grammar/swift/types.ts";
import type { StringPool } from "../base/string-pool.ts";
import type { Name } from "../model/name.ts";
import type { BodyLine } from "./sil/body-line.ts";

export interface CallbackTypes {
  /** The types that the call's type arguments name. */
  types: string[];
  /** The protocols that constrain the callee's type parameters. */
  protocols: string[];
}

/** Returns undefined unless the call on `line` passes type arguments to a function with protocol constraints. */
export function findCallbackTypes(line: BodyLine, pool: StringPool): CallbackTypes | undefined {
  const { instruction } = line;
  if (instruction?.kind !== "apply" || instruction.substitutions === "") return undefined;
  const signature = new GenericSignature(line.functionType);
  const protocols = signature.parameters.flatMap((parameter) => signature.getConstraints(parameter) ?? []);
  const internAll = (names: string[]): string[] => Array.from(new Set(names), (name) => pool.intern(name));
  return protocols.length === 0
    ? undefined
    : { types: internAll(listTypeNames(instruction.substitutions)), protocols: internAll(protocols) };
}

const HASHED_COLLECTION = /^_*(?:Native|Raw)?(?:Dictionary|Set)\b/;
const HASHED_STORAGE = /^_(?:Dictionary|Set)Storage$/;
const KEYLESS_OPERATIONS = new Set([
  "removeAll",
  "count",
  "isEmpty",
  "capacity",
  "makeIterator",
  "next",
  "keys",
  "values",
  "startIndex",
  "endIndex",
]);

/** Returns false for the operations of `Dictionary` and `Set` that require `Hashable` but never hash or compare. */
export function canCallWitnesses({ owner, base, labels }: Name): boolean {
  if (HASHED_STORAGE.test(owner)) return false;
  return (
    !HASHED_COLLECTION.test(owner) ||
    !(KEYLESS_OPERATIONS.has(base) || (base === "init" && (labels === "" || labels === "minimumCapacity:")))
  );
}

/** The direct bases of the standard library's protocols. A generic signature omits the protocols that it implies. */
const BASE_PROTOCOLS = new Map(
  Object.entries({
    Hashable: ["Equatable"],
    Comparable: ["Equatable"],
    Strideable: ["Comparable"],
    Sequence: ["IteratorProtocol"],
    Collection: ["Sequence"],
    MutableCollection: ["Collection"],
    RangeReplaceableCollection: ["Collection"],
    BidirectionalCollection: ["Collection"],
    RandomAccessCollection: ["BidirectionalCollection"],
    AsyncSequence: ["AsyncIteratorProtocol"],
    SetAlgebra: ["Equatable"],
    OptionSet: ["SetAlgebra", "RawRepresentable"],
    AdditiveArithmetic: ["Equatable"],
    Numeric: ["AdditiveArithmetic"],
    SignedNumeric: ["Numeric"],
    BinaryInteger: ["Numeric", "Hashable", "Strideable"],
    FixedWidthInteger: ["BinaryInteger"],
  }),
);

/** Returns `protocols`, their bases, and the iterator protocol of each sequence protocol among them. */
export function listImpliedProtocols(protocols: readonly string[]): Set<string> {
  const implied = new Set(protocols);
  for (const protocol of implied) for (const base of BASE_PROTOCOLS.get(protocol) ?? []) implied.add(base);
  return implied;
}
