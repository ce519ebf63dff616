import type { MemberRef, TableEntry } from "../../../grammar/sil/syntax.ts";
import type { Name } from "../../model/name.ts";
import { getThunkTargetName, createMemberName, parseName } from "../names/names.ts";
import { parseSymbolContext } from "../names/symbols.ts";
import type { Member } from "../sil/declarations.ts";
import type { UnitTable } from "./table-index.ts";
import type { LookupTarget } from "./thunks.ts";
import type { ModuleUnit } from "../link/unit.ts";

export interface Implementation {
  /** The name of the implementing function. Undefined if the optimizer removed the entry. */
  name: Name | undefined;
  /** True for a default implementation from a protocol extension. */
  isDefault?: boolean;
  /** Set if the witness dispatches again, through a vtable or an Objective-C message. */
  lookup?: LookupTarget;
}

/**
 * Returns the name of an entry's member with the argument labels that distinguish overloads. If the declarations do
 * not provide the labels, uses those of `commentName`, the name in the entry's comment.
 */
export function getLabeledName(
  { member, formalType }: Pick<TableEntry, "member" | "formalType">,
  commentName: Name | undefined,
  { module }: ModuleUnit,
): Name {
  const { name } = module.index.describeMember(member, formalType);
  return name.labels === undefined ? createMemberName(member, name.owner, commentName?.labels) : name;
}

/**
 * Infers the implementation of `member` for `type` from the declarations. Used when optimization has removed all
 * references to the callee from `thunk`.
 */
function inferImplementation(
  member: MemberRef,
  thunk: Name,
  type: string,
  { module: { index } }: ModuleUnit,
): Implementation {
  const listMembersOf = (owner: string): Member[] =>
    index.findMembers({
      ...createMemberName(member, owner, thunk.labels),
      isStatic: thunk.isStatic ?? false,
    });
  const owner = [type, ...index.listAncestors(type)].find((candidate) => listMembersOf(candidate).length > 0);
  const isDefault = owner === undefined && listMembersOf(member.owner).some(({ extension }) => extension);
  return {
    name: createMemberName(member, owner ?? (isDefault ? member.owner : type), thunk.labels),
    isDefault,
  };
}

/** Returns the function that implements a table entry, resolving any thunk to its target. */
export function resolveImplementation(
  { symbol, comment, member }: TableEntry,
  { unit, protocol, nominal }: UnitTable,
): Implementation {
  if (symbol === undefined) return { name: undefined };
  const entryName = comment === undefined ? (unit.findName(symbol) ?? parseName(symbol)) : parseName(comment);
  if (protocol === undefined) return { name: getThunkTargetName(entryName) };
  const target = unit.getThunkTarget(symbol);
  if (!target)
    return entryName.isThunk ? inferImplementation(member, entryName, nominal, unit) : { name: entryName };
  if (target.kind === "lookup") return { lookup: target, name: getLabeledName(target, entryName, unit) };
  const name = target.name === undefined ? unit.findName(target.symbol) : parseName(target.name);
  const keyword = name && unit.module.index.findType(name.owner)?.declaration?.keyword;
  return {
    name: name ?? parseName(target.symbol),
    isDefault: (keyword ?? parseSymbolContext(target.symbol)?.kinds.at(-1)) === "protocol",
  };
}
