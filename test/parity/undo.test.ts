import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { all, real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { cloned, commit, lines, parity, subjects } from "./support.js"

const CLASH = `echo '*.env' >.gitignore; echo kept >kept; git add .; git commit -qm kept
  git switch -qc clash; sed -i s/^1$/clash/ f; git commit -qam clash
  git switch -q main; sed -i s/^1$/main/ f; git commit -qam main`

/** Each backend describes its operations in its own words. */
const moved = (undo) => Effect.map(undo, ({ undone, ...position }) => ({ ...position, undone: undone.undone }))
const writes = (repo) => Effect.map(all(repo.opLog), (log) => log.filter(({ snapshot }) => !snapshot))

describe.skipIf(!hasTools)("undo", () => {
  parity("undo and redo go back and forth, and keep later edits", ":", function* (world) {
    const { box, repo, see } = world
    yield* see(repo.redo)
    yield* repo.createBranch("topic", { checkout: true })
    yield* commit(world, "work", { a: "a\n" })
    const [latest] = yield* writes(repo)
    yield* box.write("f", lines({ 5: "later" }))
    yield* see(repo.undo("0123456789"))
    const { refs } = yield* repo.operation(latest.id.slice(0, 8))
    expect(refs.map(({ name }) => name)).toContain("refs/heads/topic")
    for (const step of [repo.undo(latest.id), repo.undo(), repo.undo(), repo.redo, repo.redo, repo.redo]) {
      yield* see(moved(step))
      yield* see(Effect.all([repo.status(), box.read("f")]))
    }
    expect([yield* repo.currentBranch, yield* subjects(repo)]).toEqual(["topic", ["work", "base"]])
    const isUndone = Effect.map(writes(repo), (log) => log.find(({ id }) => id === latest.id).undone)
    expect([yield* isUndone, (yield* repo.undo()).branch, yield* isUndone]).toEqual([false, "topic", true])
    yield* repo.createBranch("other")
    expect(yield* reason(repo.redo)).toBe("NotFound")
  })

  parity("an undo takes its change out of a file that was edited since, or refuses", ":", function* (world) {
    const { box, repo, see } = world
    yield* commit(world, "first", { f: lines({ 1: "committed" }) })
    yield* repo.revert("HEAD")
    yield* box.write("f", lines({ 5: "discarded" }))
    yield* repo.restore({ paths: ["f"] })
    yield* box.write("f", lines({ 5: "clash" }))
    expect(yield* see(repo.undo())).toEqual({ failed: "Dirty" })
    expect(yield* box.read("f")).toBe(lines({ 5: "clash" }))
    yield* box.write("f", lines({ 9: "later" }))
    const after = (step) => Effect.zipRight(step, box.read("f"))
    expect(yield* after(repo.undo())).toBe(lines({ 5: "discarded", 9: "later" }))
    expect(yield* after(repo.undo())).toBe(lines({ 1: "committed", 5: "discarded", 9: "later" }))
    expect(yield* after(repo.redo)).toBe(lines({ 5: "discarded", 9: "later" }))
    expect(yield* after(repo.redo)).toBe(lines({ 9: "later" }))
    expect(yield* see(subjects(repo))).toEqual(['Revert "first"', "first", "base"])
  })

  parity("a patch is applied whole or not at all, and undone", ":", function* ({ box, repo, see }) {
    const patch = "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+new\n"
    yield* see(repo.applyPatch(`${patch}--- a/f\n+++ b/f\n@@ -1 +1 @@\n-absent\n+x\n`))
    expect(yield* repo.status()).toEqual([])
    expect(yield* see(repo.applyPatch(patch))).toEqual({ paths: ["new"] })
    expect(yield* box.read("new")).toBe("new\n")
    yield* repo.undo()
    expect(yield* repo.status()).toEqual([])
  })

  parity("a group of writes is undone as one", ":", function* (world) {
    const { repo, see } = world
    yield* repo.createBranch("first")
    const both = Effect.all([repo.createBranch("topic", { checkout: true }), commit(world, "work", { a: "a\n" })])
    yield* repo.exclusive(both, { description: "both" })
    yield* see(moved(repo.undo()))
    expect((yield* see(repo.listBranches())).map(({ name }) => name)).toEqual(["first", "main"])
  })

  parity("checkpoints bring back what a shell has destroyed", CLASH, function* ({ box, repo, see }) {
    yield* see(repo.lastHook)
    yield* sh(box, "echo secret >a.env; echo notes >notes; chmod 600 notes")
    const { date } = yield* repo.checkpoint({ author: "agent", next: "rm a.env notes" })
    yield* sh(box, "rm a.env notes")
    const { entry } = yield* repo.checkpoint({ author: "agent" })
    const about = ({ description, author, outside, lost, paths }) => ({ description, author, outside, lost, paths })
    expect(yield* see(Effect.succeed(about(entry)))).toMatchObject({ lost: ["a.env", "notes"] })
    yield* see(Effect.all([repo.lastHook, Effect.map(writes(repo), ([latest]) => about(latest))]))
    yield* see(Effect.map(Effect.flip(repo.undo()), ({ reason, message }) => [reason, message.includes(entry.id)]))
    const files = sh(box, "ls -l notes | cut -c-10; cat a.env notes later kept 2>/dev/null || :")
    yield* repo.createBranch("topic", { checkout: true })
    yield* commit({ box, repo }, "later", { later: "later\n" })
    for (const step of [repo.rewind(date), repo.redo, repo.undo(entry.id), repo.redo]) {
      yield* see(moved(step))
      yield* see(Effect.all([files, repo.status(), subjects(repo), repo.currentBranch]))
    }
    expect(yield* see(repo.restore({ paths: ["a.env"], at: entry.id }))).toEqual({ paths: ["a.env"] })
    expect(yield* box.read("a.env")).toBe("secret\n")
    yield* see(Effect.all([moved(repo.undo()), files, moved(repo.redo), files]))
    expect((yield* repo.clearOpLog).forgotten).toBeGreaterThan(0)
    expect(yield* see(repo.rewind(date))).toEqual({ failed: "NotFound" })
  })

  for (const verb of ["merge", "rebase"]) {
    parity(`aborting a ${verb} keeps the edits beside it`, CLASH, function* ({ box, repo, see, jj }) {
      yield* see(repo[verb]("origin/clash"))
      yield* sh(box, "echo edit >kept; echo new >new; rm .gitignore")
      if (!jj) yield* sh(box, "git add kept new")
      yield* see(repo.abortInProgress)
      expect(yield* see(repo.status())).toMatchObject([{ path: ".gitignore" }, { path: "kept" }, { path: "new" }])
      expect(yield* sh(box, "cat kept new; head -1 f")).toBe("edit\nnew\nmain")
      if (!jj) expect(yield* box.git("diff", "--cached", "--name-only")).toBe("kept\nnew")
    })
  }

  real("jj undoes our writes only in order, and cannot save a worktree's ignored files", function* () {
    const { box, repo } = yield* cloned("colocated jj", CLASH)
    yield* Effect.all([repo.createBranch("a"), repo.createBranch("b")])
    expect(yield* reason(repo.undo((yield* writes(repo))[1].id))).toBe("Unsupported")
    yield* Effect.all([repo.createWorktree("../other", { branch: "a" }), box.write("../other/.env", "secret")])
    expect((yield* Effect.flip(repo.removeWorktree("../other"))).message).toContain('".env"')
    expect(yield* box.read("../other/.env")).toBe("secret")
  })
})
