import { isKeyOpcode } from "../../../grammar/sil/line-scan.ts";
import { parseFunctionHeader } from "../../../grammar/sil/parser.ts";
import type { FunctionHeader, OtherInstruction } from "../../../grammar/sil/syntax.ts";
import { GenericSignature } from "../../../grammar/swift/types.ts";
import type { BodyLine } from "./body-line.ts";
import { BodyReader } from "./body-reader.ts";
import { ControlFlow } from "./control-flow.ts";
import { Scopes } from "./scopes.ts";
import { ValueTracer, type Definition } from "./values.ts";

export function parseNameComment(comment: string | undefined): string | undefined {
  const locationOffset = comment?.indexOf(", loc ") ?? -1;
  return locationOffset === -1 ? comment?.replace(/, scope \d+$/, "") : comment?.slice(0, locationOffset);
}

/** The number of lines above a use to search before indexing all definitions. Most are within this distance. */
const MAX_LOOKBACK_LINES = 40;
/** Functions below this line count, as most are, are searched linearly, which is faster than building an index. */
const MIN_INDEXED_LINES = 40;

const getDeclaredName = (line: BodyLine | undefined): string | undefined =>
  line?.instruction?.kind === "other" ? line.instruction.variable : undefined;

/** The text of one SIL function. Each part is parsed lazily, when a query requires it. */
export class SilFunction {
  readonly reader = new BodyReader();
  readonly lines: readonly BodyLine[] = this.reader.lines;
  /** The lines with a key opcode: calls, casts, boxes and function references. */
  readonly keyLines: readonly BodyLine[] = this.reader.keyLines;
  private parsedHeader: FunctionHeader | undefined;
  private definitions: Map<string, BodyLine> | undefined;
  private valueTracer: ValueTracer | undefined;
  private signature: GenericSignature | undefined;
  private debugValueLines: Map<string | undefined, BodyLine> | undefined;
  private cachedLoopBlocks: Set<number> | undefined;
  private cachedControlFlow: ControlFlow | undefined;
  private linesByOpcode: Map<string, BodyLine[]> | undefined;
  /** The function's first line. Undefined for instructions that are outside any function. */
  readonly headerText: string | undefined;
  /** The comment above the header, which starts with the demangled name. */
  readonly comment: string | undefined;
  /** The number of the SIL line that opens the body. */
  readonly line: number;
  readonly scopes: Scopes;

  constructor(
    headerText: string | undefined,
    comment: string | undefined,
    line: number,
    scopes: Scopes = new Scopes(),
  ) {
    this.headerText = headerText;
    this.comment = comment;
    this.line = line;
    this.scopes = scopes;
  }

  get header(): FunctionHeader | undefined {
    return this.headerText === undefined
      ? undefined
      : (this.parsedHeader ??= parseFunctionHeader(this.headerText));
  }

  get controlFlow(): ControlFlow {
    return (this.cachedControlFlow ??= new ControlFlow(this.lines));
  }

  /** The numbers of the basic blocks that are in a loop. */
  get loopBlocks(): ReadonlySet<number> {
    return (this.cachedLoopBlocks ??= this.controlFlow.findLoopBlocks());
  }

  get values(): ValueTracer {
    return (this.valueTracer ??= new ValueTracer(this));
  }

  get isThunk(): boolean {
    return this.header?.attributes.some((attribute) => attribute.endsWith("thunk")) ?? false;
  }

  get generics(): GenericSignature {
    return (this.signature ??= new GenericSignature(this.header?.type ?? ""));
  }

  get name(): string | undefined {
    return parseNameComment(this.comment);
  }

  /** Returns the name of the source variable that is bound to `value`, if any. */
  getVariableName(definition: Definition): string | undefined {
    return getDeclaredName(this.findVariableDeclaration(definition));
  }

  /** Returns the instruction that binds a source variable to `value`, if any. */
  findVariableDeclaration({ value, line }: Definition): BodyLine | undefined {
    if (line?.opcode.startsWith("alloc_") && getDeclaredName(line) !== undefined) return line;
    const declaringLine = (this.debugValueLines ??= indexDebugValues(this)).get(value) ?? line;
    return getDeclaredName(declaringLine) === undefined ? undefined : declaringLine;
  }

  listLinesWithOpcode(opcode: string): readonly BodyLine[] {
    const findLines = (): BodyLine[] =>
      (isKeyOpcode(opcode) ? this.keyLines : this.lines).filter((line) => line.opcode === opcode);
    return this.lines.length < MIN_INDEXED_LINES
      ? findLines()
      : (this.linesByOpcode ??= new Map()).getOrInsertComputed(opcode, findLines);
  }

  /** Returns the instructions with `opcode`, which must be an opcode that has no dedicated grammar rule. */
  listOtherInstructions(opcode: string): OtherInstruction[] {
    return this.listLinesWithOpcode(opcode).flatMap(({ instruction }) =>
      instruction?.kind === "other" ? instruction : [],
    );
  }

  /** Returns the instruction or label that defines `value`. `useIndex` is the index of a line that uses `value`. */
  findDefinition(value: string, useIndex = 0): BodyLine | undefined {
    const { lines } = this;
    const prefix = `${value} =`;
    for (let index = useIndex - 1; index >= 0 && index >= useIndex - MAX_LOOKBACK_LINES; index--) {
      const line = lines[index];
      if (line?.startsWith(prefix)) return line;
    }
    if (!this.definitions) {
      this.definitions = new Map();
      for (const line of this.lines) {
        for (const result of line.results) this.definitions.set(result, line);
      }
    }
    return this.definitions.get(value);
  }
}

/**
 * Maps each value to its first `debug_value` line. Inlining can add more such lines, and the first belongs to the
 * caller.
 */
function indexDebugValues(body: SilFunction): Map<string | undefined, BodyLine> {
  return new Map(
    body
      .listLinesWithOpcode("debug_value")
      .map((line) => [/%[^\s,:]+/.exec(line.text)?.[0], line] as const)
      .reverse(),
  );
}
