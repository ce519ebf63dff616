// Matches the arguments of a Swift call with the parameters of its callee.
import { findOpenBracket } from "./blocks.ts";
import { listParameterSpans } from "./signature-spans.ts";
import { skipGenericClause } from "./statements.ts";
import type { DeclarationInFile } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";
import { listArgumentSpans, type TokenSpan } from "./token-spans.ts";

/** A parameter or a variable, with its type annotation and its default or initial value. */
export interface TypedName {
  name: string;
  type: TokenSpan | undefined;
  value: TokenSpan | undefined;
}

interface SourceParameter extends TypedName {
  /** The argument label, or `_` if there is none. */
  label: string;
}

export type SourceArgument = ReturnType<typeof listArgumentSpans>[number];

/** Returns the parameters of a function or an initializer, and none for any other declaration. */
export function listParameters(syntax: DeclarationInFile): SourceParameter[] {
  if (syntax.declaration.keyword !== "func" && syntax.declaration.keyword !== "init") return [];
  const list = syntax.source.tokens;
  return listParameterSpans(syntax).map((parameter) => {
    const equalsIndex = parameter.type.last + 1;
    const elements =
      list.getText(equalsIndex) === "=" ? listArgumentSpans(list, findOpenBracket(list, equalsIndex)) : [];
    const last = elements.find((element) => element.last > equalsIndex)?.last;
    return { ...parameter, value: last === undefined ? undefined : { first: equalsIndex + 1, last } };
  });
}

/** Returns the arguments of the call whose callee's name, or whose parenthesis, is at `offset`. */
export function listArguments(list: TokenList, offset: number): SourceArgument[] {
  let index = list.findIndex(offset);
  while (list.getText(index) === "." || list.tokens[index]?.kind === "word") {
    if (list.getText(index + 1) !== "(" && !list.isAttached(index + 1)) return [];
    index = list.getText(index + 1).startsWith("<") ? skipGenericClause(list, index + 1) + 1 : index + 1;
  }
  return list.getText(index) === "(" ? listArgumentSpans(list, index) : [];
}

/** Returns the argument of each parameter, or undefined where the call omits it. */
export function matchArguments(
  parameters: SourceParameter[],
  callArguments: SourceArgument[],
): (SourceArgument | undefined)[] {
  let nextIndex = 0;
  return parameters.map(({ label }) =>
    callArguments[nextIndex]?.label === label ? callArguments[nextIndex++] : undefined,
  );
}
