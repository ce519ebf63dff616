// Finds the `// sil-dispatch: require static` comments of a file, and the function below each.
import { findToken } from "./blocks.ts";
import { findCommentDirectives, tokenizeFile } from "./comment-directives.ts";
import { findDeclarations, type SourceDeclaration } from "./declarations.ts";
import type { Position } from "./line-index.ts";
import { createWordSet, findStatementEnd, listPrefixes } from "./statements.ts";
import type { TokenList } from "./token-list.ts";

export interface RequirementComment extends Position {
  /** The comment's text after `sil-dispatch:`. */
  text: string;
  /** The last line of the function. */
  lastLine: number;
  error: "misspelled" | "no-function" | undefined;
  /** The lines of the innermost `#if` branch around the comment. */
  branch: { line: number; endLine: number } | undefined;
}

const REQUIREMENT = /^require\s+static(?![\w-])/;
const ATTEMPTED_REQUIREMENT = /^(?!allow\b)(?:req|.*\bstatic)/i;
const FUNCTION_KEYWORDS = createWordSet("func init deinit subscript var");
const ACCESSORS = createWordSet("get set willSet didSet _read _modify read modify");
const CXX_NON_FUNCTIONS = createWordSet(
  "class struct union enum namespace if for while switch do try return",
);

/** Whether the Swift code that starts at the token `index` is a function, a computed property or an accessor. */
function isSwiftFunction(list: TokenList, index: number, declarations: SourceDeclaration[]): boolean {
  const offset = list.tokens[index]?.start ?? Infinity;
  const declaration = declarations.find(
    ({ start, keywordOffset }) => start <= offset && offset <= keywordOffset,
  );
  const keywordIndex = listPrefixes(list, index).at(-1)?.end ?? index;
  const nameIndex = keywordIndex + Number(/^(?:non)?mutating$/.test(list.getText(keywordIndex)));
  if (declaration ? !FUNCTION_KEYWORDS.has(declaration.keyword) : !ACCESSORS.has(list.getText(nameIndex)))
    return false;
  const body = findToken(list, keywordIndex, declaration?.keyword === "var" ? ["{", "="] : ["{"]) ?? Infinity;
  return list.getText(body) === "{" && body <= findStatementEnd(list, index);
}

/** Whether the C++ code that starts at the token `index` is the definition of a function. */
function isCxxFunction(list: TokenList, index: number): boolean {
  const parameters = findToken(list, index, ["(", "{", ";"]) ?? -1;
  return (
    !CXX_NON_FUNCTIONS.has(list.getText(index)) &&
    list.getText(parameters) === "(" &&
    list.getText(findToken(list, parameters, ["{", ";"]) ?? -1) === "{"
  );
}

/** The extension of `file` selects Swift or C++. */
export function findRequirementComments(file: string, sourceText: string): RequirementComment[] {
  const directives = findCommentDirectives(file, sourceText).filter(({ text }) =>
    ATTEMPTED_REQUIREMENT.test(text),
  );
  if (directives.length === 0) return [];
  const list = tokenizeFile(file, sourceText);
  const declarations = file.endsWith(".swift") ? findDeclarations(list) : undefined;
  return directives.map((directive) => {
    const offset = list.lines.getOffset(directive);
    const index = list.findIndex(offset);
    const isAboveFunction =
      directive.lastLine > directive.line &&
      (declarations ? isSwiftFunction(list, index, declarations) : isCxxFunction(list, index));
    const branch = list.branches.findLast(({ start, end }) => start <= offset && offset < end);
    return {
      ...directive,
      error: !REQUIREMENT.test(directive.text) ? "misspelled" : isAboveFunction ? undefined : "no-function",
      branch: branch && {
        line: list.lines.getLineNumber(branch.start),
        endLine: list.lines.getLineNumber(branch.end),
      },
    };
  });
}
