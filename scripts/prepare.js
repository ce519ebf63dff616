// Builds the package when npm installs it from a checkout or a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// With `npm install --global <git URL>`, npm runs this without having installed the build tools.
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --prefix=. --include=dev --ignore-scripts", { stdio: "inherit" });
}
execSync("npm run build", { stdio: "inherit" });
