import { addToGroup } from "../../base/grouping.ts";
import type { BodyLine } from "./body-line.ts";

/** The kinds of data-flow step by which one value is derived from another. */
export type TraceStep = keyof typeof OPCODES | "reabstraction" | "capture" | "branch" | "temporary";

/** The opcodes that project the payload of an enum. Swift 6.4 adds the last two. */
export const UNWRAP_OPCODES = [
  "unchecked_enum_data",
  "unchecked_take_enum_data_addr",
  "unchecked_inplace_enum_data_addr",
  "unchecked_borrow_enum_data_addr",
];

/** The opcodes of each kind of step. Each instruction takes the source value as its first operand. */
const OPCODES = {
  copy: `copy_value explicit_copy_value move_value begin_borrow borrowed mark_dependence convert_function
    convert_escape_to_noescape thin_to_thick_function copy_block copy_block_without_escaping
    unchecked_ownership_conversion copyable_to_moveonlywrapper moveonlywrapper_to_copyable
    mark_unresolved_non_copyable_value mark_must_check`,
  read: "load load_borrow begin_access project_box mark_uninitialized store_borrow end_cow_mutation end_init_let_ref",
  wrap: "enum init_enum_data_addr",
  unwrap: UNWRAP_OPCODES.join(" "),
  upcast: "upcast",
  field: "struct_extract struct_element_addr tuple_extract tuple_element_addr unchecked_ref_cast",
  open: "open_existential_addr open_existential_ref open_existential_box open_existential_value",
};

const STEP_BY_OPCODE = new Map(
  Object.entries(OPCODES).flatMap(([step, opcodes]) =>
    opcodes.split(/\s+/).map((opcode) => [opcode, step as TraceStep] as const),
  ),
);

const REABSTRACTION_THUNK = /^\S+TR$|^_TTR|^(?:reabstraction )?thunk (?:helper|for)/;

export interface Definition {
  value: string;
  /** The line that defines `value`. Undefined if the input has no such line. */
  line: BodyLine | undefined;
}

/** The queries on a function that `ValueTracer` requires. */
export interface FunctionBody {
  findDefinition(value: string, useIndex?: number): BodyLine | undefined;
  getVariableName(definition: Definition): string | undefined;
  listLinesWithOpcode(opcode: string): readonly BodyLine[];
}

/**
 * Specifies which steps a backward trace follows and where it stops. Results are cached by object identity, so
 * declare each instance as a constant.
 */
export interface TraceOptions {
  follows: readonly TraceStep[];
  stopsAt?: (definition: Definition, body: FunctionBody) => boolean;
}

const TRACE_TO_STACK_SLOT: TraceOptions = { follows: ["read", "wrap", "unwrap"] };

type DefinitionKey = BodyLine | string;

/** Returns a map key for a definition: the line itself if it defines a single value, as most lines do. */
function getDefinitionKey({ line, value }: Definition): DefinitionKey {
  return line?.startsWith("%") ? line : `${line?.index} ${value}`;
}

/** Traces the values of one function backward to their origins. */
export class ValueTracer {
  private readonly originCache = new Map<TraceOptions, Map<DefinitionKey, Definition[]>>();
  private branchesByLabel: Map<string, BodyLine[]> | undefined;
  private storedValuesBySlot: Map<BodyLine | undefined, string[]> | undefined;
  private readonly body: FunctionBody;

  constructor(body: FunctionBody) {
    this.body = body;
  }

  /**
   * Returns the definitions at which the backward paths from `value` end. `useIndex` is the index of a line that uses
   * `value`.
   */
  findOrigins(value: string, options: TraceOptions, useIndex = 0): Definition[] {
    const cachedOrigins = this.originCache.getOrInsertComputed(
      options,
      () => new Map<DefinitionKey, Definition[]>(),
    );
    const reached = new Map<DefinitionKey, Definition>();
    const enqueue = (next: Definition): unknown => reached.set(getDefinitionKey(next), next);
    const origins = new Set<Definition>();
    // Every value up to the first with several sources has the same origins as `value`, so all share a cache entry.
    const linearPathKeys: DefinitionKey[] = [];
    let hasMultipleSources = false;
    enqueue(this.getDefinition(value, useIndex));
    for (const [key, definition] of reached) {
      const cached = cachedOrigins.get(key);
      const sources =
        cached || options.stopsAt?.(definition, this.body)
          ? undefined
          : this.listSources(definition, options);
      if (!hasMultipleSources) linearPathKeys.push(key);
      hasMultipleSources ||= (sources?.length ?? 0) > 1;
      if (sources) sources.forEach(enqueue);
      else for (const origin of cached ?? [definition]) origins.add(origin);
    }
    const result = [...origins];
    for (const key of linearPathKeys) cachedOrigins.set(key, result);
    return result;
  }

  private getDefinition(value: string, useIndex: number): Definition {
    return { value, line: this.body.findDefinition(value, useIndex) };
  }

  /** Returns the definitions from which `value` is directly derived, or undefined if the trace ends at `value`. */
  private listSources({ value, line }: Definition, { follows }: TraceOptions): Definition[] | undefined {
    if (!line) return undefined;
    if (line.isLabel) return this.listIncomingValues(value, line, follows);
    const resolveOperand = (source: string): Definition => this.getDefinition(source, line.index);
    if (line.opcode === "alloc_stack")
      return follows.includes("temporary") ? this.listStoredValues(line)?.map(resolveOperand) : undefined;
    if (line.opcode === "struct") {
      const fields = follows.includes("field") ? listStructFields(line) : [];
      return fields.length === 1 ? fields.map(resolveOperand) : undefined;
    }
    const step = line.opcode === "partial_apply" ? "reabstraction" : STEP_BY_OPCODE.get(line.opcode);
    const instruction = step && follows.includes(step) ? line.instruction : undefined;
    if (instruction?.kind === "other") return instruction.operands.slice(0, 1).map(resolveOperand);
    if (instruction?.kind !== "apply") return undefined;
    // A reabstraction thunk only changes the calling convention of the function that it captures.
    const [captured, secondArgument] = instruction.arguments;
    const callee = resolveOperand(instruction.callee);
    if (captured !== undefined && secondArgument === undefined && isReabstractionThunk(callee))
      return [resolveOperand(captured)];
    return follows.includes("capture") ? [callee] : undefined;
  }

  /**
   * Returns the values that predecessors pass for the block argument `value` of the label `line`. Returns undefined
   * for a function parameter, because the entry block has no predecessors.
   */
  private listIncomingValues(
    value: string,
    line: BodyLine,
    follows: readonly TraceStep[],
  ): Definition[] | undefined {
    const isEntry = line.index === 0 && line.startsWith("bb0(");
    const label =
      !isEntry && (follows.includes("branch") || follows.includes("unwrap")) ? line.label : undefined;
    if (!label) return undefined;
    const sources = (this.branches.get(label.name) ?? []).flatMap((branch) => {
      const { instruction, index } = branch;
      const edges = instruction?.successors.filter((edge) => edge.label === label.name) ?? [];
      return edges.map(({ arguments: values, enumCase }) => {
        if (instruction?.kind === "lookup") return { value, line: branch };
        const isPayload = instruction?.kind === "branch" && enumCase?.toLowerCase() === "some";
        const source = isPayload ? instruction.operand : values[label.arguments.indexOf(value)];
        return source !== undefined && follows.includes(isPayload ? "unwrap" : "branch")
          ? this.getDefinition(source, index)
          : undefined;
      });
    });
    return sources.length > 0 && sources.every((source) => source !== undefined) ? sources : undefined;
  }

  /** The branch instructions that can pass block arguments, by target label. */
  private get branches(): Map<string, BodyLine[]> {
    if (this.branchesByLabel) return this.branchesByLabel;
    this.branchesByLabel = new Map();
    for (const opcode of ["br", "cond_br", "switch_enum", "dynamic_method_br"]) {
      for (const line of this.body.listLinesWithOpcode(opcode)) {
        const labels = new Set(line.instruction?.successors.map(({ label }) => label));
        for (const label of labels) addToGroup(this.branchesByLabel, label, line);
      }
    }
    return this.branchesByLabel;
  }

  /**
   * Returns the values stored in `slot`, a compiler-generated stack temporary. Returns undefined if `slot` is a
   * source variable, which can also be modified through an inout argument.
   */
  private listStoredValues(slot: BodyLine): string[] | undefined {
    if (slot.instruction?.kind !== "other" || slot.instruction.variable !== undefined) return undefined;
    if (!this.storedValuesBySlot) {
      this.storedValuesBySlot = new Map();
      for (const { instruction, index } of ["store", "copy_addr"].flatMap((opcode) =>
        this.body.listLinesWithOpcode(opcode),
      )) {
        const [source, address] = instruction?.kind === "other" ? instruction.operands : [];
        if (source && address)
          addToGroup(
            this.storedValuesBySlot,
            this.findOrigins(address, TRACE_TO_STACK_SLOT, index)[0]?.line,
            source,
          );
      }
    }
    return this.storedValuesBySlot.get(slot);
  }
}

/** Returns the operands of a `struct` instruction, which the grammar reads as a part of its type. */
export function listStructFields({ instruction }: BodyLine): string[] {
  return (instruction?.kind === "other" && instruction.types[0]?.match(/%\w+/g)) || [];
}

function isReabstractionThunk({ line }: Definition): boolean {
  return line?.instruction?.kind === "function-ref" && REABSTRACTION_THUNK.test(line.instruction.symbol);
}
