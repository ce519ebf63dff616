// Reads a module's SIL into a representation that is independent of source locations and mangled names.
import { hash } from "node:crypto";
import { basename } from "node:path";
import { parseFunctionHeader, parseTableLine } from "../../../grammar/sil/parser.ts";
import { stripGenerics } from "../../../grammar/swift/types.ts";
import { SilDispatchError } from "../../base/errors.ts";
import { StringPool } from "../../base/string-pool.ts";
import { readText } from "../../base/text.ts";
import type { Name } from "../../model/name.ts";
import { getUnitName, type Unit } from "../../project/jobs.ts";
import { createMemberName, parseName } from "../names/names.ts";
import type { SilFunction } from "../sil/function.ts";
import { readSil } from "../sil/read-sil.ts";
import type { ModuleVisitor } from "../sil/reader.ts";
import { getOperation, type Operation } from "./operations.ts";

/** A function with a body, or a global variable. */
export interface Definition {
  symbol: string;
  name: Name;
  /** The name of the declaring file, which distinguishes private declarations of the same name in different files. */
  fileName: string;
  linkage: string;
  attributes: string[];
  /** The hash of the type and the instructions, with each symbol replaced by a placeholder. */
  hash: string;
  /** The symbols that were replaced by placeholders to compute `hash`, in order. */
  references: string[];
  /** The capitalized words of the type and the instructions, which include the names of the types that they use. */
  typeNames: Set<string>;
  operations: Operation[];
}

/** A vtable, a witness table, or any other top-level item. Each entry is one line. */
export interface TopLevelItem {
  header: string;
  entries: string[];
}

export interface NormalizedModule {
  name: string | null;
  /** The source files that the compiler read. */
  sourceFiles: string[];
  /** The Swift declarations that the compiler prints before the functions. */
  declarationText: string;
  definitions: Definition[];
  items: TopLevelItem[];
  /** For each source file, the line numbers at which an instruction or a function is located. */
  emittedLines: Map<string, Set<number>>;
}

export const SYMBOL = /\$[sS]\w+/g;
/** Matches source locations, and identifiers that differ on every compile. */
const UNSTABLE_TEXT =
  /,? loc (?:\* )?"(?:[^"\\]|\\.)*":\d+:\d+|, scope \d+|"[\dA-F]{8}(?:-[\dA-F]+){4}"|(?<=@opened\(|@pack_element\()\d+|anonname=0x\w+/g;
const LINKAGE_AND_SERIALIZATION =
  /(?<=^sil_\w+)(?: (?:public|package|hidden|shared|private)\w*| \[serialized\w*\])+/;

/** Returns the member whose vtable slot `entry` fills, or undefined if `entry` is not a vtable entry. */
export function getVtableMember(entry: string): Name | undefined {
  const member = entry.startsWith("#") ? parseTableLine(entry)?.entries[0]?.member : undefined;
  return member && createMemberName(member);
}

/** Returns the member whose slot `entry` fills, in a vtable or a witness table. */
export function getTableMember(entry: string): Name | undefined {
  return getVtableMember(entry.replace(/^method /, ""));
}

/** Returns the conformance of the witness table with the first line `header`. `type` has no generic arguments. */
export function getConformance(header: string): { type: string; protocol: string } | undefined {
  const [, type, protocol] = /^sil_witness_table (?:<.*?> )?(.+?): ([\w.]+) module /.exec(header) ?? [];
  return type === undefined || protocol === undefined ? undefined : { type: stripGenerics(type), protocol };
}

class ModuleNormalizer implements ModuleVisitor {
  private readonly pool = new StringPool();
  private readonly declarationLines: string[] = [];
  private isInDeclarations = true;
  private comment = "";
  private openItem: TopLevelItem | undefined;
  private readonly module: NormalizedModule;

  constructor(module: NormalizedModule) {
    this.module = module;
  }

  onHeader(): void {}

  onEnd(): void {
    this.module.declarationText = this.declarationLines.join("\n");
  }

  onOtherLine(line: string, isInString: boolean): void {
    const isComment = !isInString && line.startsWith("//");
    this.isInDeclarations &&= isInString || !/^sil(?:_\w+)? /.test(line);
    if (isComment) this.comment = line.slice(2).trim();
    else if (this.isInDeclarations) this.declarationLines.push(this.pool.intern(line));
    else if (line.startsWith("sil_global ")) this.addGlobal(line);
    else if (line.startsWith("sil_") && !line.startsWith("sil_scope ")) this.addItem(line);
    else if (line.startsWith("}")) this.openItem = undefined;
    else if (line !== "") this.openItem?.entries.push(this.pool.intern(line.replace(/\s+\/\/ .*/, "")));
  }

  onFunction(body: SilFunction): void {
    const { header, scopes } = body;
    if (!header || header.linkage.endsWith("_external")) return;
    const texts = [header.type];
    const operations: Operation[] = [];
    for (const line of body.lines) {
      const { location, end } = line.debugInfo;
      if (location) this.addEmittedLine(location);
      const text = (line.isLabel ? line.text.replace(/\s*\/\/.*/, "") : line.text.slice(0, end))
        .replace(UNSTABLE_TEXT, "")
        .trimEnd();
      texts.push(text);
      const operation = getOperation(line, text, body, this.pool);
      if (operation) operations.push(operation);
    }
    if (scopes.declaredAt) this.addEmittedLine(scopes.declaredAt);
    const fileName = basename(scopes.declaredAt?.file ?? "");
    this.addDefinition({ ...header, fileName, operations }, body.name, texts.join("\n"));
  }

  private addEmittedLine({ file, line }: { file: string; line: number }): void {
    this.module.emittedLines.getOrInsertComputed(file, () => new Set()).add(line);
  }

  private addGlobal(line: string): void {
    // The parser finds the end of the symbol by the attribute that starts a function type.
    const header = parseFunctionHeader(line.replace("sil_global", "sil").replace(" : $", " : $@global "));
    if (header) this.addDefinition({ ...header, fileName: "", operations: [] }, this.comment, header.type);
  }

  private addItem(line: string): void {
    const item = { header: this.pool.intern(line.replace(LINKAGE_AND_SERIALIZATION, "")), entries: [] };
    this.module.items.push(item);
    this.openItem = line.endsWith("{") ? item : undefined;
  }

  private addDefinition(
    parts: Omit<Definition, "name" | "hash" | "references" | "typeNames">,
    name: string | undefined,
    text: string,
  ): void {
    const { symbol, fileName, linkage, attributes, operations } = parts;
    this.module.definitions.push({
      symbol: this.pool.intern(symbol),
      name: parseName(this.pool.intern(name ?? symbol)),
      fileName,
      linkage,
      attributes,
      hash: hash("sha256", text.replace(SYMBOL, "$")),
      references: (text.match(SYMBOL) ?? []).map((reference) => this.pool.intern(reference)),
      typeNames: new Set(new Set(text.match(/\b_*[A-Z]\w*/g)).values().map((word) => this.pool.intern(word))),
      operations,
    });
  }
}

/** Reads `unit`, which must be the output of a compile. Throws if any part of it cannot be read. */
export async function normalizeModule(
  unit: Unit,
  signal: AbortSignal | undefined,
): Promise<NormalizedModule> {
  const module: NormalizedModule = {
    name: unit.compiled?.build.module ?? null,
    sourceFiles: unit.compiled?.sourceFiles ?? [],
    declarationText: "",
    definitions: [],
    items: [],
    emittedLines: new Map(),
  };
  await readSil(readText(unit.path, signal), getUnitName(unit), {
    onModule: () => new ModuleNormalizer(module),
    onProblem(line, message) {
      throw new SilDispatchError(
        `${getUnitName(unit)}:${line}: ${message}, so the fixes cannot be verified.`,
      );
    },
  });
  return module;
}
