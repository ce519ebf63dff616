import type { FloatName, LlvmType, Operand } from "../../../grammar/llvm/syntax.ts";

interface TypeLayout {
  size: number;
  alignment: number;
}

const FLOAT_BYTES: Record<FloatName, number> = {
  half: 2,
  bfloat: 2,
  float: 4,
  double: 8,
  fp128: 16,
  x86_fp80: 16,
  ppc_fp128: 16,
};
/**
 * Maximum struct nesting, above that of any real program. It stops the recursion on a struct that contains
 * itself.
 */
const MAX_DEPTH = 64;

const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;
const roundUpToPowerOfTwo = (bytes: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, bytes)));

/** Computes the sizes and offsets of LLVM types in bytes, assuming natural alignment. */
export class Layout {
  pointerSize = 8;
  private readonly resolveNamedType: (name: string) => LlvmType | undefined;

  constructor(resolveNamedType: (name: string) => LlvmType | undefined) {
    this.resolveNamedType = resolveNamedType;
  }

  /** Returns the size and alignment of `type`, or undefined if it has no fixed size. */
  getTypeLayout(type: LlvmType | undefined, depth = 0): TypeLayout | undefined {
    if (depth > MAX_DEPTH) return undefined;
    const getScalarLayout = (size: number): TypeLayout => ({ size, alignment: Math.min(size, 16) });
    switch (type?.kind) {
      case "integer":
        return getScalarLayout(roundUpToPowerOfTwo(type.bits / 8));
      case "float":
        return getScalarLayout(FLOAT_BYTES[type.name]);
      case "pointer":
        return getScalarLayout(this.pointerSize);
      case "named":
        return this.getTypeLayout(this.resolveNamedType(type.name), depth + 1);
      case "struct":
        return this.getStructLayout(type, type.fields.length, depth);
      case "array":
      case "vector": {
        const element = this.getTypeLayout(type.element, depth + 1);
        if (!element || type.kind === "array")
          return element && { ...element, size: element.size * type.length };
        const size = roundUpToPowerOfTwo(
          type.length * (type.element.kind === "integer" ? type.element.bits / 8 : element.size),
        );
        return type.isScalable ? undefined : { size, alignment: size };
      }
      default:
        return undefined;
    }
  }

  /**
   * Returns the byte offset that a `getelementptr` adds to its base, or undefined unless every index is a
   * constant.
   */
  computeOffset(indexedType: LlvmType, [first, ...rest]: Operand[]): number | undefined {
    const stride = this.getTypeLayout(indexedType)?.size;
    if (stride === undefined || first?.value?.kind !== "integer") return undefined;
    let offset = stride * first.value.value;
    let type: LlvmType | undefined = indexedType;
    for (const { value } of rest) {
      const outer: LlvmType | undefined = type?.kind === "named" ? this.resolveNamedType(type.name) : type;
      if (value?.kind !== "integer" || !outer || !("fields" in outer || "element" in outer)) return undefined;
      type = "fields" in outer ? outer.fields[value.value] : outer.element;
      offset +=
        ("fields" in outer
          ? this.getStructLayout(outer, value.value, 0)?.size
          : (this.getTypeLayout(type)?.size ?? NaN) * value.value) ?? NaN;
    }
    return Number.isNaN(offset) ? undefined : offset;
  }

  /**
   * Returns the layout of the fields before `fieldIndex`, padded to that field's offset, or of the whole
   * struct if there is no such field.
   */
  private getStructLayout(
    { fields, isPacked }: Extract<LlvmType, { kind: "struct" }>,
    fieldIndex: number,
    depth: number,
  ): TypeLayout | undefined {
    let [size, alignment] = [0, 1];
    for (const [index, field] of fields.entries()) {
      const fieldLayout = this.getTypeLayout(field, depth + 1);
      if (!fieldLayout) return undefined;
      alignment = isPacked ? 1 : Math.max(alignment, fieldLayout.alignment);
      size = roundUp(size, isPacked ? 1 : fieldLayout.alignment);
      if (index === fieldIndex) return { size, alignment };
      size += fieldLayout.size;
    }
    return { size: roundUp(size, alignment), alignment };
  }
}
