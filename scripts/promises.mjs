// Bundles `vcs-toolkit/promises` with its own copy of Effect, as ESM and as CommonJS. It starts several times faster
// than the modules would, and works beside any version of Effect.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { build } from "esbuild"
import { classNames } from "./classNames.mjs"
import { defer } from "./commands.mjs"
import { definedMembers } from "./members.mjs"
import { readSignatures } from "./signatures.mjs"

// The CommonJS code inside requires only Node's own modules, so any path will do. `import.meta` would not survive a
// user's bundling to CommonJS.
const REQUIRE = 'import{createRequire as __require}from"node:module";const require=__require(process.execPath);'

// CommonJS can import the types of an ES module, but cannot export its values again.
const declarationsFor = (names) => {
  const source = '"../lib/promises/index.js" with { "resolution-mode": "import" }'
  return [
    `import type * as Api from ${source}`,
    `export type * from ${source}`,
    ...names.map((name) => `export declare const ${name}: typeof Api.${name}`),
    ...names.filter((name) => /^[A-Z]/.test(name)).map((name) => `export type ${name} = Api.${name}`),
  ].join("\n")
}

export const bundlePromises = async (dir) => {
  const options = {
    entryPoints: ["src/promises/index.ts"],
    bundle: true,
    minify: true,
    // Node prints the whole line that an uncaught error came from.
    lineLimit: 120,
    platform: "node",
    target: "node20",
    define: { SIGNATURES: JSON.stringify(JSON.stringify(readSignatures())), ...definedMembers() },
    plugins: [defer, classNames],
    logOverride: { "import-is-undefined": "error" },
    logLevel: "warning",
  }
  const [{ metafile }] = await Promise.all([
    build({ ...options, outdir: dir, format: "esm", splitting: true, banner: { js: REQUIRE }, metafile: true }),
    // CommonJS cannot be split, and undici would be a third of what every script parses.
    build({ ...options, outfile: join(dir, "index.cjs"), format: "cjs", external: ["undici"] }),
  ])
  const { exports } = Object.values(metafile.outputs).find(({ entryPoint }) => entryPoint === options.entryPoints[0])
  writeFileSync(join(dir, "index.d.cts"), `${declarationsFor(exports)}\n`)
}
