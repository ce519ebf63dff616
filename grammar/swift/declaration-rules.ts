import { Lexer, type TokenType } from "chevrotain";
import { findGroupEnd, findTypeEnd } from "../brackets.ts";
import { ItemRules } from "../sil/item-rules.ts";
import { WHITESPACE_TOKENS } from "../sil/tokens.ts";
import { defineScannedToken, defineToken } from "../token.ts";
import { scanExpression } from "./expression-extent.ts";
import type { Declaration, Parameter } from "./syntax.ts";

const IDENTIFIER = /[\w$\u0080-\uffff]+(?:\.[\w$\u0080-\uffff]+)*|`[^`]+`/;
const MODIFIER = /@?[\w.\u0080-\uffff]+/y;

const LineEnd = defineToken("LineEnd", "\n", { group: Lexer.SKIPPED });
const SKIPPED = [...WHITESPACE_TOKENS, LineEnd];
const Keyword = defineToken(
  "Keyword",
  // `class` is a modifier in `class func`, and a declaration keyword in `class Dog`.
  /(?:class(?! +(?:func|var|let|subscript|final|override|dynamic|open|public|private|internal|fileprivate|package|nonisolated) )|struct|enum|protocol|actor|extension|func|var|let|typealias|associatedtype)(?= )|init(?=[?!(<])|subscript(?=[(<])/,
  { push_mode: "name" },
);
const Modifier = defineScannedToken("Modifier", "@_abcdefghijklmnopqrstuvwxyz", (text, start) => {
  MODIFIER.lastIndex = start;
  if (!MODIFIER.test(text)) return -1;
  let end = MODIFIER.lastIndex;
  if (text.charAt(end) === "<") end = findGroupEnd(text, end);
  return text.charAt(end) === "(" ? scanExpression(text, end + 1, ")").end + 1 : end;
});

const Identifier = defineToken("Identifier", IDENTIFIER);
const Operator = defineToken("Operator", /[-+*/%<>=!&|^~?.]+(?= [(<])|[?!](?=[(<])/);
const Generics = defineScannedToken("Generics", "<", findGroupEnd);
const OpenParen = defineToken("OpenParen", "(", { push_mode: "parameters" });
const CloseParen = defineToken("CloseParen", ")", { push_mode: "tail" });
const Annotation = defineScannedToken("Annotation", ":", (text, start) => findTypeEnd(text, start + 1));
const NextType = defineScannedToken("NextType", ",", (text, start) => findTypeEnd(text, start + 1));
const Comma = defineToken("Comma", ",");
const DefaultValue = defineScannedToken(
  "DefaultValue",
  "=",
  (text, start) => scanExpression(text, start, ",)").end,
);
const Tail = defineToken("Tail", /(?:where |[{=])[^]*/);
const Rest = defineToken("Rest", /[!-\uffff][^]*/, { categories: Tail });

export const DECLARATION_MODES: Record<string, TokenType[]> = {
  modifiers: [...SKIPPED, Keyword, Modifier],
  name: [...SKIPPED, Operator, Tail, Identifier, Generics, OpenParen, Annotation, NextType],
  parameters: [...SKIPPED, Identifier, Annotation, DefaultValue, Comma, CloseParen, Modifier],
  tail: [...SKIPPED, Rest],
};

/** Matches the modifiers whose argument decides their meaning, such as `private(set)` and `@inline(always)`. */
const SIGNIFICANT_ARGUMENT = /\(set\)$|^@inline\(always\)$|^@export\(\w+\)$/;

export abstract class DeclarationRules extends ItemRules {
  readonly declaration = this.RULE("declaration", (): Declaration => {
    const modifiers: string[] = [];
    this.MANY(() => {
      const modifier = this.CONSUME(Modifier).image;
      modifiers.push(SIGNIFICANT_ARGUMENT.test(modifier) ? modifier : modifier.replace(/[(<][^]*/, ""));
    });
    const keyword = this.CONSUME(Keyword).image;
    const identifier = this.OPTION(() => this.CONSUME(Identifier).image);
    const operator = this.OPTION1(() => this.CONSUME(Operator).image);
    const name = keyword === "init" ? keyword : (identifier ?? operator ?? keyword);
    const generics = this.OPTION2(() => this.CONSUME(Generics).image) ?? "";
    const parameters = this.OPTION3(() => this.SUBRULE(this.parameters));
    const types: string[] = [];
    this.OPTION4(() => types.push(this.CONSUME(Annotation).image.slice(1).trim()));
    this.MANY1(() => types.push(this.CONSUME(NextType).image.slice(1).trim()));
    const tail =
      this.OPTION5(() =>
        this.CONSUME(Tail)
          .image.replace(/\{[^]*/, "")
          .trim(),
      ) ?? "";
    // Declarations are long-lived, so `slice` trims each array: V8 reserves capacity for 17 items on the
    // first `push`.
    return this.ACTION(() => ({
      keyword,
      name,
      modifiers: modifiers.slice(),
      generics,
      parameters: parameters?.slice(),
      types: types.slice(),
      tail,
    }));
  });

  private readonly parameters = this.RULE("parameters", (): Parameter[] => {
    const parameters: Parameter[] = [];
    this.CONSUME(OpenParen);
    this.MANY(() => {
      this.MANY1(() => this.CONSUME(Modifier));
      const label = this.CONSUME(Identifier).image;
      const name = this.OPTION(() => this.CONSUME1(Identifier).image) ?? label;
      const type = this.CONSUME(Annotation).image.slice(1).trim();
      const defaultValue = this.OPTION1(() => this.CONSUME(DefaultValue).image.slice(1).trim());
      parameters.push({ label, name, type, defaultValue });
      this.OPTION2(() => this.CONSUME(Comma));
    });
    this.CONSUME(CloseParen);
    return parameters;
  });
}
