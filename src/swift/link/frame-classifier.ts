// Classifies the frames of a profile by the names of Swift runtime functions and compiler-generated functions.
import type {
  FrameConstruct,
  Frame,
  FrameClassification,
  FrameLayer,
  FrameCategory,
} from "../../model/profile.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { SwiftProgram } from "./program.ts";
import { getConstruct, getRuntimeOperation } from "./runtime-operations.ts";
import { parseName } from "../names/names.ts";

/**
 * The function name patterns of each category. A pattern matches the start of a name, after any `swift::` prefix
 * and leading underscores.
 */
const NAME_PATTERNS: [FrameCategory, RegExp[]][] = [
  [
    "cast",
    [
      /swift_dynamicCast|tryCast|swift_\w+DownCastIndirect|swift_getDynamicType/,
      /array(?:Force|Conditional)Cast|(?:dictionary|set)(?:Up|Down)Cast|(?:force|conditionally)BridgeFromObjectiveC/,
    ],
  ],
  [
    "lookup",
    [
      /swift_(?:conformsToProtocol|instantiate|checkMetadataState|lookUpClassMethod)/,
      /swift_get\w*(?:Metadata|Witness|TypeByMangledName|OpaqueTypeConformance)/,
      /type metadata (?:accessor|instantiation|completion)|instantiation function for/,
      /(?:lazy protocol|base|associated type) witness table accessor/,
      /convertToAnyHashable|AnyHashable\.init|objc_msgSend_uncached|lookUpImpOrForward/,
    ],
  ],
  [
    "thunk",
    [
      /protocol witness for|dispatch thunk of|(?:vtable |reabstraction )?thunk |partial apply |key path |objc_msgSend/,
      /swift_\w+_opaque_existential|outlined [\w ]+ of Any\??$/,
      /swift_(?:(?:alloc|project|dealloc)Box|makeBoxUnique|getObjectType)/,
    ],
  ],
  [
    "copy",
    [
      /outlined (?:init|assign|destroy)|pod_(?:copy|destroy)|metadataimpl::/,
      /(?:initialize\w+|assignWith\w+|destroy|\w+Enum(?:Tag|Data)\w*) (?:value witness )?for /,
      /swift_(?:memcpy|noop|\w*Enum(?:Tag|Case)|generic_|cvw_|array(?:Init|Assign))/,
    ],
  ],
  ["allocation", [/swift_allocObject/]],
  [
    "memory",
    [
      /swift_(?:\w*(?:[rR]etain|[rR]elease)|isUniquelyReferenced|(?:begin|end)Access)|objc_(?:retain|release)/,
      /(?:bool swift::)?RefCounts<|outlined (?:copy|consume|retain|release)/,
      /swift_(?:slow(?:Alloc|Dealloc)|dealloc|coroFrameAlloc|task_(?:de)?alloc|arrayDestroy)/,
      /(?:libc_|int_|nanov2_|xzm_|szone_)?(?:malloc|calloc|realloc|c?free)(?:$|_)|posix_memalign/,
      /(?:platform_)?mem(?:cpy|move|set)|DYLD-STUB|tls_get_addr|chkstk|.*@plt$/,
      // The storage classes of collections are unspecialized in every program, so they count as `memory` and not
      // as `generic`.
      /(?:static _)?(?:ContiguousArray|Dictionary|Set)Storage\./,
    ],
  ],
];

const CATEGORY_PATTERNS = NAME_PATTERNS.map(
  ([category, patterns]) =>
    [category, new RegExp(`^(?:swift::)?_*(?:${patterns.map(({ source }) => source).join("|")})`)] as const,
);

/**
 * Matches the symbol suffixes of async partial functions, merged functions and closure forwarders, and the `.name` suffixes that LLVM
 * appends.
 */
const SPLIT_SYMBOL = /(?:T[QY]\d*_|Tm|TA|\.[\w.]+)+$/;
const MERGED_SYMBOL = /Tm(?:\.[\w.]+)?$/;
const SPLIT_NAME = /^(?:merged |\(\d+\) (?:await|suspend) resume partial function for )+/;

/** The categories of the constructs that are dispatch wherever they run, even inlined. */
const CONSTRUCT_CATEGORIES: Partial<Record<FrameConstruct, FrameCategory>> = {
  "key-path": "lookup",
  reflection: "lookup",
  "any-hashable": "lookup",
  erasure: "thunk",
};

const STANDARD_LIBRARY = /^libswift(?:Core|_)/;
const C_LIBRARY = /^(?:libc[.-]|libsystem_(?:malloc|platform))/;

const RUNTIME_LIBRARY = /^lib(?:swift(?:Core\.|_|Synchronization|Observation|Distributed)|objc\.)/;
/**
 * Matches the name of a runtime function whose library does not identify it: the runtime is linked statically, or
 * the frame is a stub or has no library.
 */
const RUNTIME_NAME = /^(?:DYLD-STUB\$\$)?_*(?:swift|objc)_\w+(?:$|[@.(<])|^(?:\w+ )?swift::/;
const SUPPORT_LIBRARY =
  /^(?:lib(?:c|pthread|stdc\+\+|c\+\+(?:abi)?|gcc_s|atomic|dispatch|BlocksRuntime|(?:je|tc|mi)malloc\w*)[.-]|libsystem_|\[vdso\])/;
const STANDARD_LIBRARY_SYMBOL = /^\$s[sS]/;
/**
 * Matches the signature of another module's extension of a standard library type, whose symbol also matches
 * `STANDARD_LIBRARY_SYMBOL`.
 */
const NON_STANDARD_EXTENSION = /\(extension in (?!Swift\))/;

/**
 * Returns the layer of `frame`. `text` is the frame's name without `SPLIT_NAME` prefixes. `isUserCode` is true if
 * the user's modules define the frame's symbol.
 */
function getLayer(frame: Frame, text: string, category: FrameCategory, isUserCode: boolean): FrameLayer {
  const { name, symbol = "", signature = "", library, inlinedInto } = frame;
  if (RUNTIME_LIBRARY.test(library)) return "runtime";
  if (inlinedInto) return "support";
  if (!isUserCode && RUNTIME_NAME.test(text)) return "runtime";
  // A specialized standard library function is compiled into the program, and its time is attributed to its
  // caller.
  if (!isUserCode && STANDARD_LIBRARY_SYMBOL.test(symbol) && !NON_STANDARD_EXTENSION.test(signature))
    return text.includes("specialized ") || category === "copy" ? "support" : "runtime";
  if (name === undefined && (library === "" || library === "[unknown]")) return "unknown";
  // The internal functions of a statically linked runtime are C++.
  const isSupport = category === "memory" || category === "copy" || symbol.startsWith("_Z");
  return isSupport || SUPPORT_LIBRARY.test(library) ? "support" : "program";
}

/**
 * Matches the generic types and protocols of the standard library, because a simplified demangled name omits type
 * parameters.
 */
const GENERIC_LIBRARY_TYPE =
  /^(?:_?(?:Contiguous)?Array(?:Slice|Buffer\w*)?|_?(?:Native)?(?:Dictionary|Set)|Optional|Result|(?:Closed)?Range|Slice|\w*(?:Sequence|Collection|Iterator|KeyPath)|Unsafe(?:Mutable)?(?:Buffer)?Pointer|\w+Integer|Equatable|Comparable|Hashable|RawRepresentable|Strideable|StringProtocol)(?:\.|$)/;

/**
 * Returns whether `signature`, a fully demangled name, is unspecialized and has a type parameter (`A`, `A1`, …).
 * For a protocol witness only the conformance is checked, because `A` in the requirement stands for the conforming
 * type.
 */
function isGenericSignature(signature: string): boolean {
  const conformance = / in conformance (.*)/.exec(signature)?.[1];
  return (
    !/generic[\w -]* (?:pre-)?specialization/.test(signature) &&
    /(?<![.\w])A\d?\b/.test(conformance ?? signature)
  );
}

/**
 * Returns the symbols by name, for the names that belong only to generic functions. A function-signature specialization is still
 * generic, but has the same name as any other specialization.
 */
function collectGenericNames({ units }: SwiftProgram): Map<string, string> {
  const [genericNames, nonGenericNames] = [new Map<string, string>(), new Map<string, string>()];
  for (const { functionNames } of units)
    for (const [symbol, name] of functionNames.listEntries())
      (units.some((unit) => unit.summary.generics.defined.has(symbol)) ? genericNames : nonGenericNames).set(
        name,
        symbol,
      );
  return new Map([...genericNames].filter(([name]) => !nonGenericNames.has(name)));
}

export function createFrameClassifier(program: SwiftProgram): (frame: Frame) => FrameClassification {
  let genericNames: Map<string, string> | undefined;
  // SwiftPM renames the `main` of each executable module.
  const entryPoints = new Set(program.modules.map(({ name }) => `${name}_main`));
  const restoreMain = (text: string): string => (entryPoints.has(text) ? "main" : text);
  const getBaseSymbol = ({ symbol }: Frame): string | undefined =>
    symbol && restoreMain(symbol.replace(SPLIT_SYMBOL, ""));
  const getBaseName = ({ name = "" }: Frame): string => restoreMain(name.replace(SPLIT_NAME, ""));

  /** The optimizer can inline the copies that a specialization attribute requests into the generic function. */
  function hasSpecializedCopies(frame: Frame): boolean {
    const symbol = getBaseSymbol(frame) ?? "";
    return program.units.some(({ summary }) =>
      summary.generics.attributes.get(symbol)?.some((attribute) => attribute.startsWith("_specialize ")),
    );
  }

  function isGeneric(frame: Frame): boolean {
    // An inlined function keeps its generic name, but gets its type arguments from the function that it was
    // inlined into.
    if (frame.inlinedInto) return !hasSpecializedCopies(frame.inlinedInto) && isGeneric(frame.inlinedInto);
    const [symbol, text] = [getBaseSymbol(frame), getBaseName(frame)];
    if (symbol !== undefined && program.defines(symbol))
      return program.units.some(({ summary }) => summary.generics.defined.has(symbol));
    if (frame.signature !== undefined && isGenericSignature(frame.signature)) return true;
    if (!STANDARD_LIBRARY.test(frame.library))
      return symbol === undefined && (genericNames ??= collectGenericNames(program)).has(text);
    return (
      !text.includes("specialized ") &&
      (/<A\b/.test(text) || GENERIC_LIBRARY_TYPE.test(parseName(text).owner))
    );
  }

  function getCategory(frame: Frame, text: string, construct: FrameConstruct | undefined): FrameCategory {
    if (frame.name === undefined)
      return STANDARD_LIBRARY.test(frame.library)
        ? "unnamed"
        : C_LIBRARY.test(frame.library)
          ? "memory"
          : "own";
    const matchedCategory = CATEGORY_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
    // An inlined thunk or helper has no cost of its own, so the name of an inlined frame counts only for a cast.
    if (matchedCategory && (matchedCategory === "cast" || !frame.inlinedInto)) return matchedCategory;
    return (construct && CONSTRUCT_CATEGORIES[construct]) ?? (isGeneric(frame) ? "generic" : "own");
  }

  /** Returns the user's function for a frame of generic code. A frame with no symbol is matched by name. */
  function findGenericFunction(frame: Frame): FunctionInfo | undefined {
    const symbol = getBaseSymbol(frame) ?? genericNames?.get(getBaseName(frame));
    if (symbol === undefined || !program.defines(symbol)) return undefined;
    const unit = program.units.find(({ summary }) => summary.generics.defined.get(symbol)?.isThunk === false);
    return unit?.getFunction(symbol);
  }

  return (frame) => {
    const symbol = getBaseSymbol(frame);
    const name =
      frame.name === undefined ? undefined : parseName(getBaseName(frame).replace(/^dispatch thunk of /, ""));
    const text = getBaseName(frame).replace(/^specialized /, "");
    const isUserCode = program.defines(symbol);
    // A user's type or extension can have the name of a library's, but the compiler's helpers have no such names.
    const isUserFunction = isUserCode && name?.kind !== "helper";
    const isMerged = MERGED_SYMBOL.test(frame.symbol ?? "");
    const construct = isUserFunction ? undefined : getConstruct(text, frame.signature);
    const category = getCategory(frame, text, construct);
    return {
      category,
      layer: getLayer(frame, getBaseName(frame), category, isUserCode),
      operation: isUserFunction ? undefined : getRuntimeOperation(text, category),
      construct,
      isMerged,
      genericFunction: category === "generic" && !isMerged ? findGenericFunction(frame) : undefined,
      name,
      symbol,
      isUserCode,
    };
  };
}
