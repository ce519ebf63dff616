import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import swift from "refractor/swift";

refractor.register(swift);
refractor.register(cpp);

type Node = ReturnType<typeof refractor.highlight>["children"][number];

/** Maps each Prism token type to the one-letter code in its CSS class, such as `k` in `t-k`. */
const TOKEN_CODES: Record<string, string | undefined> = {
  comment: "c",
  string: "s",
  char: "s",
  interpolation: "p",
  keyword: "k",
  attribute: "k",
  directive: "k",
  "other-directive": "k",
  literal: "k",
  number: "n",
  boolean: "n",
  nil: "n",
  "class-name": "t",
};

/**
 * Returns each line's syntax tokens, run-length encoded as pairs of a length and a token code, such as
 * `4k1p5t`.
 */
export function encodeTokens(lines: string[], path: string): string[] {
  const runs: [number, string][][] = [[]];
  function addNode(node: Node, inheritedCode: string): void {
    if (node.type === "element") {
      const names = (node.properties["className"] ?? []) as string[];
      for (const child of node.children) addNode(child, TOKEN_CODES[names[1] ?? ""] ?? inheritedCode);
    } else if (node.type === "text")
      for (const [index, { length }] of node.value.split("\n").entries()) {
        if (index > 0) runs.push([]);
        const line = runs.at(-1) ?? [];
        const last = line.at(-1);
        if (last?.[1] === inheritedCode) last[0] += length;
        else line.push([length, inheritedCode]);
      }
  }
  for (const node of refractor.highlight(lines.join("\n"), path.endsWith(".swift") ? "swift" : "cpp")
    .children)
    addNode(node, "p");
  return runs.map((line) => line.flat().join(""));
}
