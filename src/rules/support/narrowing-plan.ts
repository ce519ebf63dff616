// Collects the declarations that change together when `any P` becomes `some P` or a concrete type.
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import { getSourceCalls, type SourceCalls } from "../../analysis/source-calls.ts";
import { findAssignedValue, findBinding, getScope, listUses, type Binding } from "../../source/bindings.ts";
import { readExistentialAnnotation, removeForcedCasts } from "../../source/existential-types.ts";
import { findDeclaredType, removeTypeAnnotation } from "../../source/signature-spans.ts";
import { getSpanText, listArgumentSpans, replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import type { TextEdit } from "../../source/source-change.ts";
import { skipGenericClause } from "../../source/statements.ts";
import type { SwiftSource } from "../../source/swift-source.ts";
import { findEnclosingCode } from "./enclosing-code.ts";
import { createSafeFix, createUnsafeFix, getQualifiedName, type Effect, type Fix } from "./fix.ts";
import { formatNames } from "./format-names.ts";

/** Returns the only element of `types`, ignoring duplicates. Undefined if there are several, or one is unknown. */
export function getOnlyType(types: (string | undefined)[]): string | undefined {
  return new Set(types).size === 1 ? types[0] : undefined;
}

export class NarrowingPlan {
  readonly effects: Effect[] = [];
  readonly protocol: string;
  readonly calls: SourceCalls;
  private readonly conformers: Set<string>;
  private readonly visitedKeys = new Set<string>();
  /** Whether a remaining cast would always succeed or always fail, about which the compiler warns. */
  private addsWarning = false;

  constructor(snapshot: AnalysisSnapshot, protocol: string) {
    this.protocol = protocol;
    this.calls = getSourceCalls(snapshot);
    this.conformers = this.calls.listConformers(protocol);
  }

  /** Returns true on the first call for each binding. */
  markVisited({ source, declaration, parameterIndex }: Binding): boolean {
    const key = `${source.file} ${declaration.start} ${parameterIndex}`;
    return !this.visitedKeys.has(key) && Boolean(this.visitedKeys.add(key));
  }

  /** Returns the binding that `span` reads, if that is `name` or `&name`. */
  findArgumentBinding(source: SwiftSource, span: TokenSpan): Binding | undefined {
    return /^&?\w+$/.test(getSpanText(source.tokens, span)) ? findBinding(source, span.last) : undefined;
  }

  /** Returns the conforming type `T` as written, if `span` is exactly `T(…)`. */
  readConstructedType({ tokens: list }: SwiftSource, { first, last }: TokenSpan): string | undefined {
    let nameIndex = first;
    while (list.getText(nameIndex + 1) === ".") nameIndex += 2;
    const hasArguments = list.getText(nameIndex + 1).startsWith("<");
    const openIndex = (hasArguments ? skipGenericClause(list, nameIndex + 1) : nameIndex) + 1;
    const isCall = list.getText(openIndex) === "(" && list.skipBrackets(openIndex) === last;
    return isCall && this.conformers.has(list.getText(nameIndex))
      ? getSpanText(list, { first, last: openIndex - 1 })
      : undefined;
  }

  /** Returns the conforming type of the value `span`, or of its elements, where the source text shows it. */
  findValueType(source: SwiftSource, span: TokenSpan): string | undefined {
    const list = source.tokens;
    const { first, last } = span;
    const isEnclosed = (index: number, bracket: string): boolean =>
      list.getText(index) === bracket && list.skipBrackets(index) === last;
    const findOnlyType = (spans: TokenSpan[]): string | undefined =>
      getOnlyType(spans.map((element) => this.findValueType(source, element)));
    const constructed = this.readConstructedType(source, span);
    if (constructed !== undefined) return constructed;
    if (isEnclosed(first, "[")) return findOnlyType(listArgumentSpans(list, first));
    if (getSpanText(list, span).startsWith("Array(repeating:"))
      return findOnlyType(listArgumentSpans(list, first + 1).slice(0, 1));
    for (let index = first; index <= last; index = list.skipBrackets(index) + 1) {
      if (list.getText(index) !== "map" || !isEnclosed(index + 1, "{")) continue;
      const bodyIndex = index + (list.getText(index + 3) === "in" ? 4 : 2);
      return this.readConstructedType(source, { first: bodyIndex, last: last - 1 });
    }
    const binding = this.findArgumentBinding(source, span);
    if (binding?.type) return this.readConformingType(getSpanText(list, binding.type));
    if (binding?.value)
      return binding.value.last < first ? this.findValueType(source, binding.value) : undefined;
    const [callee, overload] = isEnclosed(first + 1, "(")
      ? this.calls.listMembers("", list.getText(first))
      : [];
    const result = callee && !overload ? findDeclaredType(callee) : undefined;
    return callee && result && this.readConformingType(getSpanText(callee.source.tokens, result));
  }

  /** Gives a variable of existential type the only type that it holds. Returns that type, or undefined if there is none. */
  narrowVariable(variable: Binding): string | undefined {
    const { source, value } = variable;
    const list = source.tokens;
    const uses = this.listBindingUses(variable);
    const values = [
      value && list.getText(value.first + 1) !== "]" ? value : undefined,
      ...uses.map((index) =>
        list.getText(index + 1) === "." && list.getText(index + 2) === "append"
          ? listArgumentSpans(list, index + 3)[0]
          : findAssignedValue(list, index),
      ),
    ].filter((span) => span !== undefined);
    const type = getOnlyType(values.map((span) => this.findValueType(source, span)));
    if (type !== undefined && this.markVisited(variable)) this.addConcreteType(variable, type);
    return type;
  }

  /** Declares `binding` with `type`, and removes the forced casts of it to that type. */
  addConcreteType(binding: Binding, type: string): void {
    const { source, value, declaration, parameterIndex } = binding;
    const list = source.tokens;
    const annotation = readExistentialAnnotation(binding, this.protocol);
    if (!annotation || !binding.type) return;
    // A member keeps its annotation, as does a variable whose initial value does not name the type.
    const isInferred =
      parameterIndex === undefined &&
      !declaration.owner &&
      value &&
      this.readConstructedType(source, value) === type;
    const edit = isInferred
      ? removeTypeAnnotation(source, binding.type)
      : replaceSpan(source, annotation.existential, type);
    const uses = annotation.isArray ? [] : this.listBindingUses(binding);
    const casts = removeForcedCasts(source, uses, type);
    this.addEffect(binding, "concrete-type", [edit, ...casts], casts.length > 0 ? type : undefined);
    const hasOtherCast =
      uses.filter((index) => /^(?:as|is)$/.test(list.getText(index + 1))).length > casts.length;
    this.addsWarning ||= hasOtherCast;
  }

  addEffect(binding: Binding, kind: Effect["kind"], edits: TextEdit[], removedCastType?: string): void {
    const { source, declaration } = binding;
    const code = declaration.owner === undefined ? findEnclosingCode(source, declaration.start) : declaration;
    const syntax = { source, declaration: code };
    this.effects.push({
      ...syntax,
      kind: declaration === code ? kind : "concrete-variable",
      module: this.calls.modulesBySource.get(source) ?? null,
      owner: code.owner ?? "",
      isExported: declaration === code && this.calls.isExported(syntax),
      edits,
      narrowing: { protocol: this.protocol, removedCastType },
    });
  }

  /** Returns the plan as a candidate, which is unsafe if it changes a declaration that other modules can use. */
  listCandidates(title: string, needsTiming: boolean): Fix[] {
    const { effects } = this;
    if (this.addsWarning || effects.length === 0) return [];
    const exportedNames = new Set(effects.filter(({ isExported }) => isExported).map(getQualifiedName));
    if (exportedNames.size === 0) return [createSafeFix(title, effects, { needsTiming })];
    const exposes = `It changes the type of ${formatNames([...exportedNames])}, which other modules can use.`;
    const signatures = effects.map((effect): Effect =>
      effect.kind === "concrete-variable" ? effect : { ...effect, kind: "signature" },
    );
    return [createUnsafeFix(title, exposes, [], signatures)];
  }

  /** Returns `T` if `text` is the type `T` or `[T]`, and `T` conforms. */
  private readConformingType(text: string): string | undefined {
    const type = text.replace(/^\[(.*)\]$/, "$1");
    return this.conformers.has(type) ? type : undefined;
  }

  private listBindingUses(binding: Binding): number[] {
    const { source, declaration, name } = binding;
    const list = source.tokens;
    return listUses(list, name, getScope(binding)).filter(
      (index) => list.getText(index - 1) !== "." && findBinding(source, index)?.declaration === declaration,
    );
  }
}
