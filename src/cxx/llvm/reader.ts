import { NestingLimitError } from "../../../grammar/limits.ts";
import { parseLlvm, unquote } from "../../../grammar/llvm/parser.ts";
import type { GlobalDefinition, LlvmInstruction, Value } from "../../../grammar/llvm/syntax.ts";
import { SilDispatchError } from "../../base/errors.ts";
import { detachString } from "../../base/string-pool.ts";
import { forEachLine } from "../../base/text.ts";
import { Layout } from "./layout.ts";
import { findDebugId, Metadata } from "./metadata.ts";
import { ReferenceTracker } from "./references.ts";

export interface IrLine {
  text: string;
  number: number;
}

/** Matches a cast or pointer authentication, which preserves an address, and captures its operand. */
const ADDRESS_PRESERVING_INSTRUCTION =
  / = (?:(?:bitcast|ptrtoint|inttoptr) .*? (%\S+) to |(?:tail )?call i64 @llvm\.ptrauth\.auth\(i64 (%[^,]+),)/;

/** The lines of one IR function. An instruction is parsed only when a query needs it. */
export class IrFunction {
  readonly lines: IrLine[] = [];
  private definitions: Map<string, IrLine> | undefined;
  readonly name: string;

  /** The ID of the function's `DISubprogram` node. */
  readonly debugId: number | undefined;

  constructor(name: string, debugId: number | undefined) {
    this.name = name;
    this.debugId = debugId;
  }

  /**
   * Returns the name of the local value that `value` derives from, through any casts and pointer
   * authentication.
   */
  getUnderlyingValue(value: Value | undefined): string | undefined {
    this.definitions ??= new Map(
      this.lines.map((line) => [line.text.slice(0, line.text.indexOf(" = ")), line]),
    );
    const chain = new Set(value?.kind === "local" ? [value.name] : []);
    for (const name of chain) {
      const [, cast, authenticated = cast] =
        ADDRESS_PRESERVING_INSTRUCTION.exec(this.definitions.get(name)?.text ?? "") ?? [];
      if (authenticated !== undefined) chain.add(authenticated);
    }
    return [...chain].at(-1);
  }

  /**
   * Returns the instruction that defines `value`. Operands are parsed only for `load`, `getelementptr` and
   * `llvm.load.relative`.
   */
  findDefinition(value: Value | undefined): LlvmInstruction | undefined {
    const name = this.getUnderlyingValue(value);
    const line = name === undefined ? undefined : this.definitions?.get(name);
    const opcode = line && / = (?:tail )?(\w+)/.exec(line.text)?.[1];
    if (line?.text.includes("@llvm.load.relative.")) return parseLlvm("call", line.text);
    if (!line || opcode === undefined) return undefined;
    return (
      (opcode === "load" || opcode === "getelementptr" ? parseLlvm("instruction", line.text) : undefined) ?? {
        opcode,
        callee: undefined,
        operands: [],
        attachments: [],
      }
    );
  }
}

export interface IrModule {
  /** The first global, attribute group or metadata node that is referenced but not declared. */
  undeclared: string | undefined;
  layout: Layout;
  metadata: Metadata;
  /** Vtables and type info, by symbol. */
  constants: Map<string, GlobalDefinition & { line: number }>;
  /** The target of each alias, such as a complete constructor that is the same as the base constructor. */
  aliases: Map<string, string>;
  /** The functions that other translation units cannot call. */
  localSymbols: Set<string>;
}

export interface IrVisitor {
  /**
   * Called for each function. The reader does not retain `body`, and has not yet read the metadata that it
   * references.
   */
  onFunction(body: IrFunction, layout: Layout): void;
  onProblem(line: number, message: string): void;
}

const TYPED_POINTER = /(?:\bi\d+|%[\w.]+|%"[^"]*"|\))\*/;
const ALIAS = /^@(\S+) = (?:\w+ )*alias .*, ptr @([^\s,]+)/;
const CONTINUATION = /^(?:to label |cleanup\b|catch |filter )/;

function getUnsupportedReason(text: string): string | undefined {
  if (/^target triple = .*(?:msvc|windows")/.test(text))
    return "is for MSVC's ABI, and only the Itanium C++ ABI is supported.";
  const isDeclaration = /^(?:define|declare|%)/.test(text) && text.includes("*");
  return isDeclaration && TYPED_POINTER.test(text.replace(/(?<!%)"[^"]*"|%"[^"]*"(?!\*)|;.*/g, ""))
    ? "has typed pointers, from LLVM 14 or earlier. Compile it with clang 15 or later."
    : undefined;
}

/**
 * Reads textual LLVM IR from `chunks`, and passes each function to `visitor`. `name` identifies the input in
 * errors, and `checksReferences` enables the search for undeclared names.
 */
export async function readLlvm(
  chunks: AsyncIterable<string>,
  name: string,
  visitor: IrVisitor,
  checksReferences = false,
): Promise<IrModule> {
  const types = new Map<string, string>();
  const layout = new Layout((type) => parseLlvm("typeDefinition", types.get(type) ?? ""));
  const module: IrModule = {
    undeclared: undefined,
    layout,
    metadata: new Metadata(),
    constants: new Map(),
    aliases: new Map(),
    localSymbols: new Set(),
  };
  let body: IrFunction | undefined;
  const references = checksReferences ? new ReferenceTracker() : undefined;
  let hasIr = false;
  let lastLine = 0;

  const endFunction = (isComplete: boolean): void => {
    if (body && !isComplete) visitor.onProblem(lastLine, `the input is cut off inside ${body.name}`);
    if (body) visitor.onFunction(body, layout);
    body = undefined;
  };

  const readTopLevel = (text: string, line: number): void => {
    const unsupportedReason =
      line === 1 && /^(?:BC|\ufffd)\ufffd/.test(text)
        ? "is LLVM bitcode. Convert it to text with llvm-dis."
        : getUnsupportedReason(text);
    if (unsupportedReason) throw new SilDispatchError(`${name} ${unsupportedReason}`);
    hasIr ||= /^(?:define|declare|target|source_filename) /.test(text);
    if (text.startsWith("define ")) {
      body = new IrFunction(
        detachString(parseLlvm("definition", text)?.name ?? /@(\S+?)\(/.exec(text)?.[1] ?? "(unreadable)"),
        findDebugId(text),
      );
      if (/^define (?:internal|private) /.test(text)) module.localSymbols.add(body.name);
    } else if (ALIAS.test(text)) {
      const [, alias = "", target = ""] = ALIAS.exec(text) ?? [];
      module.aliases.set(detachString(unquote(alias)), detachString(unquote(target)));
    } else if (/^!\d+ = (?:distinct )?!(?:\{|DI(?:Location|Subprogram|File|LexicalBlock))/.test(text)) {
      module.metadata.add(detachString(text), line);
    } else if (/^@"?_ZT[VI]/.test(text)) {
      const constant = parseLlvm("global", detachString(text));
      if (constant) module.constants.set(constant.name, { ...constant, line });
      else visitor.onProblem(line, "this vtable or type info does not parse");
    } else if (text.includes(" = type ")) {
      types.set(detachString(unquote(text.slice(1, text.indexOf(" = type ")))), detachString(text));
    } else if (text.startsWith("target datalayout")) {
      layout.pointerSize = Number(/["-]p0?:(\d+)/.exec(text)?.[1] ?? 64) / 8;
    }
  };

  try {
    await forEachLine(chunks, name, (chunk, start, end, number) => {
      const text = chunk.slice(start, end).trim();
      lastLine = number;
      references?.readLine(text);
      if (text.startsWith("define ")) endFunction(false);
      const last = body?.lines.at(-1);
      if (!body) readTopLevel(text, number);
      else if (text === "}") endFunction(true);
      else if (last && CONTINUATION.test(text)) last.text += ` ${text}`;
      else body.lines.push({ text, number });
    });
    endFunction(false);
  } catch (error) {
    throw error instanceof NestingLimitError
      ? new SilDispatchError(
          `${name}: at or above line ${lastLine}, ${error.message}, which is past the limit.`,
        )
      : error;
  }
  if (!hasIr)
    throw new SilDispatchError(
      `${name} holds no LLVM IR. Save it with: clang++ -S -emit-llvm -gline-tables-only file.cpp`,
    );
  return { ...module, undeclared: references?.findFirstUndeclared() };
}
