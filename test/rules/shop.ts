import { cpSync } from "node:fs";
import { join } from "node:path";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";

interface ShopCopy {
  directory: string;
  options: { cache: string };
  /** The file that declares the class `PriceList`. */
  catalogPath: string;
}

/** Copies the package `fixtures/Shop`. `testSource` adds a test target that imports `Catalog` with `@testable`. */
export function copyShop(testSource?: string): ShopCopy {
  const directory = createDirectory(
    testSource === undefined
      ? {}
      : {
          "Package.swift": readText("fixtures/Shop/Package.swift").replace(
            "  ]\n)",
            '    .testTarget(name: "CatalogTests", dependencies: ["Catalog"]),\n  ]\n)',
          ),
          "Tests/CatalogTests/Mock.swift": `@testable import Catalog\n${testSource}\n`,
        },
  );
  cpSync("fixtures/Shop", directory, { recursive: true, force: false });
  return {
    directory,
    options: { cache: createDirectory() },
    catalogPath: join(directory, "Sources/Catalog/Price List.swift"),
  };
}
