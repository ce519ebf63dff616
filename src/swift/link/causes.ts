import { memoizeParser } from "../../../grammar/line-parser.ts";
import type { Cause } from "../../model/causes.ts";
import { isClosure, type Name } from "../../model/name.ts";
import type { DeclarationIndex } from "../names/declaration-index.ts";
import { hasModifierOnAll, type MemberDescription } from "../names/member-description.ts";
import { formatLabels } from "../names/names.ts";
import { parseSymbolContext, type NominalKind } from "../names/symbols.ts";
import type { Member } from "../sil/declarations.ts";
import { OUTLINED_MESSAGE } from "../sites/classify.ts";
import type { CallRecord, FunctionCallee, MemberCallee } from "../sites/records.ts";
import { KEY_PATH_RUNTIME } from "../sites/implicit-calls.ts";

/**
 * The inputs for choosing a call's `Cause`. The functions in this file return a specific cause only if the SIL
 * proves it, and a general cause otherwise.
 */
interface CauseContext {
  index: DeclarationIndex;
  isRaw: boolean;
  /** The function whose source code contains the call. */
  caller: Name;
}

const areAllInExtensions = (members: Member[]): boolean =>
  members.length > 0 && members.every(({ extension }) => extension);

const parseNominalKinds = memoizeParser(1024, (symbol) => parseSymbolContext(symbol)?.kinds ?? []);

function getOwnerKind(
  { symbol }: FunctionCallee,
  { owner }: Name,
  index: DeclarationIndex,
): NominalKind | undefined {
  const kinds = parseNominalKinds(symbol);
  // `kinds` is shorter than the components of `owner` if the mangled symbol was only partly parsed.
  if (kinds.length === owner.split(".").length) return kinds.at(-1);
  const keyword = index.findType(owner)?.declaration?.keyword;
  if (keyword === "actor") return "class";
  return keyword === "class" || keyword === "struct" || keyword === "enum" || keyword === "protocol"
    ? keyword
    : undefined;
}

export function getFunctionCause(
  call: CallRecord,
  callee: FunctionCallee,
  calleeName: Name | undefined,
  context: CauseContext,
): Cause {
  if (call.kind === "vtable") return "cxx-virtual";
  if (OUTLINED_MESSAGE.test(callee.symbol)) return "outlined-message";
  if (call.instruction !== "function_ref") return "replaceable";
  if (KEY_PATH_RUNTIME.test(callee.symbol)) return "key-path-runtime";
  if (callee.isC) return "c-function";
  if (!calleeName) return "direct";
  if (calleeName.isThunk) return "devirtualized";
  if (isClosure(calleeName)) return "known-closure";
  if (calleeName.kind === "local") return "local-function";
  if (calleeName.kind === "helper" || calleeName.enclosing) return "direct";
  if (calleeName.owner === "") return "global-function";
  switch (getOwnerKind(callee, calleeName, context.index)) {
    case "struct":
      return "struct";
    case "enum":
      return "enum";
    case "protocol":
      return getProtocolExtensionCause(calleeName, context);
    case "class":
      return getClassCause(callee, calleeName, context);
    default:
      return "direct";
  }
}

function getProtocolExtensionCause(calleeName: Name, { index }: CauseContext): Cause {
  const protocolNames = new Set([calleeName.owner]);
  let isFullyKnown = true;
  for (const name of protocolNames) {
    const protocol = index.findType(name);
    if (!protocol?.declaration) {
      isFullyKnown &&= name === "AnyObject" || name === "Sendable";
      continue;
    }
    const isRequired = protocol
      .listMembers(calleeName.base)
      .some(
        (member) =>
          !member.extension &&
          (calleeName.accessor !== undefined || formatLabels(member) === calleeName.labels),
      );
    if (isRequired) return "protocol-extension";
    for (const inherited of protocol.inherited) protocolNames.add(inherited);
  }
  return isFullyKnown ? "not-a-requirement" : "protocol-extension";
}

function getClassCause(
  callee: FunctionCallee,
  calleeName: Name,
  { index, isRaw, caller }: CauseContext,
): Cause {
  const members = index.findMembers(calleeName);
  const type = index.findType(calleeName.owner)?.declaration;
  const isCallerInSubclass =
    caller.owner !== calleeName.owner &&
    (index.listAncestors(caller.owner).includes(calleeName.owner) || !type);
  const isCalledOnSuper = callee.hasUpcastReceiver && isCallerInSubclass;
  if (calleeName.base === "init") {
    if (callee.name?.includes("__allocating_init")) return "initializer";
    return isCalledOnSuper && caller.base === "init" ? "super" : "initializer";
  }
  if (hasModifierOnAll(members, "static")) return "static-member";
  if (type?.modifiers.includes("final")) return "final-class";
  if (hasModifierOnAll(members, "final")) return "final";
  if (areAllInExtensions(members)) return "class-extension";
  if (members.length === 0 && parseSymbolContext(callee.symbol)?.inExtension) return "class-extension";
  const overridesCallee = caller.base === calleeName.base && caller.labels === calleeName.labels;
  const isOverridable =
    type?.keyword === "class" &&
    members.length > 0 &&
    members.every(
      ({ modifiers, extension }) =>
        !extension && !modifiers.includes("final") && !modifiers.includes("static"),
    );
  // SILGen calls an overridable member directly only through `super`.
  if (isCalledOnSuper && (overridesCallee || (isRaw && isOverridable))) return "super";
  return isOverridable && !isRaw && !isCalledOnSuper ? "devirtualized" : "direct";
}

export function getMemberCause(
  call: CallRecord,
  callee: MemberCallee,
  member: MemberDescription,
  index: DeclarationIndex,
): Cause {
  const { owner } = member.name;
  if (call.kind === "witness") {
    const receiverKind = callee.receiver?.kind;
    return receiverKind === undefined || receiverKind === "concrete" ? "requirement" : receiverKind;
  }
  if (call.kind === "vtable") {
    if (call.instruction === "super_method") return "resilient-super";
    if (index.findType(owner)?.declaration?.keyword === "actor") return "actor-member";
    return member.hasModifier("open") ? "open" : "overridable";
  }
  if (call.instruction.endsWith("super_method")) return "objc-super";
  if (member.hasModifier("optional")) return "objc-optional";
  if (call.instruction.startsWith("dynamic_method")) return "objc-lookup";
  if (index.findType(owner)?.declaration?.keyword === "protocol" || callee.formalType?.startsWith("<Self "))
    return "objc-protocol";
  // The compiler prints `dynamic` on every @objc member of an extension, even if the source omits it, so
  // extensions are checked first.
  if (areAllInExtensions(member.declarations)) return "objc-extension";
  return member.hasModifier("dynamic") ? "objc-dynamic" : "objc-method";
}
