import { getLineEndingError } from "../../base/text.ts";

const SAVE_SIL_HINT = "Save SIL with: swiftc -emit-silgen -Xllvm -sil-print-debuginfo File.swift -o File.sil";

/** The magic number of `.sib` and `.swiftmodule` files, which is valid UTF-8. */
const SERIALIZED_MODULE_MAGIC = "\u2728\u000e";

/** Returns the reason that input starting with `head` is not UTF-8 text, or undefined if it may be text. */
export function getUnreadableReason(head: string): string | undefined {
  if (head.startsWith(SERIALIZED_MODULE_MAGIC)) {
    return `is a serialized Swift module (.sib or .swiftmodule), not SIL text. ${SAVE_SIL_HINT}`;
  }
  if (/^(?:[ -~\r\n\t]\0){8}|^(?:\0[ -~\r\n\t]){8}/.test(head)) {
    return "looks like UTF-16 with no byte order mark. Save it as UTF-8.";
  }
  if (head.startsWith("\u001f\ufffd"))
    return "is compressed with gzip. Decompress it, or pipe it through gunzip.";
  return head.slice(0, 1024).includes("\0") ? `is a binary file, not SIL text. ${SAVE_SIL_HINT}` : undefined;
}

export function getNotSilReason(head: string): string {
  const lineEndingError = getLineEndingError(head);
  if (lineEndingError) return lineEndingError;
  if (head.trim() === "") {
    return "is empty. With several files and no -wmo, swiftc prints SIL on standard error: add -wmo, or 2>&1.";
  }
  if (/^\s*\{\s*"schemaVersion"/.test(head)) return "is a JSON report, not SIL.";
  if (/"schemaVersion":\s*\d/.test(head))
    return "contains a JSON report among other text. Remove everything except the JSON.";
  if (/^.*\berror: /m.test(head)) return "contains error messages and no SIL. Did the compile fail?";
  if (/^\s*(?:import \w+\s*$|(?:\w+ )*(?:func|struct|class|enum|protocol) \w+.*\{)/m.test(head)) {
    return "contains no SIL, and looks like Swift source. To compile it, pass a file with the .swift extension.";
  }
  return `contains no SIL: no sil_stage line, function, table or call. ${SAVE_SIL_HINT}`;
}
