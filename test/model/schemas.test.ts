import { expect, test } from "vitest";
import { createJsonSchemas } from "../../src/model/schemas/json-schemas.ts";

// `npm run schemas` regenerates the files in schemas/.
test.each(Object.entries(createJsonSchemas()))("schemas/%s matches the types", async (name, schema) => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}`);
});
