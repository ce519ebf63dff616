import type { Rule } from "./rule.ts";
import { createSiteDiagnostic } from "./support/site-diagnostic.ts";

export const largeExistential: Rule = {
  name: "large-existential",
  description: "A value that is boxed on the heap in a loop",
  category: "performance",
  check: ({ written, optimized, loops }) =>
    (optimized?.overheads ?? []).flatMap((box) => {
      const loop = box.cause === "too-large" && !box.exemption ? loops.describeEnclosingLoop(box) : undefined;
      if (loop === undefined) return [];
      const subject = box.subject.display;
      // Only the user's own struct can be declared differently.
      const userType = written.findUserType(subject, box.sourceFunction.module)?.type;
      const edit = subject.startsWith("Optional<")
        ? `Unwrap it before the conversion, or keep it as ${subject}.`
        : userType?.declaration?.keyword === "struct"
          ? `Keep it as ${subject} or a generic parameter, use an enum of the types that it can be, make ${userType.name} a final class, or bring it down to three words.`
          : `Keep it as ${subject} or a generic parameter, or use an enum of the types that it can be.`;
      return createSiteDiagnostic(box, subject, `On each pass of ${loop}, this value ${box.reason}. ${edit}`);
    }),
};
