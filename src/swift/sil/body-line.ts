import { getFunctionType, getOperationText, parseDebugInfo } from "../../../grammar/sil/line-parts.ts";
import { listDefinedValues, readOpcode } from "../../../grammar/sil/line-scan.ts";
import { parseLabel, parseOperation } from "../../../grammar/sil/parser.ts";
import type { BlockLabel, Instruction } from "../../../grammar/sil/syntax.ts";

/** The pseudo-opcode of a basic block's label line. */
export const LABEL = ":";

export function isCallOpcode(opcode: string): boolean {
  return opcode === "apply" || opcode === "try_apply" || opcode === "begin_apply";
}

export class BodyLine {
  /** For a `function_ref`, the demangled function name from the comment that the compiler prints above it. */
  calleeName: string | undefined = undefined;
  private parsedLabel: BlockLabel | undefined;
  private parsedDebugInfo: ReturnType<typeof parseDebugInfo> | undefined;
  private parsedInstruction: Instruction | undefined | null = null;
  /** A string that contains the line from `start` to `end`. The line is sliced only when `text` is read. */
  private source: string;
  private start: number;
  private end: number;
  readonly lineNumber: number;
  private cachedOpcode: string | undefined;
  /** The number of the basic block: the count of labels up to and including this line. */
  readonly block: number;
  /** The index of this line in the function's `lines`. */
  readonly index: number;

  constructor(
    source: string,
    start: number,
    end: number,
    lineNumber: number,
    opcode: string | undefined,
    block: number,
    index: number,
  ) {
    this.source = source;
    this.start = start;
    this.end = end;
    this.lineNumber = lineNumber;
    this.cachedOpcode = opcode;
    this.block = block;
    this.index = index;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get opcode(): string {
    return (this.cachedOpcode ??= readOpcode(this.source, this.start));
  }

  get isLabel(): boolean {
    return this.cachedOpcode === LABEL;
  }

  /** Appends `continuation`, the next part of a wrapped line. `firstWord` becomes the opcode if the line has none. */
  appendContinuation(continuation: string, firstWord: string): void {
    this.cachedOpcode = this.opcode || firstWord;
    this.source = `${this.text.replace(/\s\/\/ [^"]*$/, "")} ${continuation}`;
    this.start = 0;
    this.end = this.source.length;
  }

  startsWith(prefix: string): boolean {
    return this.source.startsWith(prefix, this.start);
  }

  /** The lazily parsed instruction. Undefined for a label or a line that does not parse. */
  get instruction(): Instruction | undefined {
    if (this.parsedInstruction === null)
      this.parsedInstruction = this.isLabel ? undefined : parseOperation(getOperationText(this));
    return this.parsedInstruction;
  }

  get functionType(): string {
    return getFunctionType(this.text);
  }

  get debugInfo(): ReturnType<typeof parseDebugInfo> {
    return (this.parsedDebugInfo ??= parseDebugInfo(this.text));
  }

  /** For a `function_ref`, the demangled function name, or the symbol if the name comment is missing. */
  get functionName(): string {
    return this.calleeName ?? (this.instruction?.kind === "function-ref" ? this.instruction.symbol : "");
  }

  get label(): BlockLabel | undefined {
    return this.isLabel ? (this.parsedLabel ??= parseLabel(this.text)) : undefined;
  }

  /** The values that the line defines: an instruction's results, or a basic block's arguments. */
  get results(): string[] {
    return listDefinedValues(this.text, this.isLabel);
  }
}
