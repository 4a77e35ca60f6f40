import { existsSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Sandbox } from "../../../src/testing/index.js"
import { gitWith, live } from "../../support/layouts.js"
import { hasTools } from "../../support/tools.js"
import { json, ok, vcs } from "../support.js"

const kinds = [
  ["-b trunk", "git", "trunk"],
  ["--backend jj --branch trunk --hardened", "jj", "trunk"],
  ["--backend jj --no-colocate", "jj", "main"],
]

describe.each(hasTools ? kinds : kinds.slice(0, 1))("init %s", (flags, backend, branch) => {
  live("leads to a first commit and a push, with nothing but vcs", function* () {
    const outside = yield* Sandbox.empty()
    const box = outside.at("new/project")
    const origin = outside.at("origin.git")
    yield* outside.git("init", "-q", "--bare", origin.dir)
    expect(yield* json(outside, `init new/project ${flags}`)).toEqual({ root: box.dir })
    expect(existsSync(`${box.dir}/.git`)).toBe(!flags.includes("--no-colocate"))
    expect(yield* json(box, "snapshot")).toMatchObject({ backend, branch, head: null })
    yield* box.write("a", "a\n")
    yield* ok(box, "commit -m first a")
    expect(yield* json(box, `remote add origin ${origin.dir}`)).toMatchObject({ name: "origin", url: origin.dir })
    yield* ok(box, "push")
    expect(yield* origin.git("log", "--format=%s", branch)).toBe("first")

    expect(yield* vcs(box, "init")).toMatchObject({ code: 5, stderr: expect.stringContaining("already a repository") })
    expect((yield* vcs(box, "remote", "add", "origin", "elsewhere")).code).toBe(5)
    const refused = yield* vcs(box, "remote", "add", "other", "https://me:secret@git.example.com/a.git")
    expect([refused.code, refused.stderr.includes("secret")]).toEqual([2, false])
    expect((yield* vcs(box, "remote", "add", "--", "other", "--upload-pack=x")).code).toBe(2)
    expect((yield* json(box, "remote")).items).toEqual([{ name: "origin", url: origin.dir }])
  })
})

live("init makes nothing of a line that it refuses, and lets jj join a git repository", function* () {
  const box = yield* gitWith({ a: "a\n" })
  expect((yield* vcs(box, "init", "d", "-b", "no..name")).code).toBe(2)
  expect((yield* vcs(box, "init", "d", "--no-colocate")).code).toBe(6)
  expect(existsSync(`${box.dir}/d`)).toBe(false)
  expect((yield* vcs(box, "init", "a")).code).toBe(2)
  expect((yield* vcs(box, "init", "--backend", "jj", "--no-colocate")).code).toBe(5)
  if (!hasTools) return
  const head = yield* box.git("rev-parse", "HEAD")
  yield* ok(box, "init --backend jj")
  expect(yield* json(box, "snapshot")).toMatchObject({ backend: "jj", branch: "main", head, dirty: false })
})
