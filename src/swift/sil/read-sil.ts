import { NestingLimitError } from "../../../grammar/limits.ts";
import { SilDispatchError } from "../../base/errors.ts";
import { forEachLine } from "../../base/text.ts";
import { getUnreadableReason, getNotSilReason } from "./not-sil.ts";
import { SilReader, type SilVisitor } from "./reader.ts";

const HEAD_LENGTH = 4096;

/** Streams the SIL text in `chunks` to `visitor`. `name` identifies the input in error messages. */
export async function readSil(
  chunks: AsyncIterable<string> | Iterable<string>,
  name: string,
  visitor: SilVisitor,
): Promise<void> {
  let head = "";
  async function* validateChunks(): AsyncGenerator<string> {
    for await (const chunk of chunks) {
      if (head.length < HEAD_LENGTH) {
        head += chunk.slice(0, HEAD_LENGTH);
        const reason = getUnreadableReason(head);
        if (reason) throw new SilDispatchError(`${name} ${reason}`);
      }
      yield chunk;
    }
  }

  const reader = new SilReader(visitor);
  let lastLine = 0;
  try {
    await forEachLine(validateChunks(), name, (text, start, end, lineNumber) =>
      reader.read(text, start, end, (lastLine = lineNumber)),
    );
    reader.end(lastLine);
  } catch (error) {
    if (!(error instanceof NestingLimitError)) throw error;
    throw new SilDispatchError(
      `${name}: at or above line ${lastLine}, ${error.message}, which is past the limit.`,
    );
  }
  if (!reader.hasFoundSil) throw new SilDispatchError(`${name} ${getNotSilReason(head)}`);
}
