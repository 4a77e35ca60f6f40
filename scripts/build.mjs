// Builds the library to dist/lib, and bundles the commands, the Promise API and the extension beside it.
import { rmSync } from "node:fs"
import { build } from "esbuild"
import { bundleCommands } from "./commands.mjs"
import { buildLibrary } from "./library.mjs"
import { bundlePage } from "./page.mjs"
import { bundlePromises } from "./promises.mjs"

rmSync("dist", { recursive: true, force: true })
await buildLibrary()
await bundleCommands("dist/bin")
await bundlePage("dist/explore")
await bundlePromises("dist/promises")

await build({
  entryPoints: ["src/extension/index.ts"],
  outdir: "dist/extension",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // The CommonJS dependencies in the bundle call `require` for Node's own modules.
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  logLevel: "warning",
})
