import { basename } from "node:path";

export interface PackageTarget {
  name: string;
  c99name: string;
  module_type: string;
  type: string;
  path: string;
  sources: string[];
}

/** The JSON output of `swift package describe`. */
export interface Manifest {
  name: string;
  targets: PackageTarget[];
  dependencies: unknown[];
  products?: { name: string; targets: string[]; type: Record<string, unknown> }[];
}

export const isManifest = (file: string): boolean =>
  /^Package(?:@swift-[\d.]+)?\.swift$/.test(basename(file));
