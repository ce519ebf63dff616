// Checks that a profile was recorded from the current version of the analyzed sources.
import { SilDispatchError } from "../base/errors.ts";
import { groupByKeys } from "../base/grouping.ts";
import type { Analysis } from "../model/analysis.ts";
import { getOutermostName } from "../model/name.ts";
import { isCall, isCast, type Site } from "../model/site.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";

const CAST_KEY = "(cast)";

/**
 * Returns true if most functions in `userFrames` are absent from the sources, as for another program with the same
 * file names.
 */
export function isDifferentProgram(userFrames: ResolvedFrame[], analysis: Analysis): boolean {
  const declaredNames = new Set(analysis.listFunctions().map((name) => getOutermostName(name).base));
  const linesByFile = new Map<string, string[]>();
  const matches = userFrames.flatMap(({ name, location }) => {
    if (!name || !location) return [];
    const lines = linesByFile.getOrInsertComputed(
      location.file,
      () => analysis.files.readLines(location.file) ?? [],
    );
    const { base } = getOutermostName(name);
    if (lines.length > 0 && location.line > lines.length) return false;
    // Every program has a `main`, so it proves nothing. A function that was always inlined appears only in the source
    // text.
    return /^(?:\w+_)?main$|^closure #/.test(base)
      ? []
      : declaredNames.has(base) || lines.some((line) => line.includes(base));
  });
  return matches.filter((isKnown) => !isKnown).length > matches.length / 2;
}

/**
 * Detects a stale profile by checking that sampled calls are on the lines where the sources have those calls. An
 * edit shifts the line numbers of nearly all later calls.
 */
export class CallLineValidator {
  private readonly calls = new Map<ResolvedFrame, Set<ResolvedFrame>>();

  addStack(stack: readonly ResolvedFrame[]): void {
    for (const [index, caller] of stack.entries()) {
      const callee = caller.location && stack[index - 1];
      if (callee) this.calls.getOrInsertComputed(caller, () => new Set()).add(callee);
    }
  }

  requireMatchingLines(sites: Site[], profileName: string): void {
    const sitesByCall = groupByKeys(sites, (site) => {
      const callee = isCall(site) ? site.callee.display : isCast(site) ? CAST_KEY : undefined;
      return callee === undefined
        ? []
        : [`${site.location?.file}\0${site.sourceFunction.name.display}\0${callee}`];
    });
    const checkedCalls = [...this.calls].flatMap(([{ location, name: caller }, callees]) =>
      [...callees].flatMap(({ category, name, frame }) => {
        // A collection cast calls a Swift function that upcasts also call, so a callee with labels is not treated as
        // a cast.
        const callee = category === "cast" && name?.labels === undefined ? CAST_KEY : name?.display;
        const lines = sitesByCall
          .get(`${location?.file}\0${caller?.display}\0${callee}`)
          ?.map((site) => site.location?.line);
        // An inlined call still exists in the source, but has no site to compare with.
        if (!location || !lines || frame.inlinedInto) return [];
        return {
          location,
          callee: callee === CAST_KEY ? "a cast" : `a call of ${callee}`,
          isMatch: lines.includes(location.line),
        };
      }),
    );
    for (const [file, calls] of Map.groupBy(checkedCalls, ({ location }) => location.file)) {
      const countLines = (isMatch: boolean): number =>
        new Set(calls.filter((call) => call.isMatch === isMatch).map(({ location }) => location.line)).size;
      const mismatch = calls.find(({ isMatch }) => !isMatch);
      if (mismatch && countLines(false) > countLines(true))
        throw new SilDispatchError(
          `${profileName} is of another version of ${file}: it has ${mismatch.callee} on line ${mismatch.location.line}, where the source has none. Build the program again, and record it again.`,
        );
    }
  }
}
