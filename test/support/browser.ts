import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { runCliProcess, createDirectory } from "./cli.ts";

/**
 * Starts Chromium for a suite. Returns a function that runs the CLI with `args` and opens its HTML report
 * offline. A page error, a console message or a network request fails the test.
 */
export function setUpChromium() {
  let browser;
  beforeAll(async () => {
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  });
  afterAll(() => browser?.close());

  return async (args, options = {}, screen = {}) => {
    const file = join(createDirectory(), "report.html");
    await runCliProcess([...args, "--format", "html", "--output", file], options);
    const page = await browser.newPage({ offline: true, ...screen });
    page.setDefaultTimeout(20_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    page.on("request", (request) => request.url().startsWith("file:") || errors.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(pathToFileURL(file).href);
    const getTexts = (selector) => page.locator(selector).allTextContents();
    /** Polls the getTexts of `selector`, because navigation happens in a later task than the click. */
    const pollTexts = (selector) => expect.poll(() => getTexts(selector), { timeout: 20_000 });
    return { page, getTexts, pollTexts };
  };
}
