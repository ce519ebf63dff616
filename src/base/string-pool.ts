/**
 * Returns a copy of `text` that shares no memory with it. V8 represents a substring as a view of its parent
 * string, so retaining one name from each input chunk would retain the entire file.
 */
export function detachString(text: string): string {
  return Buffer.from(text).toString();
}

/** Interns strings: stores one detached copy of each distinct string. */
export class StringPool {
  private readonly strings = new Map<string, string>();

  intern<Text extends string | undefined>(text: Text): Text {
    if (text === undefined) return text;
    let interned = this.strings.get(text);
    if (interned === undefined) {
      interned = detachString(text);
      this.strings.set(interned, interned);
    }
    return interned as Text;
  }
}
