import type { TokenType } from "chevrotain";
import { defineToken } from "../token.ts";
import { InstructionRules } from "./instruction-rules.ts";
import type { CastInstruction, Successor } from "./syntax.ts";
import { stripSigil } from "./token-values.ts";
import * as t from "./tokens.ts";

const CastOpcode = defineToken("CastOpcode", /(?:unconditional_)?checked_cast(?:_addr|_value)?(?:_br)?\b/);
/**
 * `[exact]`, or a consumption kind such as `take_always`. An array type such as `[Int]` differs by its
 * capital letter.
 */
const Flag = defineToken(
  "Flag",
  /\[[a-z_]+\]|(?:take_always|take_on_success|copy_on_success|borrow_always|test_only)\b/,
);
const In = defineToken("In", /in(?= )/);
const To = defineToken("To", /to(?= )/);

/** Lexer mode for casts. A cast's types have no `$` prefix, so any word that is not a keyword starts a type. */
export const CAST_TOKENS: TokenType[] = [
  ...t.WHITESPACE_TOKENS,
  t.Comment,
  t.Value,
  CastOpcode,
  Flag,
  In,
  To,
  t.Annotation,
  t.Comma,
  t.UnprefixedType,
];

export abstract class CastRules extends InstructionRules {
  private readonly trailingAlternatives = [In, t.Value, t.Annotation, t.Comma, t.UnprefixedType].map(
    (type, index) => ({
      ALT: () => this.consume(index + 2, type),
    }),
  );

  /** `checked_cast_addr_br take_always Any in %1 : $*Any to Int in %2 : $*Int, bb1, bb2` */
  readonly cast = this.RULE("cast", (): CastInstruction => {
    const opcode = this.CONSUME(CastOpcode).image;
    const flags: string[] = [];
    this.MANY(() => flags.push(this.CONSUME(Flag).image));
    const source = this.OPTION1(() => {
      const type = this.CONSUME(t.UnprefixedType).image;
      this.CONSUME(In);
      return type;
    });
    const operand = this.CONSUME(t.Value).image;
    const operandType = this.OPTION2(() => stripSigil(this.CONSUME(t.Annotation).image));
    this.CONSUME(To);
    const target = this.CONSUME1(t.UnprefixedType).image.trim().replace(/^\$/, "");
    const successors: Successor[] = [];
    this.MANY1(() => {
      const { tokenType, image } = this.OR(this.trailingAlternatives);
      if (tokenType === t.UnprefixedType)
        successors.push({ label: image.split(" ")[0] ?? "", arguments: [] });
    });
    this.OPTION5(() => this.CONSUME(t.Comment));
    return {
      kind: "cast",
      opcode,
      isExact: flags.includes("[exact]"),
      operand,
      source: source ?? operandType,
      target,
      successors,
    };
  });
}
