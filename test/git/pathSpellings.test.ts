// Each client method that takes a path gives every spelling of it the same command.
import { symlinkSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { readSignatures } from "../../scripts/signatures.mjs"
import { withNormalPaths as gitPaths } from "../../src/git/client/paths.js"
import * as Git from "../../src/git/Git.js"
import * as Jj from "../../src/jj/Jj.js"
import { withNormalPaths as jjPaths } from "../../src/jj/paths.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { hasTools } from "../support/tools.js"

const spellings = (box, path) => {
  symlinkSync(box.dir, `${box.dir}/../link`)
  return [`./${path}`, path.replace("/", "//"), `x/../${path}`, `${box.dir}/${path}`, `${box.dir}/../link/${path}`]
}
const all = (stream) => Effect.map(Stream.runCollect(stream), (items) => [...items])
const pathsOf = (entries) => entries.map(({ path }) => path)

live("git takes each spelling of a path", function* () {
  const box = yield* gitWith({ "d/a": "a\n", b: "b\n" })
  yield* box.write("d/a", "changed\n")
  yield* box.write("b", "changed\n")
  const git = yield* Effect.provide(Git.make(box.dir), box.layer)
  for (const path of spellings(box, "d/a")) {
    const paths = [path]
    yield* git.add(paths)
    expect(pathsOf(yield* git.diffStat({ staged: true, paths })), path).toEqual(["d/a"])
    yield* git.unstage(paths)
    expect((yield* git.status({ paths })).entries, path).toMatchObject([{ path: "d/a", index: null }])
    expect(yield* all(git.log({ paths })), path).toHaveLength(1)
    expect((yield* git.blob(path)).size, path).toBe(2)
  }
  for (const root of ["./", box.dir, `${box.dir}/`])
    expect(yield* git.listFiles({ paths: [root] })).toEqual(["b", "d/a"])
})

live("a path outside is refused, an empty one is not the root, and a closing slash means a directory", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.write("new", "")
  const git = yield* Effect.provide(Git.make(box.dir), box.layer)
  for (const path of ["../a", `${box.dir}-other/a`, "/", ""]) {
    expect((yield* Effect.flip(git.clean({ mode: "force", paths: [path] })))._tag, path).toBe("ArgumentRefused")
  }
  expect(yield* git.clean({ mode: "dryRun", paths: ["./new/"] })).toEqual([])
  expect(yield* git.clean({ mode: "dryRun", paths: ["./new"] })).toEqual(["new"])
})

describe.skipIf(!hasTools)("jj", () => {
  live("takes each spelling of a path", function* () {
    const box = yield* layouts[1].make
    yield* commitFiles(box, "jj", { "d/a": "a\n", b: "b\n" })
    const jj = yield* Effect.provide(Jj.make(box.dir), box.layer)
    for (const path of spellings(box, "d/a")) expect(yield* jj.files.list({ paths: [path] }), path).toEqual(["d/a"])
    expect(yield* jj.files.list({ paths: ["./d/"] })).toEqual(["d/a"])
  })
})

it("no method that takes a path is left out", () => {
  const isPath = (name) => /^paths?$/.test(name)
  const takesPath = ({ name, shape }) =>
    isPath(name) || shape.some(({ fields = {} }) => Object.keys(fields).some(isPath))
  const leftOut = ({ members }, wrapped, prefix = "") =>
    Object.entries(members).flatMap(([name, member]) => {
      if (member.is === "group") return leftOut(member, wrapped[name] ?? {}, `${name}.`)
      return member.parameters?.some(takesPath) && !(name in wrapped) ? prefix + name : []
    })
  const { Git, Jj } = readSignatures().services
  // A worktree lies outside.
  expect(leftOut(Git, gitPaths({}, {})).sort()).toEqual(["addWorktree", "ignored", "removeWorktree"])
  expect(leftOut(Jj, jjPaths({}, {}))).toEqual(["workspaces.add"])
})
