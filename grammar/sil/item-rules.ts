import { CastRules } from "./cast-rules.ts";
import { parseFirstNumber } from "./line-scan.ts";
import type { FunctionHeader, ScopeDeclaration, TableEntry } from "./syntax.ts";
import { stripSigil, parseLocation, parseMemberRef } from "./token-values.ts";
import * as t from "./tokens.ts";

const LOCATION = new RegExp(t.LOCATION);

/** Grammar rules for the top-level items of a SIL module: function headers, scopes and dispatch tables. */
export abstract class ItemRules extends CastRules {
  /** The part of a function header before the symbol: `sil hidden [thunk]`. */
  readonly functionPrefix = this.RULE(
    "functionPrefix",
    (): Pick<FunctionHeader, "linkage" | "attributes"> => {
      this.CONSUME(t.Word);
      let linkage: string | undefined;
      const attributes: string[] = [];
      this.MANY(() =>
        this.OR([
          { ALT: () => attributes.push(this.CONSUME(t.Attribute).image.slice(1, -1)) },
          {
            ALT: () => {
              const word = this.CONSUME1(t.Word).image;
              linkage ??= word;
            },
          },
        ]),
      );
      return { linkage: linkage ?? "public", attributes };
    },
  );

  readonly scope = this.RULE("scope", (): ScopeDeclaration => {
    const id = parseFirstNumber(this.CONSUME(t.ScopeReference).image);
    this.CONSUME(t.OpenBrace);
    const scope: ScopeDeclaration = { id, location: undefined, parent: undefined, inlinedAt: undefined };
    this.OPTION(() => (scope.location = parseLocation(LOCATION.exec(this.CONSUME(t.Location).image))));
    this.OPTION1(() => {
      this.CONSUME(t.Word);
      scope.parent = stripSigil(this.CONSUME(t.FunctionSymbol).image);
      this.OPTION2(() => this.CONSUME(t.Annotation));
    });
    this.MANY(() => {
      const { image } = this.CONSUME1(t.ScopeReference);
      if (image.startsWith("parent")) scope.parent = parseFirstNumber(image);
      if (image.startsWith("inlined_at")) scope.inlinedAt = parseFirstNumber(image);
    });
    this.CONSUME(t.CloseBrace);
    this.OPTION3(() => this.CONSUME(t.Comment));
    return scope;
  });

  readonly tableHeader = this.RULE("tableHeader", () => {
    const keyword = this.CONSUME(t.TableKeyword).image;
    const linkage = this.OPTION(() => this.CONSUME(t.Linkage).image);
    this.MANY(() => this.CONSUME(t.Attribute));
    this.OPTION1(() => this.CONSUME(t.Generics));
    const type = this.CONSUME(t.UnprefixedType).image.trim().replace(/^\$/, "");
    const protocol = this.OPTION2(() => stripSigil(this.CONSUME(t.Annotation).image));
    const module = this.OPTION3(() => this.CONSUME(t.ModuleName).image.slice("module ".length));
    const body = this.OPTION4(() => this.CONSUME(t.TableBody).image.slice(1));
    this.OPTION5(() => this.CONSUME(t.Comment));
    return { keyword, linkage, type, protocol, module, body };
  });

  /**
   * A line of a table body. The compiler prints one entry per line; handwritten SIL may have several, and the
   * closing brace.
   */
  readonly tableLine = this.RULE("tableLine", () => {
    const entries: TableEntry[] = [];
    this.MANY(() => entries.push(this.SUBRULE(this.tableEntry)));
    const isClosed = this.OPTION(() => this.CONSUME(t.CloseBrace)) !== undefined;
    this.OPTION1(() => this.CONSUME(t.Comment));
    return { entries: entries.slice(), isClosed };
  });

  private readonly tableEntry = this.RULE("tableEntry", (): TableEntry => {
    this.OPTION(() => this.CONSUME(t.Word));
    const member = parseMemberRef(this.CONSUME(t.Member).image);
    const formalType = this.OPTION1(() => stripSigil(this.CONSUME(t.EntryType).image));
    const target = this.CONSUME(t.EntrySymbol).image.slice(1).trim();
    const attributes: string[] = [];
    this.MANY(() => attributes.push(this.CONSUME(t.Attribute).image.slice(1, -1)));
    const comment = this.OPTION2(() => this.CONSUME(t.Comment).image.slice(2).trim());
    // Swift 4.0 may put a linkage before the symbol.
    const symbol =
      target === "nil" ? undefined : target.replace(/^(?:(?:public|hidden|private|shared)\w* )?@?/, "");
    return { member, formalType, symbol, attributes: attributes.slice(), comment };
  });
}
