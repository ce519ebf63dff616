// Plans a concrete type for a stored existential, and for the initializer parameters that supply its value.
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import {
  findAssignedValue,
  findBinding,
  listParameterBindings,
  listUses,
  type Binding,
} from "../../source/bindings.ts";
import { readExistentialAnnotation } from "../../source/existential-types.ts";
import { listParameters, matchArguments } from "../../source/parameter-list.ts";
import type { TokenSpan } from "../../source/token-spans.ts";
import type { SwiftSource } from "../../source/swift-source.ts";
import { getUnqualifiedName } from "../../analysis/indexed-build.ts";
import { getOnlyType, NarrowingPlan } from "./narrowing-plan.ts";

/** The types of some values. An undefined element is a value whose type the source does not show. */
type ValueTypes = (string | undefined)[];

export class ConcretePropertyPlan extends NarrowingPlan {
  private readonly parameters: Binding[] = [];
  private readonly snapshot: AnalysisSnapshot;

  constructor(snapshot: AnalysisSnapshot, protocol: string) {
    super(snapshot, protocol);
    this.snapshot = snapshot;
  }

  /** Adds `property` if every value that the project stores in it has one type, and returns that type. */
  addProperty(property: Binding): string | undefined {
    const { source, declaration, value } = property;
    const ownerName = getUnqualifiedName(declaration.owner ?? "");
    const { allCode } = this.snapshot;
    const compiledFiles = new Set(this.calls.modulesBySource.keys().map(({ file }) => file));
    // A test, a client or a subclass can supply a value of another type.
    const hasUnseenStores =
      (this.calls.isExported(property) && declaration.keyword === "var") ||
      allCode.hasSubclass(ownerName) ||
      allCode.sources.some(({ file, text }) => !compiledFiles.has(file) && text.includes(ownerName));
    if (hasUnseenStores) return undefined;
    const type = getOnlyType([
      ...(value ? this.listValueTypes(source, value) : []),
      ...this.listAssignedTypes(property),
      ...this.listMemberwiseTypes(property),
    ]);
    if (type !== undefined)
      for (const binding of [property, ...this.parameters]) this.addConcreteType(binding, type);
    return type;
  }

  private listAssignedTypes({ name, declaration }: Binding): ValueTypes {
    return [...this.calls.modulesBySource.keys()].flatMap((source) => {
      if (!source.text.includes(name)) return [];
      const list = source.tokens;
      return listUses(list, name, { first: 0, last: list.tokens.length - 1 }).flatMap((index) => {
        const isMember = list.getText(index - 1) === ".";
        const isOnSelf = !isMember || list.getText(index - 2) === "self";
        const owner = source.findEnclosingDeclaration(list.tokens[index]?.start ?? 0)?.owner;
        const binding = isMember ? undefined : findBinding(source, index);
        if ((isOnSelf && owner !== declaration.owner) || (binding && binding.declaration !== declaration))
          return [];
        const value = findAssignedValue(list, index);
        if (value) return this.listValueTypes(source, value);
        let first = index;
        while (list.getText(first - 1) === "." || (list.getText(first) === "." && list.isAttached(first)))
          first--;
        // An `inout` argument, a key path and a tuple pattern can each store a value.
        const mayStore =
          /[&\\]$/.test(list.getText(first - 1) + list.getText(first).replace(/\w+|\./, "")) ||
          /^(?:,[^=()\n]*)?\) *=[^=]/.test(
            source.text.slice(list.tokens[index]?.end, list.tokens[index + 12]?.end),
          );
        return mayStore && list.getText(index + 1) !== "." ? [undefined] : [];
      });
    });
  }

  /** Returns the types that the callers of a struct's memberwise initializer pass for `property`. */
  private listMemberwiseTypes({ name, declaration: { owner = "" } }: Binding): ValueTypes {
    if (this.snapshot.written.findUserType(owner)?.type.declaration?.keyword !== "struct") return [];
    return this.calls.listCallsByName(owner, "init").flatMap((call) => {
      if (this.calls.listCallees(call).length > 0 || !call.site.callee.labels?.split(":").includes(name))
        return [];
      const argument = call.arguments.find(({ label }) => label === name);
      return argument
        ? this.listValueTypes(call.source, argument)
        : call.arguments.length > 0
          ? []
          : [undefined];
    });
  }

  private listValueTypes(source: SwiftSource, span: TokenSpan): ValueTypes {
    const binding = this.findArgumentBinding(source, span);
    if (!binding || !readExistentialAnnotation(binding, this.protocol))
      return [this.findValueType(source, span)];
    if (binding.parameterIndex !== undefined) return this.listArgumentTypes(binding, binding.parameterIndex);
    const isLocalConstant = binding.declaration.keyword === "let" && !binding.declaration.owner;
    return [isLocalConstant ? this.narrowVariable(binding) : undefined];
  }

  /** Returns the types that all callers pass for `parameter`, and records it for the edit. */
  private listArgumentTypes(parameter: Binding, index: number): ValueTypes {
    if (!this.markVisited(parameter)) return [];
    const { source, declaration, value } = parameter;
    const isOverloadedOrRequired = this.calls
      .listRelatedMethods(parameter)
      .some((other) => other.declaration !== declaration && listParameterBindings(other).length > index);
    if (this.calls.isExported(parameter) || isOverloadedOrRequired || declaration.owner === undefined)
      return [undefined];
    this.parameters.push(parameter);
    const calls = this.calls.listCallsOf(parameter);
    if (calls.length === 0) return [undefined];
    return [
      ...(value ? this.listValueTypes(source, value) : []),
      ...calls.flatMap((call) => {
        const argument = matchArguments(listParameters(parameter), call.arguments)[index];
        return argument ? this.listValueTypes(call.source, argument) : value ? [] : [undefined];
      }),
    ];
  }
}
