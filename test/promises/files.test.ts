// Ignores, patches, descriptions and chosen programs, as a script meets them on each backend.
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect, it } from "vitest"
import { matrix } from "../support/matrix.js"
import { hasTools } from "../support/tools.js"
import { api, closing } from "./support.js"

const layouts = [
  { name: "git", options: {} },
  { name: "plain jj", options: { backend: "jj", colocate: false } },
  { name: matrix("colocated jj"), options: { backend: "jj", colocate: true } },
].slice(0, hasTools ? undefined : 1)

const edit = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n a\n-mine\n+patched\n"
const rename = "diff --git a/old b/d/new\nsimilarity index 100%\nrename from old\nrename to d/new\n"
const creating = (path) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+new\n`

describe.each(layouts)("on $name", ({ options }) => {
  const start = async (files) => {
    const box = closing(await api.openSandbox(options))
    await box.commit(files, "First")
    return { box, repo: await box.open() }
  }

  it("tells which paths are ignored", async () => {
    const { box, repo } = await start({ "tracked.log": "" })
    await box.write(".gitignore", "*.log\n!keep.log\nbuild/\n")
    const ignored = ["./a.log", join(box.dir, "d/é\n.log"), ":x.log", "build/", "build/out"]
    expect(await repo.ignored(["keep.log", "tracked.log", ...ignored, "build", "src"])).toEqual(ignored)
    expect(await repo.ignored([])).toEqual([])
    await expect(repo.ignored(["../a.log"])).rejects.toMatchObject({ reason: "Invalid" })
  })

  it("applies a patch whole or not at all, and undoes it", async () => {
    const { box, repo } = await start({ a: "a\n", old: "old\n", ".gitignore": "*.log\n" })
    await box.write("a", "a\nmine\n")
    await box.write("own.log", "own\n")
    const read = (path) => (existsSync(join(box.dir, path)) ? readFileSync(join(box.dir, path), "utf8") : null)
    const files = () => ["a", "old", "d/new", "é", "own.log", "../out"].map(read)
    const before = files()

    for (const [patch, reason] of [
      [rename + edit.replace("mine", "other"), "Conflicted"],
      [edit + creating("own.log"), options.backend ? "Dirty" : "Conflicted"],
      [edit + creating("../out"), "Invalid"],
      ["fix.patch", "Invalid"],
    ]) {
      await expect(repo.applyPatch(patch)).rejects.toMatchObject({ reason })
    }
    expect(files()).toEqual(before)

    const patch = Buffer.from(edit + rename + creating("é"))
    const after = ["a\npatched\n", null, "old\n", "new\n", "own\n", null]
    expect(await repo.applyPatch(patch)).toEqual({ paths: ["a", "d/new", "old", "é"] })
    expect(files()).toEqual(after)
    await repo.undo()
    expect(files()).toEqual(before)
    await repo.redo()
    expect(files()).toEqual(after)
    expect(await repo.applyPatch(patch, { reverse: true })).toEqual({ paths: ["a", "d/new", "old", "é"] })
    expect(files()).toEqual(before)
    expect(await repo.applyPatch(rename.replaceAll("rename", "copy"))).toEqual({ paths: ["d/new"] })
  })

  it("describes a commit by its nearest tag", async () => {
    const { box, repo } = await start({ a: "1" })
    expect(await repo.describe()).toBe(null)
    await repo.createTag("v1-2-gabc")
    const second = await box.commit({ a: "2" }, "Second")
    await repo.createTag("nightly")
    const head = (await box.commit({ a: "3" }, "Third")).slice(0, 7)
    expect(await repo.describe()).toEqual({ tag: "nightly", distance: 1, text: `nightly-1-g${head}` })
    expect(await repo.describe({ pattern: "v*" })).toEqual({
      tag: "v1-2-gabc",
      distance: 2,
      text: `v1-2-gabc-2-g${head}`,
    })
    expect(await repo.describe({ rev: second })).toEqual({ tag: "nightly", distance: 0, text: "nightly" })
    expect(await repo.describe({ annotatedOnly: true })).toBe(null)
    await expect(repo.describe({ rev: "typo" })).rejects.toMatchObject({ reason: "UnknownRevision" })
  })

  it("prefers a tag with a message, as git does", async () => {
    const source = closing(await api.openSandbox())
    await source.commit({ a: "1" }, "First")
    await source.run("sh", "-ec", "git tag a; git tag -am Release b; git tag c")
    const repo = closing(await api.cloneRepo(source.dir, `${source.dir}-clone`, { ...options, env: source.env }))
    expect((await repo.describe()).text).toBe(await source.git("describe", "--tags"))
  })

  it("starts the chosen programs, under the hardened profile too", async () => {
    const box = closing(await api.openSandbox())
    await box.commit({ a: "1" }, "First")
    const log = join(box.home, "started")
    const wrapper = (name) => {
      const path = join(box.home, `my ${name}`)
      writeFileSync(path, `#!/bin/sh\necho "${name} $*" >>'${log}'\nexec ${name} "$@"\n`)
      chmodSync(path, 0o755)
      return relative(process.cwd(), path)
    }
    const settings = { env: box.env, hardened: true, programs: { git: wrapper("git"), jj: wrapper("jj") } }
    const repo = closing(await api.cloneRepo(box.dir, `${box.dir}-clone`, { ...options, ...settings }))
    writeFileSync(log, "")
    await repo.fetch()
    expect(readFileSync(log, "utf8")).toMatch(/^git .*\bfetch /m)
    expect(/^jj .* git fetch /m.test(readFileSync(log, "utf8"))).toBe(repo.backend === "jj")
  })
})

it("names a chosen program that is missing", async () => {
  const box = closing(await api.openSandbox())
  const git = join(box.home, "git")
  await expect(api.openRepo(box.dir, { programs: { git } })).rejects.toMatchObject({
    _tag: "ProgramMissing",
    program: git,
  })
})

it("reaches what only git has, under the hardened profile too", async () => {
  const box = closing(await api.openSandbox())
  await box.commit({ a: "a\n", b: "b\n", "d/c": "c\n" }, "First")
  const { env, dir } = box
  const bare = closing(await api.initRepo(`${dir}-bare`, { bare: true, env }))
  await expect(bare.applyPatch(edit)).rejects.toMatchObject({ reason: "NoWorkingTree" })
  const mirror = closing(await api.cloneRepo(dir, `${dir}-mirror`, { mirror: true, env }))
  await mirror.git.updateMirror()
  expect([bare.git.bare, mirror.git.bare]).toEqual([true, true])

  const repo = closing(await api.cloneRepo(dir, `${dir}-sparse`, { sparse: ["d"], env, hardened: true }))
  const { git } = repo
  await git.move("a", "d/a")
  await git.remove(["b"])
  await git.addSubmodule(dir, "d/lib", { allowProtocols: ["file"] })
  await expect(repo.commit({ paths: ["."], message: "Second", date: "soon" })).rejects.toMatchObject({
    reason: "Invalid",
  })
  await git.commit({ message: "Second", signOff: true })
  expect(await git.listFiles()).toEqual([".gitmodules", "d/a", "d/c", "d/lib"])
})
