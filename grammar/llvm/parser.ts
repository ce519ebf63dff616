import type { IOrAlt } from "chevrotain";
import type { IToken, Lexer } from "chevrotain";
import { MAX_NESTING, NestingLimitError } from "../limits.ts";
import { createLineLexer, LineParser } from "../line-parser.ts";
import type {
  Attachments,
  FloatName,
  GlobalDefinition,
  LlvmInstruction,
  LlvmType,
  MetadataNode,
  Operand,
  Value,
} from "./syntax.ts";
import * as t from "./tokens.ts";

/** Removes the quotes from an LLVM name or string, and decodes its `\XX` byte escapes. */
export function unquote(text: string): string {
  if (!text.startsWith('"')) return text;
  return text
    .slice(1, -1)
    .replace(/(?:\\[\dA-F]{2})+|\\\\/g, (escapes) =>
      escapes === "\\\\" ? "\\" : Buffer.from(escapes.replaceAll("\\", ""), "hex").toString(),
    );
}

const parseFirstNumber = ({ image }: IToken): number => Number(/\d+/.exec(image)?.[0]);

export class LlvmParser extends LineParser {
  protected readonly lexer: Lexer;

  constructor(validatesGrammar = false) {
    super([...t.LLVM_TOKENS, ...t.METADATA_TOKENS], validatesGrammar);
    this.lexer = createLineLexer(
      { defaultMode: "code", modes: { code: t.LLVM_TOKENS, metadata: t.METADATA_TOKENS } },
      validatesGrammar,
    );
    this.performSelfAnalysis();
  }

  readonly type: () => LlvmType = this.RULE("type", (): LlvmType => {
    const base = this.OR<IOrAlt<LlvmType>[]>([
      { ALT: () => createSimpleType(this.CONSUME(t.SimpleType).image) },
      { ALT: () => ({ kind: "integer", bits: parseFirstNumber(this.CONSUME(t.IntegerType)) }) },
      { ALT: () => ({ kind: "float", name: this.CONSUME(t.FloatType).image as FloatName }) },
      { ALT: () => ({ kind: "pointer", addressSpace: parseFirstNumber(this.CONSUME(t.PointerType)) || 0 }) },
      { ALT: () => ({ kind: "named", name: unquote(this.CONSUME(t.Local).image.slice(1)) }) },
      { ALT: () => this.SUBRULE(this.sequenceType) },
      { ALT: () => this.SUBRULE(this.structType) },
      { ALT: () => this.SUBRULE(this.targetType) },
    ]);
    return this.OPTION(() => this.SUBRULE(this.functionType, { ARGS: [base] })) ?? base;
  });

  /** `[4 x ptr]`, `<4 x i32>` or `<vscale x 4 x i32>` */
  private readonly sequenceType = this.RULE("sequenceType", (): LlvmType => {
    const isArray =
      this.OR([{ ALT: () => this.CONSUME(t.OpenBracket) }, { ALT: () => this.CONSUME(t.OpenAngle) }])
        .image === "[";
    const size = this.CONSUME(t.Length);
    const element = this.SUBRULE(this.type);
    this.OR1([{ ALT: () => this.CONSUME(t.CloseBracket) }, { ALT: () => this.CONSUME(t.CloseAngle) }]);
    const length = parseFirstNumber(size);
    return isArray
      ? { kind: "array", length, element }
      : { kind: "vector", length, element, isScalable: size.image.startsWith("vscale") };
  });

  /** `{ ptr, i32 }` or `<{ ptr, i32 }>` */
  private readonly structType = this.RULE("structType", (): LlvmType => {
    const isPacked =
      this.OR([{ ALT: () => this.CONSUME(t.OpenBrace) }, { ALT: () => this.CONSUME(t.OpenPacked) }]).image ===
      "<{";
    const fields: LlvmType[] = [];
    this.MANY_SEP({ SEP: t.Comma, DEF: () => fields.push(this.SUBRULE(this.type)) });
    this.CONSUME(t.CloseBrace);
    this.OPTION({ GATE: () => isPacked, DEF: () => this.CONSUME(t.CloseAngle) });
    return { kind: "struct", fields, isPacked };
  });

  /** `target("spirv.Image", void, 1)` */
  private readonly targetType = this.RULE("targetType", (): LlvmType => {
    const name = unquote(this.CONSUME(t.TargetType).image.slice("target(".length));
    const types: LlvmType[] = [];
    const integers: number[] = [];
    this.MANY(() => {
      this.CONSUME(t.Comma);
      this.OR([
        { ALT: () => types.push(this.SUBRULE(this.type)) },
        { ALT: () => integers.push(Number(this.CONSUME(t.Integer).image)) },
      ]);
    });
    this.CONSUME(t.CloseParen);
    return { kind: "target", name, types, integers };
  });

  /** The parameter list of a function type, such as `(ptr, ...)`, which follows the `result` type. */
  private readonly functionType = this.RULE("functionType", (result: LlvmType): LlvmType => {
    const parameters: LlvmType[] = [];
    let isVariadic = false;
    this.CONSUME(t.OpenParen);
    this.MANY_SEP({
      SEP: t.Comma,
      DEF: () =>
        this.OR([
          { ALT: () => parameters.push(this.SUBRULE(this.type)) },
          { ALT: () => (isVariadic = Boolean(this.CONSUME(t.Ellipsis))) },
        ]),
    });
    this.CONSUME(t.CloseParen);
    return { kind: "function", result, parameters, isVariadic };
  });

  private readonly value: () => Value = this.RULE("value", (): Value =>
    this.OR<IOrAlt<Value>[]>([
      { ALT: () => ({ kind: "local", name: this.CONSUME(t.Local).image }) },
      { ALT: () => ({ kind: "global", name: unquote(this.CONSUME(t.Global).image.slice(1)) }) },
      { ALT: () => ({ kind: "metadata", name: this.CONSUME(t.Metadata).image }) },
      { ALT: () => ({ kind: "integer", value: Number(this.CONSUME(t.Integer).image) }) },
      { ALT: () => ({ kind: "other", text: this.CONSUME(t.Literal).image }) },
      { ALT: () => this.SUBRULE(this.aggregate) },
      { ALT: () => this.SUBRULE(this.expression) },
    ]),
  );

  private readonly aggregate = this.RULE("aggregate", (): Value => {
    const open = this.OR(
      [t.OpenBracket, t.OpenBrace, t.OpenPacked, t.OpenAngle].map((type, index) => ({
        ALT: () => this.consume(index, type),
      })),
    );
    const operands = this.SUBRULE(this.operands);
    this.OR1(
      [t.CloseBracket, t.CloseBrace, t.CloseAngle].map((type, index) => ({
        ALT: () => this.consume(index + 4, type),
      })),
    );
    this.OPTION({ GATE: () => open.image === "<{", DEF: () => this.CONSUME9(t.CloseAngle) });
    return { kind: "aggregate", elements: this.ACTION(() => getOperandValues(operands)) };
  });

  private readonly expression = this.RULE("expression", (): Value => {
    const opcode = this.CONSUME(t.Expression).image;
    this.MANY(() => this.CONSUME(t.Modifier));
    this.CONSUME(t.OpenParen);
    const operands = this.SUBRULE(this.operands);
    this.OPTION(() => {
      this.CONSUME(t.To);
      this.SUBRULE(this.type);
    });
    this.CONSUME(t.CloseParen);
    return { kind: "expression", opcode, operands: this.ACTION(() => getOperandValues(operands)) };
  });

  /** `ptr noundef %0, i32 1`. An operand can be a type alone, or a flag alone such as `align 8`. */
  private readonly operands = this.RULE("operands", (): Operand[] => {
    const operands: Operand[] = [];
    const consumeOperand = (index: number): void => {
      this.many(index, () => this.consume(index, t.Modifier));
      this.option(index, () => operands.push(this.subrule(index, this.operand)));
    };
    consumeOperand(0);
    this.MANY2(() => {
      this.CONSUME(t.Comma);
      consumeOperand(1);
    });
    return operands;
  });

  private readonly operand = this.RULE("operand", (): Operand => {
    const type = this.SUBRULE(this.type);
    // `metadata i32 %x` wraps a typed value.
    const isValueWrapper = (): boolean => type.kind === "metadata" && this.LA(1).tokenType !== t.Metadata;
    this.OPTION({ GATE: isValueWrapper, DEF: () => this.SUBRULE1(this.type) });
    this.MANY(() => this.CONSUME(t.Modifier));
    return { type, value: this.OPTION1(() => this.SUBRULE(this.value)) };
  });

  /** Consumes the rest of the line, and returns the metadata attachments in it. */
  private readonly attachments = this.RULE("attachments", (): Attachments => {
    const attachments: Attachments = [];
    this.MANY(() =>
      this.OR([
        { ALT: () => this.CONSUME(t.Any) },
        {
          ALT: () => {
            const [, name = "", id] = this.CONSUME(t.Attachment).image.split("!");
            attachments.push({ name: name.trim(), id: Number(id) });
          },
        },
      ]),
    );
    return attachments;
  });

  /** `%r = tail call noundef i32 (ptr, ...) @printf(ptr %0), !dbg !7` */
  readonly call = this.RULE("call", (): LlvmInstruction => {
    this.OPTION(() => [this.CONSUME(t.Local), this.CONSUME(t.Equals)]);
    this.MANY(() => this.CONSUME(t.Modifier));
    const opcode = this.CONSUME(t.Call).image;
    this.MANY1(() => this.CONSUME1(t.Modifier));
    this.SUBRULE(this.type);
    const callee = this.SUBRULE(this.value);
    this.CONSUME(t.OpenParen);
    const operands = this.SUBRULE(this.operands);
    // A thunk forwards its variadic arguments.
    this.OPTION1(() => this.CONSUME(t.Ellipsis));
    this.CONSUME(t.CloseParen);
    return { opcode, callee, operands, attachments: this.SUBRULE(this.attachments) };
  });

  /** `%1 = load ptr, ptr %0, align 8` or `%2 = getelementptr inbounds ptr, ptr %1, i64 2` */
  readonly instruction = this.RULE("instruction", (): LlvmInstruction => {
    this.CONSUME(t.Local);
    this.CONSUME(t.Equals);
    const opcode = this.OR([
      { ALT: () => this.CONSUME(t.Modifier) },
      { ALT: () => this.CONSUME(t.Expression) },
    ]).image;
    const operands = this.SUBRULE(this.operands);
    return { opcode, callee: undefined, operands, attachments: this.SUBRULE(this.attachments) };
  });

  /** `@_ZTV1A = constant { [3 x ptr] } { [3 x ptr] [ptr null, …] }, !type !0` */
  readonly global = this.RULE("global", (): GlobalDefinition => {
    const name = unquote(this.CONSUME(t.Global).image.slice(1));
    this.CONSUME(t.Equals);
    this.MANY(() => this.CONSUME(t.Modifier));
    const { value } = this.SUBRULE(this.operand);
    return { name, value, attachments: this.SUBRULE(this.attachments) };
  });

  /** `define linkonce_odr void @name(ptr %this) #0 !dbg !9 {` */
  readonly definition = this.RULE("definition", (): GlobalDefinition => {
    this.MANY(() => this.CONSUME(t.Modifier));
    this.SUBRULE(this.type);
    const name = unquote(this.CONSUME(t.Global).image.slice(1));
    return { name, value: undefined, attachments: this.SUBRULE(this.attachments) };
  });

  /** `%struct.A = type { ptr, i32 }` */
  readonly typeDefinition = this.RULE("typeDefinition", (): LlvmType => {
    this.CONSUME(t.Local);
    this.CONSUME(t.Equals);
    this.CONSUME(t.Modifier);
    return this.SUBRULE(this.type);
  });

  readonly metadata = this.RULE("metadata", (): MetadataNode => {
    const kind = /!(\w*)[({]$/.exec(this.CONSUME(t.NodeStart).image)?.[1] ?? "";
    const fields: Record<string, string> = {};
    let fieldIndex = 0;
    this.MANY(() => {
      const name = this.OPTION(() => this.CONSUME(t.FieldName).image.slice(0, -2));
      const value = this.CONSUME(t.FieldValue).image;
      this.ACTION(() => (fields[name ?? fieldIndex++] = value));
    });
    return { kind, fields };
  });
}

function createSimpleType(name: string): LlvmType {
  return {
    kind: name === "void" || name === "label" || name === "metadata" || name === "token" ? name : "opaque",
  };
}

function getOperandValues(operands: Operand[]): Value[] {
  return operands.flatMap(({ value }) => value ?? []);
}

/**
 * Maximum bracket depth in LLVM IR. The rules recurse for each bracket, and would overflow the stack before
 * `MAX_NESTING`.
 */
const MAX_DEPTH = MAX_NESTING / 5;

function checkDepth(line: string): void {
  let depth = 0;
  for (const bracket of (line.length > MAX_DEPTH && line.replace(/"[^"]*"/g, "").match(/[([{<>}\])]/g)) ||
    []) {
    if ((depth += "([{<".includes(bracket) ? 1 : -1) > MAX_DEPTH) throw new NestingLimitError(MAX_DEPTH);
  }
}

const parser = new LlvmParser();

type RuleName = "type" | "call" | "instruction" | "global" | "definition" | "typeDefinition" | "metadata";

export function parseLlvm<Rule extends RuleName>(
  rule: Rule,
  line: string,
): ReturnType<LlvmParser[Rule]> | undefined {
  checkDepth(line);
  return parser.parse(
    rule === "metadata" ? "metadata" : "code",
    line,
    parser[rule] as () => ReturnType<LlvmParser[Rule]>,
  );
}
