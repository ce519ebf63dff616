import { getFormalType, getNominalName, parseFunctionSignature } from "../../../../grammar/swift/types.ts";
import { addToGroup } from "../../../base/grouping.ts";
import { detachString } from "../../../base/string-pool.ts";
import type { ValueSource } from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";
import { ERASED_TYPE } from "./erased-types.ts";
import { findValueSources } from "./value-sources.ts";

const getParameterKey = (symbol: string, index: number): string => `${symbol} ${index}`;

/** Records where the callers in one module get the erased values that they pass. */
export class ErasedArguments {
  private readonly sourcesByParameter = new Map<string, ValueSource[]>();

  record({ finder, line, instruction, symbol }: ConstructCall): void {
    const parameters = parseFunctionSignature(line.functionType)?.parameters ?? [];
    // Indirect results precede the parameters, in a call's arguments and in the callee's entry block.
    const resultCount = instruction.arguments.length - parameters.length;
    for (const [index, argument] of instruction.arguments.entries()) {
      if (!ERASED_TYPE.test(getNominalName(getFormalType(parameters[index - resultCount] ?? "")))) continue;
      const key = detachString(getParameterKey(symbol, index));
      for (const source of findValueSources(finder, argument, line.index))
        addToGroup(this.sourcesByParameter, key, structuredClone(source));
    }
  }

  /** Returns `sources`, followed by the sources of the arguments for each parameter among them, at any depth. */
  addCallerSources(sources: ValueSource[]): ValueSource[] {
    const reached = new Set(sources);
    for (const source of reached)
      if (source.kind === "parameter")
        for (const argument of this.sourcesByParameter.get(getParameterKey(source.symbol, source.index)) ??
          [])
          reached.add(argument);
    return [...reached].filter((source) => source.kind !== "parameter" || sources.includes(source));
  }
}
