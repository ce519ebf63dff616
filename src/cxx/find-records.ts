import { parseLlvm } from "../../grammar/llvm/parser.ts";
import type { LlvmInstruction, Value } from "../../grammar/llvm/syntax.ts";
import { detachString } from "../base/string-pool.ts";
import type { Layout } from "./llvm/layout.ts";
import { findAttachmentId, findDebugId } from "./llvm/metadata.ts";
import type { IrFunction, IrLine } from "./llvm/reader.ts";

/**
 * A load of a pointer from a constant offset in a table, where the table's address was loaded from an object.
 */
export interface SlotLoad {
  slot: number;
  /** The TBAA tag of the load from the object, which determines whether the table is a vtable. */
  tbaaTag: number | undefined;
  /**
   * The static class, from `llvm.type.test`: `!"_ZTS1A"`, or a metadata node ID for a class with no linkage.
   */
  typeId: string | undefined;
  /**
   * True if the instructions match clang's pattern for a vtable access. Used if there is no TBAA tag and no
   * `typeId`.
   */
  matchesVtablePattern: boolean;
}

interface IrRecordBase {
  /** The symbol of the function that contains the instruction. */
  emittedFunction: string;
  line: number;
  /** The ID of the instruction's `DILocation` node. */
  debugId: number | undefined;
  opcode: string;
}

/** A call or a cast in LLVM IR. */
export type IrRecord = IrRecordBase &
  (
    | { kind: "direct"; symbol: string }
    | { kind: "indirect"; producer: string; read: SlotLoad | undefined }
    | { kind: "unreadable" }
    | {
        kind: "dynamic-cast";
        from: string | undefined;
        to: string | undefined;
        hint: number | undefined;
        throws: boolean;
      }
    | { kind: "typeid"; read: SlotLoad }
    /** The optimized form of a `dynamic_cast` to a final class. */
    | { kind: "vtable-comparison"; vtable: string }
  );

const CALL = /^(?:\S+ = |%"[^"]*" = )?(?:(?:tail|musttail|notail) )?(call|invoke|callbr)\b(?![.:\w])/;

const getGlobalName = (value: Value | undefined): string | undefined =>
  value?.kind === "global" ? detachString(value.name) : undefined;

/** Finds the calls and casts in one IR function, without relying on the names of its values. */
export class IrRecordFinder {
  private readonly typeTests = new Map<string | undefined, string>();
  private readonly body: IrFunction;
  private readonly layout: Layout;

  constructor(body: IrFunction, layout: Layout) {
    this.body = body;
    this.layout = layout;
  }

  find(onProblem: (line: number, message: string) => void): IrRecord[] {
    const calls = new Map(
      this.body.lines
        .filter(({ text }) => CALL.test(text))
        .map((line) => [line, parseLlvm("call", line.text)]),
    );
    const badCastDebugIds = new Set<number | undefined>();
    for (const call of calls.values()) {
      const [pointer, type] = call?.operands ?? [];
      const callee = getGlobalName(call?.callee) ?? "";
      if (callee.endsWith(".type.test") && type?.value?.kind === "metadata")
        this.typeTests.set(this.body.getUnderlyingValue(pointer?.value), detachString(type.value.name));
      if (call && callee === "__cxa_bad_cast") badCastDebugIds.add(findAttachmentId(call.attachments, "dbg"));
    }
    return this.body.lines.flatMap((line): IrRecord[] => {
      if (!calls.has(line)) return this.findNonCallRecords(line);
      const call = calls.get(line);
      const common: IrRecordBase = {
        emittedFunction: this.body.name,
        line: line.number,
        debugId: call && findAttachmentId(call.attachments, "dbg"),
        opcode: CALL.exec(line.text)?.[1] === "invoke" ? "invoke" : "call",
      };
      if (!call) {
        onProblem(line.number, "this call does not parse");
        return [{ ...common, kind: "unreadable" }];
      }
      const symbol =
        call.callee?.kind === "other" && call.callee.text.startsWith("asm")
          ? "llvm.inline.asm"
          : getGlobalName(call.callee);
      if (symbol === undefined) return [{ ...common, kind: "indirect", ...this.analyzeIndirectCall(call) }];
      if (symbol !== "__dynamic_cast") return [{ ...common, kind: "direct", symbol }];
      const [, from, to, hint] = call.operands.map(({ value }) => value);
      const cast = {
        from: getGlobalName(from),
        to: getGlobalName(to),
        hint: hint?.kind === "integer" ? hint.value : undefined,
        throws: common.debugId !== undefined && badCastDebugIds.has(common.debugId),
      };
      return [
        { ...common, kind: "direct", symbol },
        { ...common, kind: "dynamic-cast", ...cast },
      ];
    });
  }

  private analyzeIndirectCall({ callee, operands }: LlvmInstruction): {
    producer: string;
    read: SlotLoad | undefined;
  } {
    const load = this.body.findDefinition(callee);
    // `this` is the first argument, or the second if the first is the address of an indirect result.
    const receivers = operands.slice(0, 2).map(({ value }) => this.body.getUnderlyingValue(value));
    return {
      producer: detachString(load?.opcode ?? "argument"),
      read: this.matchSlotLoad(load, (vptr) =>
        receivers.includes(this.body.getUnderlyingValue(vptr.operands[1]?.value)),
      ),
    };
  }

  /**
   * Returns the slot that `load` reads if it is the last instruction of this sequence. `matchesVptrLoad` tests
   * whether the first instruction is consistent with a load of a vtable pointer.
   *
   *     %1 = load ptr, ptr %object
   *     %2 = getelementptr inbounds ptr, ptr %1, i64 2
   *     %3 = load ptr, ptr %2
   */
  private matchSlotLoad(
    load: LlvmInstruction | undefined,
    matchesVptrLoad: (vptr: LlvmInstruction) => boolean,
  ): SlotLoad | undefined {
    // A relative vtable contains 32-bit offsets, which the `llvm.load.relative` intrinsic reads.
    const isRelative = getGlobalName(load?.callee)?.startsWith("llvm.load.relative") ?? false;
    const [first, second] = load?.operands.map(({ value }) => value) ?? [];
    const address = load?.opcode === "load" ? second : isRelative ? first : undefined;
    const addressInstruction = this.body.findDefinition(address);
    const [indexed, base, ...indices] =
      addressInstruction?.opcode === "getelementptr" ? addressInstruction.operands : [];
    const table = base ? base.value : address;
    const vptr = this.body.findDefinition(table);
    const elementOffset = indexed ? this.layout.computeOffset(indexed.type, indices) : 0;
    const offset = !isRelative
      ? elementOffset
      : elementOffset === 0 && second?.kind === "integer"
        ? second.value
        : undefined;
    const slotSize = isRelative ? 4 : this.layout.pointerSize;
    if (vptr?.opcode !== "load" || offset === undefined || offset % slotSize !== 0) return undefined;
    // A user-defined table of function pointers is indexed as a struct or an array, unlike a vtable.
    const isFlat = !indexed || indexed.type.kind === "pointer" || indexed.type.kind === "integer";
    return {
      slot: offset / slotSize,
      tbaaTag: findAttachmentId(vptr.attachments, "tbaa"),
      typeId: this.typeTests.get(this.body.getUnderlyingValue(table)),
      matchesVtablePattern: isFlat && matchesVptrLoad(vptr),
    };
  }

  private findNonCallRecords({ text, number }: IrLine): IrRecord[] {
    const common: Omit<IrRecordBase, "opcode"> = {
      emittedFunction: this.body.name,
      line: number,
      debugId: findDebugId(text),
    };
    const vtable = / = icmp (?:eq|ne) ptr .*@(_ZTV\w+)/.exec(text)?.[1];
    if (vtable !== undefined)
      return [{ ...common, opcode: "icmp", kind: "vtable-comparison", vtable: detachString(vtable) }];
    const address = /^(\S+) = getelementptr (?:\w+ )*(?:ptr|i8), ptr \S+, i\d+ -[148]\b/.exec(text)?.[1];
    const loadLine =
      address === undefined
        ? undefined
        : this.body.lines.find((line) => line.text.includes(` = load ptr, ptr ${address},`));
    const load = loadLine && parseLlvm("instruction", loadLine.text);
    // `(*p)[-1]` compiles to the same instructions as `typeid`, but its first load has a different debug
    // location.
    const read = this.matchSlotLoad(
      load,
      (vptr) =>
        findAttachmentId(vptr.attachments, "dbg") === common.debugId &&
        this.body.findDefinition(vptr.operands[1]?.value)?.opcode !== "alloca",
    );
    return read?.slot === -1 ? [{ ...common, opcode: "load", kind: "typeid", read }] : [];
  }
}
