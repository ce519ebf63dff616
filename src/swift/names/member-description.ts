import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import {
  normalizeType,
  parseMemberSignature,
  getNominalName,
  stripBackticks,
} from "../../../grammar/swift/types.ts";
import { filterCompact } from "../../base/grouping.ts";
import type { Name } from "../../model/name.ts";
import type { Member, TypeDeclaration } from "../sil/declarations.ts";
import { getAccessor, formatLabels, createMemberName } from "./names.ts";

export const getTypesKey = (types: string[]): string => types.map(normalizeType).join("|");

export const hasModifierOnAll = (members: Member[], modifier: string): boolean =>
  members.length > 0 && members.every(({ modifiers }) => modifiers.includes(modifier));

export interface Candidates {
  all: Member[];
  /**
   * The members of `all`, grouped by `getTypesKey` of their parameter types. Undefined if there are fewer than
   * two.
   */
  byTypes: Map<string, Member[]> | undefined;
}

/**
 * Returns the qualified name of a member's owner. Older compilers print only the innermost type in a member
 * reference, but qualify the type of `self` in `formalType`.
 */
function getQualifiedOwner({ owner }: MemberRef, formalType: string | undefined): string {
  const self = formalType?.includes(`.${owner}`)
    ? getNominalName(parseMemberSignature(formalType)?.self ?? "")
    : undefined;
  return self?.endsWith(`.${owner}`) ? self : owner;
}

/** The subset of `DeclarationIndex` that `MemberDescription` uses. */
interface MemberLookup {
  findType(name: string): TypeDeclaration | undefined;
  getCandidates(reference: MemberRef, owner: string, isAccessor: boolean): Candidates;
  findLabelsInTables(reference: MemberRef, formalType: string | undefined): Iterable<string | undefined>;
}

/** The name and the declarations that a SIL member reference, such as `#Dog.bark`, resolves to in its module. */
export class MemberDescription {
  readonly name: Name;
  /** The owner and the formal type. Differs between overloads, and between an override and the overridden member. */
  readonly signature: string;
  private readonly owner: string;
  private cachedDeclarations: Member[] | undefined;
  private readonly index: MemberLookup;
  readonly reference: MemberRef;
  readonly formalType: string | undefined;

  constructor(index: MemberLookup, reference: MemberRef, formalType: string | undefined) {
    this.index = index;
    this.reference = reference;
    this.formalType = formalType;
    this.signature = `${reference.owner} ${formalType}`;
    this.owner = getQualifiedOwner(reference, formalType);
    this.name = createMemberName(reference, this.owner, this.isAccessor ? undefined : this.findLabels());
  }

  /** The declarations that match `reference`. There are several if overloads cannot be distinguished. */
  get declarations(): Member[] {
    return (this.cachedDeclarations ??= this.findDeclarations());
  }

  /**
   * Returns whether every matching declaration has `modifier`. Few do, so a text search runs first to avoid
   * parsing the declarations.
   */
  hasModifier(modifier: string): boolean {
    if (
      !this.cachedDeclarations &&
      !this.index.findType(stripBackticks(this.owner))?.mayHaveModifier(this.name.base, modifier)
    )
      return false;
    return hasModifierOnAll(this.declarations, modifier);
  }

  private get isAccessor(): boolean {
    return getAccessor(this.reference) !== undefined || this.reference.name === "deinit";
  }

  private findDeclarations(): Member[] {
    const { isAccessor } = this;
    const { all, byTypes } = this.index.getCandidates(this.reference, this.owner, isAccessor);
    const formalSignature = parseMemberSignature(this.formalType);
    if (!formalSignature) return all;
    // A generic overload prints its types differently. If no overload has identical parameter types, keep all that
    // have the same parameter count.
    return (
      byTypes?.get(getTypesKey(formalSignature.parameters)) ??
      filterCompact(
        all,
        ({ parameters }) => isAccessor || parameters?.length === formalSignature.parameters.length,
      )
    );
  }

  private findLabels(): string | undefined {
    const { reference, formalType } = this;
    const parameterCount = parseMemberSignature(formalType)?.parameters.length;
    if (parameterCount === 0) return "";
    const declaredLabels = new Set(this.declarations.map(formatLabels));
    const [firstLabels, secondLabels] =
      declaredLabels.size > 0 ? declaredLabels : this.index.findLabelsInTables(reference, formalType);
    const operatorLabels =
      /^\w/.test(reference.name) || parameterCount === undefined ? undefined : "_:".repeat(parameterCount);
    return (secondLabels === undefined ? firstLabels : undefined) ?? operatorLabels;
  }
}
