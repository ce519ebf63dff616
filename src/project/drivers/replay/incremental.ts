import { basename, dirname } from "node:path";
import { findPaths } from "../../../base/glob.ts";
import { expandResponseFiles } from "../../response-file.ts";
import type { BuildRecord } from "./command.ts";
import { isSwiftTest, type SourceClassifier } from "./source-classifier.ts";

/**
 * The file list paths of SwiftPM and Xcode. `list` captures the build directory and configuration, and
 * `getSiblingGlob` matches the other modules' lists in that directory.
 */
const LAYOUTS = [
  { list: /^@(.*)\/[^/]+\.build\/sources$/, getSiblingGlob: () => "*.build/sources" },
  {
    list: /^@(.*)\/[^/]+\.build\/(\w+)[^/]*\/[^/]+\.build\/Objects-normal\/[^/]+\/[^/]+\.SwiftFileList$/,
    getSiblingGlob: (configuration = "") =>
      `*.build/${configuration}*/*.build/Objects-normal/*/*.SwiftFileList`,
  },
];

const getTargetName = (list: string): string =>
  basename(list) === "sources" ? basename(dirname(list), ".build") : basename(list, ".SwiftFileList");

/**
 * Returns the user modules that a previous build compiled and that have no command in the log because they were up
 * to date.
 */
export function listUnloggedTargets(
  { commands, graph, isComplete }: BuildRecord,
  classifier: SourceClassifier,
): string[] {
  if (isComplete) return [];
  const logged = commands.flatMap(({ args }) => args.filter((arg) => arg.startsWith("@")));
  const searches = new Map(
    LAYOUTS.flatMap(({ list, getSiblingGlob }) =>
      logged.flatMap((arg) => {
        const [, cwd, configuration] = list.exec(arg) ?? [];
        return cwd === undefined ? [] : [[cwd, getSiblingGlob(configuration)] as const];
      }),
    ),
  );
  const loggedTargets = new Set(logged.map((arg) => getTargetName(arg.slice(1))));
  const unlogged = [...searches]
    .flatMap(([cwd, pattern]) => findPaths("file", pattern, cwd))
    .filter((list) => {
      const name = getTargetName(list);
      if (loggedTargets.has(name) || name.endsWith("-tool") || (graph.length > 0 && !graph.includes(name)))
        return false;
      const sources = expandResponseFiles([`@${list}`], ".");
      return !classifier.classifySources(sources) && !isSwiftTest(name, sources);
    });
  return [...new Set(unlogged.map(getTargetName))].sort();
}
