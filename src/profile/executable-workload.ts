// `--run`: an executable and its arguments.
import { split } from "shlex";
import { SilDispatchError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";
import { describePackage } from "../project/drivers/swiftpm/build-package.ts";
import { buildProduct } from "../project/drivers/swiftpm/build-product.ts";
import { buildExecutable } from "../project/executable.ts";
import type { Input } from "../project/input.ts";
import type { BuildContext } from "../project/jobs.ts";
import { getTargetModuleName } from "../project/module-name.ts";
import type { Toolchain } from "../project/toolchain.ts";
import { requirePerf } from "./perf.ts";
import type { Workload } from "./workload.ts";
import { formatRecordSteps } from "./xctrace.ts";

interface Invocation {
  name: string;
  args: string[];
}

/** Parses the value of `--run`. `text` is split by shell quoting rules, without any expansion. */
function parseInvocation(text: string): Invocation {
  let words: string[];
  try {
    words = split(text);
  } catch {
    throw new SilDispatchError("--run has a quote that is not closed, or ends in a backslash.");
  }
  const [name, ...args] = words;
  if (!name || name.startsWith("-"))
    throw new SilDispatchError('--run starts with the name of the executable, as in --run "App --size 9".');
  return { name, args };
}

async function requireSampling({ name, args }: Invocation, input: Input, tools: Toolchain): Promise<void> {
  if (process.platform === "linux") return requirePerf(tools, true);
  const directory = input.directory ?? ".";
  const steps =
    input.kind === "package"
      ? formatRecordSteps(
          [`${directory}/.build/release/${name}`, ...args],
          ["swift", "build", "-c", "release", "--package-path", directory, "--product", name],
        )
      : formatRecordSteps([`./${name}`, ...args], ["swiftc", "-O", "-wmo", "-g", ...input.paths, "-o", name]);
  throw new SilDispatchError(
    `--run needs perf, which only Linux has. On a Mac, record with Instruments:\n${steps}`,
  );
}

/** Returns the modules of the executable product `name`. Throws if the package in `root` has no such product. */
async function listProductModules(root: string, name: string, context: BuildContext): Promise<string[]> {
  const { products = [] } = await describePackage(root, context);
  const executables = products.filter(({ type }) => "executable" in type);
  const product = executables.find((candidate) => candidate.name === name);
  if (product) return product.targets.map(getTargetModuleName);
  const choices =
    executables.length > 0
      ? `Choose from ${executables
          .map((candidate) => candidate.name)
          .sort()
          .join(", ")}.`
      : "Measure a test with --test, or add an executable target that does the slow work.";
  throw new SilDispatchError(`The package has no executable ${name}. ${choices}`);
}

export async function openExecutableWorkload(
  text: string,
  input: Input,
  context: BuildContext,
): Promise<Workload> {
  const invocation = parseInvocation(text);
  if (input.kind !== "package" && input.kind !== "swift")
    throw new SilDispatchError(
      "--run builds a package, or Swift files that are one program. For anything else, record it yourself and pass --profile.",
    );
  const { name, args } = invocation;
  const root = input.kind === "package" ? getRealPath(input.directory ?? ".") : undefined;
  return {
    name,
    options: ["--run", text],
    root: {
      kind: "executable",
      modules: root === undefined ? [] : await listProductModules(root, name, context),
    },
    compilerFlags: [],
    requireSampling: (tools) => requireSampling(invocation, input, tools),
    build(outputDirectory, buildContext) {
      buildContext.onProgress?.(`Building ${name}`);
      return root === undefined
        ? buildExecutable(input, outputDirectory, buildContext)
        : buildProduct(root, { name, isTest: false }, outputDirectory, buildContext);
    },
    getCommand: async (program) => ({ args: [program, ...args] }),
    normalizeOutput: (output) => output,
  };
}
