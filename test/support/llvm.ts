/** Returns the text of each `call` instruction in `ir`, grouped by the source line of its debug location. */
export function groupCallsByLine(ir) {
  const lineById = new Map(
    [...ir.matchAll(/^!(\d+) = (?:distinct )?!DILocation\(line: (\d+)/gm)].map(([, id, line]) => [
      id,
      Number(line),
    ]),
  );
  const calls = new Map();
  for (const [text, id] of ir.matchAll(/\bcall .*!dbg !(\d+)/g))
    calls.set(lineById.get(id), [...(calls.get(lineById.get(id)) ?? []), text]);
  return calls;
}
