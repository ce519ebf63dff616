// Moves the body of a function to a new private function, which the original then calls.
import type { Parameter } from "../../grammar/swift/syntax.ts";
import { getIndentation, getLineBreak, formatLines, insertText } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";
import type { DeclarationInFile } from "./swift-source.ts";

/** Returns the argument that passes `parameter` on, or undefined if it cannot be forwarded. */
function formatArgument({ label, name, type }: Parameter): string | undefined {
  if (name === "_" || type.endsWith("...") || type.includes("@autoclosure")) return undefined;
  return `${label === "_" ? "" : `${label}: `}${type.startsWith("inout ") ? "&" : ""}${name}`;
}

/**
 * Returns the edit that makes `newName` the function with the body of `syntax`, or undefined if its arguments cannot be
 * forwarded. `tail` is the text after its parameter list.
 */
export function extractBody(
  { source, declaration }: DeclarationInFile,
  { parameters = [], tail }: { parameters: Parameter[] | undefined; tail: string },
  newName: string,
  attribute: string,
): TextEdit | undefined {
  const callArguments = parameters.map(formatArgument);
  const list = source.tokens;
  const nameToken = list.tokens[list.findIndex(declaration.keywordOffset) + 1];
  const braceOffset = source.findSignatureEnd(declaration);
  const isNameUsed = source.listNames({ start: 0, end: source.text.length }).has(newName);
  if (
    declaration.keyword !== "func" ||
    nameToken?.kind !== "word" ||
    callArguments.includes(undefined) ||
    isNameUsed
  )
    return undefined;
  const [effects = "", result] = tail.split("->");
  const prefix = `${result === undefined ? "" : "return "}${/throws/.test(effects) ? "try " : ""}${/async/.test(effects) ? "await " : ""}`;
  const modifiers = declaration.modifiers.flatMap(({ name }) =>
    /^(?:static|class|mutating|nonisolated)$/.test(name) ? `${name.replace("class", "static")} ` : [],
  );
  const indentation = getIndentation(source, declaration.keywordOffset);
  const header = `private ${modifiers.join("")}func ${newName}${source.text.slice(nameToken.end, braceOffset)}`;
  const lines = [`\t${prefix}${newName}(${callArguments.join(", ")})`, "}", "", attribute];
  const lineBreak = getLineBreak(source);
  return insertText(
    source,
    braceOffset,
    `{${lineBreak}${formatLines(source, lines, indentation)}${lineBreak}${indentation}${header}`,
  );
}
