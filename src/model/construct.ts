import type { Location } from "./location.ts";
import type { FunctionInfo, Name } from "./name.ts";

/** The constructs, as a message names them. */
export const CONSTRUCT_NAMES = "key paths, erasure, reflection, conversions and error boxes";

export type ReflectionApi =
  | "Mirror(reflecting:)"
  | "Mirror.children"
  | "Mirror.superclassMirror"
  | "Mirror.descendant(_:_:)"
  | "String(describing:)"
  | "String(reflecting:)"
  | "dump(_:)"
  | "string interpolation";

/** Where an erased value comes from. */
export interface ErasedValueSource {
  /**
   * `name` is the function that returns the value, the function that calls its initializer, the function that
   * receives it as a parameter, or the property that stores it.
   */
  kind: "result" | "initializer" | "parameter" | "property";
  name: Name;
  /** Undefined for a stored property, for a dynamic call, and for a function that no module of the input defines. */
  function?: FunctionInfo | undefined;
  /** The name of the parameter, if the SIL has it. */
  parameter?: string | undefined;
  /** The location of the initializer call. */
  location?: Location | undefined;
}

/** What advice and fixes need to know about the construct that causes an overhead. */
export type Construct =
  | {
      kind: "key-path";
      /** The location of the key path literal, if it is in the function that applies it. */
      literal: Location | undefined;
    }
  | { kind: "erasure"; sources: ErasedValueSource[] }
  | { kind: "reflection"; api: ReflectionApi; type: string | undefined }
  | { kind: "conversion"; from: string; to: string }
  | {
      kind: "error-box";
      type: string;
      enumCase: string | undefined;
      /** Whether the error has no payload, so that one box could serve every use. */
      isConstant: boolean;
    };

const MAX_LISTED_SOURCES = 3;

function formatSource({ kind, name, parameter }: ErasedValueSource): string {
  if (kind === "parameter") return `passed to ${name.display}${parameter ? ` as ${parameter}` : ""}`;
  return `${{ result: "returned by", initializer: "made in", property: "stored in" }[kind]} ${name.display}`;
}

/** Formats `sources` as a phrase such as "made in load(), passed to sum(_:) as values". */
export function formatErasedValueSources(sources: ErasedValueSource[]): string {
  const listPhrases = (isParameter: boolean): string[] => [
    ...new Set(sources.filter(({ kind }) => (kind === "parameter") === isParameter).map(formatSource)),
  ];
  const producers = listPhrases(false);
  const listed = [
    ...producers.slice(0, MAX_LISTED_SOURCES),
    ...(producers.length > MAX_LISTED_SOURCES ? ["elsewhere"] : []),
  ];
  return [listed.join(" or "), listPhrases(true).join(" or ")].filter(Boolean).join(", and ");
}
