import { normalizeType, unwrapOptional } from "../../../grammar/swift/types.ts";
import { createName, type Name } from "../../model/name.ts";
import type { Member } from "../sil/declarations.ts";
import { isStaticMember } from "./declaration-index.ts";
import { formatLabels, formatPropertyName } from "./names.ts";

/**
 * Returns a comparable key of a member's parameter types, result type, `async` and `where` clause. Generic
 * parameters are replaced by their indexes, and `Self` by `self`.
 */
function getSignatureKey({ keyword, parameters = [], types, tail, generics }: Member, self: string): string {
  const result =
    keyword === "var" || keyword === "let"
      ? (types[0] ?? "")
      : (/->(.*?)(?: where .*)?$/.exec(tail)?.[1] ?? "()");
  const genericParameterNames = generics
    .slice(1, -1)
    .split(",")
    .map((name) => name.trim());
  const signatureParts = [
    ...parameters.map(({ type }) => type),
    result,
    /\basync\b/.test(tail.split("->")[0] ?? "") ? "async" : "",
    / where (.*)/.exec(` ${tail}`)?.[1] ?? "",
  ];
  return signatureParts
    .map((type) =>
      normalizeType(
        type
          .replace(/[\p{L}\p{N}_]+/gu, (word) =>
            genericParameterNames.includes(word) ? `$${genericParameterNames.indexOf(word)}` : word,
          )
          .replace(/\bSelf\b(?!\.)/g, self),
      ),
    )
    .join("|");
}

/**
 * Returns whether `member`, declared in the type `self`, has the same name, kind, labels and types as
 * `protocolMember`. Returns false for an overload.
 */
export function hasSameSignature(protocolMember: Member, member: Member, self: string): boolean {
  const getKind = ({ keyword }: Member): string => (keyword === "let" ? "var" : keyword);
  return (
    member.name === protocolMember.name &&
    getKind(member) === getKind(protocolMember) &&
    isStaticMember(member) === isStaticMember(protocolMember) &&
    formatLabels(member) === formatLabels(protocolMember) &&
    getSignatureKey(member, self) === getSignatureKey(protocolMember, self)
  );
}

/** Returns the qualified name of `member` in `owner`: `Loud.hello()` for a method, or `Loud.name` for a property. */
export function createDeclaredName(owner: string, member: Member): Name {
  const [base, labels] = [member.name, formatLabels(member)];
  return createName(formatPropertyName({ owner, base }) + (labels === undefined ? "" : `(${labels})`), {
    owner,
    base,
    labels,
  });
}

const removeOptionals = (member: Member): Member => ({
  ...member,
  types: member.types.map(unwrapOptional),
  parameters: member.parameters?.map((parameter) => ({ ...parameter, type: unwrapOptional(parameter.type) })),
  tail: member.tail.replace(/(->.*?)[?!](?= where |$)/, "$1"),
});

/**
 * Returns how `member` almost matches `protocolMember`: "optional" if only optionality differs, or "parameter" if
 * `member` only adds parameters with default values. Returns undefined for an exact match or any other difference.
 */
export function getNearMissKind(
  protocolMember: Member,
  member: Member,
  self: string,
): "optional" | "parameter" | undefined {
  if (hasSameSignature(protocolMember, member, self)) return undefined;
  if (hasSameSignature(removeOptionals(protocolMember), removeOptionals(member), self)) return "optional";
  const labels = protocolMember.parameters?.map(({ label }) => label) ?? [];
  const parameters = member.parameters?.filter(
    ({ label, defaultValue }) => !defaultValue || labels.includes(label),
  );
  return hasSameSignature(protocolMember, { ...member, parameters }, self) ? "parameter" : undefined;
}
