import type { ReportView } from "./views/report-view.ts";
import type { Renderer } from "./options.ts";

// The renderers are imported lazily to reduce the startup time of a text report.
const RENDERER_LOADERS: Record<string, () => Promise<Renderer<ReportView>>> = {
  sarif: async () => (await import("./sarif.ts")).renderSarif,
  github: async () => (await import("./annotations.ts")).renderGithub,
  xcode: async () => (await import("./annotations.ts")).renderXcode,
  markdown: async () => (await import("./markdown.ts")).renderMarkdown,
  html: async () => (await import("./html/html.ts")).renderHtml,
};

/** Returns the `ReportView` renderers by format name, adapted to take a `Result` through `createView`. */
export function createSharedRenderers<Result>(
  createView: (result: Result) => ReportView,
): Record<string, Renderer<Result>> {
  return Object.fromEntries(
    Object.entries(RENDERER_LOADERS).map(([name, load]) => [
      name,
      async (result, options) => (await load())(createView(result), options),
    ]),
  );
}
