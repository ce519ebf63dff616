// Creates the fix that converts a constant error to `any Error` once, in a `static let`.
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import { getUnqualifiedName } from "../../analysis/indexed-build.ts";
import { appendMember } from "../../source/formatting.ts";
import { getSpanText, replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import type { TokenList } from "../../source/token-list.ts";
import type { ConstructSite } from "./construct-groups.ts";
import { findEnclosingCode } from "./enclosing-code.ts";
import { createSafeFix, type Effect, type Fix } from "./fix.ts";

/** An expression such as `Failure.closed` or `Timeout()`. The type's name ends at `typeEndIndex`. */
interface ErrorExpression extends TokenSpan {
  typeEndIndex: number;
}

/** Returns the expression around the token at `index`, if it constructs the error of `site` from literals alone. */
function findErrorExpression(
  list: TokenList,
  index: number,
  { construct }: ConstructSite<"error-box">,
): ErrorExpression | undefined {
  let [startIndex, lastIndex] = [index, index];
  while (list.getText(startIndex - 1) === ".") startIndex -= 2;
  while (list.getText(lastIndex + 1) === "." && list.isAttached(lastIndex + 1)) lastIndex += 2;
  const typeEndIndex = construct.enumCase === undefined ? lastIndex + 1 : lastIndex - 1;
  const endIndex =
    (list.getText(lastIndex + 1) === "(" && list.isAttached(lastIndex + 1)
      ? list.skipBrackets(lastIndex + 1)
      : lastIndex) + 1;
  const hasOnlyLiterals = list.tokens
    .slice(lastIndex + 2, endIndex - 1)
    .every(
      ({ kind, text }, offset) =>
        kind === "string" ||
        /^(?:\d.*|true|false|[,:])$/.test(text) ||
        list.getText(lastIndex + offset + 3) === ":",
    );
  const isMatch =
    list.getText(typeEndIndex - 1) === getUnqualifiedName(construct.type) &&
    (construct.enumCase === undefined
      ? endIndex > lastIndex + 1
      : list.getText(lastIndex) === construct.enumCase);
  return isMatch && hasOnlyLiterals ? { first: startIndex, last: endIndex - 1, typeEndIndex } : undefined;
}

/** Returns the fix for the conversions `sites` of one error, which declares the property `name` in the error's type. */
export function listStoredErrorFixes(
  sites: ConstructSite<"error-box">[],
  name: string,
  { written, allCode }: AnalysisSnapshot,
): Fix[] {
  const uses = sites.flatMap((site) => {
    const { location } = site;
    const source = location && written.program.sources.get(location.file);
    if (!source) return [];
    const [list, offset] = [source.tokens, source.lines.getOffset(location)];
    const expression = findErrorExpression(list, list.findIndex(offset), site);
    const declaration = findEnclosingCode(source, offset);
    const isInlinable = declaration.modifiers.some((modifier) =>
      /^@(?:inlinable|_transparent|_alwaysEmitIntoClient)$/.test(modifier.name),
    );
    const isConditional = list.branches.some(({ start, end }) => start <= offset && offset < end);
    if (!expression || isInlinable || isConditional) return [];
    return {
      site,
      source,
      declaration,
      expression,
      suffix: getSpanText(list, { ...expression, first: expression.typeEndIndex }),
    };
  });
  const [first] = uses;
  if (!first || first.suffix.includes("\n")) return [];
  const {
    construct,
    sourceFunction: { module },
  } = first.site;
  const type = written.findUserType(construct.type, module);
  const syntax = type?.module.name === module ? written.findTypeSyntax(type) : undefined;
  // An object has an identity, and a generic type cannot have a stored static property.
  if (!syntax || syntax.declaration.keyword === "class" || construct.type.includes("<")) return [];
  let base = name;
  for (let count = 2; allCode.sources.some(({ text }) => text.includes(base)); count++)
    base = `${name}${count}`;
  const isErrorShadowed = allCode.sources.some(({ text }) =>
    /\b(?:enum|struct|class|typealias|associatedtype) Error\b/.test(text),
  );
  const memberEdit = appendMember(syntax.source, syntax.declaration.end, [
    `static let ${base}: any ${isErrorShadowed ? "Swift." : ""}Error = ${construct.type}${first.suffix}`,
  ]);
  const effects = uses
    .filter(({ suffix, site }) => suffix === first.suffix && site.sourceFunction.module === module)
    .map(({ source, declaration, expression }): Effect => ({
      kind: "stored-error",
      source,
      declaration,
      module,
      owner: declaration.owner ?? "",
      isExported: false,
      edits: [memberEdit, replaceSpan(source, { ...expression, first: expression.typeEndIndex }, `.${base}`)],
      addedVariable: { owner: construct.type, base },
    }));
  // Threads that share one box contend for its reference count.
  return [
    createSafeFix(`Store ${construct.type}${first.suffix} in a static let`, effects, { needsTiming: true }),
  ];
}
