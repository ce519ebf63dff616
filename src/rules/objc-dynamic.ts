import { hasModifier } from "../analysis/access.ts";
import { groupMessageSendsByMember } from "../analysis/callee-groups.ts";
import type { Rule } from "./rule.ts";

export const objcDynamic: Rule = {
  name: "objc-dynamic",
  description: "A message send to the module's own method",
  category: "performance",
  check: (snapshot) =>
    groupMessageSendsByMember(snapshot).flatMap(({ owner, member, displayName: subject, calls }) => {
      // An override of an Objective-C method and a Core Data property always need a message send.
      if (hasModifier(member, "override", "@NSManaged")) return [];
      const change = member.extension ? "Move it into the class's body, or make it final" : "Remove dynamic";
      return {
        subject,
        message: `${subject} is called by an Objective-C message. ${change}, unless key-value observing or swizzling needs it.`,
        location: snapshot.written.findSilLocation(owner, member) ?? calls[0].location,
        module: owner.module.name,
        sites: calls,
        candidates: [],
      };
    }),
};
