import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import {
  createUserMember,
  type IndexedBuild,
  type UserMember,
  type UserType,
} from "../analysis/indexed-build.ts";
import type { Diagnostic, Rule } from "./rule.ts";

/** Returns the value of the expression `text` if it is a number, Boolean, nil or simple string literal. */
function parseLiteral(text = ""): string | number | undefined {
  if (/^-?\d[\d_]*(?:\.\d+)?$/.test(text)) return Number(text.replaceAll("_", ""));
  return /^(?:true|false|nil|"[^"\\]*")$/.test(text) ? text : undefined;
}

/** Whether the expressions `a` and `b` of type `typeName` are distinct literals or distinct enum cases. */
function areDistinctValues(
  a: string | undefined,
  b: string | undefined,
  typeName: string,
  silgen: IndexedBuild,
): boolean {
  const [first, second] = [parseLiteral(a), parseLiteral(b)];
  if (first !== undefined && second !== undefined) return first !== second;
  // `.name` may be a static property that equals a case. It is a case only if the enum has no such member.
  const type = silgen.findUserType(typeName)?.type;
  const isCase = (text = ""): boolean =>
    /^\.\w+$/.test(text) && type?.listMembers(text.slice(1)).length === 0;
  return type?.declaration?.keyword === "enum" && isCase(a) && isCase(b) && a !== b;
}

function checkMember(
  owner: UserType,
  member: UserMember["member"],
  snapshot: AnalysisSnapshot,
): Diagnostic[] {
  const { written } = snapshot;
  const { keyword, parameters = [] } = member;
  if (keyword === "init" || !parameters.some(({ defaultValue }) => defaultValue)) return [];
  for (const base of getClassHierarchy(snapshot).listBaseDeclarations(owner, member))
    for (const [index, { name, type, defaultValue }] of parameters.entries()) {
      const baseValue = base.member.parameters?.[index]?.defaultValue;
      if (!areDistinctValues(defaultValue, baseValue, type, written)) continue;
      const subject = createUserMember(owner, member).name.display;
      return [
        {
          subject,
          message: `A call through ${base.ownerName} runs ${subject} with ${name} = ${baseValue}, not ${defaultValue}: a default value comes from the type that the caller sees. Give both one default, or pass it.`,
          location: written.findLocation(owner, member),
          module: owner.module.name,
          sites: written.listCallsByName({ owner: base.ownerName, base: member.name }),
          candidates: [],
        },
      ];
    }
  return [];
}

/** The dynamic type selects a method's body, but the static type selects its default arguments. */
export const overriddenDefaultArgument: Rule = {
  name: "overridden-default-argument",
  description: "An override or witness whose default value callers do not get",
  category: "correctness",
  check: (snapshot) =>
    snapshot.written.program.modules.flatMap((module) =>
      [...module.index.listTypes()]
        .filter(
          ({ inherited, declaration }) =>
            inherited.length > 0 && declaration && declaration.keyword !== "protocol",
        )
        .flatMap((type) =>
          type.listMembers().flatMap((member) => checkMember({ module, type }, member, snapshot)),
        ),
    ),
};
