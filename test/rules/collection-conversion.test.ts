import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listAdvice } from "./advice-messages.ts";
import { applyFixes } from "./edited-program.ts";
import { runExample } from "./example.ts";

describe.skipIf(!hasSwift)("collection-conversion", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("collection-conversion");
    expect(actual).toEqual(expected);
  });

  test("groups the conversions for one parameter, and omits a single conversion", async () => {
    const source = `
public protocol Shape {}
public struct Square: Shape { var side: Int }
public struct Circle: Shape { var radius: Int }
public class Canvas { public func draw(_ scale: Int, layer shapes: [any Shape]) { print(shapes) } }
public func drawSquares(_ canvas: Canvas, _ rows: [[Square]]) { for row in rows { canvas.draw(max(1, 2), layer: row) } }
public func drawCircles(_ canvas: Canvas, _ rows: [[Circle]]) { for row in rows { canvas.draw(1, layer: row) } }
public func convertOnce(_ squares: [Square]) -> [any Shape] { squares }`;
    expect(await listAdvice("collection-conversion", source)).toEqual({
      "Canvas.draw(_:layer:)": {
        message: expect.stringContaining("[Square] and [Circle], so make the parameter shapes"),
        siteCount: 2,
      },
    });
  });

  test("changes the type of a parameter, a result and a local constant", async () => {
    const { text, output, originalOutput } = await applyFixes("collection-conversion", "Conversions");
    expect(output).toBe(originalOutput);
    for (const expected of [
      "layer shapes: [Square])",
      "init(_ shapes: [String: Square])",
      "  _ shapes: [some Shape],\n",
      "-> [Square] { return squares }",
      "let shapes = row\n",
    ])
      expect(text).toContain(expected);
  });
});
