import { getTypeArguments } from "../../grammar/swift/types.ts";
import type { Name } from "../model/name.ts";
import type { DebugFrame } from "./llvm/metadata.ts";
import { splitName, type CxxNames } from "./names.ts";
import type { CxxScan } from "./scan.ts";

const CAST_TEMPLATE = /^(?:isa|cast|dyn_cast)(?:_or_null|_if_present|_and_nonnull|_and_present)?$/;

/**
 * Returns true for the name of an `isa`, `cast` or `dyn_cast` template, whose own calls only implement the
 * cast.
 */
export const isCastTemplate = ({ base }: Name): boolean => CAST_TEMPLATE.test(base);

interface TagCast {
  from: string;
  to: string;
  /** True for `cast`, which asserts that the cast succeeds. */
  traps: boolean;
}

/** Recognizes LLVM-style casts: `isa`, `cast` and `dyn_cast` templates that reach a `classof`. */
export class TagCasts {
  /** The functions from which a chain of direct calls leads to a `classof`. */
  private readonly classofCallers = new Set<string>();

  /** True if any inlined function is named `classof`. False for most programs. */
  readonly hasInlinedClassof: boolean;
  private readonly names: CxxNames;

  constructor(scans: CxxScan[], names: CxxNames) {
    this.names = names;
    const calls = scans.flatMap(({ records }) => records.filter((record) => record.kind === "direct"));
    const callers = Map.groupBy(calls, ({ symbol }) => symbol);
    for (const symbol of callers.keys()) if (this.isClassof(symbol)) this.classofCallers.add(symbol);
    for (const symbol of this.classofCallers)
      for (const { emittedFunction } of callers.get(symbol) ?? []) this.classofCallers.add(emittedFunction);
    this.hasInlinedClassof = scans.some(({ module: { metadata } }) =>
      [...metadata.listInlinedLocations()].some(({ id }) =>
        this.isClassof(metadata.getFrame(id)?.function ?? ""),
      ),
    );
  }

  private isClassof(symbol: string): boolean {
    return symbol.includes("classof") && this.names.getFunction(symbol).name.base === "classof";
  }

  findCastForCall(symbol: string): TagCast | undefined {
    return this.classofCallers.has(symbol) ? this.describeCast(symbol) : undefined;
  }

  /**
   * If `frames` include an inlined `classof`, returns the cast and the frames from the cast's call site
   * outward.
   */
  findInlinedCast(frames: DebugFrame[]): { cast: TagCast; frames: DebugFrame[] } | undefined {
    if (!frames.some((frame) => this.isClassof(frame.function))) return undefined;
    const depth = frames.findLastIndex(
      (frame, index) => index < frames.length - 1 && this.describeCast(frame.function),
    );
    const cast = this.describeCast(frames[depth]?.function ?? "");
    return cast && { cast, frames: frames.slice(depth + 1) };
  }

  private describeCast(symbol: string): TagCast | undefined {
    if (!isCastTemplate(this.names.getFunction(symbol).name)) return undefined;
    const { base, templateArguments } = splitName(this.names.demangle(symbol));
    const types = getTypeArguments(templateArguments);
    return {
      to: types[0] ?? "(unknown type)",
      from: (types.length > 1 && types.at(-1)) || "(unknown type)",
      traps: base.startsWith("cast"),
    };
  }
}
