// Creates the edits that change the attributes, modifiers and parameters of a Swift declaration.
import { stripBackticks } from "../../grammar/swift/types.ts";
import type { Modifier, SourceDeclaration } from "./declarations.ts";
import { insertLinesAbove, insertText, isFirstOnLine } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";
import { skipGenericClause } from "./statements.ts";
import type { DeclarationInFile, SwiftSource } from "./swift-source.ts";

const isPrivateModifier = ({ name }: Modifier): boolean => name === "private" || name === "fileprivate";
const isAccessModifier = ({ name, argument }: Modifier): boolean =>
  argument === undefined && /^(?:open|public|package|internal|fileprivate|private)$/.test(name);
/** The attributes that authors write either on the declaration's line or above it. */
const STYLE_ATTRIBUTES = new Set(["@inlinable", "@usableFromInline", "@inline", "@discardableResult"]);

/** Whether most of the attributes in `source` are on a line of their own. */
function hasAttributesOnOwnLines({ declarations, tokens }: SwiftSource): boolean {
  const attributes = declarations.flatMap(({ modifiers }) =>
    modifiers.filter(({ name }) => STYLE_ATTRIBUTES.has(name)),
  );
  return (
    2 * attributes.filter(({ end }) => tokens.startsLine(tokens.findIndex(end))).length > attributes.length
  );
}

/** Returns the offset after the attributes of `declaration`. */
const getModifiersOffset = ({ modifiers, keywordOffset }: SourceDeclaration): number =>
  modifiers.find(({ name }) => !name.startsWith("@"))?.start ?? keywordOffset;

/** Inserts `modifier` before the other modifiers of a declaration. */
export function addModifier({ source, declaration }: DeclarationInFile, modifier: string): TextEdit {
  return insertText(source, getModifiersOffset(declaration), `${modifier} `);
}

/** Returns the other members that the private extension around a declaration makes private. */
export function listImplicitlyPrivateMembers({
  source,
  declaration,
}: DeclarationInFile): SourceDeclaration[] {
  const { extension } = declaration;
  if (!extension?.modifiers.some(isPrivateModifier)) return [];
  return source.declarations.filter(
    (other) =>
      other !== declaration && other.extension === extension && !other.modifiers.some(isAccessModifier),
  );
}

/** Returns an edit that removes a modifier and the whitespace after it. */
function removeModifier(source: SwiftSource, { start, end }: Modifier): TextEdit {
  let rangeEnd = end;
  while (source.text[rangeEnd] === " " || source.text[rangeEnd] === "\t") rangeEnd++;
  return { source, range: { start, end: rangeEnd }, newText: "" };
}

export function addFinalModifier({ source, declaration }: DeclarationInFile): TextEdit {
  // `final` goes before the `class` of `class func`.
  const classModifier = declaration.modifiers.find(({ name }) => name === "class");
  return insertText(source, classModifier?.start ?? declaration.keywordOffset, "final ");
}

/** Inserts `attribute` before the first modifier, or replaces the attribute `superseded` if there is one. */
export function addAttribute(
  { source, declaration }: DeclarationInFile,
  attribute: string,
  superseded?: string,
): TextEdit {
  const existing = declaration.modifiers.find(({ name }) => name === superseded);
  if (existing) return { source, range: { start: existing.start, end: existing.end }, newText: attribute };
  const offset = getModifiersOffset(declaration);
  return isFirstOnLine(source, offset) && hasAttributesOnOwnLines(source)
    ? insertLinesAbove(source, offset, [attribute])
    : insertText(source, offset, `${attribute} `);
}

/** Makes a private or fileprivate declaration, or its setter, internal. A private extension around it becomes internal too. */
export function makeInternal({ source, declaration }: DeclarationInFile): TextEdit[] {
  // A member without an access modifier inherits the access level of its extension.
  const needsModifier = declaration.extension?.modifiers.some(
    ({ name }) => name === "public" || name === "package",
  );
  return [...declaration.modifiers, ...(declaration.extension?.modifiers ?? [])]
    .filter(isPrivateModifier)
    .map((modifier) =>
      needsModifier && modifier.argument === undefined
        ? { source, range: { start: modifier.start, end: modifier.end }, newText: "internal" }
        : removeModifier(source, modifier),
    );
}

/** Changes the type of the parameter `name` from `any protocol` or `protocol` to `some protocol`. */
export function makeParameterOpaque(
  { source, declaration }: DeclarationInFile,
  name: string,
  protocol: string,
): TextEdit | undefined {
  const list = source.tokens;
  let open = list.findIndex(declaration.keywordOffset);
  while (open < list.tokens.length && list.getText(open) !== "(") open = skipGenericClause(list, open) + 1;
  for (let index = open + 1; index < list.skipBrackets(open); index = list.skipBrackets(index) + 1) {
    if (stripBackticks(list.getText(index)) !== name || list.getText(index + 1) !== ":") continue;
    const [first, second] = list.tokens.slice(index + 2, index + 4);
    const type = first?.text === "any" ? second : first;
    if (first && type && source.text.startsWith(protocol, type.start))
      return { source, range: { start: first.start, end: type.start }, newText: "some " };
  }
  return undefined;
}
