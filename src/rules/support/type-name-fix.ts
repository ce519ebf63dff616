import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import type { TextEdit } from "../../source/source-change.ts";
import {
  getSpanText,
  hasCommentIn,
  listArgumentSpans,
  replaceSpan,
  replaceWithClosure,
} from "../../source/token-spans.ts";
import type { ConstructSite } from "./construct-groups.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";
import { findTokenAt, type TokenInFile } from "./signature-effect.ts";

/** Replaces the `String(describing:)` whose `String` or `init` is at `index` with an interpolation. */
function interpolateArgument({ source, index }: TokenInFile): TextEdit | undefined {
  const list = source.tokens;
  const first = list.getText(index) === "init" ? index - 2 : index;
  const openIndex = first + (list.getText(first + 2) === "init" ? 3 : 1);
  if (list.getText(first) !== "String" || list.getText(first - 1) === "." || list.getText(openIndex) !== "(")
    return undefined;
  const call = { first, last: list.skipBrackets(openIndex) };
  const [argument] = listArgumentSpans(list, openIndex);
  if (argument?.label !== "describing" || hasCommentIn(list, call)) return undefined;
  // `String.init(describing:)` with no argument is a function value.
  if (argument.first > argument.last) return replaceWithClosure(source, call, String.raw`{ "\($0)" }`);
  const text = getSpanText(list, argument);
  if (/[\r\n]/.test(text)) return undefined;
  const isInterpolated = /^\\#*\($/.test(list.getText(first - 1)) && list.getText(call.last + 1) === ")";
  return replaceSpan(source, call, isInterpolated ? text : `"\\(${text})"`);
}

/** Returns the fix that interpolates the types which `sites` pass to `String(describing:)`. */
export function listTypeNameFixes(sites: ConstructSite<"reflection">[], silgen: IndexedBuild): Fix[] {
  const edits = sites.flatMap(({ cause, construct, location }) => {
    const isTypeName = cause === "type-name" && construct.api === "String(describing:)";
    const token = isTypeName && findTokenAt(location, silgen);
    return (token && interpolateArgument(token)) || [];
  });
  const exposes =
    "The name comes from string interpolation, so a custom interpolation or an overload for string literals may apply.";
  return edits.length > 0
    ? [createUnsafeFix("Interpolate the type in place of String(describing:)", exposes, edits)]
    : [];
}
