import { stripVTControlCharacters } from "node:util";
import { containsCallText, skipWhitespace, readWord } from "../../../grammar/sil/line-scan.ts";
import { parseFunctionHeader, parseTableHeader } from "../../../grammar/sil/parser.ts";
import { detachString } from "../../base/string-pool.ts";
import { LOG_PREFIX } from "../../base/text.ts";
import { DeclarationReader, type TypeDeclaration } from "./declarations.ts";
import { SilFunction } from "./function.ts";
import { Scopes } from "./scopes.ts";
import { Table } from "./table.ts";

/** The module-level data that is available after a module's last line is read. */
export interface ModuleOutline {
  types: Map<string, TypeDeclaration>;
  tables: Table[];
  /** The module name, from the `#fileID` comment at the end of the SIL. */
  name: string | undefined;
  /** The number of source files that the `#fileID` comment lists. */
  fileCount: number;
  /** True if the input contains the compiler's `// end sil function` comments. */
  hasEndComments: boolean;
}

export interface ModuleVisitor {
  /** Called for each function body. The reader does not retain `body`, so the visitor must copy the data it needs. */
  onFunction(body: SilFunction, types: ModuleOutline["types"]): void;
  /** Called with the first line of each function definition or declaration. */
  onHeader(text: string): void;
  /**
   * Called for each line outside a function body. `isInString` is true inside a multi-line string literal in a Swift
   * declaration.
   */
  onOtherLine?(text: string, isInString: boolean): void;
  onEnd(outline: ModuleOutline): void;
}

export interface SilVisitor {
  /**
   * Called at the start of each module; a log may contain several. `stage` is undefined for an excerpt with no
   * `sil_stage` line.
   */
  onModule(stage: string | undefined, line: number): ModuleVisitor;
  /** Called when part of the input cannot be read, so that calls may be missing from the result. */
  onProblem(line: number, message: string): void;
}

const STAGE = /^sil_stage\s+(raw|canonical|lowered)\s*(?:\/\/.*)?$/;
const FILE_ID = /^\/\/\s+'([^'/]+)\/.*' => '/;
const NON_NAME_COMMENT = /^\/\/\s*(?:$|Isolation:|clang name:|[A-Z][A-Z\d_-]+:)/;
const FUNCTION_HEADER = /^sil\s+(?:\w+\s+)*[[@]/;
const BODY_START = /\{\s*(?:\/\/.*)?$/;
const INSTRUCTION_OR_LABEL =
  /^(?:(?:%\w+|\(%[\w%, ]+\))\s*=\s*[a-z]\w+\s|bb\d+(?:\(%.*\))?:|dynamic_method_br\s+%|checked_cast_\w*br\s)/;

/** Returns `line` without its indentation and any log timestamp, `>` quote marker or terminal escape sequence. */
function stripLinePrefix(line: string): string {
  if (line === "") return line;
  const firstCharacter = line[0];
  const unprefixed = firstCharacter === "2" || firstCharacter === ">" ? line.replace(LOG_PREFIX, "") : line;
  const unstyled = firstCharacter === "\u001b" ? stripVTControlCharacters(line) : unprefixed;
  return unstyled.slice(skipWhitespace(unstyled, 0));
}

/** Splits a stream of lines into modules and top-level items. Retains only one function body at a time. */
export class SilReader {
  private module:
    { visitor: ModuleVisitor; tables: Table[]; name: string | undefined; fileCount: number } | undefined;
  private declarations = new DeclarationReader();
  private isInDeclarations = false;
  private hasEndComments = false;
  private scopes = new Scopes();
  private body: SilFunction | undefined;
  private table: Table | undefined;
  /** A function header with no opening brace: a declaration, unless the header continues on the next line. */
  private header: string | undefined;
  private comment: string | undefined;
  private readonly visitor: SilVisitor;

  constructor(visitor: SilVisitor) {
    this.visitor = visitor;
  }

  get hasFoundSil(): boolean {
    return this.module !== undefined;
  }

  read(text: string, start: number, end: number, lineNumber: number): void {
    if (!this.body?.reader.readCanonicalLine(text, start, end, lineNumber))
      this.readLine(text.slice(start, end), lineNumber);
  }

  private readLine(line: string, lineNumber: number): void {
    const text = stripLinePrefix(line);
    const isInString = this.isInDeclarations && this.declarations.openStringLine !== undefined;
    if (!this.body) this.module?.visitor.onOtherLine?.(text, isInString);
    if (isInString) {
      this.declarations.read(text, lineNumber, true);
    } else if (text === "" && !this.body) {
      this.comment = this.header = undefined;
    } else if (text.startsWith("sil") && this.readItem(text, lineNumber)) {
      this.comment = this.header ? this.comment : undefined;
    } else if (this.body) {
      this.readBodyLine(this.body, text, lineNumber);
    } else if (this.table) {
      this.readTableLine(this.table, text, lineNumber);
    } else {
      this.readTopLevelLine(text, lineNumber);
    }
  }

  end(lastLine: number): void {
    const stringLine = this.declarations.openStringLine;
    if (stringLine !== undefined) {
      this.visitor.onProblem(
        stringLine,
        "a multi-line string in a declaration never ends, so the rest was not read",
      );
    }
    this.endModule(lastLine);
  }

  private readItem(text: string, lineNumber: number): boolean {
    const keyword = readWord(text, 0);
    if (keyword === "sil_scope") {
      this.endItem(lineNumber);
      this.scopes.add(text, lineNumber);
    } else if (keyword === "sil" && FUNCTION_HEADER.test(text)) {
      this.endItem(lineNumber);
      this.readHeader(text, lineNumber);
    } else if (keyword === "sil_stage" && STAGE.test(text)) {
      this.endModule(lineNumber);
      this.startModule(detachString(STAGE.exec(text)?.[1] ?? ""), lineNumber);
      this.isInDeclarations = true;
    } else if (keyword === "sil_vtable" || keyword === "sil_witness_table") {
      this.endItem(lineNumber);
      this.readTableHeader(text, lineNumber);
    } else if (keyword.startsWith("sil_")) {
      this.endItem(lineNumber);
      // A global's static initializer, or an item kind that a newer compiler adds, may contain calls.
      if (text.trimEnd().endsWith("{")) this.body = new SilFunction(undefined, undefined, lineNumber);
    } else {
      return false;
    }
    return true;
  }

  private readHeader(text: string, lineNumber: number): void {
    const isHeader = this.module !== undefined || parseFunctionHeader(text) !== undefined;
    if (isHeader) this.getOrStartModule(lineNumber).visitor.onHeader(text);
    if (!isHeader || !(text.endsWith("{") || BODY_START.test(text))) {
      this.header = text;
      return;
    }
    this.body = new SilFunction(text, this.comment?.slice(2).trim(), lineNumber, this.scopes);
    this.scopes = new Scopes();
    this.header = undefined;
  }

  private readBodyLine(body: SilFunction, text: string, lineNumber: number): void {
    const firstCharacter = text.charAt(0);
    const isEnd = text.startsWith("} // end sil function");
    this.hasEndComments ||= isEnd;
    if (firstCharacter === "}" && !isEnd && body.reader.closeNestedBlock()) return;
    if (firstCharacter === "}") this.endFunction();
    else if (firstCharacter === "`" && text.startsWith("```")) this.endItem(lineNumber);
    else body.reader.readLine(text.trim(), lineNumber);
  }

  private readTableHeader(text: string, line: number): void {
    const detachedText = detachString(text);
    const header = parseTableHeader(detachedText);
    if (!header || !text.includes("{")) return;
    const table = new Table(header, line);
    this.getOrStartModule(line).tables.push(table);
    if (header.isOpen) this.table = table;
  }

  private readTableLine(table: Table, text: string, lineNumber: number): void {
    if (text.startsWith("}")) {
      this.table = undefined;
    } else if (text.startsWith("#") || text.startsWith("method")) {
      table.addLine(detachString(text));
      if (text.endsWith("}")) this.table = undefined;
    } else if (containsCallText(text)) {
      this.table = undefined;
      this.readTopLevelLine(text, lineNumber);
    }
  }

  private readTopLevelLine(text: string, lineNumber: number): void {
    if (text.startsWith("//")) {
      const name = text.endsWith("'") ? FILE_ID.exec(text)?.[1] : undefined;
      if (name !== undefined && this.module) {
        this.module.name ??= detachString(name);
        this.module.fileCount++;
      }
      if (!NON_NAME_COMMENT.test(text)) this.comment = text;
    } else if (
      INSTRUCTION_OR_LABEL.test(text) ||
      (/^(?:try_|begin_)?apply\s/.test(text) && containsCallText(text))
    ) {
      this.body = new SilFunction(undefined, undefined, lineNumber - 2, this.scopes);
      this.body.reader.readLine(this.comment?.trim() ?? "", lineNumber - 1);
      this.body.reader.readLine(text.trim(), lineNumber);
      this.comment = this.header = undefined;
    } else if (
      this.header &&
      !/^(?:class|struct|enum|protocol|extension|func|public|@objc|final)\b/.test(text)
    ) {
      this.readHeader(`${this.header.replace(/\s\/\/.*/, "")} ${text}`, lineNumber);
    } else {
      this.comment = this.header = undefined;
      this.declarations.read(text, lineNumber, this.isInDeclarations);
    }
  }

  private endFunction(): void {
    const body = this.body;
    this.body = undefined;
    if (body && (body.headerText || body.keyLines.some(({ opcode }) => /apply$|checked_cast/.test(opcode)))) {
      this.getOrStartModule(body.line).visitor.onFunction(body, this.declarations.types);
    }
  }

  private endItem(lineNumber: number): void {
    const body = this.body;
    if (body?.headerText) {
      const name = body.name ?? body.header?.symbol ?? "a function";
      this.visitor.onProblem(
        lineNumber,
        `the input is cut off inside ${name}, which starts on line ${body.line}`,
      );
    }
    this.endFunction();
    this.table = this.header = undefined;
    this.isInDeclarations = false;
    this.declarations.reset();
  }

  private getOrStartModule(line: number): NonNullable<SilReader["module"]> {
    return this.module ?? this.startModule(undefined, line);
  }

  private startModule(stage: string | undefined, line: number): NonNullable<SilReader["module"]> {
    return (this.module = {
      visitor: this.visitor.onModule(stage, line),
      tables: [],
      name: undefined,
      fileCount: 0,
    });
  }

  private endModule(lineNumber: number): void {
    this.endItem(lineNumber);
    this.module?.visitor.onEnd({
      types: this.declarations.types,
      tables: this.module.tables,
      name: this.module.name,
      fileCount: this.module.fileCount,
      hasEndComments: this.hasEndComments,
    });
    this.hasEndComments = false;
    this.declarations = new DeclarationReader();
    this.scopes = new Scopes();
  }
}
