import { hasModifier, isApi, isExported, type Accessible } from "../../analysis/access.ts";
import {
  getOwnerName,
  getUnqualifiedName,
  type IndexedBuild,
  type UserMember,
  type UserType,
} from "../../analysis/indexed-build.ts";
import { addFinalModifier } from "../../source/declaration-edits.ts";
import type { Diagnostic } from "../rule.ts";
import { createSafeFix } from "./fix.ts";

interface FinalProposal extends Pick<Diagnostic, "location" | "candidates"> {
  /** A sentence about the effect on clients, with a leading space, or empty. */
  apiNote: string;
}

/** Proposes `final` for `member`, or for the class `owner` if `member` is omitted. `subject` names it in the title. */
export function proposeFinal(
  subject: string,
  silgen: IndexedBuild,
  owner: UserType,
  member?: UserMember["member"],
): FinalProposal {
  const { module, type } = owner;
  const declaration: Accessible = member ?? type.declaration ?? { modifiers: [] };
  // SIL has no location for a class. An implicit deinit is located at the class's name, and an explicit one in its body.
  const innerLocation = member
    ? silgen.findSilLocation(owner, member)
    : silgen.listFunctions(owner, "__deallocating_deinit")[0]?.declaredAt;
  const syntax =
    innerLocation &&
    silgen.program.sources
      .get(innerLocation.file)
      ?.findDeclaration(
        member ? "member" : "type",
        member?.name ?? getUnqualifiedName(type.name),
        innerLocation,
      );
  const edit = syntax && addFinalModifier(syntax);
  const location = edit?.source.getLocation(edit.range.start) ?? innerLocation ?? null;
  if (hasModifier(declaration, "open")) {
    const apiNote = ` This takes away open, which breaks clients that ${member ? "override" : "subclass"} it, so it is never fixed automatically.`;
    return { location, candidates: [], apiNote };
  }
  const effect = {
    kind: "final",
    module: module.name,
    owner: member ? type.name : getOwnerName(type.name),
    isExported: isExported(declaration),
  } as const;
  return {
    location,
    candidates: edit
      ? [createSafeFix(`Add final to ${subject}`, [{ ...syntax, ...effect, edits: [edit] }])]
      : [],
    apiNote: isApi(declaration)
      ? " This changes public API: under library evolution it changes the ABI."
      : "",
  };
}
