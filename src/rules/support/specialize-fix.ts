import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import { listSpecializations } from "../../analysis/specializations.ts";
import type { UserFunction } from "../../analysis/user-function.ts";
import type { Site } from "../../model/site.ts";
import { extractBody } from "../../source/extract-body.ts";
import { insertLinesAbove } from "../../source/formatting.ts";
import { createSafeFix, createUnsafeFix, type Fix } from "./fix.ts";

/** Returns the fix that specializes `userFunction` for the types of `entrySites`, or none if its module cannot name them. */
export function listSpecializeFixes(
  userFunction: UserFunction,
  entrySites: Site[],
  snapshot: AnalysisSnapshot,
): Fix[] {
  const { syntax, fn, owner, name } = userFunction;
  const { attribute, clauses } = listSpecializations(userFunction, entrySites, snapshot);
  if (!syntax || clauses.length === 0) return [];
  const edit = insertLinesAbove(
    syntax.source,
    syntax.declaration.start,
    clauses.map((clause) => `${attribute}(where ${clause})`),
  );
  // The attribute adds a private copy of the function, so it does not change what other modules can use.
  const effect = {
    kind: "specialized",
    module: fn.module,
    owner: owner.type.name,
    isExported: false,
  } as const;
  return [
    createSafeFix(`Add ${attribute} to ${name.display}`, [{ ...syntax, ...effect, edits: [edit] }], {
      needsTiming: true,
    }),
  ];
}

/** Whether the declaration of `userFunction` has a specialization attribute. */
export const isSpecialized = ({ syntax }: UserFunction): boolean =>
  syntax?.declaration.modifiers.some(({ name }) => name === "@_specialize" || name === "@specialized") ??
  false;

/**
 * Returns the fix that moves the body of a specialized function out of its generic entry. The compiler allocates the
 * body's generic variables at that entry, before it tests the types.
 */
export function listExtractBodyFixes({ syntax, member, name }: UserFunction): Fix[] {
  const newName = `${member.name}Body`;
  const edit = syntax && extractBody(syntax, member, newName, "@inline(never)");
  const exposes = `It adds a private function, which #function in the body then names.`;
  return edit ? [createUnsafeFix(`Move the body of ${name.display} to ${newName}`, exposes, [edit])] : [];
}
