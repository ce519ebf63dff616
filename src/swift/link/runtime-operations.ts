// Identifies what a function of the Swift runtime or standard library does, by its simplified demangled name.
import type { FrameConstruct, FrameCategory, RuntimeOperation } from "../../model/profile.ts";

/** A function has the first operation that has a matching pattern. */
const OPERATION_PATTERNS: [RuntimeOperation, RegExp[]][] = [
  [
    "bridging",
    [
      /[bB]ridge(?:Anything\w*?)?(?:To|From)ObjectiveC|^_*SwiftValue\.|tryCast\w*(?:ObjCBridgeable|SwiftValue)/,
    ],
  ],
  ["conformance", [/swift_conformsToProtocol/]],
  ["exclusivity", [/swift_(?:begin|end)Access|^swift::runtime::(?:AccessSet|SwiftTLSContext)/]],
  [
    "allocation",
    [
      /swift_(?:alloc|dealloc|slowAlloc|slowDealloc|coroFrameAlloc|task_(?:de)?alloc|initStackObject)/,
      /^_*(?:libc_|int_|nanov2_|xzm_|szone_)?(?:malloc|calloc|realloc|c?free)(?:$|[_@])|posix_memalign|^operator (?:new|delete)/,
    ],
  ],
  [
    "referenceCounting",
    [
      /swift_(?:\w*(?:[rR]etain|[rR]elease)|isUniquelyReferenced|weak|unowned|arrayDestroy)|^objc_(?:retain|release|autorelease)/,
      /RefCounts<|^outlined (?:copy|consume|retain|release)|\.(?:__deallocating_)?deinit$/,
    ],
  ],
  [
    "strings",
    [
      /^(?:static )?_*(?:NS|CF|Small|Static|Shared)?(?:Mutable)?(?:String|Substring|Character|Unicode|UTF(?:8|16))\w*(?:[.<]|$)/,
      /^(?:static )?DefaultStringInterpolation\.|^_+(?:string[A-Z]|u?int64ToString|decodeScalar|allASCII)|^swift_(?:u?int|float)\d+ToString/,
    ],
  ],
  [
    "copy",
    [
      /^outlined (?:init|assign|destroy)|swift_destroy_boxed_opaque_existential|^_*(?:platform_)?mem(?:cpy|move)/,
    ],
  ],
];

const ERASED_TYPE = String.raw`(?:Any(?:Iterator|Sequence|(?:Bidirectional|RandomAccess)?Collection|Index)|_(?:Any)?(?:Iterator|Sequence|(?:Bidirectional|RandomAccess)?Collection|(?:Any)?Index)Box(?:Base)?|_ClosureBased(?:Iterator|Sequence))`;

const CONSTRUCT_PATTERNS: [FrameConstruct, RegExp][] = [
  ["conversion", /^_(?:array(?:Force|Conditional)Cast|(?:dictionary|set)(?:Up|Down)Cast)/],
  ["cast", /^_*swift_(?:dynamicCast|\w+DownCastIndirect|conformsToProtocol)|^dynamic_cast_existential/],
  ["collection-release", /^_(?:ContiguousArray|Dictionary|Set)Storage\.(?:__deallocating_)?deinit/],
  ["existential-opening", /^_*swift_(?:mutable_)?project_boxed_opaque_existential/],
  [
    "key-path",
    /^_*swift_\w*KeyPath|^_(?:get|set|modify)At\w*KeyPath|^(?:Any|Partial|Writable|ReferenceWritable)?KeyPath\.|^key path |^KeyPathComparator\.|^\w+\.sort(?:ed)?<[\w, ]+>\(using:\)/,
  ],
  [
    "erasure",
    new RegExp(String.raw`^(?:dispatch thunk of |protocol witness for .* in conformance )?${ERASED_TYPE}\b`),
  ],
  [
    "reflection",
    /^Mirror\.|^_(?:debugP|p)rint_unlocked|^String\.init<A>\((?:describing|reflecting):\)|^swift_reflectionMirror_/,
  ],
  ["any-hashable", /^(?:static |protocol witness for .* in conformance )?AnyHashable\b(?!\.init)/],
  ["error-box", /^swift_(?:(?:de)?allocError|errorRelease)/],
  [
    "operand",
    /^_*swift_instantiateConcreteType|^lazy protocol witness table accessor|^outlined init with \w+ of Any\??$/,
  ],
];

/** Returns the operation of the function `name`, whose frames have `category`. */
export function getRuntimeOperation(name: string, category: FrameCategory): RuntimeOperation | undefined {
  const match = OPERATION_PATTERNS.find(([, patterns]) => patterns.some((pattern) => pattern.test(name)));
  return match?.[0] ?? (category === "lookup" || category === "copy" ? category : undefined);
}

/** Matches the full name of a library function that is specialized for a wrapper, and so works through that wrapper. */
const SPECIALIZATION_PATTERNS: [FrameConstruct, RegExp][] = [
  [
    "erasure",
    new RegExp(String.raw`specialization <.*Swift\.${ERASED_TYPE}<.*> of .*\.(?:next|makeIterator)\(`),
  ],
  ["any-hashable", /specialization <Swift\.AnyHashable\b/],
];

/** `signature` is the fully demangled name, if the profile has symbols. */
export function getConstruct(name: string, signature = ""): FrameConstruct | undefined {
  const findMatch = (patterns: typeof CONSTRUCT_PATTERNS, text: string): FrameConstruct | undefined =>
    patterns.find(([, pattern]) => pattern.test(text))?.[0];
  return findMatch(CONSTRUCT_PATTERNS, name) ?? findMatch(SPECIALIZATION_PATTERNS, signature);
}
