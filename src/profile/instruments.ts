// Parses the XML of `xctrace export`, in which any element can be a `ref` to the `id` of an earlier element.
import { SaxesParser } from "saxes";
import { SilDispatchError } from "../base/errors.ts";
import { detachString } from "../base/string-pool.ts";
import type { Frame } from "../model/profile.ts";
import type { Attribution } from "./attribution.ts";
import type { ProfileBuilder } from "./profile-builder.ts";
import { formatExportCommand } from "./xctrace.ts";

/** The values parsed from an element and its children. */
interface ElementContent {
  text?: string;
  path?: string;
  binary?: { library: string; path: string };
  source?: { file: string | undefined; line: number };
  frames?: Frame[];
  attribution?: Attribution;
  weight?: number;
  /** `time` and `period` are in seconds. `period` is undefined if the weight counts cycles. */
  time?: number;
  period?: number;
  process?: string;
  state?: string;
}

interface Element extends ElementContent {
  attributes: Record<string, string | undefined>;
}

/**
 * Parses the rows of a time profile. Each stack is attributed immediately, so only the attribution is stored for
 * later `ref`s.
 */
class RowParser {
  readonly programs = new Set<string>();
  private readonly frames = new Map<string, ElementContent>();
  private readonly stacks = new Map<Attribution, ElementContent>();
  private readonly builder: ProfileBuilder;

  constructor(builder: ProfileBuilder) {
    this.builder = builder;
  }

  /** Returns the values that `element` contributes to its parent, or undefined if it contributes none. */
  parseElement(tag: string, element: Element): ElementContent | undefined {
    const { attributes, text = "" } = element;
    switch (tag) {
      case "path":
        return { path: detachString(text) };
      case "binary":
        return {
          binary: {
            library: detachString(attributes["name"] ?? ""),
            path: detachString(attributes["path"] ?? ""),
          },
        };
      case "source":
        return { source: { file: element.path, line: Number(attributes["line"]) || 0 } };
      case "frame":
        return this.parseFrame(element);
      case "backtrace":
      case "tagged-backtrace": {
        const attribution = element.frames
          ? this.builder.attributeStack(element.frames)
          : element.attribution;
        return attribution && this.stacks.getOrInsertComputed(attribution, () => ({ attribution }));
      }
      case "sample-time":
        return text === "" ? undefined : { time: Number(text) / 1e9 };
      case "weight":
        return { weight: Number(text), period: Number(text) / 1e9 };
      case "cycle-weight":
        return { weight: Number(text) };
      case "process":
        return { process: detachString(attributes["fmt"] ?? attributes["id"] ?? "") };
      case "thread-state":
        return { state: detachString(text) };
      case "row": {
        const { attribution, process = "", weight = 1, state = "Running", time, period } = element;
        if (state === "Running") this.builder.timeline.addSample(time, period);
        else if (time !== undefined) this.builder.timeline.advanceTo(time);
        if (attribution && state === "Running" && weight > 0)
          this.builder.addSample(attribution, process, weight);
        return undefined;
      }
      default:
        return undefined;
    }
  }

  private parseFrame({ attributes: { name = "0x" }, binary, source }: Element): ElementContent {
    const { library = "", path = "" } = binary ?? {};
    const { file, line = 0 } = source ?? {};
    if (file?.endsWith(".swift")) this.programs.add(path);
    const functionName = name.startsWith("0x") ? undefined : name;
    return this.frames.getOrInsertComputed(
      detachString([functionName, library, file, line].join("\0")),
      () => ({
        frames: [{ name: functionName && detachString(functionName), library, file, line, column: 0 }],
      }),
    );
  }
}

/**
 * Adds the samples in `chunks` to `builder`, and returns the paths of the binaries that have Swift line
 * information.
 */
export async function readInstruments(
  chunks: AsyncIterable<string>,
  name: string,
  builder: ProfileBuilder,
): Promise<string[]> {
  const rowParser = new RowParser(builder);
  const contentsById: (ElementContent | undefined)[] = [];
  const openElements: Element[] = [];
  const parser = new SaxesParser();
  let hasWeights = false;
  // Rows are in time order, so only the latest timestamp can be referenced. Storing all would grow with the rows.
  let latestTimeId: number | undefined;
  parser.on("error", ({ message }) => {
    throw new SilDispatchError(`${name} is not whole XML: ${message} Export it again.`);
  });
  parser.on("opentag", ({ attributes }) => openElements.push({ attributes }));
  parser.on("text", (text) => {
    const element = openElements.at(-1);
    if (element) element.text = text.trim();
  });
  parser.on("closetag", ({ name: tag }) => {
    const element = openElements.pop();
    const parent = openElements.at(-1);
    if (!element || !parent) return;
    const { id, ref } = element.attributes;
    const content = ref === undefined ? rowParser.parseElement(tag, element) : contentsById[Number(ref)];
    if (!content) return;
    if (id !== undefined && content.time !== undefined) {
      if (latestTimeId !== undefined) contentsById[latestTimeId] = undefined;
      latestTimeId = Number(id);
    }
    if (id !== undefined) contentsById[Number(id)] = content;
    hasWeights ||= content.weight !== undefined;
    if (content.frames) (parent.frames ??= []).push(...content.frames);
    else Object.assign(parent, content);
  });
  for await (const chunk of chunks) parser.write(chunk);
  parser.close();
  if (!hasWeights)
    throw new SilDispatchError(
      `${name} has no time profile. Export that table:\n  ${formatExportCommand("App.trace")}`,
    );
  return [...rowParser.programs];
}
