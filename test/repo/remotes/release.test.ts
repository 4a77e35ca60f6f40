import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { cloned, commit, layouts } from "../../parity/support.js"
import { httpRemote } from "../../support/httpRemote.js"
import { long } from "../../support/matrix.js"
import { all, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const SCRIPT = "git tag -am 'Release one' v1; git commit -qm two --allow-empty"

for (const layout of hasTools ? Object.keys(layouts) : ["git"]) {
  describe(long(layout, layout === "plain jj"), () => {
    const store = (box) => (layout === "plain jj" ? box.at(".jj/repo/store/git") : box)

    real("a dry run answers and fails as the push would, and changes nothing", function* () {
      const world = yield* cloned(layout, SCRIPT)
      const { box, peer, origin, repo } = world
      yield* repo.createBranch("topic", { checkout: true })
      const { id } = yield* commit(world, "three", { g: "g\n" })
      yield* repo.addRemote("locked", (yield* httpRemote(origin, { password: "secret" })).url)
      yield* sh(peer, "git commit -qm theirs --allow-empty; git push -q origin main")
      const refs = (it) => sh(it, "git for-each-ref; git config --local --list; git count-objects")
      const state = Effect.all([all(repo.opLog), refs(store(box)), refs(origin)])
      const before = yield* state
      expect(yield* repo.push({ dryRun: true })).toEqual({ remote: "origin", branch: "topic", id, outcome: "created" })
      expect(yield* reason(repo.push({ dryRun: true, branch: "main" }))).toBe("Rejected")
      expect(yield* reason(repo.push({ dryRun: true, remote: "locked" }))).toBe("Unauthenticated")
      expect(yield* state).toEqual(before)
    })

    real("an undo brings back a replaced or deleted tag, with its message", function* () {
      const { box, repo } = yield* cloned(layout, SCRIPT)
      const tags = Effect.all([repo.listTags(), store(box).git("rev-parse", "v1")])
      const [before, id] = [yield* tags, yield* repo.resolve("main")]
      expect(before[0]).toMatchObject([{ message: "Release one" }])
      expect(yield* reason(repo.createTag("v1"))).toBe("AlreadyExists")
      expect(yield* repo.createTag("v1", { force: true })).toEqual({ name: "v1", id })
      expect(yield* repo.listTags()).toMatchObject([{ id, message: null }])
      // There git hears of it only by an export, which is an operation too.
      if (layout === "plain jj") yield* Effect.all([box.jj("git", "export"), repo.undo()])
      yield* repo.undo()
      expect(yield* tags).toEqual(before)
      yield* repo.redo
      expect(yield* repo.resolve("v1")).toBe(id)
      yield* Effect.all([repo.undo(), repo.deleteTag("v1"), repo.undo()])
      expect(yield* tags).toEqual(before)
    })
  })
}
