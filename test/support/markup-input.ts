import { createDirectory } from "./cli.ts";
import { wrapInFunction } from "./fixtures.ts";

export const MARKUP_FILE = "a b,c:%<i>#|.swift";
export const MARKUP_LINE = 'a <|> b // </script><img src=x onerror="document.title=1"> <!--';

const formatCall = (member, line, file) =>
  `%m${line} = class_method %0, #Box.${member} : (Box) -> () -> (), $() -> ()\n%r${line} = apply %m${line}(%0) : $() -> (), loc "${file}":${line}:3`;

/** Creates `a.sil` and its source file, with names that need escaping in every output format. */
export function createMarkupInput() {
  const body = [
    formatCall('"<|>"', 1, MARKUP_FILE),
    formatCall("`[a](b) {0} ##[error] </script>`", 2, MARKUP_FILE),
  ].join("\n");
  return {
    cwd: createDirectory({ "a.sil": wrapInFunction(body), [MARKUP_FILE]: `${MARKUP_LINE}\nsecond\n` }),
  };
}

export function createInputWithSites(count) {
  const body = Array.from({ length: count }, (_, index) =>
    formatCall(`f${index % 7}`, index + 1, "Big.swift"),
  ).join("\n");
  return { cwd: createDirectory({ "a.sil": wrapInFunction(body), "Big.swift": "a.f()\n".repeat(count) }) };
}
