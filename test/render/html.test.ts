import { describe, expect, test } from "vitest";
import { setUpChromium } from "../support/browser.ts";
import { getCliJson, createDirectory } from "../support/cli.ts";
import { wrapInFunction, getRecordedPath } from "../support/fixtures.ts";
import { createLargeInput } from "../support/large-input.ts";
import {
  createInputWithSites,
  MARKUP_FILE,
  MARKUP_LINE,
  createMarkupInput,
} from "../support/markup-input.ts";
import { createRecordedRun } from "../support/profiles.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const KENNEL = [getRecordedPath("Kennel")];
const COMPARISON = ["compare", getRecordedPath("Optimized"), getRecordedPath("Optimized.O")];
const RANKED = "#ranked > li > .entry";
const OPENED = "#code > [aria-expanded=true]";
const PHONE = { viewport: { width: 420, height: 700 } };

/** Creates `files`, and an `a.sil` with a vtable call at each occurrence of `run` in them. */
function createCallInput(files) {
  const locations = Object.keys(files).flatMap((file) =>
    files[file]
      .split("\n")
      .flatMap((text, index) =>
        [...text.matchAll(/run/g)].map(
          (match) => `"${file}":${index + 1}:${Buffer.byteLength(text.slice(0, match.index)) + 1}`,
        ),
      ),
  );
  const body = locations.map(
    (location, number) =>
      `%m${number} = class_method %0, #Box.run : (Box) -> () -> (), $() -> ()\n%r${number} = apply %m${number}(%0) : $() -> (), loc ${location}`,
  );
  return { cwd: createDirectory({ ...files, "a.sil": wrapInFunction(body.join("\n")) }) };
}

const createLongFiles = () => {
  const text = `${"let unrelated = 0\n".repeat(9)}box.run()\n`.repeat(40);
  return createCallInput({ "One/Model.swift": text, "Two/Model.swift": text });
};

describe.skipIf(!isInstalled("chromium"))("the page", () => {
  const openPage = setUpChromium();

  test("opens with the costliest site, which leads to its highlighted source", async () => {
    const { page, getTexts, pollTexts } = await openPage(KENNEL);
    expect(await getTexts(`${RANKED} .kind`)).toEqual([
      "witness",
      "vtable",
      "closure",
      "static",
      "static",
      "static",
    ]);
    await page.locator(RANKED).first().click();
    await pollTexts(`${OPENED} .subject`).toEqual(["Pet.play()"]);
    expect(await getTexts("#code .site")).toEqual(["fill", "bark", "sit", "play", "nap", "done"]);
    expect(await getTexts('[data-line="19"] .t-k')).toContain("func");
  });

  test("keeps the site, the search and the filters in its URL, through a reload and Back", async () => {
    const { page, getTexts, pollTexts } = await openPage(KENNEL);
    await page.locator("#search").pressSequentially("pet.");
    await page.getByLabel(/^ ?static/).uncheck();
    await page.locator(RANKED).click();
    await pollTexts(`${OPENED} .subject`).toEqual(["Pet.play()"]);
    await page.reload();
    expect(await getTexts("#code > .entry .subject")).toEqual(["Pet.play()"]);
    expect([await page.inputValue("#search"), await page.locator(OPENED).count()]).toEqual(["pet.", 1]);
    await page.goBack();
    await pollTexts(`${RANKED} .kind`).toEqual(["witness"]);
    await page.goBack();
    await pollTexts(`${RANKED} .kind`).toEqual(["witness", "static"]);
    await page.goBack();
    await pollTexts("#count").toEqual(["6 of 6"]);
  });

  test.each([
    ["Dog.bark() ", ["Dog.bark()"]],
    ["final dog", ["Dog.sit()"]],
    ["witness", ["Pet.play()"]],
    ["Kennel.swift:21", ["Dog.bark()"]],
    ["/ci/fixtures/programs/Kennel.swift:22:7:", ["Dog.sit()"]],
    ["bowl.fill()", ["Bowl.fill()"]],
    ['"  done()"', ["done"]],
  ])("finds %j", async (query, subjects) => {
    const { page, getTexts } = await openPage(KENNEL);
    await page.fill("#search", query);
    expect(await getTexts(`${RANKED} .subject`)).toEqual(subjects);
  });

  test("highlights matches, and its filters count them", async () => {
    const { page, getTexts } = await openPage(KENNEL);
    await page.fill("#search", "dog");
    expect(await getTexts("#ranked .subject mark")).toEqual(["Dog", "Dog"]);
    expect(await getTexts("#ranked .snippet mark")).toEqual(["dog", "dog"]);
    await page.fill("#search", "dog.");
    expect(await getTexts("label .count")).toEqual(["1", "1", "0", "0"]);
  });

  test("finds as many of an outcome as its filter counts", async () => {
    const { summary } = await getCliJson(COMPARISON);
    const { page, getTexts } = await openPage(COMPARISON);
    await page.fill("#search", "devirtualized");
    expect(await page.locator(RANKED).count()).toBe(summary.devirtualized);
    expect(await getTexts('[data-key="outcome:devirtualized"] + .count')).toEqual([
      String(summary.devirtualized),
    ]);
  });

  test("shows a chart row's sites, or only one kind, and resets", async () => {
    const { page, getTexts } = await openPage(["a.sil"], createLargeInput());
    expect(await getTexts("#count")).toEqual(["45 of 165"]);
    await page.locator(".bars button", { hasText: "Box.again()" }).click();
    expect(await getTexts("#count")).toEqual(["40 of 165"]);
    await page.click("#reset");
    await page.getByLabel("Only static").click();
    expect(await getTexts("#count")).toEqual(["120 of 165"]);
    await page.click("#reset");
    expect(await getTexts("#count")).toEqual(["45 of 165"]);
  });

  test("distinguishes dynamic from resolved sites, and explains each outcome", async () => {
    const { page, getTexts } = await openPage(COMPARISON);
    const outcomes = await getTexts(`${RANKED} .outcome`);
    expect([outcomes[0], outcomes.at(-1)]).toEqual([
      expect.stringMatching(/^● /),
      expect.stringMatching(/^✓ /),
    ]);
    const getBackground = (category) =>
      page
        .locator(`[data-outcome=${category}] .outcome`)
        .first()
        .evaluate((node) => getComputedStyle(node).backgroundColor);
    expect(await getBackground("left")).not.toBe(await getBackground("resolved"));
    expect(new Set(await getTexts(".chart dt"))).toEqual(new Set(outcomes.map((text) => text.slice(2))));
    expect(await getTexts(".bars")).toEqual(["Before7After4"]);
  });

  test("marks a call far along a line with wide characters, in a narrow window", async () => {
    const line = `\tlet 犬 = "🐕é"; ${"_ = 1234567; ".repeat(12)}box.run(); other.run()`;
    const { page, getTexts, pollTexts } = await openPage(
      ["a.sil"],
      createCallInput({ "Deep/Folder/With/A/Rather/Long/Path/Wide.swift": line }),
      PHONE,
    );
    await page.locator(RANKED).last().click();
    await pollTexts("#code .site").toEqual(["run", "run"]);
    expect(await getTexts(".line")).toEqual([line]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(420);
  });

  test("lists files by path with unclipped counts, and opens each scrolled to the top", async () => {
    const { page, getTexts, pollTexts } = await openPage(["a.sil"], createLongFiles());
    expect(await getTexts("#files a")).toEqual(["One/Model.swift40", "Two/Model.swift40"]);
    const [count, list] = [
      await page.locator("#files .count").first().boundingBox(),
      await page.locator("nav").boundingBox(),
    ];
    expect(count.x + count.width).toBeLessThanOrEqual(list.x + list.width);
    await page.locator("#files a").first().click();
    await pollTexts("#path").toEqual(["One/Model.swift"]);
    await page.evaluate("scrollTo(0, 2000)");
    await page.locator("#files a").last().click();
    await pollTexts("#path").toEqual(["Two/Model.swift"]);
    expect(await page.evaluate("scrollY")).toBe(0);
  });

  test("keeps the scroll position when the whole file is shown", async () => {
    const { page, pollTexts } = await openPage(["a.sil"], createLongFiles());
    await page.locator(RANKED).nth(20).click();
    await pollTexts(`${OPENED} .kind`).toEqual(["vtable"]);
    const before = await page.locator(OPENED).boundingBox();
    await page.check("#whole");
    expect(await page.locator(".line").count()).toBe(400);
    expect(Math.abs((await page.locator(OPENED).boundingBox()).y - before.y)).toBeLessThan(2);
  });

  test("is used from the keyboard, with next and previous across files", async () => {
    const { page, pollTexts } = await openPage(
      ["a.sil"],
      createCallInput({ "A.swift": "a.run()\nb.run()", "B.swift": "c.run()" }),
    );
    const pollFocusedId = () =>
      expect.poll(() => page.evaluate("document.activeElement.dataset.id ?? document.activeElement.id"));
    await page.keyboard.press("/");
    await pollFocusedId().toBe("search");
    for (let tabs = 0; tabs < 2; tabs++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await pollTexts("#path").toEqual(["A.swift"]);
    for (const [key, id] of [
      ["n", "A.swift:2:3"],
      ["n", "B.swift:1:3"],
      ["p", "A.swift:2:3"],
    ]) {
      await page.keyboard.press(key);
      await pollFocusedId().toBe(id);
    }
    await page.keyboard.press("Escape");
    await page.locator("#overview").waitFor();
    await pollFocusedId().toBe("A.swift:2:3");
  });

  test("shows a profile's shares as heat", async () => {
    const { cwd, args } = createRecordedRun();
    const { page, getTexts, pollTexts } = await openPage(args, { cwd });
    expect((await getTexts(`${RANKED} .share`))[0]).toMatch(/^[34][05]%$/);
    await page.locator(RANKED).first().click();
    await pollTexts(`${OPENED} .kind`).toEqual(["conformance"]);
    const getHeat = (line) =>
      page.locator(`[data-line="${line}"]`).evaluate((node) => Number(node.style.getPropertyValue("--heat")));
    expect(await getHeat(11)).toBeGreaterThan(await getHeat(22));
    expect([(await getHeat(22)) > 0, await getHeat(36)]).toEqual([true, 0]);
  });

  test.skipIf(!hasSwift)("ranks advice, with its calls and its diff, and folds what has none", async () => {
    const cwd = createDirectory({
      "Package.swift":
        '// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(name: "P", targets: [.target(name: "Kit"), .target(name: "App", dependencies: ["Kit"])])\n',
      "Sources/Kit/A.swift":
        "public class Rare { public func a() {} }\nopen class Base { open func b() {} }\nclass Sub: Base { override func b() { print(1) } }\n",
      "Sources/Kit/B.swift": "public class Busy { public func c() {} }\n",
      "Sources/App/C.swift":
        "import Kit\npublic func use(_ rare: Rare, _ busy: Busy, _ base: Base) {\n  rare.a()\n  for _ in 0..<900 { busy.c() }\n  base.b()\n}\n",
    });
    const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
    const { page, getTexts } = await openPage(["advise", "."], options);
    expect(await getTexts(`${RANKED} .subject`)).toEqual(["Busy", "Rare"]);
    expect(await getTexts("#ranked .snippet")).toEqual(["for _ in 0..<900 { busy.c() }", "rare.a()"]);
    expect((await getTexts("#ranked .added"))[0]).toMatch(/final .*class Busy/);
    expect(await page.locator(".bars").isVisible()).toBe(false);

    const report = await openPage([".", "-O"], options);
    await report.page.fill("#search", "base.b()");
    await report.page.locator(RANKED).click();
    await report
      .pollTexts(".card dt")
      .toEqual([
        "In",
        "As written",
        "Declared",
        "Optimized",
        "Blocked by",
        "Targets",
        "SIL",
        "SIL left",
        "No edit",
      ]);
    expect((await report.getTexts(".card dd")).join()).toContain("Sub overrides it");
  });

  test("follows the color scheme", async () => {
    const getBackground = async (colorScheme) =>
      (await openPage(KENNEL, {}, { colorScheme })).page.evaluate(
        "getComputedStyle(document.body).backgroundColor",
      );
    expect([await getBackground("light"), await getBackground("dark")]).toEqual([
      "rgb(255, 255, 255)",
      "rgb(14, 17, 22)",
    ]);
  });

  test("keeps markup in names and source as text", async () => {
    const { page, getTexts, pollTexts } = await openPage(["a.sil"], createMarkupInput());
    await page.locator(RANKED).first().click();
    await pollTexts("#path").toEqual([MARKUP_FILE]);
    expect((await getTexts(".line"))[0]).toBe(MARKUP_LINE);
    expect(await page.locator("img, i").count()).toBe(0);
  });

  test("paginates 10,000 sites, and reaches the last by its link", async () => {
    const { page, getTexts, pollTexts } = await openPage(["a.sil"], createInputWithSites(10_000));
    expect([await getTexts("#count"), await page.locator(RANKED).count()]).toEqual([
      ["10,000 of 10,000"],
      30,
    ]);
    await page.goto(`${page.url()}#at=Big.swift:10000:3`);
    await pollTexts(".more").toEqual(["9900 earlier in this file"]);
    expect(await page.locator(OPENED).isVisible()).toBe(true);
  });
});
