import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import type { Declaration } from "../../../grammar/swift/syntax.ts";
import { stripBackticks, stripGenerics } from "../../../grammar/swift/types.ts";
import type { Name } from "../../model/name.ts";

const ACCESSOR =
  /\.(getter|setter|modify2?|read2?|didset|willset|materializeForSet|unsafe(?:Mutable)?Addressor|yielding_\w+|borrow|mutate)$/;
const OPTIMIZER_PREFIXES = /^(?:specialized |merged |@nonobjc |@objc |dynamic )+/;
const THUNK = /^protocol witness for (.*) in conformance |^vtable thunk for .* dispatching to (.*)/;
const OPERATOR =
  /^(?:(.*?[^.])\.)??([-+*/%<>=!&|^~?.\u00a1-\u00bf\u00d7\u00f7\u2016-\u2bff]+) (?:in|pre|post)fix(?:<.*>)?(\(.*\))$/;
/**
 * Matches a nested declaration such as `helper #1 (x:) in run()`. Captures the declaration and its enclosing
 * function.
 */
const NESTED = /^(?=(?:[^`#]|`[^`]*`)*#\d+ )((?:[^`]|`[^`]*`)*?) in (.*)/;
/** Matches an accessor of a local computed variable, such as `getter of offset #1`. */
const LOCAL_ACCESSOR = /^(getter|setter) of (\S+) #\d+$/;

function replaceSynthesizedNames(name: string): string {
  if (!name.includes("__")) return name;
  return name
    .replace(/__derived_(?:enum|struct)_equals/, "==")
    .replace(/__derived_enum_less_than/, "<")
    .replace("__allocating_init", "init")
    .replace(/(?<=[.:])__synthesizedVirtualCall_/, "");
}

/**
 * Returns `demangled` as written in source code, without the prefixes and markers that the compiler and the
 * optimizer add.
 */
function formatReadableName(demangled: string): string {
  if (!demangled.includes(" ") && !demangled.includes("<")) return replaceSynthesizedNames(demangled);
  return replaceSynthesizedNames(
    demangled
      .replace(OPTIMIZER_PREFIXES, "")
      .replace(/implicit closure #\d+ in /g, "")
      .replace(/\$defer #\d+ (?:<.*?>)?\(\)/g, "defer")
      .replace(/(?<!closure) #1 (?=[(<]|in )/g, (_, offset: number, name: string) =>
        name.startsWith("in ", offset + 4) ? " " : "",
      )
      .replace(/(^| of | in | for )static /g, "$1")
      .replace(/(?<=[\p{L}\p{N}_`] ?)<[\w, ]*>(?=[(.])/gu, "")
      .replace(/ (?:in|pre|post)fix(?=\()/g, ""),
  );
}

/** A demangled name in the short form of SIL's comments, such as `static North.Item.count.getter`. */
class SwiftName implements Name {
  owner = "";
  base: string;
  labels: string | undefined;
  accessor: string | undefined;
  kind: Name["kind"];
  readonly isStatic: boolean;
  readonly isThunk: boolean;
  readonly isSpecialized: boolean;
  /**
   * The demangled name without optimizer prefixes. For a thunk, the name of the function that the thunk stands
   * for.
   */
  readonly targetName: string;
  readonly enclosing: Name | undefined;
  private cachedDisplay: string | undefined;
  private readonly demangled: string;

  constructor(demangled: string) {
    this.demangled = demangled;
    const unprefixed = demangled.replace(OPTIMIZER_PREFIXES, "");
    const thunk = THUNK.exec(unprefixed);
    const name = thunk?.[1] ?? thunk?.[2] ?? unprefixed;
    const nested = name.includes("#") ? NESTED.exec(name) : null;
    const innermostName = nested?.[1] ?? name;
    this.targetName = name;
    this.isSpecialized = demangled.startsWith("specialized ");
    this.isThunk = thunk !== null;
    this.isStatic = innermostName.startsWith("static ");
    this.enclosing = nested?.[2] ? new SwiftName(nested[2]) : undefined;
    this.base = innermostName;
    if (nested && /^(?:implicit )?closure #/.test(innermostName))
      this.kind = innermostName.startsWith("implicit") ? "autoclosure" : "closure";
    else this.parseComponents(this.isStatic ? innermostName.slice("static ".length) : innermostName);
  }

  /** The name as shown in reports. Computed lazily, because most names are never shown. */
  get display(): string {
    // Remove the trailing "in" of a top-level closure, and parenthesize `..<` and `...` to separate them from the
    // preceding dot.
    return (this.cachedDisplay ??= formatReadableName(this.demangled)
      .replace(/ in ?$/, "")
      .replace(/(?<=\w\.)\.\.[.<](?=\()/, "($&)"));
  }

  get stable(): string {
    return formatReadableName(
      this.demangled.replace(/(?:implicit )?closure #\d+ in |\$defer #\d+ .*?\(\) in /g, ""),
    );
  }

  private parseComponents(text: string): void {
    const hasNoSpaces = !text.includes(" ");
    const [, localAccessor, variable] = (hasNoSpaces ? null : LOCAL_ACCESSOR.exec(text)) ?? [];
    if (variable !== undefined) {
      [this.kind, this.base, this.accessor] = ["local", stripBackticks(variable), localAccessor];
      return;
    }
    const unnumbered = hasNoSpaces ? text : text.replace(/^(\S+) #\d+ /, "$1");
    if (unnumbered !== text) this.kind = "local";
    // Remove the result type, which Swift 3 includes in the name.
    const name = hasNoSpaces ? text : unnumbered.replace(/\) -> .*/, ")");
    const operator = !hasNoSpaces && name.includes("fix") ? OPERATOR.exec(name) : null;
    const accessor = operator || name.endsWith(")") ? undefined : ACCESSOR.exec(name)?.[1];
    const suffixIndex = accessor ? name.length - accessor.length - 1 : name.lastIndexOf("(");
    const path = stripGenerics(
      operator ? (operator[1] ?? "") : suffixIndex === -1 ? name : name.slice(0, suffixIndex),
    );
    if (!hasNoSpaces && path.includes(" ") && path.replace(/`[^`]*`/g, "").includes(" ")) {
      this.kind = "helper";
      return;
    }
    // Find the dot before the last component, skipping any dots inside backticks.
    const dotIndex = path.lastIndexOf(
      ".",
      path.endsWith("`") ? path.lastIndexOf("`", path.length - 2) : path.length,
    );
    this.base = replaceSynthesizedNames(operator?.[2] ?? stripBackticks(path.slice(dotIndex + 1)));
    this.owner = stripBackticks(operator ? path : path.slice(0, Math.max(0, dotIndex)));
    this.accessor = accessor;
    this.labels =
      accessor || suffixIndex === -1 ? undefined : name.slice(suffixIndex + 1, name.lastIndexOf(")"));
  }
}

export function parseName(demangled: string): Name {
  return new SwiftName(demangled);
}

export function getThunkTargetName(name: Name): Name {
  return name instanceof SwiftName && name.isThunk ? new SwiftName(name.targetName) : name;
}

const UNNAMED_ROLES = new Set(["allocator", "initializer", "deallocator", "destroyer", "func"]);

export function getAccessor({ role }: MemberRef): string | undefined {
  return role === undefined || UNNAMED_ROLES.has(role) ? undefined : role;
}

/**
 * Returns the name of `member`, such as `Dog.age.getter` or `Dog.tag(a:)`. A member reference has no argument
 * labels, so without `labels` the result is `Dog.tag(…)`.
 */
export function createMemberName(member: MemberRef, owner = member.owner, labels?: string): Name {
  const accessor = getAccessor(member);
  const isFunction = accessor === undefined && member.name !== "deinit";
  const suffix = isFunction ? `(${labels ?? "…"})` : accessor ? `.${accessor}` : "";
  const display = `${owner}${owner && "."}${member.name}${suffix}`;
  return {
    display,
    stable: display,
    owner,
    base: stripBackticks(member.name),
    labels: isFunction ? labels : undefined,
    accessor,
  };
}

/**
 * Returns the qualified name of a property, such as `Dog.age`, given the name of the property or of one of its
 * accessors.
 */
export function formatPropertyName({ owner, base }: Pick<Name, "owner" | "base">): string {
  return `${owner}${owner && "."}${base}`;
}

/**
 * Returns the name of the declaration that `name` belongs to: `Dog.bark()` for a method, or `Dog.age` for an
 * accessor.
 */
export function formatDeclarationName(name: Name): string {
  return name.accessor ? formatPropertyName(name) : name.display;
}

export function formatLabels({ parameters, name }: Declaration): string | undefined {
  const isOperator = /^[^\w$\u0080-\uffff]/.test(name);
  return parameters?.map(({ label }) => `${isOperator ? "_" : stripBackticks(label)}:`).join("");
}
