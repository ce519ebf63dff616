// Parses the leading components of a mangled Swift symbol. Demangled names come from SIL comments, which omit the
// module and whether a type is a struct, an enum, a class or a protocol.

export type NominalKind = "struct" | "enum" | "class" | "protocol";

export interface SymbolContext {
  module: string;
  /** The kinds of the enclosing types, outermost first. Incomplete if parsing stopped early. */
  kinds: NominalKind[];
  /**
   * Whether the symbol is in an extension of the last type in `kinds`. Only an extension in another module, or of
   * a protocol, is mangled.
   */
  inExtension: boolean;
  /** The module that declares the extension, if the symbol contains its name and not a substitution. */
  extensionModule?: string | undefined;
  /** The parsed identifiers in order, starting with the enclosing types. */
  names: string[];
}

const KINDS: Record<string, NominalKind> = { V: "struct", O: "enum", C: "class", P: "protocol" };

/** Returns the kind of the standard library type that `S` followed by `letter` abbreviates, such as `Si` for Int. */
function getStandardTypeKind(letter: string): NominalKind | undefined {
  if (letter.length > 1) return /^c[CcEeGgPSsTt]$/.test(letter) ? "struct" : undefined;
  if ("AaDdfhIiJNnOPpRrSsuVvWwb".includes(letter)) return "struct";
  if ("BEeFGHjKkLlMmQTtUXxYyZz".includes(letter)) return "protocol";
  return letter === "q" ? "enum" : undefined;
}

const PREFIX = /^(?:_?\$[sSe]|_T0|@__swiftmacro_)/;
const LENGTH = /[1-9]\d*/y;
const EXTENSION = /A[A-Z]E|sE/y;

class Cursor {
  /** The identifiers parsed so far. A word substitution in a later identifier refers to their words. */
  private readonly literals: string[] = [];
  readonly text: string;
  index: number;

  constructor(text: string, index: number) {
    this.text = text;
    this.index = index;
  }

  peek(): string {
    return this.text.charAt(this.index);
  }

  skip(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.index;
    return pattern.test(this.text)
      ? this.text.slice(this.index, (this.index = pattern.lastIndex))
      : undefined;
  }

  /**
   * Parses an identifier: length-prefixed (`3Dog`), with word substitutions (`0A5House`, where `A` is an earlier
   * word), or in Punycode (`00…`), which is not decoded.
   */
  parseIdentifier(): string | undefined {
    if (this.skip(/00/y)) return this.parseLiteral(true);
    if (!this.skip(/0/y)) return this.parseLiteral(false);
    let name = "";
    for (;;) {
      const words = splitWords(this.literals.join("_"));
      for (const letter of this.skip(/[a-z]*[A-Z]?/y) ?? "") {
        name += words[parseInt(letter, 36) - 10] ?? "";
        if (letter <= "Z") return this.skip(/0/y) ? name : name + (this.parseLiteral(false) ?? "");
      }
      const part = this.parseLiteral(false);
      if (part === undefined) return undefined;
      name += part;
    }
  }

  private parseLiteral(isPunycode: boolean): string | undefined {
    const length = this.skip(LENGTH);
    if (length === undefined) return undefined;
    if (isPunycode) this.skip(/_/y);
    const text = this.text.slice(this.index, (this.index += Number(length)));
    if (!isPunycode) this.literals.push(text);
    return text;
  }
}

function splitWords(identifier: string): string[] {
  return (identifier.match(/[A-Z]+[^A-Z_]*|[a-z$][^A-Z_]*/g) ?? []).filter((word) => word.length > 1);
}

export function isMangled(symbol: string): boolean {
  return /^(?:_?\$[sSe]|_T)\w/.test(symbol);
}

/**
 * Returns whether `symbol` is a witness thunk, a vtable thunk or an Objective-C thunk, or a specialization of such
 * a thunk.
 */
export function isMethodThunk(symbol: string): boolean {
  return /[FgsMCrZ]T[WV](?:\w*T[fgGB]\w*)?$|T[oO]$|(?:protocol witness|vtable thunk) for |^@(?:non)?objc /.test(
    symbol,
  );
}

/** Returns whether `symbol` is a generic function specialized for concrete types. */
export function isSpecialization(symbol: string): boolean {
  return /_\w*T(?:t\d+)*[gGB][mq]*5/.test(symbol);
}

/**
 * Returns whether `symbol` is only an entry point for `callee`: `callee` is a specialization of `symbol`, or
 * `symbol` is the allocating initializer for `callee`.
 */
export function isEntryPointFor(symbol: string, callee: string): boolean {
  const original = symbol.includes("Tf") ? symbol.replace(/Tf\d\w*$/, "") : symbol;
  if (callee.startsWith(original) || (callee.includes(" of ") && callee.endsWith(` of ${symbol}`)))
    return true;
  const allocatorIndex = symbol.includes("fC") ? symbol.lastIndexOf("fC") : -1;
  return allocatorIndex > 0
    ? callee.startsWith(`${symbol.slice(0, allocatorIndex)}fc`)
    : symbol.includes("__allocating_init");
}

const LITERAL_MODULE = /^\$s(?:s|S[^oC]|([1-9]\d*))/;

/**
 * Returns `parseSymbolContext(symbol)?.module`, with a fast path for a symbol that starts with a literal module
 * name.
 */
export function getSymbolModule(symbol: string): string | undefined {
  const start = LITERAL_MODULE.exec(symbol);
  if (!start) return parseSymbolContext(symbol)?.module;
  return start[1] === undefined ? "Swift" : symbol.slice(start[0].length, start[0].length + Number(start[1]));
}

/**
 * Parses the module and the enclosing types of `symbol`. Returns undefined for C names, Swift 3 symbols and
 * demangled names.
 */
export function parseSymbolContext(symbol: string): SymbolContext | undefined {
  const prefix = PREFIX.exec(symbol)?.[0];
  if (prefix === undefined) return undefined;
  const cursor = new Cursor(symbol, prefix.length);
  const context: SymbolContext = { module: "Swift", kinds: [], inExtension: false, names: [] };
  if (cursor.skip(/S[oC]/y)) {
    context.module = "__C";
  } else if (cursor.skip(/S/y)) {
    // Digits are a repeat count: `S2a` means `Sa` twice.
    const kind = getStandardTypeKind(cursor.skip(/\d*c?./y)?.replace(/^\d+/, "") ?? "?");
    if (!kind) return context;
    context.kinds.push(kind);
  } else if (!cursor.skip(/s/y)) {
    const module = cursor.parseIdentifier();
    if (module === undefined) return undefined;
    context.module = module;
  }
  for (;;) {
    const isExtension = cursor.skip(EXTENSION) !== undefined;
    const name = isExtension ? undefined : cursor.parseIdentifier();
    if (isExtension || (name !== undefined && cursor.skip(/E/y))) {
      context.inExtension = true;
      context.extensionModule = name ?? context.extensionModule;
      continue;
    }
    if (name === undefined) return context;
    context.names.push(name);
    cursor.skip(/33_[\dA-F]{32}LL|A[A-Z]LL/y);
    const kind = KINDS[cursor.peek()];
    if (kind) {
      cursor.index++;
      context.kinds.push(kind);
      context.inExtension = false;
    } else if (prefix !== "@__swiftmacro_") {
      // A constrained extension has its generic signature between its module and the `E`.
      if (context.kinds.length > 0 && /^[A-Z]/.test(name) && cursor.skip(/\w*?lE/y))
        context.extensionModule = name;
      return context;
    }
  }
}

/**
 * Returns the value in `valuesBySymbol` whose key is the longest prefix of `symbol`. This finds the original of a
 * specialization, whose symbol is a prefix of the specialization's.
 */
export function findByLongestPrefix<Value>(
  symbol: string,
  valuesBySymbol: ReadonlyMap<string, Value>,
): Value | undefined {
  for (let length = symbol.length; length > 3; length--) {
    const value = valuesBySymbol.get(symbol.slice(0, length));
    if (value !== undefined) return value;
  }
  return undefined;
}

/**
 * Returns whether `symbol` is `original` or a specialization of it. A closure's symbol also starts with its
 * parent's, so a suffix with a closure marker (`fU_`, `fu_`) is rejected.
 */
export function isCopyOf(symbol: string, original: string): boolean {
  return (
    symbol.startsWith(original) && !/f[Uu]\d*_/.test(symbol.slice(original.length).replace(/\d+\$s.*/, ""))
  );
}
