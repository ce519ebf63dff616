// Explains which declarations prevent the optimizer from devirtualizing a call.
import type { Location } from "../model/location.ts";
import type { ExplanationNote } from "../model/schemas/explanation.ts";
import { isCall, isOverhead, getSubject, type CallSite, type Site } from "../model/site.ts";
import type { Member } from "../swift/sil/declarations.ts";
import { getAccessLevel, isPublic } from "./access.ts";
import { getClassHierarchy } from "./class-hierarchy.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import { createUserMember, type IndexedBuild, type UserType } from "./indexed-build.ts";
import { findUserFunction } from "./user-function.ts";

/** The most subclasses or conformances that are listed for one site. Each costs a source lookup. */
const MAX_LISTED_TYPES = 50;

function describeOmittedTypes(typeCount: number, description: string): ExplanationNote[] {
  return typeCount > MAX_LISTED_TYPES
    ? [{ text: `${typeCount - MAX_LISTED_TYPES} more ${description}`, location: null }]
    : [];
}

/** Returns the user's type that the dynamic `call` is made on, with the member if the overload is unambiguous. */
function findCalledMember(
  call: CallSite,
  silgen: IndexedBuild,
): { owner: UserType; member: Member | undefined } | undefined {
  const owner = silgen.findUserType(call.callee.owner, call.sourceFunction.module);
  if (!owner) return undefined;
  const declarations = silgen.listCalleeDeclarations(call, owner.module);
  const [member, overload] =
    declarations.length === 1 ? declarations : owner.module.index.findMembers(call.callee);
  return { owner, member: overload ? undefined : member };
}

/** Returns the location of the declaration that determines the kind of `site`, a site of `build`, if the input has it. */
export function findDeclarationLocation(
  site: Site,
  build: IndexedBuild,
  { written }: AnalysisSnapshot,
): Location | null {
  if (site.category === "cast" || site.kind === "box") {
    const typeName = site.category === "cast" ? site.to.replace(/^any /, "") : getSubject(site);
    const type = written.findUserType(typeName, site.sourceFunction.module);
    return type ? written.findLocation(type) : null;
  }
  const symbol = build.getCalleeSymbol(site);
  const isLookup = isCall(site) && site.kind !== "closure" && build === written;
  const callee =
    symbol !== undefined
      ? findUserFunction(symbol, written)
      : isLookup
        ? findCalledMember(site, written)
        : undefined;
  if (!callee) return null;
  // SIL locates a property at its `get` keyword, so the source text gives the better location.
  const syntax = callee.member && written.findMemberSyntax(callee.owner, callee.member);
  return syntax
    ? syntax.source.getLocation(syntax.declaration.keywordOffset)
    : written.findLocation(callee.owner);
}

function listVtableBlockers(call: CallSite, snapshot: AnalysisSnapshot): ExplanationNote[] {
  const { written, allCode } = snapshot;
  const { owner, member } = findCalledMember(call, written) ?? {};
  if (!owner)
    return [{ text: `${call.callee.owner} is declared outside this code, and is not final`, location: null }];
  if (!member) return [];
  const hierarchy = getClassHierarchy(snapshot);
  const name = createUserMember(owner, member).name.display;
  const subclasses = hierarchy.listSubclasses(owner.type.name);
  const overrides = subclasses.slice(0, MAX_LISTED_TYPES).flatMap((subclass) =>
    hierarchy.listOverrides(subclass, member).map((override) => ({
      text: `${subclass.type.name} overrides it`,
      location: written.findLocation(subclass, override),
    })),
  );
  const location = written.findLocation(owner, member);
  const isOpen = getAccessLevel(member) === "open";
  const isInOtherModule = call.copies.some(
    ({ emittedFunction }) => emittedFunction.module !== owner.module.name,
  );
  const reasons = [
    isOpen && `${name} is open, so any module may override it`,
    !isOpen &&
      isInOtherModule &&
      `${name} is not final, and another module cannot see whether it is overridden`,
    overrides.length === 0 &&
      allCode.hasUncompiledOverride(member.name) &&
      "a test, or code for another platform, overrides a member of this name",
  ];
  return [
    ...overrides,
    ...describeOmittedTypes(subclasses.length, "subclasses may override it"),
    ...reasons.flatMap((text) => (text ? { text, location } : [])),
  ];
}

function listExistentialBlockers(call: CallSite, snapshot: AnalysisSnapshot): ExplanationNote[] {
  const { written } = snapshot;
  const protocol = call.callee.owner;
  const protocolType = written.findUserType(protocol, call.sourceFunction.module);
  const tables = getClassHierarchy(snapshot).listWitnessTables(protocol);
  const conformances = tables.slice(0, MAX_LISTED_TYPES).map(({ type, nominal, unit }) => {
    const conformer = written.findUserType(nominal, unit.module.name);
    return {
      text: `${type} conforms to ${protocol}`,
      location: conformer ? written.findLocation(conformer) : null,
    };
  });
  const declaration = protocolType?.type.declaration;
  const reason = !protocolType
    ? `${protocol} is declared outside this code, so any type may conform`
    : declaration &&
      getAccessLevel(declaration) === "public" &&
      `${protocol} is public, so other modules may conform`;
  return [
    ...(reason ? [{ text: reason, location: protocolType ? written.findLocation(protocolType) : null }] : []),
    ...conformances,
    ...describeOmittedTypes(tables.length, "types conform"),
  ];
}

/** Returns the callers and declarations that keep the generic function containing `call` unspecialized. */
function listGenericBlockers(
  call: CallSite,
  optimizedCall: CallSite | undefined,
  { written, optimized }: AnalysisSnapshot,
): ExplanationNote[] {
  const genericFunction = call.sourceFunction;
  const unspecializedCalls = (optimized?.listOverheadsIn(optimizedCall?.reachability?.callers ?? []) ?? [])
    .filter(
      (site) =>
        site.kind === "unspecialized" &&
        (site.subject.owner === genericFunction.name.owner ||
          genericFunction.symbol.startsWith(optimized?.getCalleeSymbol(site) ?? "?")),
    )
    .map(({ sourceFunction, subject, reason, location }) => ({
      text: `${sourceFunction.name.display} calls ${subject.display}, which ${reason}`,
      location,
    }));
  const abstractCalls = written
    .listDirectCalls(genericFunction.symbol)
    .filter((directCall) => written.getCallRecord(directCall)?.use?.abstractSelf)
    .map(({ sourceFunction, location }) => ({
      text: `${sourceFunction.name.display} passes a type that it does not know either`,
      location,
    }));
  const declaration = findUserFunction(genericFunction.symbol, written);
  const declarationBlockers = [
    optimizedCall?.reachability?.isInTable &&
      "a table holds the generic body, or a function that leads to it",
    declaration &&
      isPublic(declaration.member) &&
      `${genericFunction.name.display} is public, so its generic body is kept for other modules`,
  ].flatMap((text) => (text ? { text, location: declaration?.location ?? null } : []));
  return [...unspecializedCalls, ...abstractCalls, ...declarationBlockers];
}

/** Returns what prevents devirtualization of `site`, a call in the unoptimized build that became `optimizedSite`. */
export function listBlockers(site: Site, optimizedSite: Site, snapshot: AnalysisSnapshot): ExplanationNote[] {
  if (!isCall(site) || isOverhead(optimizedSite)) return [];
  if (site.kind === "vtable") return listVtableBlockers(site, snapshot);
  if (site.cause === "existential") return listExistentialBlockers(site, snapshot);
  return site.cause === "generic"
    ? listGenericBlockers(site, isCall(optimizedSite) ? optimizedSite : undefined, snapshot)
    : [];
}
