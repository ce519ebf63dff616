// Converts the requirements of an inlinable function to a fix.
import { isApi, isExported, isPrivate } from "../../analysis/access.ts";
import type { InliningRequirement } from "../../analysis/inlining-requirements.ts";
import {
  addAttribute,
  addFinalModifier,
  addModifier,
  listImplicitlyPrivateMembers,
  makeInternal,
} from "../../source/declaration-edits.ts";
import { appendMember } from "../../source/formatting.ts";
import type { DeclarationInFile } from "../../source/swift-source.ts";
import { createSafeFix, createUnsafeFix, type Effect, type Fix } from "./fix.ts";
import { formatNames } from "./format-names.ts";

/** Returns why no edit can satisfy one of `requirements`, or undefined if edits can satisfy all. */
export function getUnfixableReason(requirements: InliningRequirement[]): string | undefined {
  const requirement = requirements.find(({ syntax }) => !syntax);
  return requirement && `${requirement.displayName} has no declaration of its own in the source`;
}

/** Returns how one of `requirements` changes behavior, or undefined if none does. */
export function getUnsafeReason(requirements: InliningRequirement[]): string | undefined {
  const requirement = requirements.find(
    ({ isReflected, declaration }) => isReflected && isPrivate(declaration),
  );
  return (
    requirement &&
    `${requirement.displayName} is a private type, and String(reflecting:) would give it another name once it is internal`
  );
}

/** Returns the effects that make the private extension around `syntax` internal, and keep its other members private. */
function listExtensionEffects(
  { source, declaration }: DeclarationInFile,
  target: Omit<Effect, "kind" | "edits">,
): Effect[] {
  return listImplicitlyPrivateMembers({ source, declaration }).map((member) => ({
    ...target,
    declaration: member,
    kind: "file-private",
    edits: [addModifier({ source, declaration: member }, "fileprivate")],
  }));
}

function listEffects({
  kind,
  module,
  owner,
  declaration,
  syntax,
  initializers,
}: InliningRequirement): Effect[] {
  if (!syntax) return [];
  const target = { ...syntax, module, owner, isExported: isExported(declaration) };
  if (kind === "final") return [{ ...target, kind, edits: [addFinalModifier(syntax)] }];
  if (kind === "initializers") {
    const edit = appendMember(syntax.source, syntax.declaration.end, initializers?.lines ?? []);
    return [{ ...target, kind, initializerLabels: initializers?.labels ?? [], edits: [edit] }];
  }
  const attribute = kind === "inlinable" ? "@inlinable" : "@usableFromInline";
  const effects: Effect[] =
    kind === "internal"
      ? []
      : [{ ...target, kind, edits: [addAttribute(syntax, attribute, "@usableFromInline")] }];
  // The restricted setter of a public property is a part of its API, so it stays restricted.
  const edits = isApi(declaration) ? [] : makeInternal(syntax);
  return edits.length > 0
    ? [...effects, { ...target, kind: "internal", edits }, ...listExtensionEffects(syntax, target)]
    : effects;
}

/** Returns the names of the `requirements` of one kind. */
export const listNames = (
  requirements: InliningRequirement[],
  kind: InliningRequirement["kind"],
): string[] => [
  ...new Set(
    requirements.filter((requirement) => requirement.kind === kind).map(({ displayName }) => displayName),
  ),
];

/** Returns the fix that satisfies `requirements`, which make the function `subject` inlinable. */
export function createInlinableFix(subject: string, requirements: InliningRequirement[]): Fix {
  const [title, effects] = [`Add @inlinable to ${subject}`, requirements.flatMap(listEffects)];
  const [bodies, exposed] = [
    listNames(requirements, "inlinable"),
    listNames(requirements, "usable-from-inline"),
  ];
  const exposes =
    `Clients compile ${formatNames(bodies)} into their own code` +
    (exposed.length > 0 ? `, and link against ${formatNames(exposed)}.` : ".");
  const unsafeReason = getUnsafeReason(requirements);
  return unsafeReason === undefined
    ? createSafeFix(title, effects, { exposes })
    : createUnsafeFix(title, `${exposes} ${unsafeReason}.`, [], effects);
}
