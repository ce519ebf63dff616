import { open } from "node:fs/promises";
import { basename } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { isRegularFile } from "../base/paths.ts";
import type { Frame } from "../model/profile.ts";
import type { Toolchain } from "../project/toolchain.ts";
import type { Address } from "./perf-script.ts";

/**
 * Unsets `DEBUGINFOD_URLS`, which Debian sets, so that tools do not send the build IDs of the user's programs to a
 * server.
 */
export const OFFLINE_ENV = { DEBUGINFOD_URLS: undefined };

/** Matches system libraries, which contain no user code and may differ from the files that were recorded. */
const SYSTEM_LIBRARY = /^\/(?:usr\/)?lib(?:64)?\/|\/lib\/swift(?:_static)?\/|^\[/;

interface SymbolizerFrame {
  FunctionName: string;
  FileName: string;
  Line: number;
  Column: number;
  StartFileName: string;
  StartLine: number;
}

const ELF_HEADERS_SIZE = 4096;
const LOADED_SEGMENT = 1;

/**
 * Returns a function from a file offset to the virtual address that line tables use, or undefined unless `path` is
 * a 64-bit little-endian ELF file.
 */
async function createAddressMapper(path: string): Promise<((offset: number) => number) | undefined> {
  const file = await open(path);
  const { buffer: header } = await file
    .read(Buffer.alloc(ELF_HEADERS_SIZE), 0, ELF_HEADERS_SIZE, 0)
    .finally(() => file.close());
  if (header.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return undefined;
  const readUint64 = (position: number): number => Number(header.readBigUInt64LE(position));
  const segments = Array.from(
    { length: header.readUInt16LE(56) },
    (_, index) => readUint64(32) + index * header.readUInt16LE(54),
  )
    .filter(
      (position) => position + 24 <= ELF_HEADERS_SIZE && header.readUInt32LE(position) === LOADED_SEGMENT,
    )
    .map((position) => ({ start: readUint64(position + 8), address: readUint64(position + 16) }));
  return (offset) => {
    const { start = 0, address = 0 } = segments.findLast((segment) => segment.start <= offset) ?? {};
    return Math.max(0, offset - start + address);
  };
}

/** Returns, for each of `offsets`, the functions inlined there, innermost first, then the containing function. */
async function symbolizeOffsets(
  path: string,
  offsets: number[],
  tools: Toolchain,
): Promise<SymbolizerFrame[][]> {
  const getAddress =
    !SYSTEM_LIBRARY.test(path) && isRegularFile(path) ? await createAddressMapper(path) : undefined;
  if (!getAddress) return [];
  const input = offsets.map((offset) => `0x${getAddress(offset).toString(16)}\n`).join("");
  const result = await tools.runTool(
    "llvm-symbolizer",
    [`--obj=${path}`, "--output-style=JSON", "--no-demangle"],
    { input, env: OFFLINE_ENV },
  );
  if (!result.succeeded)
    throw new SilDispatchError(`llvm-symbolizer could not read ${path}.\n${result.stderr}`);
  return result.stdout
    .split("\n")
    .map((line) => (JSON.parse(line) as { Symbol?: SymbolizerFrame[] }).Symbol ?? []);
}

/** The distances in bytes before a call at which its source position is searched. */
const PROBE_DISTANCES = Array.from({ length: 16 }, (_, index) => 8 * (index + 1));

/**
 * Sets `precedingLocation` on the innermost frame of each call in `addresses` that has line 0, which the compiler
 * gives to many of its calls of the runtime.
 */
async function addPrecedingLocations(path: string, addresses: Address[], tools: Toolchain): Promise<void> {
  const calls = addresses.flatMap(({ isCall, offset, frames = [] }) =>
    isCall && frames[0]?.line === 0 && frames[0].functionStart
      ? { offset, depth: frames.length, frame: frames[0] }
      : [],
  );
  if (calls.length === 0) return;
  const offsets = calls.flatMap(({ offset }) => PROBE_DISTANCES.map((distance) => offset - distance));
  const probes = await symbolizeOffsets(path, offsets, tools);
  for (const [index, { depth, frame }] of calls.entries()) {
    const { file, line } = frame.functionStart ?? {};
    const match = probes
      .slice(index * PROBE_DISTANCES.length, (index + 1) * PROBE_DISTANCES.length)
      .map((lines) => lines.at(-depth))
      .find((probe) => probe?.Line && probe.StartFileName === file && probe.StartLine === line);
    frame.precedingLocation = match && { file: match.FileName, line: match.Line, column: match.Column };
  }
}

/** Sets `frames` on each of `addresses`, with at most two calls of llvm-symbolizer per binary. */
export async function symbolize(addresses: Address[], tools: Toolchain): Promise<void> {
  for (const [path, group] of Map.groupBy(addresses, (address) => address.path)) {
    const framesByOffset = await symbolizeOffsets(
      path,
      group.map(({ offset }) => offset),
      tools,
    );
    const library = basename(path);
    for (const [index, address] of group.entries()) {
      const lines = framesByOffset[index]?.length ? framesByOffset[index] : [undefined];
      address.frames = lines.reduceRight<Frame[]>((outer, line) => {
        // Prefer perf's symbol for the containing function: line tables have its name from before it was merged or
        // split.
        const symbol = (outer.length === 0 && address.symbol) || line?.FunctionName || undefined;
        const location = {
          file: line?.FileName,
          line: line?.Line ?? 0,
          column: line?.Column ?? 0,
          functionStart: line?.StartLine ? { file: line.StartFileName, line: line.StartLine } : undefined,
        };
        return [{ name: symbol, symbol, library, ...location, inlinedInto: outer[0] }, ...outer];
      }, []);
    }
    await addPrecedingLocations(path, group, tools);
  }
  const frames = addresses.flatMap((address) => address.frames ?? []);
  const symbols = [...new Set(frames.flatMap(({ symbol }) => symbol ?? []))];
  const swiftSymbols = symbols.filter((symbol) => symbol.startsWith("$"));
  const [names, signatures, cxxNames] = await Promise.all([
    tools.demangleSwift(swiftSymbols),
    tools.demangleSwift(swiftSymbols, "--compact"),
    tools.demangleCxx(symbols.filter((symbol) => symbol.startsWith("_Z"))),
  ]);
  if (!names)
    throw new SilDispatchError(
      "A profile from perf needs swift-demangle, which comes with Swift and was not found.",
    );
  for (const frame of frames) {
    const { symbol = "" } = frame;
    frame.name = names.get(symbol) ?? cxxNames?.get(symbol) ?? frame.name;
    frame.signature = signatures?.get(symbol);
  }
}
