import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createDirectory } from "../support/cli.ts";
import { getRecordedPath } from "../support/fixtures.ts";

test("the packed CLI runs outside the checkout, with no other package installed", async () => {
  // `npm pack` rebuilds dist/, which other tests are using, so it runs in a copy of the checkout.
  const copy = createDirectory();
  for (const name of [
    "package.json",
    "tsconfig.json",
    "tsconfig.build.json",
    "bin",
    "src",
    "grammar",
    "scripts",
    "fixtures",
    "schemas",
  ]) {
    cpSync(name, join(copy, name), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  const target = createDirectory();
  const packed = await execa("npm", ["pack", "--silent", "--pack-destination", target], { cwd: copy });
  await execa("tar", ["xzf", packed.stdout.split("\n").at(-1)], { cwd: target });

  const { stdout } = await execa(
    process.execPath,
    ["package/bin/sil-dispatch.js", resolve(getRecordedPath("DogStruct"))],
    { cwd: target },
  );
  expect(stdout).toContain("3 calls: 3 static");
  for (const file of ["schemas/report.schema.json", "dist/library/index.js", "dist/types/src/index.d.ts"]) {
    expect(existsSync(join(target, "package", file)), file).toBe(true);
  }
});

test("the README's example says when it falls back to recorded SIL", async () => {
  const { stdout } = await execa(process.execPath, ["scripts/example.js"], {
    env: { PATH: "/nonexistent", SWIFT_EXEC: undefined },
  });
  expect(stdout).toMatch(/No swiftc was found[^]*Dog\.bark\(\)/);
});
