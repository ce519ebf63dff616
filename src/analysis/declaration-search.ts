import type { DeclarationInFile, SwiftSource } from "../source/swift-source.ts";

/** Matches a header that may not end at a real brace, because that brace may be in a comment or a literal. */
const UNTERMINATED_HEADER = /\/\*|(?:\/\/|["`])[^\n]*$/;

/**
 * Returns a part of `text` that includes the header of every declaration with `keyword`: the text from each
 * occurrence of `keyword` to the next opening brace.
 */
function extractHeaders(text: string, keyword: string): string {
  const headers = text.match(new RegExp(`\\b${keyword}\\b[^{]*`, "g")) ?? [];
  return headers.some((header) => UNTERMINATED_HEADER.test(header)) ? text : headers.join("\n");
}

/** Finds declarations in many Swift files, and tokenizes only the files whose text can contain a match. */
export class DeclarationSearch {
  private readonly sources: SwiftSource[];
  private readonly headersByKeyword = new Map<string, { source: SwiftSource; headers: string }[]>();

  constructor(sources: SwiftSource[]) {
    this.sources = sources;
  }

  /**
   * Yields a superset of the declarations that have the keyword or modifier `keyword`, followed by `name` before
   * their body. The caller must filter the result.
   */
  *findCandidates(keyword: string, name = ""): Generator<DeclarationInFile> {
    const files = this.headersByKeyword.getOrInsertComputed(keyword, () =>
      this.sources
        .map((source) => ({ source, headers: extractHeaders(source.text, keyword) }))
        .filter(({ headers }) => headers !== ""),
    );
    for (const { source, headers } of files)
      if (headers.includes(name))
        for (const declaration of source.declarations) yield { source, declaration };
  }
}
