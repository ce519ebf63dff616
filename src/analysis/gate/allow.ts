import type { Analysis } from "../../model/analysis.ts";
import type { AllowComment } from "../../model/results.ts";
import { findCommentDirectives } from "../../source/comment-directives.ts";
import { createAmbiguousLineTest } from "../../source/line-numbering.ts";

const ALLOW_DIRECTIVE = /^allow\b[\s:]*(.*)/;

/** Returns the text of each source file, each file with a non-static site, and each of `otherPaths`, sorted by path. */
export function readUserFiles(
  { builds, sites, files }: Analysis,
  otherPaths: string[] = [],
): Map<string, string> {
  const paths = new Set([
    ...builds.flatMap(({ sources }) => sources),
    ...sites.flatMap(({ kind, location }) => (kind === "static" ? [] : (location?.file ?? []))),
    ...otherPaths,
  ]);
  return new Map([...paths].sort().map((file) => [file, files.readBytes(file)?.toString() ?? ""]));
}

/** Returns each allow comment in the user's files, with the non-static sites that it covers. */
export function listAllowComments(analysis: Analysis): AllowComment[] {
  const sitesByFile = Map.groupBy(
    analysis.sites.filter(({ kind }) => kind !== "static"),
    ({ location }) => location?.file,
  );
  const textsByFile = readUserFiles(analysis);
  const isAmbiguous = createAmbiguousLineTest(textsByFile);
  return [...textsByFile].flatMap(([file, sourceText]) =>
    findCommentDirectives(file, sourceText).flatMap(({ text, line, column, lastLine }) => {
      const reason = ALLOW_DIRECTIVE.exec(text)?.[1]?.trim();
      if (reason === undefined) return [];
      // A site with an ambiguous line number may be in code that the comment does not apply to.
      const coveredSites = sitesByFile
        .get(file)
        ?.filter(
          ({ location }) =>
            location && location.line >= line && location.line <= lastLine && !isAmbiguous(location),
        );
      return {
        location: { file, line, column },
        lastLine,
        reason,
        sites: reason === "" ? [] : (coveredSites ?? []),
      };
    }),
  );
}
