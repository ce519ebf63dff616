// Finds the code that no verification build compiled, and decides whether a fix could affect it.
import { addToGroup, countAtMost } from "../base/grouping.ts";
import { getRealPath } from "../base/paths.ts";
import { getOutermostName } from "../model/name.ts";
import type { SwiftSource } from "../source/swift-source.ts";
import type { SourceRange } from "../source/token-list.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import type { Definition, NormalizedModule } from "../swift/normalize/normalized-module.ts";
import { hasConditionalBranches, type AllCode } from "../analysis/all-code.ts";
import { getQualifiedName, type Effect } from "../rules/support/fix.ts";
import { getUnqualifiedName } from "../analysis/indexed-build.ts";
import { AffectedCodeFinder, hasModifier, type Region } from "./affected-code.ts";

/** Returns the `#if` branches of `source` that contain code, and none of the sorted `emittedLines`. */
function listUncompiledBranches(source: SwiftSource, emittedLines: number[]): SourceRange[] {
  if (!hasConditionalBranches(source)) return [];
  const { tokens, lines } = source;
  return tokens.branches.filter((branch) => {
    const first = tokens.tokens[tokens.findIndex(branch.start)];
    if (!first || first.start >= branch.end) return false;
    const [firstLine, endLine] = [lines.getLineNumber(first.start), lines.getLineNumber(branch.end)];
    return countAtMost(emittedLines, endLine - 1) === countAtMost(emittedLines, firstLine - 1);
  });
}

/** Whether the code of a region may be a part of `module`, or import it for testing. */
function canSeeInternals({ source, modules }: Region, module: string | null): boolean {
  const imports = source.declarations.filter(({ keyword }) => keyword === "import");
  const moduleImports = imports.filter(({ name }) => name === module);
  if (
    modules.has(module) ||
    moduleImports.some((declaration) => hasModifier(declaration, "@testable", "@_private"))
  )
    return true;
  const isManifest = imports.some(({ name }) => name === "PackageDescription" || name === "PackagePlugin");
  return modules.size === 0 && moduleImports.length === 0 && !isManifest;
}

export class UncompiledCode {
  private readonly regions: Region[];
  /** The functions of the builds, closures included, by the qualified name of their declaration. */
  private readonly definitions: Map<string, Definition[]>;
  private readonly allCode: AllCode;

  /** `getOriginalPath` maps a path in `builds`, which may be that of a copy, to the user's file. */
  constructor(allCode: AllCode, builds: NormalizedModule[], getOriginalPath: (path: string) => string) {
    this.allCode = allCode;
    this.definitions = Map.groupBy(
      builds.flatMap(({ definitions }) => definitions),
      ({ name }) => formatPropertyName(getOutermostName(name)),
    );
    const modulesByFile = new Map<string, (string | null)[]>();
    const linesByFile = new Map<string, Set<number>>();
    for (const { name, sourceFiles, emittedLines } of builds) {
      for (const file of sourceFiles) addToGroup(modulesByFile, getRealPath(getOriginalPath(file)), name);
      for (const [file, lines] of emittedLines) {
        const fileLines = linesByFile.getOrInsertComputed(
          getRealPath(getOriginalPath(file)),
          () => new Set(),
        );
        for (const line of lines) fileLines.add(line);
      }
    }
    this.regions = allCode.sources.flatMap((source) => {
      const path = getRealPath(source.file);
      const modules = new Set(modulesByFile.get(path));
      const ranges =
        modules.size === 0
          ? [{ start: 0, end: source.text.length }]
          : listUncompiledBranches(
              source,
              [...(linesByFile.get(path) ?? [])].sort((a, b) => a - b),
            );
      return ranges.map(({ start, end }) => ({
        start,
        end,
        source,
        modules,
        names: source.listNames({ start, end }),
        declarations: source.declarations.filter(
          ({ keywordOffset }) => keywordOffset >= start && keywordOffset < end,
        ),
      }));
    });
  }

  /** Describes the first code that was not compiled and that one of `effects` could break or change. */
  findAffectedCode(effects: Effect[]): string | undefined {
    for (const effect of effects) {
      const finder = new AffectedCodeFinder(effect, this.allCode, this.listCalleeNames(effect));
      for (const region of this.regions) {
        const relation = canSeeInternals(region, effect.module) && finder.describeRelation(region);
        if (!relation) continue;
        const { file, line } = region.source.getLocation(region.start);
        return `${region.start === 0 ? file : `the branch at ${file}:${line}`} was not compiled here, and ${relation}`;
      }
    }
    return undefined;
  }

  /** Returns the name and the type of each function that the declaration of `effect` calls. */
  private listCalleeNames(effect: Effect): string[] {
    return (this.definitions.get(getQualifiedName(effect)) ?? [])
      .flatMap(({ operations }) => operations)
      .flatMap((operation) =>
        operation.kind === "call" ? [operation.name.base, getUnqualifiedName(operation.name.owner)] : [],
      );
  }
}
