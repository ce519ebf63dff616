#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { join } from "node:path";

// The default directory is the temporary one, where a run must leave nothing. Node ignores one that is read-only.
enableCompileCache(join(import.meta.dirname, "../dist/compile-cache"));
await import("../dist/cli/main.js");
