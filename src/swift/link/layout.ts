// Computes the memory layout of Swift types on a 64-bit target from their declarations.
import {
  getFormalType,
  isFunctionType,
  getNominalName,
  getTupleElements,
  getTypeArguments,
  unwrapOptional,
} from "../../../grammar/swift/types.ts";
import { isStaticMember, type DeclarationIndex } from "../names/declaration-index.ts";

export const WORD_SIZE = 8;

export interface Layout {
  /** The size in bytes. A lower bound if `isExact` is false. */
  size: number;
  alignment: number;
  isExact: boolean;
  /** Whether every bit pattern is a valid value, in which case an Optional of the type needs an extra tag byte. */
  usesAllBitPatterns: boolean;
}

const UNKNOWN_LAYOUT: Layout = { size: 0, alignment: 1, isExact: false, usesAllBitPatterns: false };
const createExactLayout = (size: number, usesAllBitPatterns = false): Layout => ({
  size,
  alignment: Math.min(size, WORD_SIZE),
  isExact: true,
  usesAllBitPatterns,
});
const REFERENCE_LAYOUT = createExactLayout(WORD_SIZE);

const STANDARD_LAYOUTS: [RegExp, Layout][] = [
  [/^Bool$/, createExactLayout(1)],
  [/^U?Int8$/, createExactLayout(1, true)],
  [/^U?Int16$/, createExactLayout(2, true)],
  [/^(?:U?Int32|Float)$/, createExactLayout(4, true)],
  [/^(?:U?Int(?:64)?|Double|CGFloat)$/, createExactLayout(WORD_SIZE, true)],
  [
    /^(?:(?:Contiguous)?Array|Dictionary|Set|AnyObject|(?:any )?Error|OpaquePointer|Unsafe(?:Mutable)?(?:Raw)?Pointer)$/,
    REFERENCE_LAYOUT,
  ],
  [/^(?:String|Character)$/, createExactLayout(2 * WORD_SIZE)],
  [/^(?:Substring|ArraySlice|Any)$/, createExactLayout(4 * WORD_SIZE)],
  [/^AnyHashable$/, createExactLayout(5 * WORD_SIZE)],
];

/**
 * The recursion limit. In invalid code, a generic type can contain itself with different type arguments at every
 * level.
 */
const MAX_DEPTH = 32;

function computeStructLayout(fields: Layout[]): Layout {
  let size = 0;
  for (const field of fields) size = Math.ceil(size / field.alignment) * field.alignment + field.size;
  return {
    size,
    alignment: Math.max(1, ...fields.map(({ alignment }) => alignment)),
    isExact: fields.every(({ isExact }) => isExact),
    usesAllBitPatterns: fields.every(({ usesAllBitPatterns }) => usesAllBitPatterns),
  };
}

interface LayoutScope {
  /** The qualified name of the type whose declaration contains the type being laid out. */
  owner: string;
  parameters: Map<string, Layout>;
  depth: number;
}

export class LayoutCalculator {
  private readonly cache = new Map<string, Layout>();
  private readonly index: DeclarationIndex;

  constructor(index: DeclarationIndex) {
    this.index = index;
  }

  getLayout(typeText: string, scope: LayoutScope = { owner: "", parameters: new Map(), depth: 0 }): Layout {
    const type = getFormalType(typeText);
    const getNestedLayout = (inner: string): Layout => this.getLayout(inner, scope);
    const parameter = scope.parameters.get(type);
    if (parameter) return parameter;
    if (isFunctionType(type))
      return type.includes("@convention") ? REFERENCE_LAYOUT : createExactLayout(2 * WORD_SIZE);
    if (unwrapOptional(type) !== type) {
      const wrapped = getNestedLayout(unwrapOptional(type));
      // The size of a nested Optional is inexact, because the inner Optional may have used the last spare bit
      // pattern.
      const isExact = wrapped.isExact && unwrapOptional(unwrapOptional(type)) === unwrapOptional(type);
      return {
        ...wrapped,
        size: wrapped.size + Number(wrapped.usesAllBitPatterns),
        isExact,
        usesAllBitPatterns: false,
      };
    }
    const elements = getTupleElements(type);
    if (elements) return computeStructLayout(elements.map(getNestedLayout));
    if (/^\[.*\]$/.test(type)) return REFERENCE_LAYOUT;
    // A metatype may have size 0, and the type arguments in `Outer<Int>.Inner` do not belong to `Inner`.
    if (/\.Type$|>\./.test(type) || scope.depth > MAX_DEPTH) return UNKNOWN_LAYOUT;
    const name = this.index.resolve(getNominalName(type), `${scope.owner}.`);
    const argumentLayouts = getTypeArguments(type).map(getNestedLayout);
    const key = `${name} ${JSON.stringify(argumentLayouts)}`;
    if (!this.cache.has(key))
      this.cache.set(key, this.computeNominalLayout(name, argumentLayouts, scope.depth + 1));
    return this.cache.get(key) ?? UNKNOWN_LAYOUT;
  }

  private computeNominalLayout(name: string, argumentLayouts: Layout[], depth: number): Layout {
    const type = this.index.findType(name);
    const declaration = type?.declaration;
    if (!type || !declaration) {
      if (type?.declarations.length) return UNKNOWN_LAYOUT;
      if (/^(?:Closed)?Range$/.test(name))
        return computeStructLayout([...argumentLayouts, ...argumentLayouts]);
      return STANDARD_LAYOUTS.find(([pattern]) => pattern.test(name))?.[1] ?? UNKNOWN_LAYOUT;
    }
    const parameterNames = getTypeArguments(declaration.generics).map(
      (parameter) => parameter.split(/[ :]/)[0] ?? "",
    );
    const scope = {
      owner: name,
      parameters: new Map(
        parameterNames.map((parameter, index) => [parameter, argumentLayouts[index] ?? UNKNOWN_LAYOUT]),
      ),
      depth,
    };
    switch (declaration.keyword) {
      case "struct": {
        const storedProperties = type
          .listMembers()
          .filter((member) => member.modifiers.includes("@_hasStorage") && !isStaticMember(member));
        return computeStructLayout(
          storedProperties.map((member) => this.getLayout(member.types[0] ?? "", scope)),
        );
      }
      case "enum": {
        const payloads = declaration.modifiers.includes("indirect") ? [] : type.listPayloadTypes();
        return {
          ...UNKNOWN_LAYOUT,
          size: Math.max(0, ...payloads.map((payload) => this.getLayout(payload, scope).size)),
        };
      }
      case "protocol":
        // A protocol with a parent, a `where` clause or an attribute may be class-bound. Its existential is then a
        // reference and a witness table.
        return type.inherited.length === 0 &&
          !declaration.tail &&
          !declaration.modifiers.some((modifier) => modifier.startsWith("@"))
          ? createExactLayout(5 * WORD_SIZE)
          : { ...REFERENCE_LAYOUT, isExact: false };
      default:
        return REFERENCE_LAYOUT;
    }
  }
}
