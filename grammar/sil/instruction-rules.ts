import type { IOrAlt } from "chevrotain";
import { LineParser } from "../line-parser.ts";
import type {
  ApplyInstruction,
  BlockLabel,
  BranchInstruction,
  FunctionRefInstruction,
  Instruction,
  LookupInstruction,
  OtherInstruction,
  Successor,
} from "./syntax.ts";
import { stripSigil, parseMemberRef, parseStringLiteral, parseValueList } from "./token-values.ts";
import * as t from "./tokens.ts";

/** Grammar rules for the lines of a function body: instructions and block labels. */
export abstract class InstructionRules extends LineParser {
  // Cached, because an array literal in the rule would allocate the alternatives for every line.
  private instructionAlternatives?: IOrAlt<Instruction>[];

  readonly instruction = this.RULE("instruction", (): Instruction => {
    this.instructionAlternatives ??= [
      { ALT: () => this.SUBRULE(this.apply) },
      { ALT: () => this.SUBRULE(this.functionRef) },
      { ALT: () => this.SUBRULE(this.lookup) },
      { ALT: () => this.SUBRULE(this.branch) },
      { ALT: () => this.SUBRULE(this.switchEnum) },
      { ALT: () => this.SUBRULE(this.other) },
    ];
    const instruction = this.OR(this.instructionAlternatives);
    this.MANY(() => this.CONSUME(t.AnyToken));
    return instruction;
  });

  /** `(%1, %2)` or `(%1 : $Int, %2 : $Int)` */
  private readonly values = this.RULE("values", (): string[] => this.OR(this.valueAlternatives));

  private readonly valueAlternatives: IOrAlt<string[]>[] = [
    { ALT: () => parseValueList(this.CONSUME(t.UntypedValues).image) },
    {
      ALT: () => {
        const values: string[] = [];
        this.CONSUME(t.OpenParen);
        this.MANY(() => {
          values.push(this.CONSUME(t.Value).image);
          this.OPTION(() => this.CONSUME(t.Annotation));
          this.OPTION1(() => this.CONSUME(t.Comma));
        });
        this.CONSUME(t.CloseParen);
        return values;
      },
    },
  ];

  private readonly apply = this.RULE("apply", (): ApplyInstruction => {
    const opcode = this.CONSUME(t.ApplyOpcode).image;
    this.MANY(() => this.CONSUME(t.Attribute));
    const callee = this.CONSUME(t.Value).image;
    const substitutions = this.OPTION(() => this.CONSUME(t.Generics).image) ?? "";
    const values = this.SUBRULE(this.values);
    this.OPTION1(() => this.CONSUME(t.Annotation));
    const successors: Successor[] = [];
    // The successors of a `try_apply`: `, normal bb1, error bb2`.
    this.MANY1(() => {
      this.CONSUME(t.Comma);
      this.OPTION2(() => this.CONSUME(t.Name));
      this.OPTION3(() => successors.push(this.SUBRULE(this.successor)));
    });
    return {
      kind: "apply",
      opcode,
      callee,
      substitutions,
      arguments: values,
      successors,
    };
  });

  private readonly functionRef = this.RULE("functionRef", (): FunctionRefInstruction => {
    const opcode = this.CONSUME(t.FunctionRefOpcode).image;
    this.MANY(() => this.CONSUME(t.Attribute));
    const symbol = stripSigil(this.CONSUME(t.FunctionSymbol).image);
    return { kind: "function-ref", opcode, symbol, successors: [] };
  });

  private readonly lookup = this.RULE("lookup", (): LookupInstruction => {
    const opcode = this.CONSUME(t.LookupOpcode).image;
    this.MANY(() => this.CONSUME(t.Attribute));
    const operand = this.OPTION(() => this.CONSUME(t.Value).image);
    const operandType = this.OPTION1(() => stripSigil(this.CONSUME(t.Annotation).image));
    const searchedType = this.OPTION2(() => stripSigil(this.CONSUME(t.Type).image));
    this.CONSUME(t.Comma);
    const member = parseMemberRef(this.CONSUME(t.Member).image);
    const type = this.OPTION3(() => this.CONSUME1(t.Annotation).image);
    const successors: Successor[] = [];
    this.MANY1(() =>
      this.OR([
        { ALT: () => this.CONSUME1(t.Comma) },
        { ALT: () => this.CONSUME1(t.Type) },
        { ALT: () => this.CONSUME2(t.Annotation) },
        { ALT: () => this.CONSUME1(t.Value) },
        { ALT: () => successors.push(this.SUBRULE(this.successor)) },
      ]),
    );
    const formalType = this.ACTION(() =>
      type === undefined || /^:\s*\$/.test(type) ? undefined : stripSigil(type),
    );
    const lookupType = searchedType ?? operandType;
    return {
      kind: "lookup",
      opcode,
      member,
      formalType,
      operand,
      lookupType,
      successors,
    };
  });

  private readonly successor = this.RULE("successor", (): Successor => {
    const label = this.CONSUME(t.Name).image;
    return { label, arguments: this.OPTION(() => this.SUBRULE(this.values)) ?? [] };
  });

  /** `br bb1(%0)` or `cond_br %0, bb1, bb2(%1)` */
  private readonly branch = this.RULE("branch", (): BranchInstruction => {
    const opcode = this.CONSUME(t.BranchOpcode).image;
    const operand = this.OPTION(() => this.CONSUME(t.Value).image);
    this.OPTION1(() => this.CONSUME(t.Annotation));
    const successors: Successor[] = [];
    this.MANY(() =>
      this.OR([
        { ALT: () => this.CONSUME(t.Comma) },
        { ALT: () => successors.push(this.SUBRULE(this.successor)) },
      ]),
    );
    return { kind: "branch", opcode, operand, successors };
  });

  /** `switch_enum %0, case #Optional.some!enumelt: bb1, default bb2` */
  private readonly switchEnum = this.RULE("switchEnum", (): BranchInstruction => {
    const opcode = this.CONSUME(t.SwitchOpcode).image;
    const operand = this.CONSUME(t.Value).image;
    const successors: Successor[] = [];
    this.MANY(() =>
      this.OR([
        { ALT: () => this.CONSUME(t.Annotation) },
        { ALT: () => this.CONSUME(t.Filler) },
        {
          ALT: () => {
            const label = this.CONSUME(t.Name).image;
            if (label !== "case" && label !== "default") successors.push({ label, arguments: [] });
          },
        },
        {
          ALT: () => {
            const enumCase = parseMemberRef(this.CONSUME(t.Member).image).name;
            // The label lexes as the member's annotation, with any profile count after it.
            const [label = ""] = stripSigil(this.CONSUME1(t.Annotation).image).split(" ");
            successors.push({ label, arguments: [], enumCase });
          },
        },
      ]),
    );
    return { kind: "branch", opcode, operand, successors };
  });

  private readonly other = this.RULE("other", (): OtherInstruction => {
    const opcode = this.CONSUME(t.Word).image;
    const instruction: OtherInstruction = {
      kind: "other",
      opcode,
      operands: [],
      members: [],
      symbols: [],
      types: [],
      variable: undefined,
      successors: [],
    };
    let previous = "";
    this.MANY(() => {
      const { tokenType, image } = this.CONSUME(t.AnyToken);
      if (tokenType === t.Value) instruction.operands.push(image);
      else if (tokenType === t.UntypedValues) instruction.operands.push(...parseValueList(image));
      else if (tokenType === t.Member) instruction.members.push(parseMemberRef(image));
      else if (tokenType === t.FunctionSymbol) instruction.symbols.push(stripSigil(image));
      else if (tokenType === t.Word) instruction.successors.push({ label: image, arguments: [] });
      else if (tokenType === t.Annotation && /^: \w/.test(image))
        instruction.successors.push({ label: image.split(" ")[1] ?? "", arguments: [] });
      else if (tokenType === t.Type || tokenType === t.Annotation) instruction.types.push(stripSigil(image));
      else if (tokenType === t.StringLiteral && previous === "name")
        instruction.variable ??= parseStringLiteral(image);
      previous = image;
    });
    return instruction;
  });

  readonly label = this.RULE("label", (): BlockLabel => {
    const name = this.CONSUME(t.Name).image;
    const values = this.OPTION(() => this.SUBRULE(this.values)) ?? [];
    this.CONSUME(t.Annotation);
    const types = this.ACTION(() =>
      this.input.filter(({ tokenType }) => tokenType === t.Annotation).map(({ image }) => stripSigil(image)),
    );
    this.OPTION1(() => this.CONSUME(t.Comment));
    return { name, arguments: values, types };
  });
}
