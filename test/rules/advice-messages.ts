import { join } from "node:path";
import { advise } from "../../src/index.ts";
import type { AdviceRule } from "../../src/model/kinds.ts";
import { createDirectory } from "../support/cli.ts";

/** Returns the message and the site count of each piece of advice that `rule` gives for `source`, by subject. */
export async function listAdvice(
  rule: AdviceRule,
  source: string,
): Promise<Record<string, { message: string; siteCount: number }>> {
  const { advice } = await advise([join(createDirectory({ "Example.swift": source }), "Example.swift")]);
  return Object.fromEntries(
    advice
      .filter((suggestion) => suggestion.rule === rule)
      .map(({ subject, message, sites }) => [subject, { message, siteCount: sites.length }]),
  );
}
