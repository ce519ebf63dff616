// Groups the dynamic calls of the optimized build by the user's declaration that makes them dynamic.
import { getCrossBuildKey, type CallSite } from "../model/site.ts";
import { formatDeclarationName } from "../swift/names/names.ts";
import type { Member, TypeDeclaration } from "../swift/sil/declarations.ts";
import { UNKNOWN_TYPE } from "../swift/sites/stored-types.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import type { IndexedBuild, UserMember, UserType } from "./indexed-build.ts";

export interface ClassCalls extends UserType {
  calls: CallSite[];
}

export interface MemberCalls extends Pick<UserMember, "owner" | "member"> {
  /** The member as a message shows it: `Dog.bark()`, or `Dog.age` for any accessor. */
  displayName: string;
  calls: [CallSite, ...CallSite[]];
}

type Target = Omit<MemberCalls, "calls">;

/** Groups `calls` by the member that `findTarget` returns, and omits the calls for which it returns undefined. */
function groupByMember(calls: CallSite[], findTarget: (call: CallSite) => Target | undefined): MemberCalls[] {
  const groups = new Map<Member, MemberCalls>();
  for (const call of calls) {
    const target = findTarget(call);
    if (!target) continue;
    const group = groups.get(target.member);
    if (group) group.calls.push(call);
    else groups.set(target.member, { ...target, calls: [call] });
  }
  return [...groups.values()];
}

/** Returns the vtable calls on each class of the user's. Empty for a partial module, which may omit subclasses. */
export function groupVtableCallsByClass({ written, optimized }: AnalysisSnapshot): ClassCalls[] {
  if (!optimized || written.program.isPartial) return [];
  const classes = new Map<TypeDeclaration, ClassCalls>();
  for (const call of optimized.calls) {
    const owner =
      call.kind === "vtable"
        ? written.findUserType(call.callee.owner, call.sourceFunction.module)
        : undefined;
    // A user's type can have the same name as an imported class, so the member must be declared in it too.
    if (owner && optimized.listCalleeDeclarations(call, owner.module).length > 0)
      classes.getOrInsertComputed(owner.type, () => ({ ...owner, calls: [] })).calls.push(call);
  }
  return [...classes.values()];
}

/** Groups the vtable calls on one class by member, and omits the calls whose overload is ambiguous. */
export function groupVtableCallsByMember(owner: ClassCalls, { optimized }: AnalysisSnapshot): MemberCalls[] {
  return groupByMember(owner.calls, (call) => {
    const [member, overload] = optimized?.listCalleeDeclarations(call, owner.module) ?? [];
    return member && !overload
      ? { owner, member, displayName: formatDeclarationName(call.callee) }
      : undefined;
  });
}

/** Returns the Objective-C message sends to each member of the user's that is `dynamic`, or `@objc` in an extension. */
export function groupMessageSendsByMember({ written, optimized }: AnalysisSnapshot): MemberCalls[] {
  return groupByMember(optimized?.calls ?? [], (call) => {
    if (call.cause !== "objc-dynamic" && call.cause !== "objc-extension") return undefined;
    const { owner, base } = call.callee;
    const module = written.program.modules.find(
      ({ index }) => index.findLocalType(owner)?.listMembers(base).length,
    );
    const type = module?.index.findLocalType(owner);
    const member = module && optimized?.listCalleeDeclarations(call, module)[0];
    return (
      module &&
      type &&
      member && { owner: { module, type }, member, displayName: formatDeclarationName(call.callee) }
    );
  });
}

/**
 * Maps each witness call of the optimized build to the same call before optimization, if its receiver is an
 * existential there. The optimizer may make a function generic, which hides the existential.
 */
export function mapExistentialCalls({ written, optimized }: AnalysisSnapshot): Map<CallSite, CallSite> {
  const originals = new Map(
    written.calls
      .filter(({ cause }) => cause === "existential")
      .map((call) => [getCrossBuildKey(call), call]),
  );
  return new Map(
    optimized?.calls.flatMap((call) => {
      const original = call.kind === "witness" ? originals.get(getCrossBuildKey(call)) : undefined;
      return original ? [[call, original]] : [];
    }),
  );
}

/** Returns the witness calls on each stored property of existential type. */
export function groupWitnessCallsByProperty(snapshot: AnalysisSnapshot): MemberCalls[] {
  const { written } = snapshot;
  const originals = mapExistentialCalls(snapshot);
  return groupByMember([...originals.keys()], (call) => {
    const field = written.getCallRecord(originals.get(call) ?? call)?.use?.receiverField;
    const owner = field && written.findUserType(field.owner, call.sourceFunction.module);
    const member = field && owner?.type.listMembers(field.name)[0];
    return field && owner && member && { owner, member, displayName: `${field.owner}.${field.name}` };
  });
}

/** Returns the concrete type of every value that the SIL stores in a property, or undefined if there is no single one. */
export function findOnlyStoredType({ owner: { module, type }, member }: Target): string | undefined {
  const [storedType = UNKNOWN_TYPE, otherType] = new Set(
    module.units.flatMap((unit) => [
      ...(unit.getSection("storedTypes").get(`${type.name}.${member.name}`) ?? []),
    ]),
  );
  return storedType === UNKNOWN_TYPE || otherType !== undefined ? undefined : storedType;
}

/** Whether `silgen` calls any accessor of a property other than its getter. */
export function hasSetterCall({ owner, member }: Target, silgen: IndexedBuild): boolean {
  return silgen
    .listCallsByName({ owner: owner.type.name, base: member.name })
    .some(({ callee }) => callee.accessor && callee.accessor !== "getter");
}
