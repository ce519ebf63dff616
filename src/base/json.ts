/** Control characters that JSON allows unescaped, but that a terminal interprets. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Like `JSON.stringify`, but also escapes `TERMINAL_CONTROLS`. */
export function serializeJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, undefined, indent);
  if (json.search(TERMINAL_CONTROLS) === -1) return json;
  return json.replace(
    TERMINAL_CONTROLS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Yields `document` as JSON with one array element per line, which suits grep and diff, and avoids V8's
 * string length limit.
 */
export function* serializeJsonLines(document: object): Generator<string> {
  const fields = Object.entries(document).filter(([, value]) => value !== undefined);
  yield "{";
  for (const [index, [key, value]] of fields.entries()) {
    const comma = index < fields.length - 1 ? "," : "";
    if (Array.isArray(value) && value.length > 0) {
      yield `  ${serializeJson(key)}: [`;
      for (const [entryIndex, entry] of value.entries())
        yield `    ${serializeJson(entry)}${entryIndex < value.length - 1 ? "," : ""}`;
      yield `  ]${comma}`;
    } else {
      yield `  ${serializeJson(key)}: ${serializeJson(value)}${comma}`;
    }
  }
  yield "}";
}
