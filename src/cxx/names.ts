import { stripGenerics } from "../../grammar/swift/types.ts";
import type { DeclaredFunction } from "../model/code-graph.ts";
import { createName, type FunctionInfo, type Name } from "../model/name.ts";
import { qualifyMembers } from "../model/spellings.ts";

/** Maps symbols to demangled names. A symbol with no demangled name maps to itself. */
export class CxxNames {
  private readonly functions = new Map<string, FunctionInfo>();
  private readonly demangled: ReadonlyMap<string, string>;

  constructor(demangled: ReadonlyMap<string, string>) {
    this.demangled = demangled;
  }

  getFunction(symbol: string): FunctionInfo {
    return this.functions.getOrInsertComputed(symbol, () => ({
      symbol,
      module: null,
      name: parseCxxName(this.demangle(symbol)),
    }));
  }

  demangle(symbol: string): string {
    return this.demangled.get(symbol) ?? symbol;
  }

  /** Returns the name of the class that a vtable, type info or type name `symbol` belongs to. */
  getTypeName(symbol: string): string {
    return this.demangle(symbol).replace(/^(?:vtable|typeinfo name|typeinfo) for /, "");
  }

  /**
   * Returns the name of the function that the vtable entry `symbol` calls, through any `this`-adjusting
   * thunk.
   */
  getImplementationName(symbol: string): string {
    return symbol === "__cxa_pure_virtual"
      ? "(pure virtual)"
      : this.demangle(symbol).replace(/^[\w -]*thunk to | \[clone \.ptrauth.*/g, "");
  }
}

export function parseCxxName(display: string): Name {
  const { scope, base } = splitName(display);
  // `owner` drops the result type that starts a template's name. All destructors get the base name `~`,
  // because they override the same slot although their names differ.
  return createName(display, {
    owner: stripGenerics(scope).replace(/^[^(]* /, ""),
    base: base.replace(/^~.*/, "~"),
  });
}

/**
 * Removes the variant digit (`C1`, `D2`, …) from `symbol`. A constructor or destructor has several variants, and
 * the optimizer may keep any of them.
 */
export const removeVariant = (symbol: string): string => symbol.replace(/([CD])[012](?=[EI])/g, "$1");

export function describeDeclaration(info: FunctionInfo): DeclaredFunction {
  const { display, owner } = info.name;
  const { base, templateArguments, member } = splitName(display);
  const scopes = owner.split("::").filter((scope) => scope !== "" && scope !== "(anonymous namespace)");
  const plainBase = base.replace(/\[abi:\w+\]/, "");
  const parameters = member.slice(base.length + templateArguments.length);
  // The instantiations of a template differ in their parameter types too.
  const isTemplate = templateArguments !== "" || splitName(display).scope.includes("<");
  const members = [plainBase, plainBase + templateArguments].flatMap((name) => [
    name,
    name + parameters,
    name + parameters.replace(/\) const$/, ")"),
  ]);
  return {
    function: info,
    module: null,
    declarationSymbol: `${info.declaredAt?.file} ${removeVariant(info.symbol)}`,
    declarationName: isTemplate ? [...scopes, plainBase].join("::") : display,
    listSpellings: () => [display, `::${display}`, ...qualifyMembers(scopes, "::", members)],
  };
}

interface NameComponents {
  /** The enclosing class or namespace, such as `zoo::Dog`. */
  scope: string;
  /** The unqualified name, such as `speak`, `~Dog` or `operator()`. */
  base: string;
  templateArguments: string;
  /** The member as written in its class: `speak(int) const`. */
  member: string;
}

/**
 * Splits the demangled function `name` into its components. Scans from the end, because a template's name
 * starts with its result type.
 */
export function splitName(name: string): NameComponents {
  const findGroupStart = (end: number, open: string, close: string): number => {
    let index = end - 1;
    for (let depth = 0; index > 0; index--) {
      depth += name[index] === close ? 1 : name[index] === open ? -1 : 0;
      if (depth === 0) break;
    }
    return index;
  };
  const parametersOffset = name.includes(")")
    ? findGroupStart(name.lastIndexOf(")") + 1, "(", ")")
    : name.length;
  const operatorOffset = /\boperator(?: ?[^\w\s]+| .*)$/.exec(name.slice(0, parametersOffset))?.index;
  const end =
    operatorOffset === undefined && name[parametersOffset - 1] === ">"
      ? findGroupStart(parametersOffset, "<", ">")
      : parametersOffset;
  const start =
    operatorOffset ?? end - (/~?[\w$]*(?:\[abi:\w+\])?$/.exec(name.slice(0, end))?.[0].length ?? 0);
  const scope = name.endsWith("::", start) ? name.slice(0, start - 2) : "";
  return {
    scope,
    base: name.slice(start, end),
    templateArguments: name.slice(end, parametersOffset),
    member: name.slice(start),
  };
}
