// The ways in which a user can name a function on the command line.
import { isClosure, type Name } from "./name.ts";

const ACCESSOR_KEYWORDS: Record<string, string> = {
  getter: "get",
  setter: "set",
  didset: "didSet",
  willset: "willSet",
};

/** Returns each of `members` with each suffix of `scopes`, such as `render`, `Mixer.render` and `App.Mixer.render`. */
export function qualifyMembers(scopes: string[], separator: string, members: string[]): string[] {
  const prefixes = ["", ...scopes.map((_, index) => scopes.slice(index).join(separator) + separator)];
  return prefixes.flatMap((prefix) => members.map((member) => prefix + member));
}

/** Returns the ways in which a user can name the Swift function `name` of `module`. */
export function listSwiftSpellings(name: Name, module: string | null): string[] {
  const { display, owner, base, labels, accessor } = name;
  const complete = module === null ? [display] : [display, `${module}.${display}`];
  if (isClosure(name) || name.kind === "helper") return complete;
  const members = [base, ...(labels === undefined ? [] : [`${base}(${labels})`])];
  if (accessor) members.push(`${base}.${accessor}`, `${base}.${ACCESSOR_KEYWORDS[accessor] ?? accessor}`);
  return [...complete, ...qualifyMembers([module ?? "", ...owner.split(".")].filter(Boolean), ".", members)];
}
