import type { ApplyInstruction, DebugInfo } from "../../../grammar/sil/syntax.ts";
import type { Name } from "../../model/name.ts";
import { getSymbolModule } from "../names/symbols.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import { listGeneratedVariables } from "../sil/queries.ts";
import type { TraceOptions } from "../sil/values.ts";
import type { Attribution, FunctionCallee } from "./records.ts";
import { isSameLocation } from "./locations.ts";
import type { ModuleContext } from "./module-context.ts";

export const KEY_PATH_RUNTIME = /^swift_\w+KeyPath/;

const COMPILER_FUNCTION =
  /^(?:specialized )?(?:default argument \d|variable initialization expression of |property wrapper |implicit closure #|\$defer #|one-time initialization |thunk for |reabstraction thunk|curry thunk |outlined |globalinit_|_(?:allocate|finalize)UninitializedArray)/;
const COMPILER_MEMBER =
  /\.(?:init\((?:_builtin\w+Literal|nilLiteral|literalCapacity):|(?:unsafe(?:Mutable)?Addressor|deinit|__deallocating_deinit|didset|willset)\b)/;

/** Returns true if the demangled `name` identifies a function that source code cannot call by name. */
export function isUnnameable(name: string): boolean {
  return COMPILER_FUNCTION.test(name) || COMPILER_MEMBER.test(name);
}

/** Matches the mangled symbols of the functions that `isUnnameable` accepts, for SIL without comments. */
const UNNAMEABLE_SYMBOL =
  /^\S*(?:fA\d*_|pf[iPW]|fu\d*_|\$deferL\w*|vau|vWZ?|vwZ?|f[dD]|TR|Tc)$|^\S*(?:_builtin|literalCapacity)/;

const LITERAL_LABEL = /^(?:\w+Literal|stringInterpolation):$/;
const LITERAL_SOURCE = /\(_builtin|\(literalCapacity:|^_allocateUninitializedArray/;
const RESULT_BUILDER =
  /^build(?:Block|PartialBlock|Expression|Optional|If|Either|Array|FinalResult|LimitedAvailability)$/;
const TO_STORAGE: TraceOptions = { follows: ["copy", "read"] };
const SUPPORT_MODULES = new Set(["Swift", "_Concurrency", "Foundation", "ObjectiveC", "Darwin"]);

/** Returns true if a module of the toolchain defines the function `symbol`, or the symbol names no module. */
export const isToolchainFunction = (symbol: string | undefined): boolean =>
  symbol !== undefined && SUPPORT_MODULES.has(getSymbolModule(symbol) ?? "Swift");

/** Detects the static calls that the compiler inserts into one user-written function. */
export class ImplicitCallDetector {
  private readonly variables: Partial<Record<"iterator" | "wrapper", DebugInfo[]>> = {};
  private readonly body: SilFunction;
  private readonly module: ModuleContext;

  constructor(body: SilFunction, module: ModuleContext) {
    this.body = body;
    this.module = module;
  }

  isImplicit(
    call: ApplyInstruction,
    line: BodyLine,
    callee: FunctionCallee,
    attribution: Attribution,
  ): boolean {
    const { debugInfo } = line;
    const { name, symbol } = callee;
    const isInlined = attribution.sourceFunction !== attribution.emittedFunction;
    const sourceFunction =
      (isInlined ? this.module.functionNames.get(attribution.sourceFunction) : this.body.name) ??
      attribution.sourceFunction;
    if (isUnnameable(name ?? symbol) || (name === undefined && UNNAMEABLE_SYMBOL.test(symbol))) return true;
    if (sourceFunction.startsWith("property wrapper ")) return true;
    if (KEY_PATH_RUNTIME.test(symbol)) return this.isKeyPathLiteralCall(debugInfo, sourceFunction);
    const calleeName = this.module.getParsedName(name ?? symbol);
    if (isRuntimeSupport(callee, calleeName)) return true;
    switch (calleeName.base) {
      case "init":
        if (calleeName.labels?.startsWith("wrappedValue:"))
          return this.hasCompilerVariable("wrapper", debugInfo);
        return LITERAL_LABEL.test(calleeName.labels ?? "") && this.isLiteralConversion(debugInfo);
      case "appendLiteral":
      case "appendInterpolation":
        return (
          this.mayOwnerMatch(calleeName, /StringInterpolationProtocol$/) &&
          (!this.module.isRaw || this.hasFunctionReference("(literalCapacity:"))
        );
      case "makeIterator":
      case "makeAsyncIterator":
        return this.hasCompilerVariable("iterator", debugInfo);
      case "next":
        return this.hasCompilerVariable("iterator", debugInfo) && !this.isReceiverUserVariable(call, line);
      case "~=":
        return this.hasNoArgumentLocation(call, line);
      default:
        return (
          calleeName.isStatic === true &&
          RESULT_BUILDER.test(calleeName.base) &&
          this.mayOwnerMatch(calleeName, /^@(?:resultBuilder|_functionBuilder)$/) &&
          !/\.build[A-Z]\w+[(<]/.test(sourceFunction)
        );
    }
  }

  /**
   * Returns true if an attribute or inherited type of `owner` matches `pattern`, or if that is unknown
   * because `owner` is a protocol or is not declared in this module.
   */
  private mayOwnerMatch({ owner }: Name, pattern: RegExp): boolean {
    const { types } = this.module.outline;
    const { declaration, inherited = [] } = types.get(owner) ?? {};
    if (!declaration || declaration.keyword === "protocol") return true;
    const indirectlyInherited = inherited.flatMap((name) => types.get(name)?.inherited ?? []);
    return [...declaration.modifiers, ...inherited, ...indirectlyInherited].some((entry) =>
      pattern.test(entry),
    );
  }

  /**
   * Returns true if the receiver of `call` is a user-declared variable. A `for` loop calls `next()` only on
   * the compiler-generated `$x$generator`.
   */
  private isReceiverUserVariable(call: ApplyInstruction, { index }: BodyLine): boolean {
    if (!this.module.isRaw) return false;
    const [origin] = this.body.values.findOrigins(call.arguments.at(-1) ?? "", TO_STORAGE, index);
    const variable = origin && this.body.getVariableName(origin);
    return variable !== undefined && !variable.endsWith("$generator");
  }

  /**
   * Returns true if a key path runtime call comes from a literal used as a function. `map(\.age)` compiles to
   * a closure whose only call has the closure's own location.
   */
  private isKeyPathLiteralCall({ location, scope }: DebugInfo, sourceFunction: string): boolean {
    const declaredAt = this.body.scopes.getRootScope(scope)?.location;
    return location ? isSameLocation(location, declaredAt) : sourceFunction.startsWith("implicit closure");
  }

  private hasFunctionReference(text: string): boolean {
    return this.body.listLinesWithOpcode("function_ref").some(({ calleeName }) => calleeName?.includes(text));
  }

  /**
   * Returns true if the initializer call at `location` is an implicit literal conversion. In
   * `let m: Meters = 3` the call has the literal's location; in `Meters(integerLiteral: 3)` the two locations
   * differ.
   */
  private isLiteralConversion({ location }: DebugInfo): boolean {
    if (!this.module.isRaw || !location) return true;
    return this.body
      .listLinesWithOpcode("function_ref")
      .some(
        (line) =>
          LITERAL_SOURCE.test(line.calleeName ?? "") && isSameLocation(line.debugInfo.location, location),
      );
  }

  /**
   * Returns true if no argument of `call` has a location other than the call's. That identifies the `~=` of a
   * `case` pattern, whose operands all have the location of the `switch` subject.
   */
  private hasNoArgumentLocation(call: ApplyInstruction, { debugInfo, index }: BodyLine): boolean {
    return call.arguments.every((value) => {
      const location = this.body.findDefinition(value, index)?.debugInfo.location;
      return !location || isSameLocation(location, debugInfo.location);
    });
  }

  /**
   * Returns true if the statement of `call` declares a compiler-generated variable of `kind`, such as a
   * loop's `$x$generator`.
   */
  private hasCompilerVariable(kind: "iterator" | "wrapper", call: DebugInfo): boolean {
    return (this.variables[kind] ??= listGeneratedVariables(this.body, kind)).some(
      ({ location, scope }) =>
        location?.line === call.location?.line || (kind === "iterator" && scope === call.scope),
    );
  }
}

/**
 * Returns true if the callee is a runtime function, or an underscored library entry point for bridging,
 * allocation or checks.
 */
function isRuntimeSupport({ symbol, name, isC }: FunctionCallee, { base }: Name): boolean {
  if (!isC && /^_?swift_/.test(symbol)) return true;
  if (name === undefined) return /^\$ss\d+_[a-z]/.test(symbol);
  if (!base.startsWith("_")) return false;
  const module = getSymbolModule(symbol) ?? /^(?:static )?(?:\(extension in )?(\w+)/.exec(symbol)?.[1];
  return SUPPORT_MODULES.has(module ?? "") || /Bridge\w*ObjectiveC|^_bridge/.test(base);
}
