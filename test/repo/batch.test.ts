// Batches, ids that outlast a rewrite, and the undo of a whole rebase, on every backend.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Deferred, Effect, Fiber } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { cloned, layouts, lines, subjects } from "../parity/support.js"
import { long } from "../support/matrix.js"
import { all, real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

// topic has one, two and three on top of base, and main then changes the lines of one and three.
const HISTORY = `git switch -qc topic
  sed -i s/^1$/one/ f; echo a >a; git add .; git commit -qm one
  sed -i s/^5$/two/ f; git commit -qam two
  sed -i s/^9$/three/ f; git commit -qam three
  git switch -q main; sed -i 's/^1$/first/; s/^9$/last/' f; git commit -qam main`

const onTopic = (layout) =>
  Effect.gen(function* () {
    const { box, repo } = yield* cloned(layout, HISTORY)
    yield* repo.checkout("topic")
    const [three, two, one] = (yield* all(repo.log({ limit: 3 }))).map(({ id }) => id.slice(0, 10))
    const own = (entries) =>
      entries.filter((it) => !it.outside && !it.snapshot && !it.description.startsWith("check out"))
    return {
      ...{ box, repo, one, two, three },
      order: Effect.map(subjects(repo, { rev: "main..HEAD" }), (newest) => newest.reverse().join(" ")),
      writes: Effect.map(all(repo.opLog), (entries) => own(entries).map(({ description }) => description)),
      state: Effect.all([
        repo.currentBranch,
        repo.listBranches(),
        repo.listTags(),
        repo.stashes,
        repo.status(),
        sh(box, "for f in $(ls -A | grep -v '^.[gj]'); do stat -c '%n %a' $f; cksum $f; done"),
      ]),
    }
  })

describe.skipIf(!hasTools).each(Object.keys(layouts))("on %s", (layout) => {
  const test = (name, body) => real(long(name, layout === "plain jj"), () => body())
  const everyKind = ({ repo, one, three }) =>
    Effect.all([
      repo.split(one, { paths: ["a"], message: "lower" }),
      repo.commit({ paths: ["new"], message: "new", branch: "other" }),
      repo.createTag("v1", { rev: "main" }),
      repo.restore({ paths: ["a"] }),
      repo.drop(three),
    ])
  const dirty = ({ box }) => sh(box, "echo new >new; printf 'private\\r\\n' >a; chmod 600 a")

  test("a batch that fails or is a dry run changes nothing, and one that succeeds is one undo", function* () {
    const world = yield* onTopic(layout)
    const { box, repo, state, writes, order } = world
    yield* dirty(world)
    const [before, logged] = [yield* state, yield* writes]
    expect(yield* reason(repo.batch(Effect.zipRight(everyKind(world), repo.squash("nothing"))))).toBe("UnknownRevision")
    expect([yield* state, yield* writes]).toEqual([before, logged])

    yield* sh(box, `mkdir ~/hooks; printf '#!/bin/sh\\ntouch ~/ran\\n' >~/hooks/post-commit; chmod +x ~/hooks/*`)
    yield* box.git("config", "--global", "core.hooksPath", join(box.home, "hooks"))
    expect(yield* repo.batch(Effect.zipRight(everyKind(world), order), { dryRun: true })).toBe("lower one two new")
    expect([yield* state, yield* writes, yield* sh(box, "ls ~")]).toEqual([
      before,
      logged,
      expect.not.stringContaining("ran"),
    ])

    yield* repo.batch(everyKind(world), { description: "tidy up" })
    expect(yield* sh(box, "ls ~")).toContain("ran")
    expect(yield* writes).toEqual(["tidy up", ...logged])
    expect((yield* repo.undo()).undone.description).toBe("tidy up")
    expect(yield* state).toEqual(before)
  })

  test("an interrupted batch is taken back, and so is one with a write that could not be", function* () {
    const { box, repo, state, three } = yield* onTopic(layout)
    yield* box.write("new", "new\n")
    const [before, reached] = [yield* state, yield* Deferred.make()]
    const fiber = yield* Effect.fork(
      repo.batch(Effect.all([repo.drop(three), Deferred.succeed(reached, 0), Effect.never])),
    )
    yield* Effect.zipRight(Deferred.await(reached), Fiber.interrupt(fiber))
    for (const write of [repo.push(), repo.undo(), repo.fetch(), repo.createWorktree("../w", { branch: "w" })]) {
      expect(yield* reason(repo.batch(write))).toBe("Invalid")
    }
    expect(yield* reason(repo.commit({ paths: ["f"], message: "nothing", branch: "other" }))).toBe("NothingToCommit")
    expect(yield* reason(repo.commit({ paths: ["new"], message: "new", branch: "topic" }))).toBe("AlreadyExists")
    expect(yield* state).toEqual(before)
  })

  test("a write follows a rewritten id, but for the ways back to an old version", function* () {
    const { repo, order, one, two, three } = yield* onTopic(layout)
    yield* repo.split(one, { paths: ["a"], message: "lower" })
    const { notices } = yield* Feedback.collectNotices(repo.amend({ rev: one.toUpperCase(), message: "rest" }))
    expect(notices).toEqual([expect.stringContaining("was rewritten since, so this used")])
    yield* repo.reorder(`${two}^..${three}`, { before: one })
    expect(yield* order).toBe("lower two three rest")
    expect(yield* subjects(repo, { rev: one, limit: 1 })).toEqual(["one"])
    expect(yield* reason(repo.amend({ rev: `${one}^0`, message: "old" }))).toBe("Invalid")

    yield* repo.reorder(`${two}^..${three}`, { after: one })
    yield* repo.squash(three, { message: "both" })
    yield* repo.undo()
    yield* repo.amend({ rev: three, message: "3" })
    expect(yield* order).toBe("lower rest two 3")
    expect((yield* repo.createBranch("rescue", { rev: three })).id).toMatch(new RegExp(`^${three}`))
    yield* repo.amend({ rev: two, message: "2" })
    expect(yield* subjects(repo, { rev: "rescue", limit: 2 })).toEqual(["three", "two"])
    expect(yield* order).toBe("lower rest 2 3")
  })

  test("one undo takes back a finished rebase, and keeps the edits beside it", function* () {
    const { box, repo, state, writes } = yield* onTopic(layout)
    yield* box.write("a", "edited\n")
    const before = yield* state
    yield* repo.rebase("main")
    yield* sh(box, "echo note >note")
    yield* box.write("f", lines({ 1: "first one", 9: "last" }))
    expect((yield* repo.checkpoint()).entry?.lost ?? []).toEqual([])
    yield* Effect.zipRight(repo.resolveConflict("f", "file"), repo.continueInProgress)
    yield* repo.batch(Effect.zipRight(repo.resolveConflict("f", "theirs"), repo.continueInProgress))
    const rebased = yield* state
    expect((yield* writes).slice(0, 4)).toEqual(["batch", "continue", "resolve f", "rebase onto main"])

    expect((yield* repo.undo()).undone.description).toBe("rebase onto main")
    expect(yield* box.read("note")).toBe("note\n")
    yield* repo.redo
    expect(yield* state).toEqual(rebased)
    yield* Effect.zipRight(repo.undo(), sh(box, "rm note"))
    expect(yield* state).toEqual(before)
  })

  test("an old id reaches no commit that it did not name", function* () {
    const { repo, order, one, two, three } = yield* onTopic(layout)
    yield* repo.split(one, { paths: ["a"], message: "lower" })
    expect(
      yield* repo.batch(Effect.zipRight(repo.squash(`main..${two}`, { message: "all" }), order), { dryRun: true }),
    ).toBe("all three")
    yield* repo.reorder(one, { after: two })
    expect(yield* reason(repo.drop(`${two}^..${three}`))).toBe("Invalid")
    yield* Effect.zipRight(repo.createBranch("backup", { rev: three }), repo.drop(three))
    expect(yield* reason(repo.drop(three))).toBe("Invalid")
    expect([yield* order, yield* subjects(repo, { rev: "backup", limit: 1 })]).toEqual(["lower two one", ["three"]])
  })

  const finish = (repo) =>
    Effect.replicateEffect(Effect.zipRight(repo.resolveConflict("f", "theirs"), repo.continueInProgress), 2)

  test("the undo of a rebase passes over a dry run at its stop", function* () {
    const { box, repo, state } = yield* onTopic(layout)
    yield* box.write("a", "precious\n")
    const before = yield* state
    yield* repo.rebase("main")
    yield* repo.batch(Effect.all([repo.abortInProgress, repo.restore({ paths: ["a"] }), repo.rebase("main")]), {
      dryRun: true,
    })
    yield* Effect.zipRight(finish(repo), repo.undo())
    expect(yield* state).toEqual(before)
  })

  test("the undo of a rebase keeps a branch and a file that were made at its stop", function* () {
    const { box, repo } = yield* onTopic(layout)
    yield* Effect.zipRight(repo.rebase("main"), repo.createBranch("keep", { rev: "main" }))
    yield* sh(box, `echo mine >note; ${layout === "git" ? "git add note" : ""}`)
    yield* Effect.zipRight(finish(repo), repo.undo())
    expect([(yield* repo.listBranches()).map(({ name }) => name), yield* box.read("note")]).toEqual([
      ["keep", "main", "topic"],
      "mine\n",
    ])
  })

  test("a rollback that would lose lines refuses, and says so", function* () {
    const { box, repo } = yield* onTopic(layout)
    yield* box.write("a", "precious\n")
    const steps = [
      repo.restore({ paths: ["a"] }),
      box.write("a", "saved\n"),
      repo.createBranch("next"),
      repo.drop("nothing"),
    ]
    const { notices } = yield* Feedback.collectNotices(Effect.flip(repo.batch(Effect.all(steps))))
    expect([notices.join(), yield* box.read("a")]).toEqual([expect.stringContaining("writes so far stay"), "saved\n"])
  })

  test("the undo of an abort returns to the stop", function* () {
    const { repo } = yield* onTopic(layout)
    yield* Effect.all([repo.rebase("main"), repo.abortInProgress, repo.undo()])
    expect(yield* repo.snapshot).toMatchObject({ operation: "rebase", conflicted: true })
  })
})

real("the record of rewrites is as its format says, and a damaged one counts as empty", function* () {
  const { box, repo, three } = yield* onTopic("git")
  const file = join(box.dir, ".git/vcs-rewrites.json")
  const { previousHead, head } = yield* repo.amend({ message: "3" })
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ version: 1, pairs: [[previousHead, head]] })
  writeFileSync(file, JSON.stringify({ version: 1, pairs: [[previousHead, "--all"]] }))
  expect(yield* reason(repo.drop(three))).toBe("Invalid")
})
