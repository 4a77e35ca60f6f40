import { join } from "node:path"
import { Chunk, Effect, Stream } from "effect"
import { describe, expect } from "vitest"
import { gits, projectRoot } from "../support/tools.js"
import { entryPoint, live, Sandbox } from "./package.js"

const Repo = await entryPoint("./Repo")

// Oldest first. `states/N` is what `state.sh` printed before write N, and after the one before it.
const WRITES = [
  { description: "commit: committed", paths: ["b"] },
  { description: 'restore "notes.txt"', paths: ["notes.txt"] },
  { description: "stash", paths: ["c"] },
  { description: "drop HEAD~1", paths: ["d"] },
  { description: "delete branch spare", paths: [] },
  { description: "merge side", paths: ["a"] },
]

describe.each(gits)("version 1 of the journal, on $name", ({ env }) => {
  live("is listed, and each of its writes is undone and redone", function* () {
    const outer = yield* Sandbox.empty({ env })
    yield* outer.run("tar", "--no-same-owner", "-xzpf", join(projectRoot, "test/compat/journal.tar.gz"))
    const box = outer.at("journal")
    const repo = yield* Effect.provide(Repo.make(box.dir), box.layer)
    const isAt = (n) =>
      Effect.zipWith(box.run("sh", "../state.sh"), outer.read(`states/${n}`), (now, then) =>
        expect(`${now}\n`, `state ${n}`).toBe(then),
      )

    yield* isAt(WRITES.length)
    expect(Chunk.toArray(yield* Stream.runCollect(repo.opLog)).reverse()).toMatchObject(WRITES)
    for (const [n, write] of [...WRITES.entries()].reverse()) {
      expect((yield* repo.undo()).undone).toMatchObject(write)
      yield* isAt(n)
    }
    for (const n of WRITES.keys()) yield* Effect.zipRight(repo.redo, isAt(n + 1))
    yield* box.git("fsck", "--no-dangling")
  })
})
