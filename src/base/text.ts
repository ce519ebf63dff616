import { createReadStream } from "node:fs";
import { addAbortSignal, pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { wrapFileError, SilDispatchError } from "./errors.ts";

export const STANDARD_INPUT = "-";

/**
 * Maximum length of an input line. Real lines reach tens of thousands of characters, or more with a large
 * string literal.
 */
const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Matches the prefix that a CI log (a timestamp) or a Markdown block quote adds to each line. */
export const LOG_PREFIX = /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?|(?:> ?)+)/;

export function getInputName(path: string): string {
  return path === STANDARD_INPUT ? "standard input" : path;
}

/**
 * Bytes decoded at a time. Small chunks decode to strings that V8 collects cheaply; larger reads reduce I/O
 * waits.
 */
const DECODE_CHUNK_SIZE = 62_000;
const READ_SIZE = 4 * DECODE_CHUNK_SIZE;

async function* splitBuffers(buffers: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const buffer of buffers)
    for (let start = 0; start < buffer.length; start += DECODE_CHUNK_SIZE)
      yield buffer.subarray(start, start + DECODE_CHUNK_SIZE);
}

async function* decodeFile(path: string, signal?: AbortSignal): AsyncGenerator<string> {
  const bytes =
    path === STANDARD_INPUT ? process.stdin : createReadStream(path, { highWaterMark: READ_SIZE });
  if (signal) addAbortSignal(signal, bytes);
  try {
    yield* pipeline(
      bytes,
      splitBuffers,
      new DecodeStream({ transportLayerEncodingLabel: "utf-8" }),
      () => {},
    );
  } catch (error) {
    throw wrapFileError("read", getInputName(path), error);
  }
}

/**
 * The first chunk of standard input, read to detect its format, and the remaining chunks. Saved for
 * `readText`, because standard input can be read only once.
 */
let peeked: Promise<{ head: string; rest: AsyncGenerator<string> }> | undefined;

export async function peekStandardInput(signal: AbortSignal | undefined): Promise<string> {
  const readFirstChunk = (rest: AsyncGenerator<string>): NonNullable<typeof peeked> =>
    rest.next().then((first) => ({ head: first.done ? "" : first.value, rest }));
  return (await (peeked ??= readFirstChunk(decodeFile(STANDARD_INPUT, signal)))).head;
}

/**
 * Yields the file at `path` as chunks of text, decoded as UTF-8 unless a byte order mark specifies another
 * encoding.
 */
export async function* readText(path: string, signal?: AbortSignal): AsyncGenerator<string> {
  const peekedInput = path === STANDARD_INPUT ? await peeked : undefined;
  if (peekedInput) yield peekedInput.head;
  yield* peekedInput?.rest ?? decodeFile(path, signal);
}

/** Returns the text of the file at `path`, and stops after the chunk that reaches `limit` characters. */
export async function readUpTo(path: string, limit = Infinity): Promise<string> {
  let text = "";
  for await (const chunk of readText(path)) {
    text += chunk;
    if (text.length >= limit) break;
  }
  return text;
}

/**
 * Receives the line `text.slice(start, end)`, without its terminator. Offsets are passed because most lines
 * need no substring.
 */
export type LineHandler = (text: string, start: number, end: number, lineNumber: number) => void;

const CARRIAGE_RETURN = 0x0d;

export async function forEachLine(
  chunks: AsyncIterable<string> | Iterable<string>,
  name: string,
  onLine: LineHandler,
): Promise<void> {
  let partialLine = "";
  let lineNumber = 0;
  /**
   * Calls `onLine` for each complete line from `startOffset`, and returns the text after the last line feed.
   */
  const emitLines = (text: string, startOffset: number): string => {
    let start = startOffset;
    for (let end = text.indexOf("\n", start); end !== -1; end = text.indexOf("\n", start)) {
      onLine(
        text,
        start,
        end > start && text.charCodeAt(end - 1) === CARRIAGE_RETURN ? end - 1 : end,
        ++lineNumber,
      );
      start = end + 1;
    }
    return text.slice(start);
  };
  for await (const chunk of chunks) {
    const secondLineStart = chunk.indexOf("\n") + 1;
    if (secondLineStart > 0) emitLines(partialLine + chunk.slice(0, secondLineStart), 0);
    partialLine = secondLineStart > 0 ? emitLines(chunk, secondLineStart) : partialLine + chunk;
    if (partialLine.length > MAX_LINE_LENGTH) {
      throw new SilDispatchError(
        `${name}:${lineNumber + 1}: the line is longer than the limit of ${MAX_LINE_LENGTH / 1024 / 1024} MB.`,
      );
    }
  }
  if (partialLine) emitLines(`${partialLine}\n`, 0);
}

/**
 * Returns an error message if `head`, the start of a source file, has only CR line endings. The compiler
 * counts only line feeds, so it would report every call in such a file on line 1.
 */
export function getLineEndingError(head: string): string | undefined {
  return /\r[^]*\r/.test(head) && !head.includes("\n")
    ? "has lines that end in a carriage return alone. Save it with LF or CRLF line ends."
    : undefined;
}
