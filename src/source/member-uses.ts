// Finds the uses of members on one receiver, such as `sink.write` and `sink[0]`, in the tokens of a Swift file.
import { stripBackticks } from "../../grammar/swift/types.ts";
import type { Location } from "../model/location.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";

interface MemberUse {
  /** The member's base name, or `subscript`. */
  name: string;
  location: Location;
}

const isChainOperator = (text: string): boolean => /^[.?!]+$/.test(text);

/**
 * Returns the names in the receiver of the member at token `index`, such as `a.b` for `self.a?.b.member`. Returns an
 * empty string if that token is not a member or a subscript of a named receiver.
 */
function getReceiver(list: TokenList, index: number): string {
  const isMember = list.tokens[index]?.kind === "word" && list.getText(index - 1).endsWith(".");
  if (!isMember && list.getText(index) !== "[") return "";
  const names: string[] = [];
  // A `.` can start a line, so it need not be attached to the token before it.
  for (let next = index; list.isAttached(next) || list.getText(next) === "."; next--) {
    const text = list.getText(next - 1);
    if (list.tokens[next - 1]?.kind === "word") names.unshift(text);
    else if (!isChainOperator(text)) break;
  }
  return (names[0] === "self" && names.length > 1 ? names.slice(1) : names).join(".");
}

/**
 * Returns the member use at `location`, followed by the later uses with the same receiver in the enclosing
 * declaration or top-level code. Returns an empty array if there is no member use at `location`.
 */
export function listUsesOnSameReceiver(source: SwiftSource, location: Location): MemberUse[] {
  const list = source.tokens;
  const offset = source.lines.getOffset(location);
  const firstIndex = list.findIndex(offset);
  const receiver = list.tokens[firstIndex]?.start === offset ? getReceiver(list, firstIndex) : "";
  if (receiver === "") return [];
  const declaration = source.findEnclosingDeclaration(offset);
  const isTopLevelVariable = declaration?.owner === "" && ["let", "var"].includes(declaration.keyword);
  const endOffset = declaration && !isTopLevelVariable ? declaration.end : source.text.length;
  return list
    .getTokensIn({ start: offset, end: endOffset })
    .flatMap(({ text, start }, index) =>
      getReceiver(list, firstIndex + index) === receiver
        ? { name: text === "[" ? "subscript" : stripBackticks(text), location: source.getLocation(start) }
        : [],
    );
}
