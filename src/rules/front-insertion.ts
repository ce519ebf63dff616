import { getLineKey } from "../model/location.ts";
import { HOT_SAMPLE_FRACTION, type Hotspot } from "../model/profile.ts";
import type { CallSite } from "../model/site.ts";
import { findFrontInsertion, reverseFrontInsertions } from "../source/front-insertions.ts";
import type { Rule } from "./rule.ts";
import { createUnsafeFix } from "./support/fix.ts";

const EXPOSES =
  "The array is in reverse order during the loop, where only a closure or a defer could see that.";

const INSERTING_FUNCTIONS = new Set(["Array.insert(_:at:)", "Array.replaceSubrange(_:with:)"]);

/** Code that was specialized in another module has no lines, so it is matched by its function and its callee. */
function isHotspotOf(call: CallSite, { location, caller, callee }: Hotspot): boolean {
  if (location) return getLineKey(location) === getLineKey(call.location);
  return caller === call.sourceFunction.name.display && INSERTING_FUNCTIONS.has(callee ?? "");
}

/** Once a generic algorithm is specialized, moving the elements of an array is often what remains of its time. */
export const frontInsertion: Rule = {
  name: "front-insertion",
  description: "A hot insertion at the front of an array",
  category: "performance",
  check({ written, profile }) {
    const { libraries = [], ownCode = [] } = profile?.categoryLines ?? {};
    const hotspots = [...libraries, ...ownCode];
    return written.listCallsByName({ owner: "Array", base: "insert" }).flatMap((call) => {
      const sampleFraction = hotspots.reduce(
        (sum, hotspot) => sum + (isHotspotOf(call, hotspot) ? hotspot.share : 0),
        0,
      );
      const location = sampleFraction >= HOT_SAMPLE_FRACTION ? call.location : null;
      const source = location && written.program.sources.get(location.file);
      const index = source ? findFrontInsertion(source, location.line) : undefined;
      if (!source || index === undefined) return [];
      const [name, subject] = [source.tokens.getText(index), call.sourceFunction.name.display];
      const edits = reverseFrontInsertions(source, index);
      return {
        subject,
        message: `${subject} inserts at the front of ${name}, which moves every element each time. Append, and reverse the array once at the end.`,
        location: call.location,
        module: call.sourceFunction.module,
        sites: [call],
        sampleFraction,
        candidates: edits
          ? [createUnsafeFix(`Append to ${name}, and reverse it after the loop`, EXPOSES, edits)]
          : [],
      };
    });
  },
};
