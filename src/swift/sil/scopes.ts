import { parseFirstNumber } from "../../../grammar/sil/line-scan.ts";
import { parseScope } from "../../../grammar/sil/parser.ts";
import type { ScopeDeclaration, SilLocation } from "../../../grammar/sil/syntax.ts";
import { findFunctionTypeColon } from "../../../grammar/sil/tokens.ts";

/** One function in an instruction's stack of inlined calls. */
export interface Frame {
  readonly symbol: string | undefined;
  /** The location of the function's declaration. */
  readonly declaredAt: SilLocation | undefined;
  /** The location of the instruction in the innermost frame, or of the inlined call in an outer frame. */
  position: SilLocation | undefined;
  /** In an outer frame, the ID of the scope that represents the inlined call. */
  readonly callSite?: number | undefined;
}

export interface InlinedCall {
  symbol: string;
  declaredAt: SilLocation | undefined;
  callSite: ScopeDeclaration;
  /** The SIL line number of the inlined body's first scope. */
  line: number;
}

/** The only frame in a function with no inlined code. `declaredAt` is lazy, so most queries parse no scope. */
class SingleFrame implements Frame {
  readonly symbol = undefined;
  private readonly scopes: Scopes;
  readonly position: SilLocation | undefined;

  constructor(scopes: Scopes, position: SilLocation | undefined) {
    this.scopes = scopes;
    this.position = position;
  }

  get declaredAt(): SilLocation | undefined {
    return this.scopes.declaredAt;
  }
}

/** Exceeds any real inlining depth, and ends the loop when malformed input has a cycle of scopes. */
const MAX_FRAMES = 256;

/** Returns the offset of ` inlined_at ` in `text`, or -1. Searches only the end: just an ID and `}` can follow. */
const findInlinedAtOffset = (text: string): number => text.indexOf(" inlined_at ", text.length - 32);

/** The `sil_scope` lines that the compiler prints above one function. */
export class Scopes {
  private readonly lines: { text: string; lineNumber: number }[] = [];
  private scopesById: Map<number, string | ScopeDeclaration | undefined> | undefined;
  private rootsById: Map<number, ScopeDeclaration | undefined> | undefined;
  private cachedInlinedScopeLines: Scopes["lines"] | undefined;

  add(text: string, lineNumber: number): void {
    this.lines.push({ text, lineNumber });
    this.scopesById = this.cachedInlinedScopeLines = undefined;
  }

  get isEmpty(): boolean {
    return this.lines.length === 0;
  }

  /** Returns true if any of the function's code, inlined or not, may come from a file named `fileName`. */
  mayComeFromFile(fileName: string): boolean {
    return this.lines.some(({ text }) => text.includes(fileName));
  }

  /** Returns the lowered type of the inlined function `symbol`, or an empty string if no scope belongs to it. */
  getFunctionType(symbol: string): string {
    const prefix = ` parent @${symbol} : $`;
    const text = this.lines.find((line) => line.text.includes(prefix))?.text ?? "";
    return text.slice(text.indexOf(prefix) + prefix.length).replace(/(?: inlined_at \d+)? \}.*$/, "");
  }

  /** The location of the declaration of the function that contains the scopes. */
  get declaredAt(): SilLocation | undefined {
    const [first] = this.lines;
    return first && this.getRootScope(parseFirstNumber(first.text))?.location;
  }

  private get inlinedScopeLines(): Scopes["lines"] {
    return (this.cachedInlinedScopeLines ??= this.lines.filter(
      ({ text }) => findInlinedAtOffset(text) !== -1,
    ));
  }

  /** Returns the symbol of each inlined function, with the scope that represents its call site. */
  listInlinedCalls(): InlinedCall[] {
    const inlinedCalls: InlinedCall[] = [];
    const seenSuffixes = new Set<string>();
    for (const { text, lineNumber: line } of this.inlinedScopeLines) {
      // All scopes of an inlined body have the same `inlined_at` suffix, so only the first is parsed.
      const suffix = text.slice(findInlinedAtOffset(text));
      if (seenSuffixes.has(suffix)) continue;
      const id = parseFirstNumber(text);
      const callSite = this.getScope(this.getScope(id)?.inlinedAt);
      const root = this.getRootScope(id);
      if (!callSite || typeof root?.parent !== "string") continue;
      seenSuffixes.add(suffix);
      inlinedCalls.push({ symbol: root.parent, declaredAt: root.location, callSite, line });
    }
    return inlinedCalls;
  }

  /**
   * Returns the function and the functions inlined into it. Skips a scope without parsing it if `isNew` returns false
   * for its text, because a few functions are inlined into many callers.
   */
  listFunctions(isNew: (text: string) => boolean): { symbol: string; declaredAt: SilLocation | undefined }[] {
    const scopeFunctions = [];
    for (const { text } of this.lines) {
      const parentOffset = text.indexOf(" parent @");
      if (
        parentOffset === -1 ||
        !isNew(text.slice(text.indexOf("{"), findFunctionTypeColon(text, parentOffset)))
      )
        continue;
      const root = this.getScope(parseFirstNumber(text));
      if (typeof root?.parent === "string")
        scopeFunctions.push({ symbol: root.parent, declaredAt: root.location });
    }
    return scopeFunctions;
  }

  getScope(id: number | undefined): ScopeDeclaration | undefined {
    if (id === undefined) return undefined;
    if (!this.scopesById) {
      this.scopesById = new Map();
      for (const { text } of this.lines) this.scopesById.set(parseFirstNumber(text), text);
    }
    const entry = this.scopesById.get(id);
    if (typeof entry !== "string") return entry;
    const scope = parseScope(entry);
    this.scopesById.set(id, scope);
    return scope;
  }

  /** Returns the outermost scope of the function that contains scope `id`. */
  getRootScope(id: number | undefined): ScopeDeclaration | undefined {
    let root = this.getScope(id);
    if (typeof root?.parent !== "number") return root;
    const path = new Set<number>();
    this.rootsById ??= new Map();
    while (typeof root?.parent === "number" && !this.rootsById.has(root.id) && !path.has(root.id)) {
      path.add(root.id);
      root = this.getScope(root.parent);
    }
    if (typeof root?.parent === "number") root = this.rootsById.get(root.id);
    for (const scopeId of path) this.rootsById.set(scopeId, root);
    return root;
  }

  /**
   * Returns the location of an instruction within the function that was inlined at scope `inlinedAt`, or within the
   * outermost function if `inlinedAt` is undefined. `id` and `location` are the instruction's scope ID and location.
   */
  getLocationWithin(
    inlinedAt: number | undefined,
    id: number | undefined,
    location: SilLocation | undefined,
  ): SilLocation | undefined {
    const frames = this.listFrames(id, location);
    if (inlinedAt === undefined) return frames.at(-1)?.position;
    return frames[frames.findIndex(({ callSite }) => callSite === inlinedAt) - 1]?.position;
  }

  /**
   * Returns the inline stack of an instruction with scope `id` and `location`, innermost frame first. An inlined
   * scope's `inlined_at` refers to a scope whose location is the call site:
   *
   *     sil_scope 7 { loc "a.swift":9:3 parent 6 }
   *     sil_scope 8 { loc "a.swift":2:6 parent @callee : $… inlined_at 7 }
   */
  listFrames(id: number | undefined, location: SilLocation | undefined): Frame[] {
    if (this.inlinedScopeLines.length === 0) return [new SingleFrame(this, location)];
    const frames: Frame[] = [];
    let scope = this.getScope(id);
    let position = location;
    do {
      const root = this.getRootScope(scope?.id);
      const symbol = typeof root?.parent === "string" ? root.parent : undefined;
      frames.push({
        symbol,
        declaredAt: root?.location,
        position,
        callSite: frames.length > 0 ? scope?.id : undefined,
      });
      scope = this.getScope(scope?.inlinedAt);
      position = scope?.location;
    } while (scope && frames.length < MAX_FRAMES);
    return frames;
  }
}
