// Rewrites a `switch` as a series of `if`s, so that each of its casts can have its own operand.
import {
  findEnclosingStatement,
  findToken,
  getTokenRange,
  listStatements,
  type Statement,
} from "./blocks.ts";
import { getSourceText, listCasts, type SourceCast } from "./expressions.ts";
import { formatLines, getIndentation, isFirstOnLine } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";
import { createWordSet } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { SourceRange } from "./token-list.ts";

const BREAKABLE_KEYWORDS = createWordSet("for while repeat switch");
const CONTROL_KEYWORDS = new Set([...BREAKABLE_KEYWORDS, "if", "guard", "do", "defer"]);

export interface SwitchRewrite {
  /** A name for the subject, which is then evaluated once into a constant. Undefined if it can be read repeatedly. */
  subjectName: string | undefined;
  /** Returns the operand for the cast of a pattern. Undefined keeps the pattern, in an `if case`. */
  getOperand(cast: SourceCast, subject: string): string | undefined;
}

interface Clause {
  label: Statement;
  body: Statement[];
  /** The body with its comments. */
  bodyRange: SourceRange;
}

function listClauses({ tokens: list }: SwiftSource, bodyIndex: number): Clause[] {
  const clauses: Clause[] = [];
  const end = list.tokens[list.skipBrackets(bodyIndex)]?.start ?? 0;
  for (const statement of listStatements(list, bodyIndex)) {
    const previous = clauses.at(-1);
    if (["case", "default"].includes(statement.keyword)) {
      if (previous) previous.bodyRange.end = statement.start;
      clauses.push({ label: statement, body: [], bodyRange: { start: statement.end, end } });
    } else previous?.body.push(statement);
  }
  return clauses;
}

const isEmptyClause = ({ body: [first, second] }: Clause): boolean =>
  !second && first?.keyword === "break" && first.lastIndex === first.firstIndex;

/** Whether the body of `clause` has a `break` or a `fallthrough` that belongs to its `switch`. */
function hasJump(source: SwiftSource, clause: Clause): boolean {
  const isNested = (offset: number): boolean => {
    const { blockIndex = -1 } = findEnclosingStatement(source, offset) ?? {};
    const brace = source.tokens.tokens[blockIndex];
    if (!brace || blockIndex === clause.label.blockIndex) return false;
    return (
      BREAKABLE_KEYWORDS.has(findEnclosingStatement(source, brace.start)?.keyword ?? "") ||
      isNested(brace.start)
    );
  };
  return source.tokens
    .getTokensIn(clause.bodyRange)
    .some(
      ({ kind, text, start }) => kind === "word" && /^(?:break|fallthrough)$/.test(text) && !isNested(start),
    );
}

/** Returns the conditions of an `if` that are equivalent to a `case` label, or undefined if there are none. */
function convertLabel(
  source: SwiftSource,
  label: Statement,
  subject: string,
  rewrite: SwitchRewrite,
): string | undefined {
  const list = source.tokens;
  const casts = listCasts(source, label);
  const tests: { text: string; isBoolean: boolean }[] = [];
  let endIndex = label.firstIndex;
  do {
    const firstIndex = endIndex + 1;
    endIndex = findToken(list, firstIndex, [",", "where", ":"]) ?? label.lastIndex;
    const range = getTokenRange(list, firstIndex, endIndex - 1);
    const cast = casts.find(({ start, end }) => start === range.start && end === range.end);
    const binding = cast && source.text.slice(cast.start, cast.operatorRange.start).trim();
    const isSimple = cast && /^(?:_?|(?:let|var) [^\s(]+)$/.test(binding ?? "");
    const operand = isSimple ? rewrite.getOperand(cast, subject) : undefined;
    const isBoolean = operand !== undefined && (binding === "" || binding === "_");
    const text =
      cast && operand !== undefined
        ? `${isBoolean ? `${operand} is` : `${binding} = ${operand} as?`} ${getSourceText(source, cast.target)}`
        : `case ${getSourceText(source, range)} = ${subject}`;
    tests.push({ text, isBoolean });
  } while (list.getText(endIndex) === ",");
  const hasWhere = list.getText(endIndex) === "where";
  // A `where` applies to one pattern of a list, and an `if` cannot have a trailing closure.
  if (tests.length > 1 && (hasWhere || !tests.every(({ isBoolean }) => isBoolean))) return undefined;
  if (hasWhere && findToken(list, endIndex, [",", "{", ":"]) !== label.lastIndex) return undefined;
  const guard = hasWhere
    ? `, ${getSourceText(source, getTokenRange(list, endIndex + 1, label.lastIndex - 1))}`
    : "";
  return tests.map(({ text }) => text).join(" || ") + guard;
}

/** Returns the body of `clause` as `formatLines` takes it, one level deep. */
function listBodyLines(source: SwiftSource, clause: Clause): string[] {
  const [first] = clause.body;
  const margin = getIndentation(source, first?.start ?? 0);
  const lines = getSourceText(source, clause.bodyRange).trim().replace(/;$/, "").split(/\r?\n/);
  return lines
    .filter((line) => !isEmptyClause(clause) || line.trim() !== "break")
    .map(
      (line) => line.trim() && `\t${line.startsWith(margin) ? line.slice(margin.length) : line.trimStart()}`,
    );
}

/**
 * Returns the text that precedes the first `if` once a `let` precedes the statement, which ends an implicit return.
 * Undefined if a `let` cannot precede it.
 */
function getStatementPrefix(
  source: SwiftSource,
  statement: Statement,
  clauses: Clause[],
): string | undefined {
  const list = source.tokens;
  if (statement.keyword !== "switch" || !isFirstOnLine(source, statement.start)) return undefined;
  const brace = list.tokens[statement.blockIndex];
  const mayBeExpression =
    listStatements(list, statement.blockIndex).length === 1 &&
    clauses.every(({ body: [first, second] }) => !second && !/^(?:return|break)$/.test(first?.keyword ?? ""));
  if (!brace || !mayBeExpression) return "";
  const declaration = source.findEnclosingDeclaration(brace.start);
  if (declaration && source.findSignatureEnd(declaration) === brace.start) {
    const signature = list.findIndex(declaration.keywordOffset);
    const hasResult =
      declaration.keyword === "var" || list.getText(findToken(list, signature, ["->", "{"]) ?? -1) === "->";
    return hasResult ? "return " : "";
  }
  return CONTROL_KEYWORDS.has(findEnclosingStatement(source, brace.start)?.keyword ?? "") ? "" : undefined;
}

/** Returns the edit that rewrites the `switch` on `subjectRange`, or undefined if `if`s cannot express it. */
export function rewriteSwitch(
  source: SwiftSource,
  subjectRange: SourceRange,
  rewrite: SwitchRewrite,
): TextEdit | undefined {
  const list = source.tokens;
  const [switchIndex, bodyIndex] = [list.findIndex(subjectRange.start) - 1, list.findIndex(subjectRange.end)];
  const range = getTokenRange(list, switchIndex, list.skipBrackets(bodyIndex));
  const statement = findEnclosingStatement(source, range.start);
  const clauses = listClauses(source, bodyIndex);
  const last = clauses.at(-1);
  const isInBody = ({ start }: SourceRange): boolean =>
    clauses.some(({ bodyRange }) => bodyRange.start <= start && start < bodyRange.end);
  const isLabeled = list.getText(switchIndex - 1) === ":" && statement?.keyword !== "switch";
  if (!statement || isLabeled || last?.label.keyword !== "default") return undefined;
  // Reindenting would change a multiline string literal, and a comment outside a body has no line to move to.
  if (list.hasDirectiveIn(range) || getSourceText(source, range).includes('"""')) return undefined;
  if (
    list.comments.some(
      (comment) => range.start < comment.start && comment.end < range.end && !isInBody(comment),
    )
  )
    return undefined;
  if (clauses.some((clause) => !isEmptyClause(clause) && hasJump(source, clause))) return undefined;
  const { subjectName } = rewrite;
  const subjectText = getSourceText(source, subjectRange);
  const prefix = subjectName === undefined ? "" : getStatementPrefix(source, statement, clauses);
  if (prefix === undefined) return undefined;
  const lines = subjectName === undefined ? [] : [`let ${subjectName} = ${subjectText}`];
  for (const clause of clauses.slice(0, -1)) {
    const condition = convertLabel(source, clause.label, subjectName ?? subjectText, rewrite);
    if (condition === undefined) return undefined;
    lines.push(
      `${clause === clauses[0] ? prefix : "} else "}if ${condition} {`,
      ...listBodyLines(source, clause),
    );
  }
  const defaultLines = listBodyLines(source, last);
  lines.push(...(defaultLines.length > 0 ? ["} else {", ...defaultLines] : []), "}");
  return {
    source,
    range,
    newText: formatLines(source, lines, getIndentation(source, range.start)).trimStart(),
  };
}
