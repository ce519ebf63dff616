import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import type { Indirection } from "../../model/causes.ts";
import { isEntryPointFor, isMethodThunk } from "../names/symbols.ts";
import type { SilFunction } from "../sil/function.ts";
import { hasLocations } from "../sil/queries.ts";
import type { Frame } from "../sil/scopes.ts";
import type { Attribution } from "./records.ts";
import type { InliningTracker } from "./inlining.ts";
import type { OwnershipResolver } from "./ownership.ts";
import { isInSource, isMacroBuffer, isSameLocation } from "./locations.ts";

const OUTSIDE_ANY_FUNCTION = "(no function)";

/** The properties of an instruction that `Attributor` reads. */
interface InstructionInfo {
  location: SilLocation | undefined;
  scope: number | undefined;
  /** For a direct call, the callee's symbol. */
  callee?: string | undefined;
  /** For a dynamically dispatched call, the member's name. */
  member?: string | undefined;
}

const SYNTHESIZED_NAME =
  /__derived_|\$main\(|__deallocating_deinit|__ivar_|\.materializeForSet|CodingKeys\.|^(?:specialized )?(?:protocol witness|vtable thunk|key path|curry thunk|thunk for|outlined |@objc )/;

const WRAPPER_MEMBERS = new Set(["wrappedValue", "projectedValue"]);
const ACCESSOR = /v[gsMr]Z?(?:\w*T[fgB]\w*)?$|\.(?:getter|setter|modify)/;
/** Matches the symbol of a key path thunk, or of a closure that the optimizer specialized for a key path. */
const KEY_PATH_CODE = /T[Kk]q?(?:\w*T[fgB]\w*)?$|Tf\d\w*pk/;

/** Determines the origin of each instruction of a function, and the user source location to report for it. */
export class Attributor {
  private readonly emittedFunction: string;
  private readonly isThunk: boolean;
  /** False if the function has no debug info. Attribution then uses only its name, attributes and linkage. */
  private readonly hasLocations: boolean;
  private readonly body: SilFunction;
  private readonly ownership: OwnershipResolver;
  private readonly isOptimized: boolean;
  private readonly inlining: InliningTracker | undefined;

  constructor(
    body: SilFunction,
    ownership: OwnershipResolver,
    isOptimized: boolean,
    inlining: InliningTracker | undefined,
  ) {
    this.body = body;
    this.ownership = ownership;
    this.isOptimized = isOptimized;
    this.inlining = inlining;
    this.hasLocations = hasLocations(body);
    this.emittedFunction = body.header?.symbol ?? OUTSIDE_ANY_FUNCTION;
    this.isThunk = body.isThunk;
  }

  attribute(instruction: InstructionInfo): Attribution {
    if (!this.hasLocations) return this.attributeByName();
    const frames = this.body.scopes.listFrames(instruction.scope, instruction.location);
    const attribution = this.attributeByFrames(instruction, frames);
    if (this.inlining)
      attribution.chain = this.inlining.getChain(frames, attribution, this.body.header?.linkage);
    return attribution;
  }

  private attributeByName(): Attribution {
    const { header, name } = this.body;
    const isSynthesized =
      this.isThunk ||
      SYNTHESIZED_NAME.test(name ?? this.emittedFunction) ||
      (name?.endsWith(".modify") === true && header?.attributes.includes("transparent") === true);
    const isLibrary = !this.isThunk && this.ownership.isLibrary(header?.symbol, undefined, header?.linkage);
    const origin = isLibrary ? "library" : isSynthesized ? "generated" : "source";
    return this.createAttribution(origin, undefined, undefined);
  }

  private createAttribution(
    origin: Attribution["origin"],
    location: SilLocation | undefined,
    containingFunction: string | undefined,
  ): Attribution {
    const { emittedFunction } = this;
    return {
      origin,
      indirection: undefined,
      location,
      sourceFunction: emittedFunction,
      emittedFunction,
      containingFunction,
      inlinedAt: undefined,
      inlinedCallee: undefined,
    };
  }

  /**
   * Searches `frames`, innermost first, for a location in user code, and attributes `instruction` to that
   * frame.
   */
  private attributeByFrames(instruction: InstructionInfo, frames: Frame[]): Attribution {
    const { emittedFunction, ownership } = this;
    /** The instruction's origin. Undefined while every visited frame only forwards the call. */
    let codeOrigin: "user" | "library" | "generated" | "macro" | undefined;
    let containingFunction: string | undefined;
    /** Set for a dynamic call generated for a wrapped property or a key path, which counts as user code. */
    let indirectUse:
      { indirection: Indirection; location: SilLocation | undefined; symbol: string } | undefined;
    let depth = -1;
    for (const frame of frames) {
      const outerFrame = frames[++depth + 1];
      const symbol = (outerFrame ? frame.symbol : undefined) ?? emittedFunction;
      const isEntryToCallee =
        this.isOptimized && instruction.callee !== undefined && isEntryPointFor(symbol, instruction.callee);
      const isForwarding = outerFrame && (isEntryToCallee || isMethodThunk(symbol));
      const { position } = frame;
      if (ownership.isLibrary(symbol, frame, outerFrame ? undefined : this.body.header?.linkage)) {
        if (!isForwarding && codeOrigin !== "user") codeOrigin = "library";
        continue;
      }
      if (depth === 0 && instruction.member !== undefined && !hasOwnSourceLocation(frame, outerFrame)) {
        const isWrapper =
          WRAPPER_MEMBERS.has(instruction.member) &&
          ACCESSOR.test(symbol) &&
          ownership.isUserLocation(frame.declaredAt);
        if (isWrapper) indirectUse = { indirection: "wrapper", location: frame.declaredAt, symbol };
        else if (outerFrame && KEY_PATH_CODE.test(symbol))
          indirectUse = { indirection: "key-path", location: undefined, symbol };
        if (indirectUse) {
          [codeOrigin, containingFunction] = ["user", symbol];
          continue;
        }
      }
      // After cloning a function, the optimizer leaves a forwarding stub located at the function's
      // declaration.
      const isStub =
        (!outerFrame && this.isThunk) ||
        symbol.includes("$main") ||
        (isEntryToCallee && isSameLocation(position, frame.declaredAt));
      if (!ownership.isUserLocation(position) || position.generated || isStub) {
        if (!isForwarding && !codeOrigin) [codeOrigin, containingFunction] = ["generated", symbol];
        continue;
      }
      if (outerFrame && isMacroBuffer(position.file) && /fM[a-z]\d*_$/.test(symbol)) {
        codeOrigin ??= "macro";
        continue;
      }
      // Mandatory inlining gives an autoclosure's calls the location of the operator that it was passed to.
      if (outerFrame && isSameLocation(position, outerFrame.position)) {
        if (!isForwarding && !codeOrigin)
          [codeOrigin, containingFunction] = [isInSource(frame.declaredAt) ? "user" : "generated", symbol];
        continue;
      }
      const origin = codeOrigin === "library" || codeOrigin === "generated" ? codeOrigin : "source";
      const isMacro = origin === "source" && (codeOrigin === "macro" || isMacroBuffer(position.file));
      return {
        origin,
        indirection: codeOrigin === "library" ? codeOrigin : isMacro ? "macro" : indirectUse?.indirection,
        location: position,
        sourceFunction: symbol,
        emittedFunction,
        containingFunction,
        inlinedAt: frame.callSite,
        inlinedCallee: depth > 0 ? frames[depth - 1]?.symbol : undefined,
      };
    }
    if (indirectUse?.location) {
      const { indirection, location, symbol } = indirectUse;
      return {
        ...this.createAttribution("source", location, containingFunction),
        indirection,
        sourceFunction: symbol,
      };
    }
    const outermost = frames.at(-1);
    const position = outermost?.position;
    const candidateLocation = ownership.isUserLocation(position) ? position : outermost?.declaredAt;
    const location = ownership.isUserLocation(candidateLocation) ? candidateLocation : undefined;
    const origin = codeOrigin === "library" && !this.isThunk ? "library" : "generated";
    return this.createAttribution(
      origin,
      location,
      containingFunction ?? (this.isThunk ? emittedFunction : undefined),
    );
  }
}

function hasOwnSourceLocation({ position }: Frame, outerFrame: Frame | undefined): boolean {
  return isInSource(position) && !position.generated && !isSameLocation(position, outerFrame?.position);
}
