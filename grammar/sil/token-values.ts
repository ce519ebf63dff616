import { memoizeParser } from "../line-parser.ts";
import { skipWhitespace } from "./line-scan.ts";
import type { MemberRef, SilLocation } from "./syntax.ts";

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

function unescape(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(/\\(?:u\{([\da-f]{1,5})\}|(.))/gi, (_, hex: string | undefined, character: string) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : (ESCAPES[character] ?? character),
  );
}

export function parseStringLiteral(image: string): string {
  return unescape(image.slice(1, -1));
}

const unescapeFileName = memoizeParser(1024, unescape);
/** Single-entry cache: nearly every location is in the same file as the previous location. */
let lastFile = { image: "", value: "" };

/**
 * Converts `match`, whose first groups are those of `LOCATION`. The returned `file` does not retain the input
 * chunk.
 */
export function parseLocation(match: RegExpExecArray | null): SilLocation | undefined {
  const image = match?.[2];
  if (!match || image === undefined) return undefined;
  if (image !== lastFile.image) lastFile = { image, value: unescapeFileName(image) };
  return {
    file: lastFile.value,
    line: Number(match[3]),
    column: Number(match[4]),
    generated: match[1] !== undefined,
  };
}

/** Returns the value names in the text of an `UntypedValues` token. */
export function parseValueList(image: string): string[] {
  return image.length === 2 ? [] : image.slice(1, -1).split(", ");
}

/** Returns the token text `image` without its leading `@`, `$`, `:` or `: $`. */
export function stripSigil(image: string): string {
  const start = skipWhitespace(image, 1);
  return image.slice(image[0] === ":" && image[start] === "$" ? start + 1 : start).trimEnd();
}

/**
 * Matches a member reference. Before Swift 5.3, the suffix after the name includes an uncurry level:
 * `!getter.1.foreign`.
 */
const MEMBER =
  /^#(.*<[a-z][a-z -]+>)?(?:((?:`[^`]*`|[^!"`])+)\.)?(?:"([^"]*)"|(`[^`]*`|[^!]*))(?:!(?:\d+\.?)?(?:(?!foreign)([^.]+))?(.*))?$/;

/** Parses a `Member` token. Memoized, so the calls and table entries of a member share one `MemberRef`. */
export const parseMemberRef = memoizeParser(1024, (image): MemberRef => {
  const match = MEMBER.exec(image);
  return {
    owner: match?.[2] ?? "",
    name: match?.[3] ?? match?.[4] ?? image,
    role: match?.[5],
    foreign: match?.[6]?.includes("foreign") ?? false,
    isLocal: match?.[1] !== undefined,
  };
});
