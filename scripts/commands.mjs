// Bundles `vcs` and `vcs-mcp` for a quick start: one CommonJS script, which V8 can keep compiled, and two launchers.
import { createHash } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { build } from "esbuild"

const functions = (names) => (load) =>
  names.map((name) => `const $${name} = (...args) => ${load}.${name}(...args); export { $${name} as ${name} }`)

// Modules that are slow to load and that most runs never call, each with a stand-in that loads it on first use.
const deferred = {
  "string-width": functions(["default"]),
  "node:crypto": functions(["createHash", "randomBytes", "randomUUID"]),
  "node:stream/consumers": functions(["buffer"]),
  "node:zlib": functions(["deflateSync", "inflateSync", "gunzipSync"]),
  "node:v8": functions(["setFlagsFromString"]),
  // The MCP SDK builds a validator for every server, and uses it only for elicitation.
  "@modelcontextprotocol/server/_shims": (load) => [
    "export const { process } = globalThis",
    `export class DefaultJsonSchemaValidator { getValidator(schema) { return new (${load}.DefaultJsonSchemaValidator)().getValidator(schema) } }`,
  ],
}

export const defer = {
  name: "defer",
  setup: (bundler) => {
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(deferred).join("|")})$`) }, ({ path, kind, resolveDir }) =>
      kind === "import-statement" ? { path, namespace: "deferred", pluginData: resolveDir } : undefined,
    )
    bundler.onLoad({ filter: /./, namespace: "deferred" }, ({ path, pluginData }) => ({
      contents: deferred[path](`require("${path}")`).join("\n"),
      resolveDir: pluginData,
    }))
  },
}

const script = (contents, outfile, options) =>
  build({
    stdin: { contents, resolveDir: "src/cli/bin" },
    outfile,
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    logLevel: "warning",
    // A stand-in above that lacks an export must stop the build.
    logOverride: { "import-is-undefined": "error" },
    ...options,
  })

const unicodeEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`

/** `entries` gives each command's source file, absolute or from src/cli/bin. */
export const bundleCommands = async (dir, entries = { vcs: "./vcs.ts", "vcs-mcp": "./vcs-mcp.ts" }) => {
  const commands = Object.keys(entries)
  const choice = commands.map((name) => `if (command === "${name}") require(${JSON.stringify(entries[name])})`)
  const bundle = join(dir, "bundle.js")
  // Effect reads a stack trace as it loads, for which V8 would find every line of the bundle.
  const quietly = ["Error.stackTraceLimit = 0", ...choice, "Error.stackTraceLimit = 10"]
  await script(quietly.join("\n"), bundle, {
    minify: true,
    plugins: [defer],
    // Its main file hides its `require` calls from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    // Without a URL of its own, `open` uses the system's xdg-open.
    define: { "import.meta.dirname": "__dirname", "import.meta.url": "undefined" },
    supported: { "dynamic-import": false },
    banner: { js: '(function(require,command,__dirname){"use strict";' },
    footer: { js: "})" },
  })
  // esbuild escapes other characters in strings, but not in regular expressions or licence comments.
  const ascii = readFileSync(bundle, "utf8").replace(/[\u0080-\uffff]/g, unicodeEscape)
  writeFileSync(bundle, ascii)
  const digest = createHash("sha256").update(ascii).digest("hex").slice(0, 16)
  for (const name of commands) {
    const launcher = `#!/usr/bin/env node
      import { launch } from "./launch.ts"
      launch(__dirname + "/bundle.js", "${digest}", "${name}")`
    await script(launcher, join(dir, `${name}.js`), { plugins: [defer] })
  }
  writeFileSync(join(dir, "package.json"), '{ "type": "commonjs" }\n')
}
