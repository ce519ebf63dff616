// The private Swift functions that test a value's exact type before a cast.
import { formatOptionalType, formatTypeValue } from "../../analysis/cast-targets.ts";

export interface GuardHelper {
  /** The preferred name. A number is appended if the file already uses it. */
  baseName: string;
  /** Returns the declaration as `formatLines` takes it. */
  listLines(name: string): string[];
}

const MAX_COMPARISONS_ON_ONE_LINE = 3;

/** Matches the name of a helper that returns its argument or nil. */
export const FILTER_NAME = /^possible(?:Object|Match|NS[A-Za-z]+)\d*$/;
/** Matches the name of the helper from `createAcceptedTypeTest`. */
export const ACCEPTED_TYPE_TEST_NAME = /^hasAcceptedType\d*$/;

/** Returns the lines of a `return` statement that compares `variable` with each of `types`. */
function listComparisonLines(indentation: string, variable: string, types: string[]): string[] {
  const comparisons = types.map((type) => `${variable} == ${formatTypeValue(type)}`);
  const separator = types.length > MAX_COMPARISONS_ON_ONE_LINE ? `\n${indentation}\t|| ` : " || ";
  return `${indentation}return ${comparisons.join(separator)}`.split("\n");
}

function listTypeReadLines(parameterType: string, resultForNil: string): string[] {
  const unwrapping = `\tguard let value = value else { return ${resultForNil} }`;
  return [
    ...(parameterType.endsWith("?") ? [unwrapping] : []),
    "\tlet valueType: Any.Type = type(of: value)",
  ];
}

/** The start of a helper that passes an object and defines `isWrapper`. `Optional` is found by its conformance. */
const OBJECT_TEST_LINES = [
  ...listTypeReadLines("Any?", "nil"),
  "\tif valueType is AnyClass { return value }",
  "\tlet isWrapper = valueType == AnyHashable.self || valueType is any ExpressibleByNilLiteral.Type",
];

/** Precedes a cast to a class to which no value type bridges. */
export const OBJECT_FILTER: GuardHelper = {
  baseName: "possibleObject",
  listLines: (name) => [
    "/// Returns nil unless `value` is an object or can wrap one, so that a cast does not bridge it.",
    `private func ${name}(_ value: Any?) -> Any? {`,
    ...OBJECT_TEST_LINES,
    "\treturn isWrapper ? value : nil",
    "}",
  ],
};

/** Tests for the value types that are expensive to bridge, each with the classes that such a type may cast to. */
const BRIDGED_VALUE_TESTS = [
  { condition: "valueType == String.self", classNames: ["NSString"] },
  {
    condition: "valueType is any ExpressibleByArrayLiteral.Type",
    classNames: ["NSArray", "NSSet", "NSData"],
  },
  { condition: "valueType is any ExpressibleByDictionaryLiteral.Type", classNames: ["NSDictionary"] },
];

/** Precedes a cast to `className`, a Foundation class to which some value types bridge. */
export function createBridgedClassFilter(className: string): GuardHelper {
  const conditions = BRIDGED_VALUE_TESTS.flatMap(({ condition, classNames }) =>
    classNames.includes(className) ? [] : condition,
  );
  return {
    baseName: `possible${className}`,
    listLines: (name) => [
      `/// Returns nil for a collection that is never an \`${className}\`, so that a cast does not bridge it.`,
      `private func ${name}(_ value: Any?) -> Any? {`,
      ...OBJECT_TEST_LINES,
      ...`\tlet isOtherCollection = ${conditions.join("\n\t\t|| ")}`.split("\n"),
      "\treturn isOtherCollection && !isWrapper ? nil : value",
      "}",
    ],
  };
}

/**
 * Precedes each cast of a chain. No value of one of `disjointTypes` may cast to another. Inlining lets the optimizer
 * read the type once for the whole chain.
 */
export function createMatchFilter(parameterType: string, disjointTypes: string[]): GuardHelper {
  const resultType = parameterType.endsWith("?") ? parameterType : formatOptionalType(parameterType);
  return {
    baseName: "possibleMatch",
    listLines: (name) => [
      "/// Returns nil if `value` has a listed type other than `target`. No listed type casts to another.",
      "@inline(__always)",
      `private func ${name}(_ value: ${parameterType}, for target: Any.Type) -> ${resultType} {`,
      "\tfunc isListed(_ type: Any.Type) -> Bool {",
      ...listComparisonLines("\t\t", "type", disjointTypes),
      "\t}",
      ...listTypeReadLines(parameterType, "nil"),
      "\treturn valueType != target && isListed(valueType) && isListed(target) ? nil : value",
      "}",
    ],
  };
}

/** Precedes `a is X || a is Y`, which is true for each value whose exact type is one of `targets`. */
export function createAcceptedTypeTest(parameterType: string, targets: string[]): GuardHelper {
  return {
    baseName: "hasAcceptedType",
    listLines: (name) => [
      "/// Whether the exact type of `value` is one that the casts after this test accept.",
      `private func ${name}(_ value: ${parameterType}) -> Bool {`,
      ...listTypeReadLines(parameterType, "false"),
      ...listComparisonLines("\t", "valueType", targets),
      "}",
    ],
  };
}
