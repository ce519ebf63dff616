import type { GateResult } from "../../model/results.ts";
import { createCheckView } from "../views/check.ts";
import type { RenderOptions } from "../options.ts";
import { escapeUnprintable } from "../plain-text.ts";
import { wrapWithIndent } from "./columns.ts";
import { renderFooter, renderHeadline, renderWarnings, renderSections } from "./common.ts";

export function* renderCheckText(result: GateResult, options: RenderOptions): Generator<string> {
  const { style, width } = options;
  const view = createCheckView(result);
  yield* renderHeadline(result.builds, options);
  for (const line of view.context.slice(1))
    yield* wrapWithIndent("", style.dim(escapeUnprintable(line)), width);
  yield* renderSections(view.sections, options);
  if (view.nextSteps?.length)
    yield* [
      "",
      style.bold("What to do"),
      ...view.nextSteps.flatMap((step) => wrapWithIndent("  ", step, width, 4)),
    ];
  yield* renderWarnings(view, options);
  yield* renderFooter(
    [(result.passed ? style.green : style.red).bold(escapeUnprintable(view.result))],
    undefined,
    options,
  );
}
