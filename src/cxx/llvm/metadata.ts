import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { parseLlvm, unquote } from "../../../grammar/llvm/parser.ts";
import type { Attachments, MetadataNode } from "../../../grammar/llvm/syntax.ts";

/** One frame of an instruction's inlining stack. */
export interface DebugFrame {
  file: string;
  /** The source line, or 0 if the optimizer merged instructions from different lines. */
  line: number;
  column: number;
  /** The function's mangled name if the debug info has one, and its source name otherwise. */
  function: string;
  functionLine: number;
  isArtificial: boolean;
  /**
   * Equal for copies of one call, and different for distinct calls at one location. Undefined in unoptimized
   * IR, which has no copies.
   */
  discriminator: number | undefined;
  /** The ID of the `DILocation` node. In an outer frame, it identifies one inlined call. */
  id: number;
  inlinedAt: number | undefined;
}

/** Maximum depth of scopes or inlining, above that of any real program. It stops a cycle in malformed input. */
const MAX_DEPTH = 512;

export const findAttachmentId = (attachments: Attachments, name: string): number | undefined =>
  attachments.find((attachment) => attachment.name === name)?.id;

/** Returns the ID in the `!dbg` attachment of the unparsed line `text`. */
export const findDebugId = (text: string): number | undefined =>
  Number(/!dbg !(\d+)/.exec(text)?.[1] ?? NaN) || undefined;

const parseNodeId = (reference: string | undefined): number | undefined =>
  reference && /^!\d/.test(reference) ? Number(reference.slice(1)) : undefined;

/**
 * Decodes the base discriminator from the low bits of `code`, in LLVM's prefix encoding. The other bits hold
 * the unroll factor.
 */
function decodeBaseDiscriminator(code: number): number {
  const bits = code & 1 ? 0 : code >> 1;
  return bits & 0x20 ? ((bits >> 1) & 0xfe0) | (bits & 0x1f) : bits & 0x1f;
}

/**
 * A module's numbered metadata nodes, which follow the functions that reference them. Each node is parsed on
 * first use.
 */
export class Metadata {
  private readonly nodes = new Map<
    number,
    { text: string; line: number; parsed?: MetadataNode | undefined }
  >();
  private readonly frames = new Map<number, DebugFrame>();
  private readonly paths = new Map<string | undefined, string>();

  add(text: string, line: number): void {
    this.nodes.set(parseInt(text.slice(1), 10), { text, line });
  }

  get(id: number | undefined): MetadataNode | undefined {
    const node = id === undefined ? undefined : this.nodes.get(id);
    return node && (node.parsed ??= parseLlvm("metadata", node.text));
  }

  /** Returns the number of the IR line that defines the node `id`. */
  getLine(id: number): number | undefined {
    return this.nodes.get(id)?.line;
  }

  /** Returns where the function with the `DISubprogram` node `id` is defined. */
  getDeclaration(id: number | undefined): Pick<DebugFrame, "file" | "functionLine"> | undefined {
    const fields = this.get(id)?.fields;
    return fields && { file: this.getFilePath(fields["file"]), functionLine: Number(fields["line"] ?? 0) };
  }

  /** Yields the ID and the IR line number of each `DILocation` of inlined code. */
  *listInlinedLocations(): Generator<{ id: number; line: number }> {
    for (const [id, { text, line }] of this.nodes) if (text.includes("inlinedAt: ")) yield { id, line };
  }

  /** Returns true if `tag` is clang's TBAA tag for a vtable pointer, or undefined if there is no tag. */
  isVtablePointer(tag: number | undefined): boolean | undefined {
    return tag === undefined
      ? undefined
      : this.get(parseNodeId(this.get(tag)?.fields[0]))?.fields[0] === '!"vtable pointer"';
  }

  getFrame(id: number | undefined): DebugFrame | undefined {
    if (id === undefined || this.frames.has(id)) return this.frames.get(id ?? -1);
    const location = this.get(id)?.fields;
    if (!location) return undefined;
    const scope = this.get(parseNodeId(location["scope"]));
    let subprogram = scope;
    for (let depth = 0; subprogram && subprogram.kind !== "DISubprogram" && depth < MAX_DEPTH; depth++)
      subprogram = this.get(parseNodeId(subprogram.fields["scope"]));
    const { linkageName, name = '""', line = "0", flags = "", spFlags = "" } = subprogram?.fields ?? {};
    const frame = {
      file: this.getFilePath(scope?.fields["file"]),
      line: Number(location["line"] ?? 0),
      column: Number(location["column"] ?? 0),
      function: unquote(linkageName ?? name),
      functionLine: Number(line),
      isArtificial: flags.includes("DIFlagArtificial"),
      discriminator: spFlags.includes("DISPFlagOptimized")
        ? decodeBaseDiscriminator(Number(scope?.fields["discriminator"] ?? 0))
        : undefined,
      id,
      inlinedAt: parseNodeId(location["inlinedAt"]),
    };
    this.frames.set(id, frame);
    return frame;
  }

  /** Returns the inlining stack of the `DILocation` with `id`, innermost frame first. */
  getInliningStack(id: number | undefined): DebugFrame[] {
    const frames: DebugFrame[] = [];
    for (
      let frame = this.getFrame(id);
      frame && frames.length < MAX_DEPTH;
      frame = this.getFrame(frame.inlinedAt)
    )
      frames.push(frame);
    return frames;
  }

  private getFilePath(file: string | undefined): string {
    let path = this.paths.get(file);
    if (path === undefined) {
      const { filename = '""', directory = '""' } = this.get(parseNodeId(file))?.fields ?? {};
      const absolutePath = resolve(unquote(directory), unquote(filename));
      // Keep `filename` relative if it does not exist under `directory`, which may be from another machine.
      this.paths.set(
        file,
        (path = isAbsolute(unquote(filename)) || existsSync(absolutePath) ? absolutePath : unquote(filename)),
      );
    }
    return path;
  }
}
