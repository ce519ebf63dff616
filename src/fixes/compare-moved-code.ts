// Compares a function from which a fix moves an expression into a new variable.
import { getOutermostName, type Name } from "../model/name.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import type { Definition } from "../swift/normalize/normalized-module.ts";
import type { CastValue, Operation } from "../swift/normalize/operations.ts";
import { abstractRepresentation } from "../swift/normalize/representation.ts";
import { findSequenceDifference, type ComparisonContext } from "./compare-operations.ts";

const STANDARD_LITERAL = /^\$sS[ibdS]\w*_builtin\w+Literal/;
const CONSTANT_OPCODE = /^(?:enum|\w+_literal|(?:alloc|project)_existential_box)$/;

const isOptionalOperation = (operation: Operation, opcode: string): boolean =>
  operation.kind === "other" && operation.opcode === opcode && operation.members?.[0]?.owner === "Optional";

/** Whether `operation` builds the `Optional` or the `Bool` that a conditional cast returns, or reads a stored property. */
function isCastSupport(operation: Operation): boolean {
  if (operation.kind === "call")
    return operation.name.owner === "Bool" && STANDARD_LITERAL.test(operation.symbol ?? "");
  if (operation.kind !== "other") return operation.kind === "field";
  return isOptionalOperation(operation, "enum") || operation.text.includes("integer_literal $Builtin.Int1,");
}

/** A cast that can trap must stay where it is, or be evaluated lazily there. */
const isForcedCast = (operation: Operation): boolean =>
  operation.kind === "call"
    ? operation.name.base.endsWith("ForceCast")
    : operation.kind === "other" && operation.opcode.startsWith("unconditional");

const getCastValue = (operation: Operation): CastValue | undefined =>
  "castOperand" in operation ? operation.castOperand : undefined;
const getKey = (operation: Operation): string | undefined => getCastValue(operation)?.key;

/** Returns `operations` without the casts of `keys`, and without the tests that unwrap their operands. */
function removeCasts(operations: Operation[], keys: Set<string | undefined>): Operation[] {
  const remaining: Operation[] = [];
  for (const operation of operations) {
    if (isCastSupport(operation)) continue;
    const cast = getCastValue(operation);
    if (!cast || !keys.has(cast.key)) remaining.push(operation);
    else
      for (let depth = 0; depth < cast.optionalDepth; depth++) {
        const previous = remaining.at(-1);
        if (previous && isOptionalOperation(previous, "switch_enum")) remaining.pop();
      }
  }
  return remaining;
}

export class MovedCodeComparison {
  private readonly context: ComparisonContext;
  private readonly definitions: Map<string, Definition>;
  private readonly isConstantField: (name: Name) => boolean;

  /** `definitions` are those of the build with the fixes. */
  constructor(
    context: ComparisonContext,
    definitions: Definition[],
    isConstantField: (name: Name) => boolean,
  ) {
    this.context = context;
    this.definitions = new Map(definitions.map((definition) => [definition.symbol, definition]));
    this.isConstantField = isConstantField;
  }

  /** Describes the first difference that remains once each read of a new variable is replaced by its initial value. */
  findDifference(before: Definition, after: Definition): string | undefined {
    const oldOperations = abstractRepresentation(before.operations);
    const newOperations = abstractRepresentation(after.operations).flatMap((operation) =>
      this.inlineVariable(operation),
    );
    if (!this.context.effects.has(getOutermostName(before.name), "hoisted-cast"))
      return findSequenceDifference(oldOperations, newOperations, this.context);
    const invariantCasts = oldOperations.filter((operation) => this.isInvariantCast(operation));
    const movableKeys = new Set(invariantCasts.filter((operation) => !isForcedCast(operation)).map(getKey));
    const invariantKeys = new Set(invariantCasts.map(getKey));
    const cachesVariable = abstractRepresentation(after.operations).some((operation) =>
      this.inlineVariable(operation).some(
        (other) => other !== operation && getKey(other) !== undefined && !invariantKeys.has(getKey(other)),
      ),
    );
    if (cachesVariable) return "would cast a value once that can change";
    const [oldRest = [], newRest = []] = [oldOperations, newOperations].map((operations) =>
      removeCasts(operations, movableKeys),
    );
    const [oldCasts, newCasts] = [oldOperations, newOperations].map((operations) =>
      [
        ...new Set(
          operations.flatMap((operation) =>
            operation.kind === "field" ? formatPropertyName(operation.name) : (getKey(operation) ?? []),
          ),
        ),
      ]
        .sort()
        .join(),
    );
    return (
      findSequenceDifference(oldRest, newRest, this.context) ??
      (oldCasts === newCasts ? undefined : "would cast another value")
    );
  }

  private isInvariantCast(operation: Operation): boolean {
    const cast = getCastValue(operation);
    return cast !== undefined && cast.isLoopInvariant && cast.classFields.every(this.isConstantField);
  }

  /** Whether `operations` only build a value from literals, so that running them once or many times is the same. */
  private isConstant(operations: Operation[], depth = 0): boolean {
    return operations.every((operation) => {
      if (operation.kind !== "call")
        return operation.kind === "other"
          ? CONSTANT_OPCODE.test(operation.opcode)
          : depth > 0 && operation.kind === "field";
      const callee = depth < 2 ? this.definitions.get(operation.symbol ?? "") : undefined;
      return callee
        ? this.isConstant(abstractRepresentation(callee.operations), depth + 1)
        : STANDARD_LITERAL.test(operation.symbol ?? "");
    });
  }

  private inlineVariable(operation: Operation): Operation[] {
    const accessor = operation.kind === "call" ? this.definitions.get(operation.symbol ?? "") : undefined;
    if (!accessor || !this.context.effects.isAddedVariable(accessor.name)) return [operation];
    const operations = abstractRepresentation(accessor.operations);
    // The getter of a `lazy var` tests its storage, and then evaluates the initial value.
    if (!accessor.attributes.includes("global_init"))
      return operations.filter((other) => !isOptionalOperation(other, "switch_enum"));
    const initializer = accessor.references
      .map((symbol) => this.definitions.get(symbol))
      .find((definition) => definition?.attributes.includes("global_init_once_fn"));
    const initialValue = initializer && abstractRepresentation(initializer.operations);
    return initialValue && this.isConstant(initialValue) ? initialValue : [operation];
  }
}
