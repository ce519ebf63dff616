import type { SourceToken } from "../../grammar/source/tokens.ts";
import { countAtMost } from "../base/grouping.ts";
import { LineIndex } from "./line-index.ts";

/** A range of offsets in one file. `end` is exclusive. */
export interface SourceRange {
  start: number;
  end: number;
}

const CLOSING_BRACKETS: Record<string, string | undefined> = { "(": ")", "[": "]", "{": "}" };

/** Returns the bracket that closes a token, or undefined. The last character decides, so `\(` is closed by `)`. */
const getClosingBracket = ({ kind, text }: SourceToken): string | undefined =>
  kind === "punctuation" ? CLOSING_BRACKETS[text.slice(-1)] : undefined;

export const isClosingBracket = ({ kind, text }: SourceToken): boolean =>
  kind === "punctuation" && ")]}".includes(text);

/** The tokens of one Swift or C++ file, with its brackets matched and its conditional branches located. */
export class TokenList {
  /** The tokens other than comments, directives and the conditions of directives. */
  readonly tokens: SourceToken[] = [];
  readonly comments: SourceToken[] = [];
  readonly directives: SourceToken[] = [];
  /** The body of each `#if`, `#elseif` and `#else`, in order of `start`. */
  readonly branches: SourceRange[] = [];
  readonly lines: LineIndex;
  private readonly starts: number[];
  private readonly directiveStarts: number[] = [];
  private readonly closingIndexes = new Map<number, number>();
  readonly text: string;

  constructor(text: string, allTokens: SourceToken[]) {
    this.text = text;
    this.lines = new LineIndex(text);
    let openBrackets: number[] = [];
    const conditionals: { branch: SourceRange; openBrackets: number[] }[] = [];
    /** The last token of the directive that is being read, and the depth of its parentheses. */
    let condition: { last: SourceToken; depth: number } | undefined;
    for (const token of allTokens) {
      if (token.kind === "comment") {
        this.comments.push(token);
      } else if (token.kind === "directive") {
        this.directives.push(token);
        this.directiveStarts.push(token.start);
        const name = token.text.slice(1).trimStart();
        const previous = name.startsWith("el") || name.startsWith("endif") ? conditionals.pop() : undefined;
        if (previous) previous.branch.end = token.start;
        // In C++, each branch may open the same bracket.
        if (previous && name.startsWith("el")) openBrackets = previous.openBrackets;
        if (name.startsWith("if") || name.startsWith("el")) {
          const branch = { start: token.end, end: text.length };
          this.branches.push(branch);
          conditionals.push({ branch, openBrackets: [...openBrackets] });
        }
        condition = name === "if" || name === "elseif" ? { last: token, depth: 0 } : undefined;
      } else if (condition && this.isInCondition(condition, token)) {
        condition.depth += Number(token.text === "(") - Number(token.text === ")");
        condition.last = token;
      } else {
        condition = undefined;
        this.matchBracket(token, openBrackets);
        this.tokens.push(token);
      }
    }
    this.starts = this.tokens.map(({ start }) => start);
  }

  /** Returns the text of the token at `index`, or "" if there is none or it is part of a literal. */
  getText(index: number): string {
    const token = this.tokens[index];
    return !token || token.kind === "string" || token.kind === "regex" ? "" : token.text;
  }

  /** Returns the index of the first token that starts at or after `offset`. */
  findIndex(offset: number): number {
    return countAtMost(this.starts, offset - 1);
  }

  getTokensIn({ start, end }: SourceRange): SourceToken[] {
    return this.tokens.slice(this.findIndex(start), this.findIndex(end));
  }

  /** Returns the index of the bracket that closes the token at `index`, or `index` if it opens none. */
  skipBrackets(index: number): number {
    return this.closingIndexes.get(index) ?? index;
  }

  /** Whether a line break separates the token at `index` from the one before it. */
  startsLine(index: number): boolean {
    const [previous, token] = [this.tokens[index - 1], this.tokens[index]];
    return !previous || !token || this.hasLineBreak(previous, token);
  }

  /** Whether nothing separates the token at `index` from the one before it. */
  isAttached(index: number): boolean {
    return index > 0 && this.tokens[index - 1]?.end === this.tokens[index]?.start;
  }

  hasDirectiveIn({ start, end }: SourceRange): boolean {
    return countAtMost(this.directiveStarts, end - 1) > countAtMost(this.directiveStarts, start - 1);
  }

  private hasLineBreak(previous: SourceToken, token: SourceToken): boolean {
    return /[\r\n]/.test(this.text.slice(previous.end, token.start));
  }

  private isInCondition({ last, depth }: { last: SourceToken; depth: number }, token: SourceToken): boolean {
    const isLogical = ({ text }: SourceToken): boolean => text === "&&" || text === "||";
    return depth > 0 || isLogical(last) || isLogical(token) || !this.hasLineBreak(last, token);
  }

  private matchBracket(token: SourceToken, openBrackets: number[]): void {
    const index = this.tokens.length;
    const openIndex = openBrackets.at(-1) ?? -1;
    const opening = this.tokens[openIndex];
    if (getClosingBracket(token) !== undefined) {
      openBrackets.push(index);
    } else if (opening && isClosingBracket(token) && getClosingBracket(opening) === token.text) {
      this.closingIndexes.set(openIndex, index);
      openBrackets.pop();
    }
  }
}
