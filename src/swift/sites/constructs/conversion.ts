import { getFormalType, getTypeArguments, parseFunctionSignature } from "../../../../grammar/swift/types.ts";
import type { SilFunction } from "../../sil/function.ts";
import type { ConstructDetails } from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";

type Conversion = Extract<ConstructDetails, { kind: "conversion" }>;

/** Matches the functions that convert a collection. `_arrayForceCast` also implements `as!`. */
export const CONVERSION_FUNCTION = /(?:^\$ss\d\d|(?:^|> of )Swift\.)_(arrayForce|dictionaryUp|setUp)Cast/;
const COLLECTION_NAMES: Record<string, string> = {
  arrayForce: "Array",
  dictionaryUp: "Dictionary",
  setUp: "Set",
};

/**
 * Returns whether the conversion `symbol`, which is `body` or is inlined into it, shares the array's storage. The
 * Objective-C runtime allows that for an array of classes, and only that path checks the storage's element type.
 */
export function isFreeConversion(body: SilFunction, symbol: string): boolean {
  return body.keyLines.some(({ debugInfo, calleeName = "" }) => {
    const symbols = body.scopes.listFrames(debugInfo.scope, undefined).map((frame) => frame.symbol ?? "");
    return (
      (body.header?.symbol === symbol || symbols.includes(symbol)) &&
      [calleeName, ...symbols].some((name) => name.includes("storesOnlyElementsOfType"))
    );
  });
}

/** Returns the symbol of the conversion function that `call` calls or was inlined from. */
export function getConversionSymbol({ record, symbol }: ConstructCall): string | undefined {
  const candidate =
    record.origin === "library" && !CONVERSION_FUNCTION.test(symbol) ? record.inlinedCallee : symbol;
  return CONVERSION_FUNCTION.test(candidate ?? "") ? candidate : undefined;
}

export function describeConversion(call: ConstructCall, symbol: string): Conversion | undefined {
  const { body } = call.finder;
  const isInlined = symbol !== call.symbol;
  if (isInlined && isFreeConversion(body, symbol)) return undefined;
  const collection = COLLECTION_NAMES[CONVERSION_FUNCTION.exec(symbol)?.[1] ?? ""];
  const elementTypes = isInlined ? [] : getTypeArguments(call.instruction.substitutions).map(getFormalType);
  const signature = parseFunctionSignature(
    isInlined ? body.scopes.getFunctionType(symbol) : call.line.functionType,
  );
  const half = elementTypes.length / 2;
  const [from = "", to = ""] =
    half > 0
      ? [elementTypes.slice(0, half), elementTypes.slice(half)].map(
          (types) => `${collection}<${types.join(", ")}>`,
        )
      : [signature?.parameters[0], signature?.result].map((type) =>
          type ? getFormalType(type) : collection,
        );
  return { kind: "conversion", from, to, symbol };
}
