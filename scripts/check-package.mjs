// Installs the package outside the checkout, in each way that the docs give, and uses it there.
// Needs the npm registry and a built dist/; the git URL sees committed work only.
import assert from "node:assert/strict"
import { execFile, execFileSync } from "node:child_process"
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { basename, join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { promisify } from "node:util"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"

import { compile, examples } from "./examples.mjs"

const MOST_MEGABYTES = 85
const MOST_PACKAGES = 20
const manifest = JSON.parse(readFileSync("package.json", "utf8"))
const [server] = JSON.parse(readFileSync("server.json", "utf8")).packages
const scratch = mkdtempSync(join(tmpdir(), "vcs-package-"))

// npm keeps the user's settings, which name the registry. What it installs sees none of them.
const npmEnv = {
  ...process.env,
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
}
const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: "1" }

const exec = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout.trim()
const run = (cwd, program, ...args) => exec(program, args, { cwd, env })
const npm = (cwd, ...args) => exec("npm", [...args, "--prefer-offline"], { cwd, env: npmEnv })

const modules = Object.keys(manifest.exports)
  .filter((entry) => entry !== "./package.json" && entry !== "./mcp")
  .map((entry) => `vcs-toolkit${entry.slice(1)}`)

// Each prints the snapshot, as `vcs snapshot --json` does.
const scripts = {
  "promises.mjs": `
    import { openRepo } from "vcs-toolkit/promises"
    for (const name of ${JSON.stringify(modules)}) await import(name)
    console.log(JSON.stringify(await (await openRepo()).snapshot()))`,
  "promises.cjs": `
    require("vcs-toolkit/promises").openRepo().then((repo) => repo.snapshot()).then(JSON.stringify).then(console.log)`,
  "effect3.mjs": `
    import { NodeContext } from "@effect/platform-node"
    import { Effect } from "effect"
    import { Repo } from "vcs-toolkit"
    const snapshot = Effect.flatMap(Repo.Repo, (repo) => repo.snapshot).pipe(Effect.provide(Repo.layer(".")))
    console.log(JSON.stringify(await Effect.runPromise(Effect.provide(snapshot, NodeContext.layer))))`,
  "required.ts": `
    import * as NodeContext from "@effect/platform-node/NodeContext"
    import * as Effect from "effect/Effect"
    import * as Repo from "vcs-toolkit/Repo"
    const snapshot = Effect.flatMap(Repo.Repo, (repo) => repo.snapshot).pipe(Effect.provide(Repo.layer(".")))
    Effect.runPromise(Effect.provide(snapshot, NodeContext.layer)).then((it) => console.log(JSON.stringify(it)))`,
  "effect4.mjs": `
    import { Effect } from "effect"
    import { openRepo } from "vcs-toolkit/promises"
    const snapshot = Effect.flatMap(Effect.promise(() => openRepo()), (repo) => Effect.promise(() => repo.snapshot()))
    console.log(JSON.stringify(await Effect.runPromise(snapshot)))`,
  "mcp.mjs": `
    import { Client } from "@modelcontextprotocol/sdk/client/index.js"
    import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
    import { createMcpServer } from "vcs-toolkit/mcp"
    const [near, far] = InMemoryTransport.createLinkedPair()
    await createMcpServer().connect(far)
    const client = new Client({ name: "check", version: "0" })
    await client.connect(near)
    console.log((await client.callTool({ name: "repo_snapshot" })).content[0].text)
    await client.close()`,
}

const typed = `
  import { openRepo } from "vcs-toolkit/promises"
  export const branch = openRepo().then(async (repo): Promise<string | null> => (await repo.snapshot()).branch)
  // @ts-expect-error
  openRepo().then((repo) => repo.push({ tags: true }))`

const newProject = async (name) => {
  const cwd = join(scratch, name)
  mkdirSync(cwd)
  const files = { ...scripts, "package.json": "{}", ".gitignore": "*" }
  for (const ending of ["mts", "cts", "ts"]) files[`typed.${ending}`] = typed
  for (const [file, text] of Object.entries(files)) writeFileSync(join(cwd, file), text)
  await run(cwd, "git", "init", "--quiet", "--initial-branch=trunk")
  return cwd
}

const snapshotOverMcp = async (options) => {
  const client = new Client({ name: "check", version: "0" })
  await client.connect(new StdioClientTransport({ env, ...options }))
  const { content } = await client.callTool({ name: "repo_snapshot" }).finally(() => client.close())
  return content[0].text
}

/** The commands in `bin` and the scripts give one answer. */
const agree = async (cwd, bin, ...names) => {
  const printed = await run(cwd, join(bin, "vcs"), "snapshot", "--json")
  assert.equal(JSON.parse(printed).branch, "trunk")
  assert.equal(await snapshotOverMcp({ command: join(bin, "vcs-mcp"), cwd }), printed)
  for (const name of names) assert.equal(await run(cwd, process.execPath, name), printed, name)
}

const binOf = (cwd) => join(cwd, "node_modules/.bin")
const effectsIn = async (cwd) =>
  JSON.parse(await npm(cwd, "query", "#effect"))
    .map(({ version }) => version[0])
    .sort()

const strict = ["--strict", "--target", "es2022", "--types", "node", "--typeRoots", resolve("node_modules/@types")]
const tsc = resolve("node_modules/.bin/tsc")
const typesHold = (cwd) => run(cwd, tsc, ...strict, "--noEmit", "--module", "node16", "typed.mts", "typed.cts")

/** Under `module: commonjs`, TypeScript 5 ignores `exports` and reads `typesVersions`. Leaves `required.js`. */
const compileToCommonJs = async (cwd) => {
  const flags = [...strict, "--skipLibCheck", "--module", "commonjs", "typed.ts", "required.ts"]
  await Promise.all([run(cwd, join(binOf(cwd), "tsc"), ...flags), run(cwd, tsc, "--noEmit", ...flags)])
}

/** The programs in `examples/`, from where they were installed. test/examples has their hard cases. */
const examplesRun = async (cwd) => {
  const example = (name) => join(cwd, "node_modules/vcs-toolkit/examples", name)
  const git = (dir, ...args) => run(dir, "git", "-c", "user.name=Check", "-c", "user.email=check@example.com", ...args)
  assert.match(await run(cwd, process.execPath, "--test-reporter=tap", example("bot.test.mjs")), /^# pass 1$/m)

  const hook = `#!/bin/sh\nexec "${process.execPath}" "${example("pre-commit.mjs")}"\n`
  writeFileSync(join(cwd, ".git/hooks/pre-commit"), hook, { mode: 0o755 })
  await git(cwd, "commit", "--allow-empty", "-m", "Start")
  await git(cwd, "switch", "--create", "topic")
  mkdirSync(join(cwd, "packages/a"), { recursive: true })
  writeFileSync(join(cwd, "packages/a/package.json"), "{  \n}\n")
  await git(cwd, "add", "--force", "packages")
  await git(cwd, "commit", "-m", "Add a package")
  assert.equal(await git(cwd, "show", "HEAD:packages/a/package.json"), "{\n}")

  await git(cwd, "clone", "--depth=1", pathToFileURL(cwd).href, "shallow")
  assert.equal(
    await run(join(cwd, "shallow"), process.execPath, example("changed-packages.mjs"), "trunk"),
    "packages/a",
  )
}

const checks = (tarball) => ({
  "an empty project": async (cwd) => {
    await npm(cwd, "install", tarball)
    const paths = readdirSync(join(cwd, "node_modules"), { recursive: true })
    // In blocks of 4 KiB, as on a usual disk.
    const blocks = paths.reduce(
      (sum, path) => sum + Math.ceil(lstatSync(join(cwd, "node_modules", path)).size / 4096),
      0,
    )
    const megabytes = (blocks * 4096) / 2 ** 20
    assert(megabytes <= MOST_MEGABYTES, `The install is ${megabytes} MB.`)
    // The project itself is one of them.
    const packages = JSON.parse(await npm(cwd, "query", "*")).length - 1
    assert(packages <= MOST_PACKAGES, `The install has ${packages} packages.`)
    await agree(cwd, binOf(cwd), "promises.mjs", "promises.cjs")
    await typesHold(cwd)
    return `${packages} packages, ${megabytes.toFixed(1)} MB`
  },
  "an Effect 3 project": async (cwd) => {
    await npm(
      cwd,
      "install",
      "effect@3",
      "@effect/platform-node@0.108",
      "@modelcontextprotocol/sdk@1",
      "typescript@5",
      tarball,
    )
    assert.deepEqual(await effectsIn(cwd), ["3"])
    await compileToCommonJs(cwd)
    await agree(cwd, binOf(cwd), "effect3.mjs", "promises.mjs", "mcp.mjs", "required.js")
    await examplesRun(cwd)
  },
  "the docs' examples under pnpm": async (cwd) => {
    // Without hoisting, a package sees only what it declares. Its own declarations are checked too.
    const settings = ["--config.hoist=false", "--config.update-notifier=false", `--store-dir=${join(cwd, "store")}`]
    const documented = ["effect@3", "@effect/platform-node@0.108", "@modelcontextprotocol/sdk@1", tarball]
    // The declarations of @effect/platform-node need those of ws.
    const wanted = [...documented, "@types/node@20", "@types/ws@8"]
    await exec("pnpm", ["add", "--ignore-scripts", ...settings, ...wanted], { cwd, env: npmEnv })
    assert.deepEqual(compile(cwd, examples), { stdout: "", status: 0 })
    await agree(cwd, binOf(cwd), "effect3.mjs", "promises.mjs", "promises.cjs", "mcp.mjs")
    return `${examples.length} compile`
  },
  "an Effect 4 project": async (cwd) => {
    await npm(cwd, "install", "effect@4", "@effect/platform-node@4")
    await npm(cwd, "install", tarball)
    assert.deepEqual(await effectsIn(cwd), ["3", "4"])
    await agree(cwd, binOf(cwd), "effect4.mjs", "promises.mjs", "promises.cjs")
    await typesHold(cwd)
  },
  "a global install": async (cwd) => {
    await npm(cwd, "install", "--global", "--prefix", join(cwd, "global"), tarball)
    await agree(cwd, join(cwd, "global/bin"))
  },
  "npx, as server.json starts it": async (cwd) => {
    const args = [
      "--yes",
      "--prefer-offline",
      `file:${tarball}`,
      ...server.packageArguments.flatMap(({ value }) => value ?? []),
    ]
    // npx would leave its install in npm's cache, so it gets another one that shares only the downloads.
    symlinkSync(join(await npm(cwd, "config", "get", "cache"), "_cacache"), join(cwd, "_cacache"))
    const env = { ...npmEnv, npm_config_cache: cwd }
    assert.equal(JSON.parse(await snapshotOverMcp({ command: server.runtimeHint, args, cwd, env })).branch, "trunk")
  },
  "a git URL": async (cwd) => {
    await npm(cwd, "install", `git+${pathToFileURL(".")}`)
    await agree(cwd, binOf(cwd), "promises.mjs")
  },
})

try {
  const packed = await npm(".", "pack", "--silent", "--ignore-scripts", "--pack-destination", scratch)
  const tarball = join(scratch, basename(packed.split("\n").at(-1)))
  execFileSync("publint", ["--strict", tarball], { stdio: "inherit" })
  // The Effect library is ES modules, which Node can require since 20.19. `typesHold` covers the one CommonJS entry.
  execFileSync("attw", [tarball, "--format", "ascii", "--ignore-rules", "cjs-resolves-to-esm"], { stdio: "inherit" })
  // Two workers draw from one list. Both have ended before the scratch folder goes.
  const waiting = Object.entries(checks(tarball)).entries()
  const work = async () => {
    for (const [index, [name, check]] of waiting) {
      const note = await check(await newProject(`project${index}`))
      console.log(`Checked ${name}${note === undefined ? "" : `: ${note}`}`)
    }
  }
  for (const { status, reason } of await Promise.allSettled([work(), work()])) if (status === "rejected") throw reason
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
