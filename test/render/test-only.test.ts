import { expect, test } from "vitest";
import { listSites } from "../../src/commands/report.ts";
import { serializeReport } from "../../src/render/json/report.ts";
import { createReportItems } from "../../src/render/views/report.ts";
import { listSchemaErrors } from "../support/cli.ts";

test("only a site of the test build is marked, in JSON and in the text of every other format", async () => {
  const listing = await listSites(["fixtures/profiled/swift-6.0/Workload.sil"], {});
  const sites = listing.sites.map((site) => (site.kind === "vtable" ? { ...site, isTestOnly: true } : site));
  const report = serializeReport({ ...listing, sites });
  expect(listSchemaErrors("report", report)).toEqual([]);
  expect(report.calls.filter((call) => "testOnly" in call)).toMatchObject([
    { kind: "vtable", testOnly: true },
  ]);
  const items = createReportItems({ ...listing, sites });
  for (const field of ["detail", "message"] as const)
    expect(items.filter((item) => item[field].includes("only in the test build"))).toMatchObject([
      { kind: "vtable" },
    ]);
});
