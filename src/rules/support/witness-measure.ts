import { getDeclarationKey } from "../../analysis/indexed-build.ts";
import { defineMeasure } from "./measure.ts";

/** Counts the witness calls in the functions with the given declaration keys. */
export const measureWitnessSites = defineMeasure("witness sites", ({ calls }) =>
  calls
    .filter(({ kind }) => kind === "witness")
    .map(({ sourceFunction }) => getDeclarationKey(sourceFunction)),
);
