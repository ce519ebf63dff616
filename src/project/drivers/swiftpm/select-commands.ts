// Selects the modules of a build plan to analyze.
import { SilDispatchError } from "../../../base/errors.ts";
import { getDisplayPath } from "../../../base/paths.ts";
import type { BuildContext } from "../../jobs.ts";
import { describeExternalPackages } from "../../repository.ts";
import { isRequested } from "../../scope.ts";
import { listPathPackages, mapCommandsToPackages } from "./packages.ts";
import { listImports, type Plan, type SwiftCommand } from "./plan.ts";
import type { PackageCache } from "./scratch.ts";
import { listTestModules } from "./targets.ts";

/** Returns `commands` and the commands of every module that they import, directly or not. */
export function addImports(commands: SwiftCommand[], plan: Plan): SwiftCommand[] {
  const reachable = new Set(commands);
  for (const command of reachable) for (const imported of listImports(command, plan)) reachable.add(imported);
  return [...reachable];
}

function listMacroModules(commands: SwiftCommand[]): string[] {
  const flags = commands.flatMap(({ otherArguments }) => otherArguments);
  return flags.flatMap((flag) => /\/.*#([\w,]+)$/.exec(flag)?.[1]?.split(",") ?? []);
}

const formatNames = (commands: SwiftCommand[]): string =>
  commands
    .map(({ moduleName }) => moduleName)
    .sort()
    .join(", ");

/** Returns those of `userModules`, the modules of the user's path packages, to analyze. Adds a note for the others. */
function selectPathPackageModules(
  userModules: SwiftCommand[],
  reachable: SwiftCommand[],
  context: BuildContext,
): SwiftCommand[] {
  const selected = userModules.filter((command) => reachable.includes(command));
  const unused = userModules.filter((command) => !reachable.includes(command));
  if (unused.length > 0)
    context.notes.push(
      `Modules of path packages that no library or executable of this package depends on are left out: ${formatNames(unused)}. ` +
        "To analyze one, name it with --target.",
    );
  if (!context.excludesPathPackages) return selected;
  if (selected.length > 0)
    context.notes.push(
      `The baseline does not cover path packages, so these modules are not checked: ${formatNames(selected)}. --update adds them.`,
    );
  return [];
}

/**
 * Returns the commands of the modules `names`. Unless `context.targets` narrows the build, adds those of the user's
 * path packages and of `context.scope`. Records their packages in `context`.
 */
export function selectCommands(
  names: string[],
  plan: Plan,
  cache: PackageCache,
  context: BuildContext,
): SwiftCommand[] {
  const { commands = [], manifest } = plan;
  const { targets = [], scope = {} } = context;
  const findCommands = (modules: string[]): SwiftCommand[] =>
    commands.filter(({ moduleName }) => modules.includes(moduleName));
  const named = findCommands(names);
  if (targets.length > 0) {
    const unknown = names.find((name) => findCommands([name]).length === 0);
    if (unknown === undefined) return named;
    throw new SilDispatchError(
      `The package and its dependencies have no Swift library or executable ${unknown}.`,
    );
  }

  const pathPackages = listPathPackages(plan, cache);
  const packages = mapCommandsToPackages(plan, pathPackages, cache);
  const macros = listMacroModules(commands);
  const imported = commands.filter(
    (command) =>
      (packages.get(command)?.directory ?? cache.root) !== cache.root && !macros.includes(command.moduleName),
  );
  const { program } = scope;
  const testModules = listTestModules(manifest);
  const programModules = !program
    ? []
    : program.kind === "executable"
      ? program.modules
      : program.kind === "tests"
        ? testModules
        : names;
  const inProgram = addImports(findCommands(programModules), plan);
  const added = imported.filter(
    (command) =>
      inProgram.includes(command) || isRequested(scope, command.moduleName, command.sources, cache.mirrors),
  );
  const userModules = imported.filter((command) => packages.get(command)?.kind === "user");
  const selected = new Set([
    ...named,
    ...added,
    ...selectPathPackageModules(userModules, addImports([...named, ...added], plan), context),
  ]);
  const selectedPackages = [...selected].flatMap((command) => packages.get(command) ?? []);
  const omitted = pathPackages.filter((other) => other.kind !== "user" && !selectedPackages.includes(other));
  context.notes.unshift(
    ...describeExternalPackages(omitted.map(({ directory }) => getDisplayPath(directory))),
  );
  context.packages.push(...selectedPackages);
  context.testModules.push(...testModules);
  return [...selected];
}
