// Compares the sites of each construct with the runtime work in the LLVM IR of the same program.
import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { getProgramPath } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const FILE = getProgramPath("Constructs");

/** Returns the body of each function that `ir` defines, by symbol. */
function indexBodies(ir: string): Map<string, string> {
  const definitions = ir.matchAll(/^define [^@]*@"?([^"(]+)"?\(.*?^\}$/gms);
  return new Map(definitions.map(([body, symbol = ""]) => [symbol, body]));
}

describe.skipIf(!hasSwift)("a construct is listed if and only if LLVM IR has its work", () => {
  /** The IR of each public top-level function, with that of the closures and library specializations that it uses. */
  const codeByFunction = new Map<string, string>();
  let report: Awaited<ReturnType<typeof analyze>>;

  beforeAll(async () => {
    report = await analyze([FILE], { flags: ["-O", "-wmo"] });
    const flags = ["-O", "-wmo", "-parse-as-library", "-module-name", "Z", "-emit-ir"];
    const bodies = indexBodies(
      execFileSync("swiftc", [...flags, FILE], { encoding: "utf8", maxBuffer: 2 ** 28 }),
    );
    const getFunctionName = (symbol: string): string | undefined => {
      const [prefix = "", length] = /^\$s1Z(\d+)(?=[a-z])/.exec(symbol) ?? [];
      return symbol.endsWith("F")
        ? symbol.slice(prefix.length, prefix.length + Number(length)) || undefined
        : undefined;
    };
    for (const [symbol, body] of bodies) {
      const name = getFunctionName(symbol);
      if (name === undefined) continue;
      const reached = new Set([body]);
      for (const text of reached)
        for (const [, callee = ""] of text.matchAll(/@"([^"]+)"/g))
          if (getFunctionName(callee) === undefined) reached.add(bodies.get(callee) ?? "");
      codeByFunction.set(name, [...reached].join("\n"));
    }
  });

  const WORK_TESTS: Record<string, (code: string) => boolean> = {
    "key-path": (code) => /@swift_(?:get|set|modify)At\w*KeyPath\(/.test(code),
    // A box's method is called through a dispatch thunk. The children of a Mirror are an AnyCollection too.
    erasure: (code) => /@"\$ss\d\d_Any\w+Box\w+Tj"/.test(code) && !code.includes("$ss6MirrorV"),
    reflection: (code) =>
      /@"\$(?:ss6MirrorV(?:10reflecting|8children)|sSS10(?:describing|reflecting)SSx_tclufC|ss4dump_)/.test(
        code,
      ),
    conversion: (code) => /@"\$ss\d\d_(?:arrayForce|dictionaryUp|setUp)Cast/.test(code),
    box: (code) => code.includes("@swift_allocError("),
  };
  /** The functions whose work belongs to a statement that is not an overhead: `as!`, `throw` or `try`. */
  const EXCLUDED_FUNCTIONS = new Set(["forceCast", "throwError", "throwFailure"]);

  test.for(Object.entries(WORK_TESTS))("%s", ([kind, hasWork]) => {
    const expected = [...codeByFunction]
      .filter(([name, code]) => hasWork(code) && !EXCLUDED_FUNCTIONS.has(name))
      .map(([name]) => name);
    const listed = (report.overheads ?? [])
      .filter((site) => site.kind === kind)
      .flatMap(({ caller }) => /^(?:.* in )?([a-z]\w+)\(/.exec(caller)?.[1] ?? []);
    expect(expected.length).toBeGreaterThan(4);
    expect(new Set(listed)).toEqual(new Set(expected));
  });
});
