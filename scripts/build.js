import { rm } from "node:fs/promises";
import { build } from "esbuild";

const NODE_OPTIONS = { bundle: true, platform: "node", target: "node26", format: "esm", splitting: true };
const BUNDLE_OPTIONS = {
  ...NODE_OPTIONS,
  outdir: "dist/cli",
  minify: true,
  // The CommonJS dependencies use `__filename` and `require`, which an ES module lacks.
  define: { __filename: "import.meta.filename" },
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // The CLI is bundled with its dependencies, which makes startup several times faster. Each dynamic import is a chunk.
  build({ ...BUNDLE_OPTIONS, entryPoints: ["src/cli/main.ts"] }),
  // The worker is a single file, because its hash is the version of the cached summaries.
  build({ ...BUNDLE_OPTIONS, entryPoints: ["src/swift/scan-worker.ts"], splitting: false }),
  build({ ...NODE_OPTIONS, entryPoints: ["src/index.ts"], outdir: "dist/library", packages: "external" }),
  build({
    entryPoints: ["src/render/html/page/main.ts"],
    outfile: "dist/page.js",
    bundle: true,
    minify: true,
  }),
]);
