import { basename, relative } from "node:path";
import { groupByKeys } from "../base/grouping.ts";
import { findCommonDirectory, getRealPath } from "../base/paths.ts";
import type { SiteList } from "../model/analysis.ts";
import { getLineKey, type Location } from "../model/location.ts";
import { isClosure, type FunctionInfo } from "../model/name.ts";
import type { Frame, FrameClassification } from "../model/profile.ts";
import type { Site } from "../model/site.ts";

/** A profile frame, resolved to a location and sites in the user's code. */
export interface ResolvedFrame extends FrameClassification {
  id: number;
  frame: Frame;
  /** The location in the user's sources. The column is 0 if the profile has no columns. */
  location: Location | undefined;
  /** `location`, or for a call that has none, the location of the preceding instruction. */
  nearestLocation: Location | undefined;
  /** The declaration of `genericFunction`. */
  declaration: Location | undefined;
  /** The non-static sites at `location`. */
  sites: Site[];
  /** The subset of `sites` emitted in this frame's function. Another copy of the line may have been specialized. */
  emittedSites: Site[];
  /** The non-static sites on any line that are emitted in this frame's function, or in one that it is inlined into. */
  functionSites: Site[];
  /** For a merged closure, which has no lines and the name of one original, the sites that can be in any original. */
  mergedSites: Site[] | undefined;
}

/** Returns the part of `path` from its dependency's directory on, or undefined unless it is in a fetched dependency. */
const getPathInDependency = (path: string): string | undefined =>
  /^(?:.*\/)?(?:checkouts|Pods)\/(.+)/.exec(path)?.[1];

/** Resolves each frame of a profile to the sites of a build, and caches the result. */
export class FrameResolver {
  readonly resolvedFrames = new Map<Frame, ResolvedFrame>();
  private readonly sitesByLine: Map<string, Site[]>;
  private readonly sitesByFunction: Map<string | undefined, Site[]>;
  private readonly filesByName: Map<string, string[]>;
  private readonly rootDirectories: string[];
  private readonly userFilesByPath = new Map<string, string | null>();
  private readonly analysis: SiteList;
  private readonly classifyFrame: (frame: Frame) => FrameClassification;

  constructor(analysis: SiteList, classifyFrame: (frame: Frame) => FrameClassification) {
    this.analysis = analysis;
    this.classifyFrame = classifyFrame;
    const { sites, builds } = analysis;
    const dynamicSites = sites.filter(({ kind }) => kind !== "static");
    this.sitesByLine = Map.groupBy(dynamicSites, ({ location }) => getLineKey(location));
    this.sitesByFunction = groupByKeys(
      dynamicSites,
      ({ copies }) =>
        new Set(copies.flatMap(({ emittedFunction, isStatic }) => (isStatic ? [] : emittedFunction.symbol))),
    );
    const files = [
      ...builds.flatMap(({ sources }) => sources),
      ...sites.flatMap(({ location }) => location?.file ?? []),
    ];
    this.filesByName = Map.groupBy(new Set(files), (file) => basename(file));
    // A path package outside the working directory raises the common directory to one whose name varies.
    const localFiles = [...new Set(files)].filter((file) => getPathInDependency(file) === undefined);
    this.rootDirectories = [localFiles, localFiles.filter((file) => !file.startsWith("../"))].map(
      findCommonDirectory,
    );
  }

  resolveFrame(frame: Frame): ResolvedFrame {
    return this.resolvedFrames.get(frame) ?? this.addFrame(frame);
  }

  private resolveLocation(path: string | undefined, line: number, column: number): Location | undefined {
    if (path === undefined || line === 0) return undefined;
    const file = this.userFilesByPath.getOrInsertComputed(path, () => this.findUserFile(path));
    return file === null
      ? undefined
      : { ...this.analysis.files.resolveLocation({ file, line, column }), file };
  }

  /** Returns the sites in closures that are like `sites`, if those are in the closure `symbol`. */
  private listMergedSites(sites: Site[], symbol: string | undefined): Site[] | undefined {
    const listClosures = ({ copies }: Site): FunctionInfo[] =>
      copies.flatMap(({ emittedFunction }) => (isClosure(emittedFunction.name) ? emittedFunction : []));
    if (!sites.some((site) => listClosures(site).some((closure) => closure.symbol === symbol)))
      return undefined;
    const causes = new Set(sites.map(({ cause }) => cause));
    return this.analysis.sites.filter((site) => causes.has(site.cause) && listClosures(site).length > 0);
  }

  private addFrame(frame: Frame): ResolvedFrame {
    const { column, functionStart, precedingLocation: preceding, inlinedInto } = frame;
    const location = this.resolveLocation(frame.file, frame.line, column);
    const nearestLocation =
      location ?? (preceding && this.resolveLocation(preceding.file, preceding.line, preceding.column));
    const sitesOnLine = (location && this.sitesByLine.get(getLineKey(location))) ?? [];
    const sites = sitesOnLine.filter((site) => column === 0 || site.location?.column === location?.column);
    const classification = this.classifyFrame(frame);
    // A program that was built under another module name has other symbols, so only the line identifies its sites.
    const isRenamed = !classification.isUserCode && classification.symbol !== undefined && !inlinedInto;
    const ownSites = this.sitesByFunction.get(classification.symbol) ?? (isRenamed ? sitesOnLine : []);
    const containerSites = inlinedInto ? this.resolveFrame(inlinedInto).functionSites : [];
    const functionSites =
      containerSites.length === 0
        ? ownSites
        : ownSites.length === 0
          ? containerSites
          : [...new Set([...ownSites, ...containerSites])];
    const emittedSites = sites.filter((site) => functionSites.includes(site));
    // Compiler-generated helpers also have symbols in the user's modules, so the category is checked too.
    const isUserCode =
      location !== undefined ||
      (nearestLocation !== undefined && classification.category === "own") ||
      (classification.isUserCode &&
        (classification.category === "own" || classification.category === "generic"));
    const resolved = {
      ...classification,
      isUserCode,
      id: this.resolvedFrames.size,
      frame,
      location,
      nearestLocation,
      functionSites,
      mergedSites:
        classification.isMerged && !location
          ? this.listMergedSites(ownSites, classification.symbol)
          : undefined,
      declaration:
        classification.genericFunction &&
        (classification.genericFunction.declaredAt ??
          this.resolveLocation(functionStart?.file, functionStart?.line ?? 0, 0)),
      sites,
      emittedSites,
    };
    this.resolvedFrames.set(frame, resolved);
    return resolved;
  }

  /**
   * Returns the user's source file for `path`, or null. The program may have been built in another directory or on
   * another machine, so a file also matches if its path relative to the sources' common directory is a suffix of
   * `path`.
   */
  private findUserFile(path: string): string | null {
    const sameNameFiles = this.filesByName.get(basename(path)) ?? [];
    const exactMatch = sameNameFiles.find((file) => getRealPath(file) === getRealPath(path));
    if (exactMatch !== undefined) return exactMatch;
    // A dependency's files can have the same names as the user's.
    const pathInDependency = getPathInDependency(path);
    const suffixMatches = sameNameFiles.filter(
      (file) =>
        getPathInDependency(file) === pathInDependency &&
        (pathInDependency !== undefined ||
          this.rootDirectories.some((root) => path.endsWith(`/${relative(root, file)}`))),
    );
    return suffixMatches.toSorted((a, b) => b.length - a.length)[0] ?? null;
  }
}
