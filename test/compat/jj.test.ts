import { join } from "node:path"
import { Effect } from "effect"
import { describe, expect } from "vitest"
import { hasTools, projectRoot } from "../support/tools.js"
import { entryPoint, live, Sandbox } from "./package.js"

const Repo = await entryPoint("./Repo")

describe.skipIf(!hasTools)("version 1 of jj's position and transaction tags", () => {
  const unpack = (name) =>
    Effect.gen(function* () {
      const outer = yield* Sandbox.empty()
      yield* outer.run("tar", "--no-same-owner", "-xzf", join(projectRoot, "test/compat/jj.tar.gz"), name)
      const box = outer.at(name)
      return { box, repo: yield* Effect.provide(Repo.make(box.dir), box.layer) }
    })
  const subjects = (box, revset) => box.jj("log", "--no-graph", "-r", revset, "-T", "description")

  live("a stopped merge can be resolved and continued", function* () {
    const { box, repo } = yield* unpack("merge")
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", operation: "merge" })
    expect(yield* repo.conflicts).toMatchObject([{ path: "a" }])
    yield* repo.resolveConflict("a", "theirs")
    yield* repo.continueInProgress
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", operation: null })
    expect((yield* subjects(box, "main-")).split("\n").sort()).toEqual(["ours", "theirs"])
    expect(yield* box.read("a")).toBe("theirs\n")
  })

  live("a stopped merge can be aborted", function* () {
    const { box, repo } = yield* unpack("merge")
    yield* repo.abortInProgress
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", operation: null })
    expect([yield* subjects(box, "main"), yield* box.read("a")]).toEqual(["ours", "ours\n"])
  })

  live("undo passes over a stored undo, and takes back each write whole", function* () {
    const { box, repo } = yield* unpack("undo")
    expect(yield* repo.undo()).toMatchObject({ branch: "topic" })
    expect([yield* subjects(box, "topic"), yield* box.read("b")]).toEqual(["base", "kept\n"])
    // `main` is at the same commit, so only the transaction's note knows which branch was current.
    expect(yield* repo.undo()).toMatchObject({ branch: "twin" })
    expect((yield* repo.listBranches()).map(({ name }) => name)).toEqual(["main", "twin"])
  })
})
