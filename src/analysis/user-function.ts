import type { Location } from "../model/location.ts";
import type { FunctionInfo } from "../model/name.ts";
import type { DeclarationInFile } from "../source/swift-source.ts";
import { createUserMember, isRequirement, type IndexedBuild, type UserMember } from "./indexed-build.ts";

/** A function in the user's code, with its declaration. */
export interface UserFunction extends UserMember {
  fn: FunctionInfo;
  location: Location;
  /** The declaration in the source text. Undefined if the compiler synthesized it, or the file is unreadable. */
  syntax: DeclarationInFile | undefined;
}

/** Returns the function, initializer or property accessor that `symbol` names or is a specialization of. */
export function findUserFunction(symbol: string | undefined, silgen: IndexedBuild): UserFunction | undefined {
  const fn = silgen.findDefinition(symbol);
  const module = silgen.program.modules.find(({ name }) => name === fn?.module);
  const [location, type] = [fn?.declaredAt, fn && module?.index.findLocalType(fn.name.owner)];
  if (!fn || fn.name.kind || !module || !location || !type) return undefined;
  const owner = { module, type };
  const overloads = module.index.findMembers(fn.name).filter((overload) => !isRequirement(owner, overload));
  const member = overloads.find(
    (overload) => overloads.length === 1 || silgen.findSilLocation(owner, overload)?.line === location.line,
  );
  if (!member) return undefined;
  return {
    ...createUserMember(owner, member),
    fn,
    location,
    syntax: silgen.program.sources.get(location.file)?.findDeclaration("member", member.name, location),
  };
}
