import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { findPaths } from "../../src/base/glob.ts";
import { checkOut } from "../../src/project/git-ref.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { commitAll, runGit } from "../support/git.ts";

async function checkOutPackage(ref: string, directory: string, cache: string): Promise<string> {
  const input = { kind: "package" as const, paths: [directory], directory };
  return (await checkOut(ref, [directory], input, { cache })).paths[0];
}

const readTree = (cwd: string): string[][] =>
  findPaths("file", ["**", "**/.*"], cwd).map((path) => [relative(cwd, path), readText(path)]);

test.each([
  ["with", { "Package.resolved": "external" }],
  ["without", {}],
])("a package that is a symbolic link at REF, to a directory %s pins, is only read", async (_, pins) => {
  const [external, repository, cache] = [
    createDirectory({ "Package.swift": "", ...pins }),
    createDirectory(),
    createDirectory(),
  ];
  const directory = join(repository, "App");
  symlinkSync(external, directory);
  const linkCommit = await commitAll(repository);
  rmSync(directory);
  mkdirSync(directory);
  writeFileSync(join(directory, "Package.swift"), "// current");
  await commitAll(repository);
  writeFileSync(join(directory, "Package.resolved"), "current");
  const expected = readTree(external);
  for (const ref of [linkCommit, linkCommit, "HEAD", linkCommit]) {
    await checkOutPackage(ref, directory, cache);
    expect(readTree(external)).toEqual(expected);
  }
  expect(readTree(await checkOutPackage("HEAD", directory, cache))).toEqual(readTree(directory));
});

test("pins are not written through a dangling symbolic link at REF", async () => {
  const [external, repository] = [createDirectory(), createDirectory({ "Package.swift": "" })];
  const pins = join(repository, "Package.resolved");
  symlinkSync(join(external, "pins"), pins);
  await commitAll(repository);
  rmSync(pins);
  writeFileSync(pins, "current");
  const checkout = await checkOutPackage("HEAD", repository, createDirectory());
  expect(readdirSync(external)).toEqual([]);
  expect(readText(join(checkout, "Package.resolved"))).toBe("current");
});

test("an absolute symbolic link into the work tree resolves to the commit's file", async () => {
  const repository = createDirectory({ "Package.swift": "", "shared.swift": "committed" });
  symlinkSync(join(repository, "shared.swift"), join(repository, "link.swift"));
  await commitAll(repository);
  writeFileSync(join(repository, "shared.swift"), "modified");
  expect(readText(join(await checkOutPackage("HEAD", repository, createDirectory()), "link.swift"))).toBe(
    "committed",
  );
});

test("a checkout directory that is a symbolic link, and a damaged index, are replaced", async () => {
  const [repository, cache] = [createDirectory({ "Package.swift": "committed" }), createDirectory()];
  const external = createDirectory({ "Package.swift": "external", "Package.resolved": "external" });
  await commitAll(repository);
  const checkout = await checkOutPackage("HEAD", repository, cache);
  for (const index of findPaths("file", "*/*index-*", cache)) writeFileSync(index, "");
  rmSync(checkout, { recursive: true });
  symlinkSync(external, checkout);
  const expected = readTree(external);
  expect(readText(join(await checkOutPackage("HEAD", repository, cache), "Package.swift"))).toBe("committed");
  expect(readTree(external)).toEqual(expected);
});

test("no filter runs, and filtered files come from the work tree or the LFS store", async () => {
  const hash = createHash("sha256").update("large").digest("hex");
  const repository = createDirectory({
    "Package.swift": "",
    ".gitattributes": "*.txt filter=rot13\n*.bin filter=lfs\n",
    "unmodified.txt": "unmodified",
    "modified.txt": "committed",
    "data.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize 5\n`,
  });
  const gitDirectory = join(repository, ".git");
  const rotate = "tr a-z n-za-m";
  await runGit(repository, "init");
  await runGit(repository, "config", "filter.rot13.clean", rotate);
  await commitAll(repository);
  await runGit(repository, "config", "filter.rot13.smudge", `touch ${gitDirectory}/smudged; ${rotate}`);
  await runGit(repository, "config", "filter.lfs.smudge", `touch ${gitDirectory}/downloaded; cat`);
  await runGit(repository, "config", "filter.lfs.required", "true");
  const object = join(gitDirectory, "lfs/objects", hash.slice(0, 2), hash.slice(2, 4), hash);
  mkdirSync(dirname(object), { recursive: true });
  writeFileSync(object, "large");
  writeFileSync(join(repository, "modified.txt"), "modified");
  const [expected, cache] = [readTree(gitDirectory), createDirectory()];
  for (let runCount = 0; runCount < 2; runCount++) {
    const checkout = await checkOutPackage("HEAD", repository, cache);
    expect(readTree(gitDirectory)).toEqual(expected);
    expect(readText(join(checkout, "unmodified.txt"))).toBe("unmodified");
    expect(readText(join(checkout, "data.bin"))).toBe("large");
    expect(readText(join(checkout, "modified.txt"))).toMatch(/^#error\(/);
  }
});

test("a partial clone fetches nothing, and the error's command supplies the missing files", async () => {
  const origin = createDirectory({ "Package.swift": "first" });
  await commitAll(origin);
  writeFileSync(join(origin, "Package.swift"), "second");
  await commitAll(origin);
  await runGit(origin, "config", "uploadpack.allowFilter", "true");
  const [clone, cache] = [createDirectory(), createDirectory()];
  await runGit(clone, "clone", "--filter=blob:none", `file://${origin}`, ".");
  const expected = readTree(join(clone, ".git"));
  await expect(checkOutPackage("HEAD^", clone, cache)).rejects.toThrow("git archive");
  expect(readTree(join(clone, ".git"))).toEqual(expected);
  await runGit(clone, "archive", "HEAD^");
  expect(readText(join(await checkOutPackage("HEAD^", clone, cache), "Package.swift"))).toBe("first");
});

test("the files of a submodule are removed for a commit that lacks it", async () => {
  const [repository, cache] = [createDirectory({ "Package.swift": "" }), createDirectory()];
  const firstCommit = await commitAll(repository);
  mkdirSync(join(repository, "Lib"));
  writeFileSync(join(repository, "Lib/Lib.swift"), "");
  await commitAll(join(repository, "Lib"));
  await commitAll(repository);
  const hasFile = async (ref: string): Promise<boolean> =>
    existsSync(join(await checkOutPackage(ref, repository, cache), "Lib/Lib.swift"));
  expect([await hasFile("HEAD"), await hasFile(firstCommit), await hasFile("HEAD")]).toEqual([
    true,
    false,
    true,
  ]);
});
