// Resolves a name in Swift source to its variable or parameter, from the tokens alone.
import { findOpenBracket } from "./blocks.ts";
import { listParameters, type TypedName } from "./parameter-list.ts";
import { findDeclaredType, findInitialValue } from "./signature-spans.ts";
import { findStatementEnd } from "./statements.ts";
import type { DeclarationInFile, SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";
import type { TokenSpan } from "./token-spans.ts";

/** A variable with its declaration, or a parameter with the declaration of its function. */
export interface Binding extends DeclarationInFile, TypedName {
  parameterIndex: number | undefined;
}

/** Returns the indexes of the opening braces around the token at `index`, innermost first. */
export function listEnclosingBraces(list: TokenList, index: number): number[] {
  const braces: number[] = [];
  for (let current = findOpenBracket(list, index); current >= 0; current = findOpenBracket(list, current))
    if (list.getText(current) === "{") braces.push(current);
  return braces;
}

/** Returns the tokens of the block that contains a declaration, or of its whole file. */
export function getScope({ source: { tokens: list }, declaration }: DeclarationInFile): TokenSpan {
  const [brace] = listEnclosingBraces(list, list.findIndex(declaration.start));
  return { first: brace ?? 0, last: brace === undefined ? list.tokens.length - 1 : list.skipBrackets(brace) };
}

export const getVariableBinding = (variable: DeclarationInFile): Binding => ({
  ...variable,
  name: variable.declaration.name,
  type: findDeclaredType(variable),
  value: findInitialValue(variable),
  parameterIndex: undefined,
});

export const listParameterBindings = (owner: DeclarationInFile): Binding[] =>
  listParameters(owner).map((parameter, parameterIndex) => ({ ...owner, ...parameter, parameterIndex }));

/** Whether a `for` pattern or a closure's parameter list around the token at `index` may bind its name. */
function mayBeBoundByPattern(list: TokenList, index: number, declarationIndex: number): boolean {
  for (let current = declarationIndex; current < index; current++) {
    if (list.getText(current) !== "in") continue;
    let first = current;
    while (first > declarationIndex && !/^(?:for|\{)$/.test(list.getText(first))) first--;
    const hasName = list.tokens.slice(first, current).some(({ text }) => text === list.getText(index));
    if (hasName && findStatementEnd(list, first) > index) return true;
  }
  return false;
}

/** Returns the innermost variable or parameter of `source` that the name at the token `index` refers to. */
export function findBinding(source: SwiftSource, index: number): Binding | undefined {
  const list = source.tokens;
  const [name, offset] = [list.getText(index), list.tokens[index]?.start ?? 0];
  const bindings = source.declarations.flatMap((declaration) => {
    const { keyword, owner, start, end } = declaration;
    const isInside = start <= offset && offset < end;
    if (keyword !== "let" && keyword !== "var")
      return (isInside ? listParameterBindings({ source, declaration }) : [])
        .filter((binding) => binding.name === name)
        .map((binding) => ({ binding, scopeIndex: list.findIndex(start) }));
    if (declaration.name !== name || isInside || (owner === undefined && start > offset)) return [];
    const { first, last } = getScope({ source, declaration });
    return first <= index && index <= last
      ? { binding: getVariableBinding({ source, declaration }), scopeIndex: first }
      : [];
  });
  const innermost = bindings.toSorted((a, b) => a.scopeIndex - b.scopeIndex).at(-1);
  return innermost && !mayBeBoundByPattern(list, index, innermost.scopeIndex) ? innermost.binding : undefined;
}

/** Returns the indexes of the tokens in `scope` that spell `name`, other than in a declaration. */
export function listUses(list: TokenList, name: string, { first, last }: TokenSpan): number[] {
  const uses: number[] = [];
  for (let index = first; index <= last; index++)
    if (list.getText(index) === name && !/^(?:let|var|func)$/.test(list.getText(index - 1))) uses.push(index);
  return uses;
}

/** Returns the right side of the assignment to the name at `index`, or undefined if that is no assignment. */
export function findAssignedValue(list: TokenList, index: number): TokenSpan | undefined {
  if (list.getText(index + 1) !== "=" && list.getText(index + 1) !== "+=") return undefined;
  const lastIndex = findStatementEnd(list, index);
  return { first: index + 2, last: lastIndex - Number(list.getText(lastIndex) === ";") };
}
