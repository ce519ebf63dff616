import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listAdvice } from "./advice-messages.ts";
import { runExample } from "./example.ts";
import { proveCandidates } from "./prove-candidates.ts";

describe.skipIf(!hasSwift)("error-box", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("error-box");
    expect(actual).toEqual(expected);
  });

  test("advises a stored value only for a constant error, and omits a throw", async () => {
    const source = `
public enum Failure: Error { case closed, code(Int), thrown }
public struct Timeout: Error {}
public struct Overflow: Error { var size: Int }
public func failAll(_ fail: (any Error) -> Void, _ codes: [Int]) throws {
  for code in codes {
    fail(Failure.closed)
    fail(Failure.code(code))
    fail(Timeout())
    fail(Overflow(size: code))
    if code < 0 { throw Failure.thrown }
  }
}`;
    expect(await listAdvice("error-box", source)).toEqual({
      "Failure.closed": { message: expect.stringContaining("any Error = Failure.closed`"), siteCount: 1 },
      "Timeout()": { message: expect.stringContaining("any Error = Timeout()`"), siteCount: 1 },
      "Failure.code": { message: expect.stringContaining("Keep the type Failure"), siteCount: 1 },
      Overflow: { message: expect.stringContaining("Keep the type Overflow"), siteCount: 1 },
    });
  });

  test("stores an error that is built from literals and has no identity", async () => {
    const source = `
public enum Failure: Error {
  case closed, code(Int), other(Int)
}
public struct Timeout: Error {}
public struct Noisy: Error { init() { print("created") } }
public final class Token: Sendable {}
public struct Tagged: Error { let token = Token() }
public func failAll(_ fail: (any Error) -> Void, _ codes: [Int]) {
  for code in codes {
    fail(Failure.closed)
    fail(Failure.code(7))
    fail(Failure.other(code))
    fail(Timeout())
    fail(Noisy())
    fail(Tagged())
  }
}`;
    expect(await proveCandidates("error-box", source)).toEqual({
      "Failure.closed": ["static let boxedClosed: any Error = Failure.closed", "fail(Failure.boxedClosed)"],
      "Failure.code": ["static let boxedCode: any Error = Failure.code(7)", "fail(Failure.boxedCode)"],
      "Failure.other": "no candidate",
      "Timeout()": [
        "public struct Timeout: Error { static let boxedError: any Error = Timeout()}",
        "fail(Timeout.boxedError)",
      ],
      "Noisy()": expect.stringContaining("may change what the program does"),
      Tagged: expect.stringContaining("may change what the program does"),
    });
  });
});
