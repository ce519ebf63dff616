import type { DeclaredFunction } from "../../model/code-graph.ts";
import type { FunctionInfo } from "../../model/name.ts";
import { listSwiftSpellings } from "../../model/spellings.ts";
import { isMangled, isMethodThunk, parseSymbolContext } from "../names/symbols.ts";
import type { SwiftProgram, SwiftUnit } from "./program.ts";

/** Matches the name of a generated function that only forwards a call, or starts the lazy initializer of a global. */
const FORWARDER_NAME =
  /^(?:partial apply |thunk for |reabstraction thunk |curry thunk |outlined |key path (?:getter|setter) )|\.(?:unsafeMutableAddressor|__(?:isolated_)?deallocating_deinit)$/;

export function isThunk({ symbol, name }: FunctionInfo): boolean {
  return (
    name.isThunk === true || (isMethodThunk(symbol) && !name.enclosing) || FORWARDER_NAME.test(name.display)
  );
}

export function isUserFunction(
  { symbol, declaredAt }: FunctionInfo,
  { program, module }: SwiftUnit,
): boolean {
  if (declaredAt !== undefined || !isMangled(symbol)) return true;
  const context = parseSymbolContext(symbol);
  // The symbol of a library function that was specialized for a closure contains the symbol of the closure.
  const owner = context?.extensionModule ?? context?.module;
  return program.modules.some(({ name }) => name === owner) || (module.name === null && owner !== "Swift");
}

/** Removes from `symbol` what distinguishes the accessors of a property, or the entry points of an initializer. */
function getDeclarationSymbol(symbol: string): string {
  return symbol
    .replace(/Tf\d\w*$/, "")
    .replace(/([vi])(?:[gsMrwWxy]|au)(Z?)$/, "$1$2")
    .replace(/f([CD])$/, (suffix) => suffix.toLowerCase());
}

/** Returns the user's functions that have code in `program`, and whose name contains `text`. */
export function listDeclaredFunctions({ units }: SwiftProgram, text: string): DeclaredFunction[] {
  const functions: DeclaredFunction[] = [];
  for (const unit of units.filter(({ isDuplicate }) => !isDuplicate))
    for (const symbol of unit.getSection("declarations").keys()) {
      // Most functions are rejected by their unparsed name. A synthesized name such as `__derived_enum_equals` changes.
      const comment = unit.functionNames.get(symbol) ?? unit.program.demangled.get(symbol);
      if (comment !== undefined && !comment.includes(text) && !comment.includes("__derived")) continue;
      const info = unit.getFunction(symbol);
      // An autoclosure has the display name of its enclosing function.
      if (isThunk(info) || info.name.kind === "autoclosure" || !isUserFunction(info, unit)) continue;
      const context = parseSymbolContext(symbol);
      const owner = context?.extensionModule ?? context?.module;
      const module = units.some((other) => other.module.name === owner) ? (owner ?? null) : unit.module.name;
      // Each executable module has its own `main`.
      const declarationSymbol = isMangled(symbol) ? getDeclarationSymbol(symbol) : `${module} ${symbol}`;
      const { display, accessor } = info.name;
      functions.push({
        function: info,
        module,
        declarationSymbol,
        declarationName: accessor ? display.replace(`.${accessor}`, "") : display,
        listSpellings: () => listSwiftSpellings(info.name, module),
      });
    }
  return functions;
}
