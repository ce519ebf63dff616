import { cpSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createDirectory } from "./cli.ts";
import { readText } from "./fixtures.ts";
import { createRecordedTools } from "./recorded-toolchain.js";

export const PROFILED_VERSIONS = readdirSync("fixtures/profiled").filter((name) => name.startsWith("swift-"));

/**
 * Creates a directory with Workload.swift, its SIL, its executable's headers and a perf.data. Fake tools replay
 * recorded output, so no compiler or perf is needed.
 */
export function createRecordedRun(version = "swift-6.0", fixtureDirectory = "fixtures/profiled") {
  const cwd = createDirectory({
    "Workload.swift": readText(`${fixtureDirectory}/Workload.swift`),
    "perf.data": "PERFILE2",
  });
  cpSync(`${fixtureDirectory}/${version}`, join(cwd, "recording"), { recursive: true });
  writeFileSync(
    join(cwd, "Workload"),
    Buffer.from(readText(join(cwd, "recording/headers.base64")), "base64"),
  );
  for (const [order, name] of ["Workload.swift", "Workload", "perf.data"].entries())
    utimesSync(join(cwd, name), 1e9 + order, 1e9 + order);
  const sil = ["recording/Workload.sil", "--swiftc", createRecordedTools(cwd, "replay")];
  return { cwd, sil, args: [...sil, "--profile", "perf.data"] };
}

const escapeXml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Returns XML in the format of `xctrace export`. A row is `[count, frames, options]`, and a frame is
 * `name` for the standard library or `name:line` for Workload.swift. A repeated element is a `ref`.
 */
export function createInstrumentsXml(
  rows,
  { program = "/Users/a/Workload/Workload", isTagged = false } = {},
) {
  const ids = new Map();
  const formatElement = (tag, key, attributes, content = () => "") => {
    if (ids.has(tag + key)) return `<${tag} ref="${ids.get(tag + key)}"/>`;
    const id = ids.size + 1;
    ids.set(tag + key, id);
    return `<${tag} id="${id}"${attributes}>${content()}</${tag}>`;
  };
  const formatBinary = (path) =>
    formatElement("binary", path, ` name="${path.split("/").at(-1)}" path="${path}"`);
  const formatFrame = (text) => {
    const [, name, line] = /^(.*?)(?::(\d+))?$/.exec(text);
    const formatPath = () => formatElement("path", "", "", () => "/Users/a/Workload/Workload.swift");
    return formatElement("frame", text, ` name="${escapeXml(name)}" addr="0x1"`, () =>
      line
        ? `${formatBinary(program)}<source line="${line}">${formatPath()}</source>`
        : formatBinary("/usr/lib/swift/libswiftCore.dylib"),
    );
  };
  const formatRow = (frames, { weight = 1e6, process = "Workload (7)", state = "Running" } = {}) => {
    const formatBacktrace = () =>
      formatElement("backtrace", frames.join(), "", () => frames.map(formatFrame).join(""));
    return [
      formatElement("process", process, ` fmt="${process}"`),
      formatElement("thread-state", state, "", () => state),
      formatElement("weight", weight, "", () => weight),
      isTagged ? formatElement("tagged-backtrace", frames.join(), "", formatBacktrace) : formatBacktrace(),
    ].join("");
  };
  const rowElements = rows.flatMap(([count, ...rest]) =>
    Array.from({ length: count }, () => `<row>${formatRow(...rest)}</row>`),
  );
  return `<?xml version="1.0"?>\n<trace-query-result><node><schema name="time-profile"/>${rowElements.join("\n")}</node></trace-query-result>\n`;
}

/** Maps `line:kind` of each site with attributed samples to its rounded percentage of all samples. */
export function getPercentagesBySite({ calls, casts, overheads }) {
  const points = {};
  for (const { location, kind, share } of [...calls, ...casts, ...overheads])
    if (share > 0)
      points[`${location.line}:${kind}`] = (points[`${location.line}:${kind}`] ?? 0) + 100 * share;
  return Object.fromEntries(Object.entries(points).map(([key, value]) => [key, Math.round(value)]));
}
