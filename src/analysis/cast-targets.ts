// Determines what a value's exact dynamic type implies for a cast, on every platform.
import { applyTypeSugar, getNominalName, listTypeNames } from "../../grammar/swift/types.ts";
import { createWordSet } from "../source/statements.ts";
import { hasModifier, isPrivate } from "./access.ts";
import { getUnqualifiedName, type UserType } from "./indexed-build.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";

const NUMBER_TYPES = "Bool Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64 Float Double Decimal";
/** For each Foundation class, the value types that cast to it and from it. */
const BRIDGED_TYPES = new Map(
  Object.entries({
    NSNumber: NUMBER_TYPES,
    NSString: "String Substring",
    NSArray: "Array",
    NSDictionary: "Dictionary",
    NSSet: "Set",
    NSData: "Data",
    NSDate: "Date",
    NSURL: "URL",
    NSUUID: "UUID",
  }).map(([className, types]) => [className, createWordSet(types)]),
);
const VALUE_TYPES = new Set(["Character", ...[...BRIDGED_TYPES.values()].flatMap((types) => [...types])]);
/** The names that can be a part of a listed type, although a cast to them accepts other types. */
const OPEN_TYPES = createWordSet("Any AnyObject AnyHashable Optional");
/** A Foundation class from which a subclass may inherit a bridged value type. */
const BRIDGED_SUPERTYPE = /^NS(?!Object$|Null$|\w+(?:ing|Protocol|Delegate)$)/;
const BRIDGING_PROTOCOL = /\b(?:_ObjectiveCBridgeable|ReferenceConvertible)\b/;

export const formatOptionalType = (type: string): string => applyTypeSugar(`Optional<${type}>`);
/** Returns the Swift expression for the metatype of `type`. */
export const formatTypeValue = (type: string): string => `${applyTypeSugar(type)}.self`;

export const mentionsType = (type: string, names: string[]): boolean =>
  listTypeNames(type).some((name) => names.includes(name));

/** Answers questions on the target types of casts in one module, which are spelled as SIL prints them. */
export class CastTargets {
  private readonly snapshot: AnalysisSnapshot;
  private readonly module: string | null;
  private hasCustomBridging: boolean | undefined;

  constructor(snapshot: AnalysisSnapshot, module: string | null) {
    this.snapshot = snapshot;
    this.module = module;
  }

  /** Whether `type` is a class to which no value type bridges, so that only an instance of a class can cast to it. */
  isUnbridgedClass(type: string): boolean {
    const keyword = this.getKeyword(type);
    const isClass = keyword === undefined ? type === "NSNull" : keyword === "class" || keyword === "actor";
    return (
      isClass &&
      this.isBridgingKnown() &&
      ![...this.listSupertypes(type)].some((name) => BRIDGED_SUPERTYPE.test(name))
    );
  }

  /** Whether `type` is `any P` for a class-bound protocol to which no imported class conforms. */
  isUnbridgedProtocol(type: string): boolean {
    const { allCode } = this.snapshot;
    const name = /^any ([\w.]+)$/.exec(type)?.[1];
    if (
      name === undefined ||
      this.getKeyword(name) !== "protocol" ||
      !this.listSupertypes(name).has("AnyObject")
    )
      return false;
    const importedNames = allCode.sources
      .flatMap(({ declarations }) => declarations)
      .flatMap(({ keyword, name: extended }) => (keyword === "extension" ? getUnqualifiedName(extended) : []))
      .filter((extended) => !this.findUserType(extended));
    return this.isBridgingKnown() && !allCode.listSupertypes(importedNames).has(getUnqualifiedName(name));
  }

  isBridgedClass(type: string): boolean {
    return BRIDGED_TYPES.has(type) && this.getKeyword(type) === undefined && this.isBridgingKnown();
  }

  /** Whether a declaration at file scope can name `type` wherever the module is compiled. */
  isVisibleAtFileScope(type: string): boolean {
    const names = listTypeNames(type);
    const isVisible = (name: string): boolean => {
      const declaration = this.findUserType(name)?.type.declaration;
      if (declaration)
        return !hasModifier(declaration, "@available") && !(name.includes(".") && isPrivate(declaration));
      return VALUE_TYPES.has(name) || OPEN_TYPES.has(name) || BRIDGED_TYPES.has(name) || name === "NSNull";
    };
    return names.length > 0 && !/[(@τ]/.test(type) && names.every(isVisible);
  }

  /** Whether `type` can be the exact dynamic type of a value, and `areDisjoint` knows its relation to other types. */
  isConcrete(type: string): boolean {
    if (type.startsWith("any ") || !this.isVisibleAtFileScope(type)) return false;
    const keyword = this.getKeyword(type);
    const isValueType = keyword
      ? keyword === "struct" || keyword === "enum"
      : VALUE_TYPES.has(getNominalName(type));
    return isValueType || this.isUnbridgedClass(type) || this.isBridgedClass(type);
  }

  /** Whether no value whose exact type is one of two concrete types casts to the other. */
  areDisjoint(first: string, second: string): boolean {
    const mayCastTo = (source: string, target: string): boolean =>
      BRIDGED_TYPES.get(getNominalName(target))?.has(getNominalName(source)) === true ||
      this.listSupertypes(source).has(getUnqualifiedName(getNominalName(target)));
    // A collection casts to another of its kind element by element.
    return (
      getNominalName(first) !== getNominalName(second) &&
      !mayCastTo(first, second) &&
      !mayCastTo(second, first)
    );
  }

  /** Whether the sources were read, and none of them bridges a type of its own. */
  private isBridgingKnown(): boolean {
    const { sources } = this.snapshot.allCode;
    this.hasCustomBridging ??= sources.some(({ text }) => BRIDGING_PROTOCOL.test(text));
    return sources.length > 0 && !this.hasCustomBridging;
  }

  private findUserType(type: string): UserType | undefined {
    return this.snapshot.written.findUserType(type, this.module);
  }

  private getKeyword(type: string): string | undefined {
    return this.findUserType(type)?.type.declaration?.keyword;
  }

  private listSupertypes(type: string): Set<string> {
    return this.snapshot.allCode.listSupertypes([getUnqualifiedName(getNominalName(type))]);
  }
}
