// Creates the fix that casts a loop-invariant value once, before its loop.
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { CastSite } from "../../model/site.ts";
import { replaceWithName } from "../../source/existential-types.ts";
import { findCastAt, getSourceText } from "../../source/expressions.ts";
import { insertLinesAbove } from "../../source/formatting.ts";
import { findOutermostLoop } from "../../source/loops.ts";
import { findEnclosingCode } from "./enclosing-code.ts";
import { createSafeFix, type Fix } from "./fix.ts";

/** A cast to one of these can create an object, or call the user's `hash(into:)`. */
const EFFECTFUL_TARGET = /\b(?:AnyObject|AnyHashable|Set|Dictionary|NS\w+)\b|\[(?!String:|Int:)[\w.]+:/;

const capitalize = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** Returns a name such as `valueAsNamed` or `valueIsNamed` that `text` does not contain. */
function createVariableName(operand: string, operator: string, target: string, text: string): string {
  const typeName = target.startsWith("[")
    ? target.includes(":")
      ? "Dictionary"
      : "Array"
    : (/(\w+)(?:<.*|\W*)$/.exec(target)?.[1] ?? "");
  const base = `${operand.split(".").at(-1)}${operator === "is" ? "Is" : "As"}${capitalize(typeName)}`;
  let name = base;
  for (let count = 2; text.includes(name); count++) name = `${base}${count}`;
  return name;
}

/** `site` must be loop-invariant. A forced cast becomes a `lazy var`, so that it still traps only where it is reached. */
export function listHoistedCastFixes(
  { location, sourceFunction }: CastSite,
  { written }: AnalysisSnapshot,
): Fix[] {
  const source = location && written.program.sources.get(location.file);
  const cast = source && findCastAt(source, location);
  if (!cast?.operand || !source || cast.form !== "expression") return [];
  const list = source.tokens;
  const [operand, target] = [getSourceText(source, cast.operand), getSourceText(source, cast.target)];
  const [root = ""] = operand.split(".");
  const loop = findOutermostLoop(list, list.findIndex(cast.start), root);
  if (!loop || !/^\w+(?:\.\w+)*$/.test(operand) || EFFECTFUL_TARGET.test(target) || list.hasDirectiveIn(loop))
    return [];
  const isDeclaredInLoop = source.declarations.some(
    ({ name, keywordOffset }) => name === root && loop.start < keywordOffset && keywordOffset < cast.start,
  );
  if (isDeclaredInLoop) return [];
  const name = createVariableName(operand, cast.operator, target, source.text);
  const keyword = cast.operator === "as!" ? "lazy var" : "let";
  const declaration = findEnclosingCode(source, cast.start);
  const effect = {
    kind: "hoisted-cast",
    source,
    declaration,
    module: sourceFunction.module,
    owner: declaration.owner ?? "",
    isExported: false,
    addedVariable: { owner: "", base: name },
  } as const;
  const edits = [
    insertLinesAbove(source, loop.start, [`${keyword} ${name} = ${operand} ${cast.operator} ${target}`]),
    replaceWithName(source, { first: list.findIndex(cast.start), last: list.findIndex(cast.end) - 1 }, name),
  ];
  // If the loop rarely reaches the cast, casting before it costs more.
  return [
    createSafeFix(`Cast ${operand} to ${target} once, before the loop`, [{ ...effect, edits }], {
      needsTiming: true,
    }),
  ];
}
