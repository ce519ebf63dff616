// A shortest-path search over code frames, in which the distance is the length of the call chain.
import type { CallChain, CallStep } from "../model/call-paths.ts";
import type { CodeEdge, CodeFrame } from "../model/code-graph.ts";
import { getLineKey } from "../model/location.ts";
import type { FunctionInfo } from "../model/name.ts";

interface ChainLink {
  step: CallStep;
  previous: ChainLink | undefined;
}

export interface Visit {
  frame: CodeFrame;
  distance: number;
  /** The last step of the chain. */
  link: ChainLink;
  /** The last step that is a user function. */
  userLink: ChainLink;
  /** In a thunk or in library code, the edge by which the search left the last user function. */
  pending: Pick<CodeEdge, "kind" | "location"> | undefined;
}

/** Returns the chain to the last user function of `visit`, to which its instructions are attributed. */
export function getChain({ userLink }: Visit): CallChain {
  const chain: CallChain = [];
  for (let link: ChainLink | undefined = userLink; link; link = link.previous) chain.push(link.step);
  return chain.reverse();
}

/** Whether `a` and `b` are entry points, specializations or autoclosures of one source function. */
function isSameSourceFunction(a: FunctionInfo, b: FunctionInfo): boolean {
  if (a.name.display !== b.name.display) return false;
  if (a.name.kind === "autoclosure") return true;
  if (a.declaredAt && b.declaredAt) return getLineKey(a.declaredAt) === getLineKey(b.declaredAt);
  return a.symbol === b.symbol || a.name.base === "init" || [a, b].some(({ name }) => name.isSpecialized);
}

const isDirect = ({ kind }: Pick<CodeEdge, "kind">): boolean => kind === "call" || kind === "inlined";

/**
 * Returns the visit of the target of `edge`. A chain has each user function, and the first function of each run of
 * library code.
 */
function followEdge(visit: Visit, edge: CodeEdge): Visit {
  const { target: frame } = edge;
  const { link, userLink, distance, pending } = visit;
  const isInLibrary = link !== userLink;
  const kind =
    pending && isDirect(edge) && (!isDirect(pending) || edge.kind === "inlined") ? pending.kind : edge.kind;
  const exit = { kind, location: (pending ?? edge).location };
  if (frame.role === "thunk" || (frame.role === "library" && isInLibrary))
    return { ...visit, frame, pending: exit };
  if (!isInLibrary && isSameSourceFunction(frame.function, link.step.function))
    return { ...visit, frame, pending: undefined };
  const next = {
    step: { function: frame.function, kind, location: isInLibrary ? null : exit.location },
    previous: link,
  };
  return frame.role === "user"
    ? { frame, distance: distance + 1, link: next, userLink: next, pending: undefined }
    : {
        frame,
        distance: distance + 1,
        link: next,
        userLink,
        pending: { kind: "inlined", location: exit.location },
      };
}

/** Returns a function that rejects the frames of other programs, if `entries` are all in executable modules. */
export function createProgramFilter(entries: CodeFrame[]): (frame: CodeFrame) => boolean {
  const executables = new Set(entries.map(({ executable }) => executable));
  return ({ executable }) => executable === null || executables.has(null) || executables.has(executable);
}

/** Returns a visit for each frame that `entries` can reach, in order of distance. */
export function searchFrames(entries: CodeFrame[]): Visit[] {
  const visits = new Map<CodeFrame, Visit>();
  const initialVisits = entries.map((frame): Visit => {
    const link = { step: { function: frame.function, kind: undefined, location: null }, previous: undefined };
    return { frame, distance: 0, link, userLink: link, pending: undefined };
  });
  const isInProgram = createProgramFilter(entries);
  // A deinitializer runs only after a release, so its edges wait until the search has found one.
  let hasRelease = false;
  const deferred: Visit[] = [];
  for (let level = initialVisits; level.length > 0;) {
    const nextLevel: Visit[] = [];
    for (const visit of level) {
      if (visits.has(visit.frame)) continue;
      visits.set(visit.frame, visit);
      hasRelease ||= visit.frame.hasRelease;
      for (const edge of visit.frame.getContents().edges) {
        if (visits.has(edge.target) || !isInProgram(edge.target)) continue;
        const next = followEdge(visit, edge);
        (edge.kind === "deinit" ? deferred : next.distance === visit.distance ? level : nextLevel).push(next);
      }
    }
    level = hasRelease ? [...nextLevel, ...deferred.splice(0)] : nextLevel;
  }
  return [...visits.values()];
}
