// Locates the casts that a type test can precede, and collects the edits that add such tests to one file.
import { isInlinable } from "../../analysis/access.ts";
import { mentionsType } from "../../analysis/cast-targets.ts";
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { CastSite } from "../../model/site.ts";
import {
  findCastAt,
  findIteratedSequence,
  getSourceText,
  type SourceCast,
} from "../../source/expressions.ts";
import { appendToFile, insertText } from "../../source/formatting.ts";
import type { TextEdit } from "../../source/source-change.ts";
import type { SwiftSource } from "../../source/swift-source.ts";
import { rewriteSwitch } from "../../source/switch-rewrite.ts";
import type { SourceRange } from "../../source/token-list.ts";
import { FILTER_NAME, type GuardHelper } from "./cast-guard-helpers.ts";

/** A cast or a chain with a smaller fraction of the samples is not edited. */
export const MIN_GUARDED_FRACTION = 0.005;

/** A cast before optimization, with its source code. */
export interface GuardableCast {
  site: CastSite;
  source: SwiftSource;
  syntax: SourceCast;
  /** The value that is cast, or in a `for case` the sequence of such values. */
  operand: SourceRange;
  isSequence: boolean;
  isOptional: boolean;
  /** Whether the operand can be read again with no effect. */
  isConstant: boolean;
  /** The name of the helper that the operand already calls. */
  filterName: string | undefined;
}

/** Returns the source code of `site`, which is from before optimization, unless a private helper cannot guard it. */
export function findGuardableCast(site: CastSite, { written }: AnalysisSnapshot): GuardableCast | undefined {
  const source = site.location && written.program.sources.get(site.location.file);
  const syntax = source && site.location && findCastAt(source, site.location);
  const value = written.getOperand(site);
  const operand = source && syntax && (syntax.operand ?? findIteratedSequence(source, syntax));
  // A doubly optional argument would be coerced with a warning.
  if (!source || !syntax || !operand || syntax.operator === "as!" || !value || value.optionalDepth > 1)
    return undefined;
  const declaration = source.findEnclosingDeclaration(syntax.start);
  const modifiers = source.tokens
    .getTokensIn({ start: declaration?.start ?? syntax.start, end: syntax.start })
    .map(({ text }) => text);
  if (isInlinable({ modifiers })) return undefined;
  const localNames = source.declarations.flatMap(({ owner, name }) => (owner === undefined ? name : []));
  // A generic parameter or a local type hides the type that the target's name has at file scope.
  if (mentionsType(site.to, [...value.genericParameters, ...localNames])) return undefined;
  const isSequence = syntax.operand === undefined;
  const operandText = getSourceText(source, operand);
  const calleeName = (isSequence ? /\.map\((\w+)\)$/ : /^(\w+)\(/).exec(operandText)?.[1] ?? "";
  return {
    site,
    source,
    syntax,
    operand,
    isSequence,
    isOptional: value.optionalDepth > 0,
    isConstant: value.isConstant && /^[\w$.]+$/.test(operandText),
    filterName: FILTER_NAME.test(calleeName) ? calleeName : undefined,
  };
}

function getUnusedName(baseName: string, usedNames: ReadonlySet<string>): string {
  let name = baseName;
  for (let suffix = 2; usedNames.has(name); suffix++) name = `${baseName}${suffix}`;
  return name;
}

interface FilteredCast {
  cast: GuardableCast;
  helper: GuardHelper;
  extraArguments: string;
}

export class CastGuardEditor {
  private readonly source: SwiftSource;
  private readonly edits: TextEdit[] = [];
  private readonly filteredCasts: FilteredCast[] = [];
  /** By the text of a helper with its base name, the name that it has in the file. */
  private readonly helperNames = new Map<string, string>();
  private readonly helperLines: string[][] = [];
  private readonly usedNames: Set<string>;

  constructor(source: SwiftSource) {
    this.source = source;
    this.usedNames = source.listNames({ start: 0, end: source.text.length });
  }

  /** Passes the operand of `cast` through `helper`. */
  filterOperand(cast: GuardableCast, helper: GuardHelper, extraArguments = ""): void {
    this.filteredCasts.push({ cast, helper, extraArguments });
  }

  /** Inserts a call of `helper` on `operand`, and then `separator`, at `offset`. */
  insertTest(offset: number, operand: SourceRange, helper: GuardHelper, separator: string): void {
    const call = `${this.declareHelper(helper)}(${getSourceText(this.source, operand)})`;
    this.edits.push(insertText(this.source, offset, call + separator));
  }

  /** Returns the edits, and the casts that they filter. It omits a cast inside code that another edit replaces. */
  finish(): { edits: TextEdit[]; filteredCasts: GuardableCast[] } {
    const { source } = this;
    const filteredCasts: GuardableCast[] = [];
    // The patterns of a `switch` have one operand.
    const groups = Map.groupBy(this.filteredCasts, ({ cast }) => cast.operand.start);
    for (const [, group] of [...groups].sort(([a], [b]) => a - b)) {
      // The first edit only tests whether one is possible, so that no unused helper is declared.
      const { range } = this.createEdit(group, ({ baseName }) => baseName) ?? {};
      if (
        !range ||
        this.edits.some((other) => other.range.start < range.end && range.start < other.range.end)
      )
        continue;
      const edit = this.createEdit(group, (helper) => this.declareHelper(helper));
      if (!edit) continue;
      this.edits.push(edit);
      filteredCasts.push(...group.map(({ cast }) => cast));
    }
    const lines = this.helperLines.flatMap((helper, index) => (index > 0 ? ["", ...helper] : helper));
    return {
      edits: lines.length > 0 ? [...this.edits, appendToFile(source, lines)] : this.edits,
      filteredCasts,
    };
  }

  private createEdit(group: FilteredCast[], getName: (helper: GuardHelper) => string): TextEdit | undefined {
    const { source } = this;
    const [first] = group;
    if (!first) return undefined;
    const formatCall = ({ helper, extraArguments }: FilteredCast, operand: string): string =>
      `${getName(helper)}(${operand}${extraArguments})`;
    const { operand, syntax, isSequence, isConstant, isOptional } = first.cast;
    if (isSequence) {
      const text = getSourceText(source, operand);
      const sequence = /^[\w$.]+$/.test(text) ? text : `(${text})`;
      return { source, range: operand, newText: `${sequence}.lazy.map(${getName(first.helper)})` };
    }
    if (syntax.form === "expression" || operand.start > syntax.start)
      return { source, range: operand, newText: formatCall(first, getSourceText(source, operand)) };
    return rewriteSwitch(source, operand, {
      subjectName: isConstant ? undefined : this.getSubjectName(syntax),
      getOperand(pattern, subject) {
        const filtered = group.find(({ cast }) => cast.syntax.start === pattern.start);
        if (filtered) return formatCall(filtered, subject);
        // A pattern and an expression treat optionals differently.
        return isOptional || /\?|\bOptional\b/.test(getSourceText(source, pattern.target))
          ? undefined
          : subject;
      },
    });
  }

  /** Returns a name for the subject of a `switch` that hides nothing in the enclosing declaration. */
  private getSubjectName({ start }: SourceCast): string {
    const { source } = this;
    const scope = source.findEnclosingDeclaration(start) ?? { start: 0, end: source.text.length };
    const usedNames = source.listNames(scope);
    for (const { range } of this.edits)
      if (scope.start <= range.start && range.end <= scope.end)
        usedNames.add(getUnusedName("subject", usedNames));
    return getUnusedName("subject", usedNames);
  }

  /** Returns the name of `helper`, which is added to the file unless the file has it. */
  private declareHelper(helper: GuardHelper): string {
    const lines = helper.listLines(helper.baseName);
    return this.helperNames.getOrInsertComputed(lines.join("\n"), () => {
      if (this.source.text.includes(appendToFile(this.source, lines).newText.trim())) return helper.baseName;
      const name = getUnusedName(helper.baseName, this.usedNames);
      this.usedNames.add(name);
      this.helperLines.push(helper.listLines(name));
      return name;
    });
  }
}
