// Plans `some P` for a parameter, with its requirement, the other witnesses, forwarding functions and callers' variables.
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { SourceCall } from "../../analysis/source-calls.ts";
import { listParameterBindings, type Binding } from "../../source/bindings.ts";
import { readExistentialAnnotation, type ExistentialAnnotation } from "../../source/existential-types.ts";
import { listParameters, matchArguments } from "../../source/parameter-list.ts";
import { replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import { NarrowingPlan } from "./narrowing-plan.ts";

export class OpaqueParameterPlan extends NarrowingPlan {
  /** Whether any caller passes a value whose concrete type it knows. */
  hasConcreteArgument = false;
  private readonly snapshot: AnalysisSnapshot;

  constructor(snapshot: AnalysisSnapshot, protocol: string) {
    super(snapshot, protocol);
    this.snapshot = snapshot;
  }

  /** Adds `parameter` and all that must change with it. Returns false if some of that cannot change. */
  addParameter(parameter: Binding): boolean {
    const { source, declaration, parameterIndex = 0 } = parameter;
    const annotation = readExistentialAnnotation(parameter, this.protocol);
    const isFixed = declaration.modifiers.some(({ name }) => /^(?:@objc|dynamic|open)$/.test(name));
    if (!annotation || isFixed || declaration.owner === undefined) return false;
    if (!this.markVisited(parameter)) return true;
    this.addEffect(parameter, "opaque-parameter", [
      replaceSpan(source, annotation.existential, `some ${this.protocol}`),
    ]);
    const related = this.calls
      .listRelatedMethods(parameter)
      .flatMap((method) => listParameterBindings(method)[parameterIndex] ?? []);
    const isForwarded = annotation.isInout || annotation.isArray;
    return (
      [...related, ...this.listReceivingParameters(parameter)]
        .filter((other) => this.hasSameType(other, annotation))
        .every((other) => this.addParameter(other) || (!isForwarded && !related.includes(other))) &&
      this.calls.listCallsOf(parameter).every((call) => {
        const argument = matchArguments(listParameters(parameter), call.arguments)[parameterIndex];
        return !argument || this.addArgument(call, argument, annotation);
      })
    );
  }

  private hasSameType(binding: Binding, { isArray }: ExistentialAnnotation): boolean {
    return readExistentialAnnotation(binding, this.protocol)?.isArray === isArray;
  }

  /** Returns the parameters to which the function of `parameter` passes it. */
  private listReceivingParameters(parameter: Binding): Binding[] {
    return this.calls.listCallsIn(parameter).flatMap((call) => {
      const forwarding = call.arguments.filter((argument) => {
        const binding = this.findArgumentBinding(call.source, argument);
        return binding?.declaration === parameter.declaration && binding.name === parameter.name;
      });
      return (forwarding.length > 0 ? this.calls.listCallees(call) : []).flatMap((callee) => {
        const matches = matchArguments(listParameters(callee), call.arguments);
        return listParameterBindings(callee).filter((_, index) =>
          forwarding.some((argument) => argument === matches[index]),
        );
      });
    });
  }

  /** Adds the declaration of `argument`. The compiler can open one existential at a call, but not an array of them. */
  private addArgument(
    { source, site }: SourceCall,
    argument: TokenSpan,
    annotation: ExistentialAnnotation,
  ): boolean {
    const { isArray, isInout } = annotation;
    const binding = this.findArgumentBinding(source, argument);
    if (binding?.parameterIndex !== undefined && this.hasSameType(binding, annotation))
      return (!isArray && this.calls.isExported(binding)) || this.addParameter(binding) || !isArray;
    const isConcrete =
      binding && this.hasSameType(binding, annotation)
        ? (isArray || isInout) && !binding.declaration.owner && this.narrowVariable(binding) !== undefined
        : isArray
          ? this.findValueType(source, argument) !== undefined
          : this.snapshot.written.getCallRecord(site)?.use?.boxesArgument === true && !isInout;
    this.hasConcreteArgument ||= isConcrete;
    return isConcrete || !isArray;
  }
}
