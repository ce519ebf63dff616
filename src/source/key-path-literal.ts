// Reads key path literals, and writes the closures that are equivalent to them.
import { getTypeArguments } from "../../grammar/swift/types.ts";
import { skipGenericClause } from "./statements.ts";
import { isClosingBracket, type TokenList } from "./token-list.ts";
import { getSpanText, type TokenSpan } from "./token-spans.ts";

export interface KeyPathLiteral extends TokenSpan {
  /** The root type, or empty if the literal omits it. */
  root: string;
  /** The components as they follow a value, such as `.sizes[0]`. Undefined if a closure cannot have them. */
  components: string | undefined;
}

/** Returns the index after the root type that starts at `index`. By convention, only a type's name is capitalized. */
function skipRootType(list: TokenList, index: number, last: number): number {
  if (list.getText(index).startsWith(".")) return index;
  const next = skipGenericClause(list, index + 1) + 1;
  const end = next > index + 2 ? next : list.skipBrackets(index) + 1;
  const isNested = end + 1 < last && list.getText(end) === "." && /^\p{Lu}/u.test(list.getText(end + 1));
  return isNested ? skipRootType(list, end + 1, last) : end;
}

/** Returns the key path literal, such as `\.sizes[0]`, whose backslash is the token at `first`. */
export function readKeyPathLiteral(list: TokenList, first: number): KeyPathLiteral | undefined {
  if (list.getText(first) !== "\\") return undefined;
  let last = first;
  for (;;) {
    const next = list.tokens[last + 1];
    if (!next || !list.isAttached(last + 1) || isClosingBracket(next) || /^[,;:{]$/.test(next.text)) break;
    last = list.skipBrackets(skipGenericClause(list, last + 1));
  }
  const rootEnd = skipRootType(list, first + 1, last);
  const root = rootEnd > first + 1 ? getSpanText(list, { first: first + 1, last: rootEnd - 1 }) : "";
  const text = getSpanText(list, { first: rootEnd, last });
  // A closure would repeat a call in a subscript's argument, and has its own `$0`.
  const isConvertible =
    rootEnd <= last &&
    !list.tokens
      .slice(rootEnd, last)
      .some((token) => token.kind !== "string" && /^\$\d|[({]$/.test(token.text));
  return {
    first,
    last,
    root,
    components: isConvertible ? text.replace(/^\.(?=[[?!])|^\.self$/, "") : undefined,
  };
}

/** Returns the closure that is equivalent to `literal`. With `keepsRoot`, its parameter has the literal's root type. */
export function formatKeyPathClosure(
  { root, components }: KeyPathLiteral,
  keepsRoot = false,
): string | undefined {
  if (components === undefined) return undefined;
  return keepsRoot && root ? `{ (root: ${root}) in root${components} }` : `{ $0${components} }`;
}

/** Returns `(Root) -> Value` for the type `KeyPath<Root, Value>`, and undefined for any other type. */
export function formatClosureType(type: string): string | undefined {
  const [root, value] = /^KeyPath<.*>$/s.test(type) ? getTypeArguments(type) : [];
  return root && value ? `(${root}) -> ${value}` : undefined;
}
