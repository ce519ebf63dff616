// Edits the declaration of a target in a package manifest.
import { getIndentation, getLineBreak, insertText, isFirstOnLine } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";

/** The arguments of `.target` that must follow `swiftSettings`. */
const LATER_LABELS = new Set(["linkerSettings", "plugins"]);

/** The token indexes of one labeled argument. `lastIndex` is that of the last token of its value. */
interface Argument {
  label: string;
  firstIndex: number;
  lastIndex: number;
}

function listArguments(list: TokenList, openIndex: number): Argument[] {
  const callArguments: Argument[] = [];
  let current: Argument | undefined;
  for (
    let index = openIndex + 1;
    index < list.skipBrackets(openIndex);
    index = list.skipBrackets(index) + 1
  ) {
    if (list.getText(index) === ",") current = undefined;
    else if (current) current.lastIndex = list.skipBrackets(index);
    else callArguments.push((current = { label: list.getText(index), firstIndex: index, lastIndex: index }));
  }
  return callArguments;
}

/** Returns the arguments of the call that declares the library target `name`. A dependency has the same form. */
function findTargetArguments({ tokens: list, text }: SwiftSource, name: string): Argument[] | undefined {
  for (let index = 0; index < list.tokens.length; index++) {
    const isTarget = /^(?:target|executableTarget|testTarget|macro|plugin)$/.test(list.getText(index));
    if (!isTarget || list.getText(index - 1) !== "." || list.getText(index + 1) !== "(") continue;
    const callArguments = listArguments(list, index + 1);
    const { firstIndex = 0, lastIndex = 0 } = callArguments[0] ?? {};
    const value = text.slice(list.tokens[firstIndex + 2]?.start, list.tokens[lastIndex]?.end);
    if (list.getText(index) === "target" && value.replace(/[^\p{L}\p{N}"]/gu, "_") === `"${name}"`)
      return callArguments;
    index = list.skipBrackets(index + 1);
  }
  return undefined;
}

/** Adds `setting` to the `swiftSettings` of the target of the module `moduleName`, if `source` declares it literally. */
export function addSwiftSetting(
  source: SwiftSource,
  moduleName: string,
  setting: string,
): TextEdit | undefined {
  const list = source.tokens;
  const callArguments = findTargetArguments(source, moduleName);
  const previous = callArguments?.findLast(({ label }) => !LATER_LABELS.has(label));
  if (!previous) return undefined;
  const getToken = (index: number): { start: number; end: number } =>
    list.tokens[index] ?? { start: 0, end: 0 };
  const getSeparator = (index: number): string =>
    isFirstOnLine(source, getToken(index).start)
      ? getLineBreak(source) + getIndentation(source, getToken(index).start)
      : " ";
  const { label, firstIndex, lastIndex } = previous;
  if (label !== "swiftSettings")
    return insertText(
      source,
      getToken(lastIndex).end,
      `,${getSeparator(firstIndex)}swiftSettings: [${setting}]`,
    );
  const valueIndex = firstIndex + 2;
  if (list.getText(valueIndex) !== "[" || list.skipBrackets(valueIndex) !== lastIndex)
    return insertText(source, getToken(lastIndex).end, ` + [${setting}]`);
  const separator = valueIndex + 1 === lastIndex ? "" : `,${getSeparator(valueIndex + 1)}`;
  return insertText(source, getToken(valueIndex + 1).start, setting + separator);
}
