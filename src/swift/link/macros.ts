import { basename } from "node:path";
import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import type { FunctionNames } from "../names/function-names.ts";
import { parseName, formatPropertyName } from "../names/names.ts";
import { parseSymbolContext } from "../names/symbols.ts";
import { isInSource, isMacroBuffer } from "../sites/locations.ts";

/**
 * Matches the line and column in a freestanding macro's buffer name, `…<file>fMX<line>_<column>_<macro>fMf_`. Each
 * is a mangled index: 0 if empty, and otherwise the number plus 1.
 */
const FREESTANDING_LOCATION = /fMX(\d*)_(\d*)_/;

const parseMangledIndex = (digits: string): number => (digits === "" ? 0 : Number(digits) + 1);

/**
 * Finds the source location of a macro use. SIL locates expanded code in a virtual buffer, whose name encodes the
 * location of a freestanding macro, or the declaration that an attached macro applies to.
 */
export class MacroUseResolver {
  private readonly declarations = new Map<string, SilLocation>();
  private readonly files = new Set<string>();

  constructor(functions: FunctionNames) {
    for (const { name, location } of functions.listDeclarations()) this.recordFunction(name, location);
  }

  private recordFunction(name: string, location: SilLocation): void {
    if (!isInSource(location) || isMacroBuffer(location.file)) return;
    this.files.add(location.file);
    const parsedName = parseName(name);
    const property = /^variable initialization expression of (.*)/.exec(name)?.[1];
    if (property !== undefined) return this.recordDeclaration(property, location);
    if (parsedName.kind || parsedName.enclosing || parsedName.isThunk) return;
    // Approximate a type's location by that of its first function, which is usually an implicit init or deinit
    // located at the type's name.
    this.recordDeclaration(parsedName.owner, location);
    this.recordDeclaration(formatPropertyName(parsedName), location);
  }

  /** Returns the location of the macro use that expanded to `buffer`, or undefined if the SIL does not identify it. */
  resolve(buffer: string): SilLocation | undefined {
    const name = basename(buffer, ".swift");
    const freestanding = FREESTANDING_LOCATION.exec(name);
    if (freestanding) {
      const mangledFile = name.slice(0, freestanding.index);
      const candidates = [...this.files].filter((file) =>
        mangledFile.includes(basename(file).replace(/\W/g, "")),
      );
      const [file] = candidates.sort((a, b) => basename(b).length - basename(a).length);
      const [, line = "", column = ""] = freestanding;
      return file === undefined
        ? undefined
        : { file, line: parseMangledIndex(line), column: parseMangledIndex(column), generated: false };
    }
    const path = parseSymbolContext(name)?.names.slice(0, -1) ?? [];
    for (let length = path.length; length > 0; length--) {
      const location = this.declarations.get(path.slice(0, length).join("."));
      if (location) return location;
    }
    return undefined;
  }

  private recordDeclaration(path: string, location: SilLocation): void {
    const existing = this.declarations.get(path);
    if (path === "" || (existing && (existing.file !== location.file || existing.line <= location.line)))
      return;
    this.declarations.set(path, location);
  }
}
