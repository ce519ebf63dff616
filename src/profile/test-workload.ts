// `--test`: the tests of a package that match a filter.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";
import { describePackage } from "../project/drivers/swiftpm/build-package.ts";
import { buildProduct } from "../project/drivers/swiftpm/build-product.ts";
import type { Manifest } from "../project/drivers/swiftpm/manifest.ts";
import type { Input } from "../project/input.ts";
import type { BuildContext } from "../project/jobs.ts";
import { maskLiterals } from "../source/swift-source.ts";
import { requirePerf } from "./perf.ts";
import { createTestCommand, listTests, normalizeTestOutput, parseFilter } from "./test-runner.ts";
import type { Workload } from "./workload.ts";

function hasTestableImport({ targets }: Manifest, root: string): boolean {
  return targets
    .flatMap(({ path, sources }) => sources.map((source) => resolve(root, path, source)))
    .filter((file) => file.endsWith(".swift"))
    .some((file) => {
      const text = readFileSync(file, "utf8");
      return text.includes("@testable") && maskLiterals(text).includes("@testable");
    });
}

export async function openTestWorkload(
  filter: string,
  input: Input,
  context: BuildContext,
): Promise<Workload> {
  if (input.kind !== "package")
    throw new SilDispatchError(
      "--test runs the tests of a Swift package, so the input must be a directory with a Package.swift. " +
        (input.kind === "swift"
          ? "For Swift files that are one program, use --run."
          : "For anything else, record the tests yourself and pass --profile."),
    );
  const pattern = parseFilter(filter);
  const root = getRealPath(input.directory ?? ".");
  const manifest = await describePackage(root, context);
  if (!manifest.targets.some(({ type }) => type === "test"))
    throw new SilDispatchError("The package has no test target. To measure an executable, use --run.");
  const compilerFlags = hasTestableImport(manifest, root) ? ["-enable-testing"] : [];
  const product = `${manifest.name}PackageTests`;
  // Every build runs the tests of the first, so that a fix cannot gain time by hiding one.
  let tests: ReturnType<typeof listTests> | undefined;
  return {
    name: "the test run",
    options: ["--test", filter],
    root: { kind: "tests" },
    compilerFlags,
    async requireSampling(tools) {
      if (process.platform === "linux") return requirePerf(tools, true);
      throw new SilDispatchError(
        "--test needs perf, which only Linux has. On a Mac, profile the test with Instruments, and pass its export to --profile.",
      );
    },
    build(outputDirectory, buildContext) {
      buildContext.onProgress?.("Building the tests");
      const flags = [...(buildContext.flags ?? []), ...compilerFlags];
      return buildProduct(root, { name: product, isTest: true }, outputDirectory, { ...buildContext, flags });
    },
    async getCommand(program, runContext) {
      tests ??= listTests(program, root, runContext);
      return { args: createTestCommand(program, await tests, filter, pattern), cwd: root };
    },
    normalizeOutput: normalizeTestOutput,
  };
}
