import { getFormalType, getTypeArguments } from "../../../../grammar/swift/types.ts";
import type { TraceOptions } from "../../sil/values.ts";
import type { ConstructDetails } from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";

const RUNTIME_FUNCTION = /^swift_(get|read|set|modify)At(\w*KeyPath)$/;
/** Matches the initializers of the Foundation types that store a key path and apply it in each comparison. */
const COMPARATOR_INITIALIZER =
  /^\$s(?:10Foundation|20FoundationEssentials|30FoundationInternationalization)\d+(KeyPathComparator|SortDescriptor)V\w*fC$/;
const TO_LITERAL: TraceOptions = { follows: ["copy", "upcast"] };

/** Describes `call` if it applies a key path at run time, or passes one to a library type that does. */
export function describeKeyPathCall(call: ConstructCall): ConstructDetails | undefined {
  const { record, line, instruction, symbol, finder } = call;
  const [, operation, keyPathClass] = RUNTIME_FUNCTION.exec(symbol) ?? [];
  const comparator = line.functionType.includes("KeyPath<") && COMPARATOR_INITIALIZER.exec(symbol)?.[1];
  if (!operation && !comparator) return undefined;
  const literalLine = instruction.arguments
    .flatMap((argument) => finder.body.values.findOrigins(argument, TO_LITERAL, line.index))
    .find((origin) => origin.line?.opcode === "keypath")?.line;
  const literal = literalLine && finder.attributor.attribute(literalLine.debugInfo).location;
  const types = getTypeArguments(instruction.substitutions).map(getFormalType);
  if (comparator)
    return { kind: "key-path", type: `${comparator}<${types[0]}>`, access: "comparator", literal };
  const type = keyPathClass === "AnyKeyPath" ? keyPathClass : `${keyPathClass}<${types.join(", ")}>`;
  // The only implicit application is in the closure that the compiler generates for a literal, at its location.
  if (record.origin === "implicit")
    return { kind: "key-path", type, access: "function", literal: record.location };
  const access = operation === "set" ? "write" : operation === "modify" ? operation : "read";
  return { kind: "key-path", type, access, literal };
}
