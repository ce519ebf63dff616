import type { Build, Problem } from "../model/schemas/report.ts";
import type { IrDefinition } from "./definitions.ts";
import { type IrRecord } from "./find-records.ts";
import { type IrModule } from "./llvm/reader.ts";

/** The result of parsing the LLVM IR of one translation unit. */
export interface CxxScan {
  build: Build;
  module: IrModule;
  records: IrRecord[];
  /** Empty unless the summary level is `full`. */
  definitions: IrDefinition[];
  /** The symbols of the functions that have a body. */
  functions: string[];
  problems: Problem[];
  /** Returns whether the header `file` belongs to a library or is generated. */
  isExcluded: ((file: string) => boolean) | undefined;
}
