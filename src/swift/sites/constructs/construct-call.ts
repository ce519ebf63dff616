import type { ApplyInstruction } from "../../../../grammar/sil/syntax.ts";
import type { BodyLine } from "../../sil/body-line.ts";
import type { CallFinder } from "../call-finder.ts";
import type { CallRecord } from "../records.ts";

/** A call that may belong to a construct, with its instruction. */
export interface ConstructCall {
  record: CallRecord;
  line: BodyLine;
  instruction: ApplyInstruction;
  /** The symbol of a direct call's callee, or an empty string. */
  symbol: string;
  finder: CallFinder;
}
