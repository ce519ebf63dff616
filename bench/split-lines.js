// The lower bound for any SIL parser: decodes the input file as UTF-8 and splits it into lines.
import { createReadStream } from "node:fs";

let lineCount = 0;
let partialLine = "";
for await (const chunk of createReadStream(process.argv[2], "utf8")) {
  const parts = (partialLine + chunk).split("\n");
  partialLine = parts.pop();
  lineCount += parts.length;
}
console.log(lineCount);
