// Finds the loops, exclusive branches and error paths around each token of a Swift file. They are read from the source
// because the optimizer unrolls, rotates and inlines loops differently after unrelated edits.
import { findToken } from "./blocks.ts";
import { createWordSet, findStatementEnd, isInfixOperator } from "./statements.ts";
import type { TokenList } from "./token-list.ts";

/** One arm of a conditional. Two arms with the same `conditional` never both run in one pass through it. */
interface Branch {
  /** The token index of the `if`, `guard`, `switch` or `?`. */
  conditional: number;
  arm: number;
}

export interface ExecutionContext {
  /** The token index of each loop that repeats the token, outermost first. */
  loops: number[];
  /** The enclosing arms, innermost first. */
  branches: { branch: Branch; outer: ExecutionContext["branches"] } | undefined;
  /** Whether the token runs only on the way to a `throw` or a trap, or in a `catch`. */
  isErrorPath: boolean;
  /** The number of `loops` that remain after a `return`. */
  returnDepth: number;
  /** The number of `loops` that remain after a `break`. */
  breakDepth: number;
}

export type RepeatedParameter = "closure" | "autoclosure";

/** Returns the kind of parameter that the call whose name is at the token `index` runs repeatedly, if there is one. */
type IterationLookup = (index: number) => RepeatedParameter | undefined;

export const TOP_LEVEL: ExecutionContext = {
  loops: [],
  branches: undefined,
  isErrorPath: false,
  returnDepth: 0,
  breakDepth: 0,
};

const TRAPS = createWordSet("fatalError preconditionFailure");
const ASSERTIONS = createWordSet("precondition assert");
const JUMPS = createWordSet("return break continue");
const EXITS = new Set(["throw", ...JUMPS, ...TRAPS]);
const CASE_PREFIXES = createWordSet("if guard while for , .");
const CONDITION_CONTINUATIONS = createWordSet("{ . , where");
/** The library methods whose last argument is a function even if it has no label. */
const TRANSFORMS = createWordSet(
  "map flatMap compactMap filter forEach reduce allSatisfy mapValues compactMapValues",
);
const FUNCTION_LABELS = createWordSet("by where while whereSeparator uniquingKeysWith");

const enterLoop = (context: ExecutionContext, index: number): ExecutionContext => ({
  ...context,
  loops: [...context.loops, index],
  isErrorPath: false,
  breakDepth: context.loops.length,
});

const enterBranch = (context: ExecutionContext, conditional: number, arm: number): ExecutionContext => ({
  ...context,
  branches: { branch: { conditional, arm }, outer: context.branches },
});

/** The context of each token of one file. Ranges are token indexes, with an exclusive end. */
export class ExecutionContexts {
  private readonly contexts: ExecutionContext[] = [];
  /** The context of the closure of each iterating call, by the index of the call's name. */
  private readonly iterations = new Map<number, ExecutionContext>();
  /** The closures that a `let` names. Each is visited after its uses, which decide how often it runs. */
  private readonly namedClosures: { name: string; body: number; end: number; context: ExecutionContext }[] =
    [];
  private readonly list: TokenList;
  private readonly findRepeatedParameter: IterationLookup;

  constructor(list: TokenList, findRepeatedParameter: IterationLookup) {
    this.list = list;
    this.findRepeatedParameter = findRepeatedParameter;
    this.visitRange(0, list.tokens.length, TOP_LEVEL, true);
    for (let closure = this.namedClosures.pop(); closure; closure = this.namedClosures.pop()) {
      const { name, body, end, context } = closure;
      let { loops } = context;
      for (let index = list.skipBrackets(body); index < end; index++)
        if (this.getKeyword(index) === name && this.getContext(index).loops.length > loops.length)
          ({ loops } = this.getContext(index));
      this.visitClosure(body, { ...context, loops });
    }
  }

  getContext(index: number): ExecutionContext {
    return this.contexts[index] ?? TOP_LEVEL;
  }

  /** Returns the context in which the call named at `index` runs its function argument, if the call iterates. */
  getIterationContext(index: number): ExecutionContext | undefined {
    return this.iterations.get(index);
  }

  /** Returns the text at `index`, or "" if it is a member name or an argument label. */
  private getKeyword(index: number): string {
    const { list } = this;
    const isMember = list.getText(index - 1) === "." && !TRAPS.has(list.getText(index));
    return isMember || list.getText(index + 1) === ":" ? "" : list.getText(index);
  }

  private visitRange(start: number, end: number, outer: ExecutionContext, hasStatements = false): void {
    let context = outer;
    for (let index = start; index < end;) {
      this.contexts[index] = context;
      const keyword = hasStatements ? this.getKeyword(index) : "";
      if (keyword === "if" || keyword === "guard") {
        const [next, following] = this.visitConditional(index, end, context);
        [index, context] = [next, following === context ? context : this.leaveLoops(next, end, following)];
      } else
        index = this.visitStatement(keyword, index, end, context) ?? this.visitToken(index, end, context);
    }
  }

  /** Returns the index of the brace that opens the body of the statement at `index`, or `end` if it has none. */
  private findBody(index: number, end: number): number {
    const { list } = this;
    for (let current = index + 1; current < end; current = list.skipBrackets(current) + 1) {
      if (list.getText(current) !== "{") continue;
      const next = list.skipBrackets(current) + 1;
      const isClosure =
        next < end &&
        !list.startsLine(next) &&
        (CONDITION_CONTINUATIONS.has(list.getText(next)) || isInfixOperator(list, next));
      if (!isClosure) return current;
    }
    return end;
  }

  /** Visits the block that opens at `index`, and returns the index after it. */
  private visitBlock(index: number, context: ExecutionContext): number {
    const closingIndex = this.list.skipBrackets(index);
    this.contexts[index] = this.contexts[closingIndex] = context;
    this.visitRange(index + 1, closingIndex, context, true);
    return closingIndex + 1;
  }

  /** Returns the index after the statement at `index`, or undefined if `keyword` starts none that affects a context. */
  private visitStatement(
    keyword: string,
    index: number,
    end: number,
    context: ExecutionContext,
  ): number | undefined {
    const { list } = this;
    const visitToEnd = (start: number, inner: ExecutionContext): number => {
      const statementEnd = Math.max(start + 1, Math.min(end, findStatementEnd(list, start) + 1));
      this.contexts[start] = inner;
      this.visitRange(start + 1, statementEnd, inner);
      return statementEnd;
    };
    switch (keyword) {
      case "for":
        return this.visitFor(index, this.findBody(index, end), context);
      case "while":
      case "catch": {
        const inner = keyword === "while" ? enterLoop(context, index) : { ...context, isErrorPath: true };
        const body = this.findBody(index, end);
        this.visitRange(index + 1, body, inner);
        return this.visitBlock(body, inner);
      }
      case "repeat": {
        if (list.getText(index + 1) !== "{") return undefined;
        const inner = enterLoop(context, index);
        return visitToEnd(this.visitBlock(index + 1, inner), inner);
      }
      case "let": {
        const body = (findToken(list, index, ["=", "{"]) ?? end) + 1;
        const next = list.skipBrackets(body) + 1;
        if (list.getText(body - 1) !== "=" || list.getText(body) !== "{") return undefined;
        if (findStatementEnd(list, index) + 1 - Number(list.getText(next) === ";") !== next) return undefined;
        this.namedClosures.push({ name: list.getText(index + 1), body, end, context });
        return next;
      }
      case "do":
        return list.getText(index + 1) === "{" ? this.visitBlock(index + 1, context) : undefined;
      case "switch":
        return this.visitSwitch(index, this.findBody(index, end), context);
      case "throw":
        return visitToEnd(index, { ...context, isErrorPath: true });
      default:
        return undefined;
    }
  }

  private visitFor(index: number, body: number, context: ExecutionContext): number {
    const { list } = this;
    const sequence = Math.min(body, (findToken(list, index, ["in", "{"]) ?? body) + 1);
    const filter = Math.min(body, findToken(list, sequence, ["where", "{"]) ?? body);
    // A loop over an array literal is a fixed number of statements.
    const isLiteral = list.getText(sequence) === "[" && list.skipBrackets(sequence) + 1 === filter;
    const inner = isLiteral ? { ...context, breakDepth: context.loops.length } : enterLoop(context, index);
    const sequenceEnd = list.getText(filter) === "where" ? filter : body;
    this.visitRange(index + 1, sequence, inner);
    this.visitRange(sequence, sequenceEnd, context);
    this.visitRange(sequenceEnd, body, inner);
    return this.visitBlock(body, inner);
  }

  /** Returns the statement that unconditionally leaves the range, such as `return`, or undefined. */
  private findExit(start: number, end: number): string | undefined {
    for (let index = start; index < end; index = this.list.skipBrackets(index) + 1)
      if (EXITS.has(this.getKeyword(index))) return this.getKeyword(index);
    return undefined;
  }

  private listWords(start: number, end: number): Set<string> {
    return new Set(this.list.tokens.slice(start, end).map(({ text }) => text));
  }

  /** Returns `context` without the loops that the statements of a range always leave. */
  private leaveLoops(start: number, end: number, context: ExecutionContext): ExecutionContext {
    if (context.loops.length === 0 || this.findExit(start, end) === undefined) return context;
    const words = this.listWords(start, end);
    if (words.has("continue")) return context;
    const depth = words.has("break") ? context.breakDepth : context.returnDepth;
    return { ...context, loops: context.loops.slice(0, depth) };
  }

  /** Visits the statements of one arm, and returns whether control never reaches the code after them. */
  private visitArm(start: number, end: number, context: ExecutionContext): boolean {
    const exit = this.findExit(start, end);
    const isError =
      (exit === "throw" || TRAPS.has(exit ?? "")) && this.listWords(start, end).isDisjointFrom(JUMPS);
    this.visitRange(
      start,
      end,
      isError ? { ...context, isErrorPath: true } : this.leaveLoops(start, end, context),
      true,
    );
    return exit !== undefined;
  }

  /** Visits an `if` or a `guard`. Returns the index after it, and the context of the statements that follow it. */
  private visitConditional(
    index: number,
    end: number,
    context: ExecutionContext,
  ): [number, ExecutionContext] {
    const { list } = this;
    const isGuard = list.getText(index) === "guard";
    const body = this.findBody(isGuard ? (findToken(list, index, ["else"]) ?? index) : index, end);
    const next = list.skipBrackets(body) + 1;
    this.visitRange(index + 1, body, context);
    const exits = this.visitArm(body + 1, next - 1, enterBranch(context, index, 0)) || isGuard;
    const otherwise = enterBranch(context, index, 1);
    if (isGuard || list.getText(next) !== "else") return [next, exits ? otherwise : context];
    if (list.getText(next + 1) === "if") {
      const [afterChain, following] = this.visitConditional(next + 1, end, otherwise);
      return [afterChain, exits ? following : context];
    }
    const closingIndex = list.skipBrackets(next + 1);
    const elseExits = this.visitArm(next + 2, closingIndex, otherwise);
    return [closingIndex + 1, exits ? otherwise : elseExits ? enterBranch(context, index, 0) : context];
  }

  private visitSwitch(index: number, body: number, context: ExecutionContext): number {
    const { list } = this;
    const closingIndex = list.skipBrackets(body);
    this.visitRange(index + 1, body, context);
    const labels: number[] = [];
    for (let current = body + 1; current < closingIndex; current = list.skipBrackets(current) + 1)
      if (/^(?:case|default)$/.test(list.getText(current)) && !CASE_PREFIXES.has(list.getText(current - 1)))
        labels.push(current);
    let arm = 0;
    for (const [position, label] of labels.entries()) {
      const armEnd = labels[position + 1] ?? closingIndex;
      const colon = Math.min(armEnd, findToken(list, label, [":"]) ?? label);
      // The patterns are tested in sequence, so they do not exclude each other.
      this.visitRange(label, colon, context);
      this.visitArm(colon, armEnd, { ...enterBranch(context, index, arm), breakDepth: context.loops.length });
      if (!list.tokens.slice(colon, armEnd).some(({ text }) => text === "fallthrough")) arm++;
    }
    return closingIndex + 1;
  }

  /** Visits the token at `index` with the brackets or operands that belong to it, and returns the index after them. */
  private visitToken(index: number, end: number, context: ExecutionContext): number {
    const { list } = this;
    const [text, nextText] = [list.getText(index), list.getText(index + 1)];
    if (text === "{") return this.visitClosure(index, context);
    if (text === "?" && isInfixOperator(list, index)) return this.visitTernary(index, end, context);
    const isCall = index + 1 < end && /^[({]$/.test(nextText) && list.getText(index - 1) !== "func";
    const repeated = isCall && this.findRepeatedParameter(index);
    if (repeated) return this.visitIteration(index, end, context, repeated);
    if (isCall && nextText === "(" && (TRAPS.has(text) || ASSERTIONS.has(text))) {
      const closingIndex = list.skipBrackets(index + 1);
      const message = TRAPS.has(text) ? index + 2 : (findToken(list, index + 2, [","]) ?? closingIndex);
      this.visitRange(index + 2, message, context);
      this.visitRange(message, closingIndex, { ...context, isErrorPath: true });
      return closingIndex + 1;
    }
    const closingIndex = list.skipBrackets(index);
    this.contexts[closingIndex] = context;
    this.visitRange(index + 1, closingIndex, context);
    return closingIndex + 1;
  }

  private visitClosure(index: number, context: ExecutionContext): number {
    const depth = context.loops.length;
    return this.visitBlock(index, { ...context, returnDepth: depth, breakDepth: depth });
  }

  private visitTernary(index: number, end: number, context: ExecutionContext): number {
    const { list } = this;
    const colon = findToken(list, index, [":"]) ?? end;
    if (colon + 1 >= end) return index + 1;
    const statementEnd = Math.min(end, findStatementEnd(list, colon + 1) + 1);
    let operandEnd = colon + 1;
    while (operandEnd < statementEnd && list.getText(operandEnd) !== ",")
      operandEnd = list.skipBrackets(operandEnd) + 1;
    this.visitRange(index + 1, colon, enterBranch(context, index, 0));
    this.visitRange(colon, operandEnd, enterBranch(context, index, 1));
    return operandEnd;
  }

  /** Visits a call such as `map`, of whose arguments only the function is repeated. */
  private visitIteration(
    index: number,
    end: number,
    context: ExecutionContext,
    repeated: RepeatedParameter,
  ): number {
    const { list } = this;
    const inner = enterLoop(context, index);
    const next = list.getText(index + 1) === "(" ? list.skipBrackets(index + 1) + 1 : index + 1;
    const hasTrailingClosure = next < end && list.getText(next) === "{";
    for (let start = index + 2; start < next - 1;) {
      const argumentEnd = findToken(list, start, [","]) ?? next - 1;
      const label = list.getText(start + 1) === ":" ? list.getText(start) : undefined;
      const isLast = argumentEnd === next - 1 && !hasTrailingClosure;
      const isFunction =
        list.getText(label === undefined ? start : start + 2) === "{" ||
        (isLast && repeated === "autoclosure") ||
        (isLast && (label === undefined ? TRANSFORMS.has(list.getText(index)) : FUNCTION_LABELS.has(label)));
      this.visitRange(start, argumentEnd, isFunction ? inner : context);
      start = argumentEnd + 1;
    }
    // The global `min` and `max` compare their arguments once.
    if (list.getText(index - 1) === "." || !/^(?:min|max)$/.test(list.getText(index)))
      this.iterations.set(index, inner);
    return hasTrailingClosure ? this.visitClosure(next, inner) : next;
  }
}

/** Returns the largest subset of `items` that one pass through their function can run. */
export function selectLongestPath<Item>(items: Item[], getContext: (item: Item) => ExecutionContext): Item[] {
  if (items.length < 2) return items;
  const listBranches = (item: Item): Branch[] => {
    const branches: Branch[] = [];
    for (let link = getContext(item).branches; link; link = link.outer) branches.push(link.branch);
    return branches.reverse();
  };
  function select(group: { item: Item; branches: Branch[] }[], level: number): Item[] {
    if (group.length === 1) return group.map(({ item }) => item);
    return [...Map.groupBy(group, ({ branches }) => branches[level]?.conditional)].flatMap(
      ([conditional, members]) =>
        conditional === undefined
          ? members.map(({ item }) => item)
          : [...Map.groupBy(members, ({ branches }) => branches[level]?.arm).values()]
              .map((arm) => select(arm, level + 1))
              .reduce((longest, path) => (path.length > longest.length ? path : longest)),
    );
  }
  return select(
    items.map((item) => ({ item, branches: listBranches(item) })),
    0,
  );
}
