// Whole scripts, in a project of their own.

import { mkdirSync, symlinkSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { build } from "esbuild"
import { issueServer } from "../faults/forge.js"
import { live } from "../support/layouts.js"
import { projectRoot } from "../support/tools.js"
import { api, committed } from "./support.js"

const projectBeside = (box) => {
  const project = box.at("../project")
  mkdirSync(join(project.dir, "node_modules"), { recursive: true })
  symlinkSync(projectRoot, join(project.dir, "node_modules/vcs-toolkit"))
  return project
}

const body = `async function main() {
  process.on("warning", console.log)
  const repo = await openRepo(".", { signal: new AbortController().signal })
  await Promise.all(Array.from({ length: 11 }, () => repo.resolve("HEAD")))
  const forge = await openForge(process.argv[2], { platform: "gitea", token: "token" })
  for await (const commit of repo.log()) break
  const { title } = await forge.issues.view(7)
  console.log(title, String(await repo.readFile("a")).trim())
}
main()`

live("a script that closes nothing exits, imported, required, and bundled as ESM or CommonJS", function* () {
  const server = yield* issueServer()
  yield* Effect.promise(async () => {
    const { box } = await committed()
    const project = projectBeside(box)
    await project.write("import.mjs", `import { openForge, openRepo } from "vcs-toolkit/promises"\n${body}`)
    await project.write("require.cjs", `const { openForge, openRepo } = require("vcs-toolkit/promises")\n${body}`)
    const bundles = { esm: "../bundled.mjs", cjs: "../bundled.cjs" }
    for (const [format, outfile] of Object.entries(bundles)) {
      const options = { absWorkingDir: project.dir, entryPoints: ["import.mjs"], bundle: true, platform: "node" }
      expect((await build({ ...options, format, outfile })).warnings.map(({ text }) => text)).toEqual([])
    }
    for (const script of ["import.mjs", "require.cjs", ...Object.values(bundles)]) {
      const printed = await box.run(process.execPath, join(project.dir, script), `${server.url}/owner/project.git`)
      expect(printed, script).toBe("Issue 7 a")
    }
  })
})

live("a forge is found from a clone, and its lists are read only as far as they are used", function* () {
  const server = yield* issueServer()
  yield* Effect.promise(async () => {
    const { box, repo } = await committed()
    await expect(api.openForge(box.dir)).rejects.toThrow("No remote is on a known forge")
    await repo.addRemote("origin", `${server.url}/owner/project.git`)
    const forge = await api.openForge(box.dir, { env: server.env })
    expect(forge.repository).toEqual({ owner: "owner", name: "project" })
    const issues = forge.issues.list()
    expect(server.seen).toEqual([])
    for await (const { number } of issues) if (number === 1499) break
    expect(server.seen.filter(({ url }) => url.includes("/issues"))).toHaveLength(1)
    expect(server.seen.at(-1).headers.authorization).toMatch(/ token$/)
    expect(await issues.page({ offset: 2, limit: 1 })).toMatchObject({ items: [{ number: 1498 }], nextOffset: 3 })
    expect(await issues).toHaveLength(1500)

    await expect(forge.issues.list({ status: "open" })).rejects.toThrow('issues.list: there is no option "status"')
    const missing = await forge
      .at({ owner: "other", name: "one" })
      .overview(1)
      .catch((error) => error)
    expect(missing).toBeInstanceOf(api.ForgeError)
    expect(missing).toMatchObject({ reason: "NotFound" })
    await forge.close()
  })
})

it("errors keep their class names, imported, required and uncaught", async () => {
  const { box } = await committed()
  const required = createRequire(import.meta.url)(join(projectRoot, "dist/promises/index.cjs"))
  const library = await Promise.all(
    ["repo/Repo", "forge/Forge", "process/ProcessError"].map(
      (name) => import(join(projectRoot, `dist/lib/${name}.js`)),
    ),
  )
  for (const module of [api, required, ...library]) {
    const classes = Object.entries(module).filter(([, value]) => value.prototype instanceof Error)
    expect(classes).not.toEqual([])
    for (const [name, value] of classes) expect([value.name, value.prototype.name]).toEqual([name, name])
  }
  const script = `require(process.argv[1]).openRepo().then((repo) => repo.resolve("nothing"))`
  const failed = box.run(process.execPath, "-e", script, join(projectRoot, "dist/promises/index.cjs"))
  expect((await failed.catch((error) => error)).stderr).toMatch(/^RepoError: /m)
})

const typed = `
import { type Forge, openRepo, type RepoModel, RepoError } from "vcs-toolkit/promises"
export async function main(forge: Forge) {
  await using repo = await openRepo()
  const commits: ReadonlyArray<RepoModel.Commit> = await repo.log()
  const side = await repo.with({ timeout: 1 }).worktree("x")
  const branch: string | null = (await side.snapshot()).branch
  const count: number = await repo.exclusive(async () => (await repo.listTags()).length)
  const version: string | undefined = await repo.jj?.readOnly.run(["--version"])
  for await (const { number } of forge.at(forge.repository).pulls.list()) (await forge.overview(number)).blockers
  await repo.git?.run(["fetch"], { onStderr: (line) => console.error(line.trim()), timeout: "1 minute" })
  const { nextOffset } = await forge.issues.list().page({ limit: 1 })
  // @ts-expect-error
  await repo.push({ tags: true })
  // @ts-expect-error
  await repo.commit({ message: "Nothing is named" })
  await repo.commit({ message: "Empty", allowEmpty: true })
  // @ts-expect-error
  repo.snapshot().branch
  // @ts-expect-error
  for await (const commit of repo.log()) commit.hash
  return [commits, branch, count, version, nextOffset]
}
export const reasonOf = (error: unknown): RepoError["reason"] | null => (error instanceof RepoError ? error.reason : null)
`

it("the types hold in ES modules and in CommonJS", async () => {
  const project = projectBeside((await committed()).box)
  const files = ["typed.mts", "typed.cts"]
  for (const file of files) await project.write(file, typed)
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "Node16", target: "ES2022" }
  await project.write("tsconfig.json", JSON.stringify({ compilerOptions, files }))
  expect(await project.run(join(projectRoot, "node_modules/.bin/tsc")).catch(({ stdout }) => stdout)).toBe("")
})
