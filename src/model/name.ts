import type { Location } from "./location.ts";

/** The name of a function or a member, parsed once by its language's front end. */
export interface Name {
  readonly display: string;
  /** The display name without closure numbers, which change when a closure is added. Baselines and fingerprints store it. */
  readonly stable: string;
  /** The qualified type without generic arguments, or empty. */
  readonly owner: string;
  readonly base: string;
  /** The argument labels, such as `a:b:`. Undefined for an accessor, and if they are unknown. */
  readonly labels?: string | undefined;
  readonly accessor?: string | undefined;
  readonly isStatic?: boolean;
  /** A `helper` is a compiler-generated function, such as `default argument 0 of f()`. */
  readonly kind?: "closure" | "autoclosure" | "local" | "helper" | undefined;
  /** True for a witness or vtable thunk. The other fields then describe the thunk's target. */
  readonly isThunk?: boolean;
  /** True for a copy that the optimizer made for specific types or arguments. */
  readonly isSpecialized?: boolean;
  /** The function that contains this declaration, if it is local. */
  readonly enclosing?: Name | undefined;
}

/** Identifies a function. Two modules can each define a symbol, such as `main` or a specialization. */
export interface FunctionId {
  readonly symbol: string;
  /** Null in C++, and if saved output does not name its module. */
  readonly module: string | null;
}

/** A function of the input. Each module has one such object for each symbol. */
export interface FunctionInfo extends FunctionId {
  readonly name: Name;
  readonly declaredAt?: Location | undefined;
}

export function createName(display: string, parts: Partial<Name> = {}): Name {
  return { display, stable: display, owner: "", base: display, ...parts };
}

export function getOutermostName(name: Name): Name {
  return name.enclosing ? getOutermostName(name.enclosing) : name;
}

export function isClosure({ kind }: Name): boolean {
  return kind === "closure" || kind === "autoclosure";
}

/** Returns a key that is equal for dynamic and direct calls of one member, such as `area` or `age.getter`. */
export function getMemberKey(name: Name): string {
  return isClosure(name) ? "(closure)" : name.accessor ? `${name.base}.${name.accessor}` : name.base;
}

const isCoroutine = (accessor: string): boolean => /^(?:modify|read|yielding)/.test(accessor);

/** Whether the optimizer can turn a call to `original` into a call to `candidate`. Their owner types may differ. */
export function canResolveTo(original: Name, candidate: Name): boolean {
  // An empty base name is a C++ method that the IR does not name, which is matched by location alone.
  if (original.base !== candidate.base && original.base !== "" && candidate.base !== "") return false;
  if (original.accessor === candidate.accessor)
    return (
      original.labels === undefined || candidate.labels === undefined || original.labels === candidate.labels
    );
  // A coroutine accessor may be replaced by a getter and a setter, and vice versa.
  const accessors = [original.accessor, candidate.accessor].filter((accessor) => accessor !== undefined);
  return accessors.length === 2 && accessors.some(isCoroutine);
}
