import { expect, test, vi } from "vitest";
import { AllCode } from "../../src/analysis/all-code.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";

function createAllCode(...texts: string[]): AllCode {
  return new AllCode(
    texts.map((text, index) => new SwiftSource(`File${index}.swift`, text)),
    new Set(),
  );
}

test.each([
  [["class Mock: Base {}"], true],
  [["class Mock<T>:\n  Kit.Base\n{}"], true],
  [["class Mock /* { */ : Base {}"], true],
  [["class Mock: // {\n  Base {}"], true],
  [["typealias Parent = Base", "class Mock: Parent {}"], true],
  [["// class Mock: Base {}"], false],
  [["class Client { let base = Base() }"], false],
])("the files %j have a subclass of Base: %s", (texts, expected) => {
  expect(createAllCode(...texts).hasSubclass("Base")).toBe(expected);
});

test("a query does not tokenize a file that only uses the name in a body", () => {
  const allCode = createAllCode("class Tests: Case { override func setUp() { Base().run() } }");
  const tokenizeSpies = allCode.sources.map((source) => vi.spyOn(source, "tokens", "get"));
  expect(allCode.hasSubclass("Base")).toBe(false);
  expect(allCode.hasUncompiledOverride("run")).toBe(false);
  expect(allCode.hasConditionalCode()).toBe(false);
  expect(tokenizeSpies[0]).not.toHaveBeenCalled();
  expect(allCode.hasUncompiledOverride("setUp")).toBe(true);
  expect(tokenizeSpies[0]).toHaveBeenCalled();
});
