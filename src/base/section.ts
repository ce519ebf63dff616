// A section is a part of a module's summary that is decoded only if a command reads it.
import { deserialize, serialize } from "node:v8";

/** Holds `value`, or its encoding. The value is a tree of plain objects, arrays, maps and sets. */
export type Section<Value> = { value: Value } | { bytes: Uint8Array };

/** The kind of a node. Its code is `kind + KIND_COUNT * operand`, where the operand is an index, a length or an integer. */
const Kind = { Constant: 0, Integer: 1, Object: 2, Array: 3, Map: 4, Set: 5 } as const;
const KIND_COUNT = 8;
const MAX_INTEGER = 2 ** 28;

interface Encoding {
  /** Each distinct string, and every other primitive but a small integer. */
  constants: unknown[];
  /** Each distinct list of an object's keys. */
  shapes: string[][];
  /** The nodes of the tree, in preorder. */
  codes: Uint32Array;
}

/** V8's serializer repeats a string at each use, and a module's records repeat long symbols throughout. */
function encodeValue(root: unknown): Encoding {
  const [constants, shapes] = [new Map<unknown, number>(), new Map<string, number>()];
  const codes: number[] = [];
  const addCode = (kind: number, operand: number): unknown => codes.push(kind + KIND_COUNT * operand);
  function addNode(node: unknown): void {
    if (typeof node !== "object" || node === null) {
      if (typeof node === "number" && node >>> 0 === node && node < MAX_INTEGER) addCode(Kind.Integer, node);
      else addCode(Kind.Constant, constants.getOrInsert(node, constants.size));
    } else if (Array.isArray(node)) {
      addCode(Kind.Array, node.length);
      for (const element of node) addNode(element);
    } else if (node instanceof Map || node instanceof Set) {
      addCode(node instanceof Map ? Kind.Map : Kind.Set, node.size);
      for (const element of node instanceof Map ? [...node].flat() : node) addNode(element);
    } else {
      addCode(Kind.Object, shapes.getOrInsert(JSON.stringify(Object.keys(node)), shapes.size));
      for (const field of Object.values(node)) addNode(field);
    }
  }
  addNode(root);
  return {
    constants: [...constants.keys()],
    shapes: Array.from(shapes.keys(), (keys) => JSON.parse(keys) as string[]),
    codes: Uint32Array.from(codes),
  };
}

function decodeValue({ constants, shapes, codes }: Encoding): unknown {
  // A copy of a template has all of its fields at once, which is faster than adding them.
  const templates = shapes.map((keys) => Object.fromEntries(keys.map((key) => [key, undefined as unknown])));
  const templateKeys = templates.map((template) => Object.keys(template));
  let offset = 0;
  function readNode(): unknown {
    const code = codes[offset++] ?? 0;
    const [kind, operand] = [code & (KIND_COUNT - 1), code >>> 3];
    if (kind === Kind.Constant) return constants[operand];
    if (kind === Kind.Integer) return operand;
    if (kind === Kind.Object) {
      const object = { ...templates[operand] };
      for (const key of templateKeys[operand] ?? []) object[key] = readNode();
      return object;
    }
    if (kind === Kind.Map) {
      const map = new Map();
      for (let index = 0; index < operand; index++) map.set(readNode(), readNode());
      return map;
    }
    const elements = [];
    for (let index = 0; index < operand; index++) elements.push(readNode());
    return kind === Kind.Set ? new Set(elements) : elements;
  }
  return readNode();
}

/** Returns `section` in the form that is stored or sent between threads. */
export function encodeSection<Value>(section: Section<Value>): Section<Value> {
  return "bytes" in section ? section : { bytes: serialize(encodeValue(section.value)) };
}

const decodedValues = new WeakMap<Uint8Array, unknown>();

export function readSection<Value>(section: Section<Value>): Value {
  if ("value" in section) return section.value;
  const { bytes } = section;
  return decodedValues.getOrInsertComputed(bytes, () => decodeValue(deserialize(bytes) as Encoding)) as Value;
}
