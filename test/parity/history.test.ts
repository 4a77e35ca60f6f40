import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { all } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { commit, lines, outcome, parity, subjects } from "./support.js"

// topic has one, two and three on top of main, and lower is at two.
const stack = `git switch -qc topic
  sed -i s/^1$/one/ f; echo a >a; git add .; git commit -qm one
  sed -i s/^5$/two/ f; echo b >b; git add .; git commit -qm two; git branch lower
  sed -i s/^9$/three/ f; git commit -qam three; git switch -q main`
const top = { 1: "one", 5: "two", 9: "three" }

const onTopic = ({ repo }) => Effect.zipRight(repo.checkout("lower"), repo.checkout("topic"))
const fileAt = (repo, path, rev) => outcome(repo.readFile(path, { rev }))
const idOf = (hunks, text) => hunks.find(({ patch }) => patch.includes(text)).id

describe.skipIf(!hasTools)("shaping history", () => {
  parity("commit and restore hunks and lines", ":", function* ({ box, repo, see }) {
    yield* box.write("f", lines({ 1: "first", 5: "5\nfix\ndebug", 9: "last" }))
    yield* box.write("new", "x\ny\n")
    const hunks = yield* see(repo.hunks())
    expect(hunks.map(({ path }) => path)).toEqual(["f", "f", "f", "new"])
    expect(hunks[1].patch).toBe("@@ -4,4 +4,6 @@\n 4\n 5\n+fix\n+debug\n 6\n 7\n")

    const by = { author: "A U Thor <thor@example.com>", date: "2020-02-03T04:05:06+02:00", signOff: true }
    yield* see(repo.commit({ hunks: [`${hunks[1].id}:1`, `${hunks[3].id}:2`], message: "fix", ...by }))
    expect(yield* fileAt(repo, "f")).toBe(lines({ 5: "5\nfix" }))
    expect(yield* fileAt(repo, "new")).toBe("y\n")
    const [made] = yield* see(repo.log({ limit: 1 }))
    expect(made).toMatchObject({ author: { name: "A U Thor" }, date: by.date })
    expect(made.body).toContain("Signed-off-by: Sandbox <sandbox@example.com>")
    expect(yield* see(repo.commit({ hunks: [hunks[1].id], message: "stale" }))).toEqual({ failed: "NotFound" })
    expect(yield* see(repo.commit({ hunks: [`${hunks[0].id}:3`], message: "m" }))).toEqual({ failed: "Invalid" })
    yield* see(repo.commit({ hunks: [hunks[2].id], paths: ["new"], message: "last" }))
    yield* see(repo.hunks({ rev: "HEAD" }))

    yield* see(repo.restore({ hunks: [idOf(yield* repo.hunks(), "+debug")] }))
    expect(yield* box.read("f")).toBe(lines({ 1: "first", 5: "5\nfix", 9: "last" }))
    yield* box.write("dir/junk", "junk\n")
    expect(yield* see(repo.restore({ paths: ["nothing"] }))).toEqual({ failed: "UnknownPath" })
    expect(yield* see(repo.restore({ paths: ["dir", "f"] }))).toEqual({
      paths: ["dir/junk", "f"],
      removed: ["dir/junk"],
    })
    expect(yield* see(repo.status())).toEqual([])
    yield* see(repo.restore({ paths: ["f"], from: "HEAD~2" }))
    expect(yield* box.read("f")).toBe(lines())
    expect((yield* see(repo.listBranches())).map(({ name }) => name)).toEqual(["main"])
  })

  parity("a message keeps its spaces and blank lines", ":", function* ({ box, repo, see }) {
    const body = "A hard break  \nand a gap\n\n\nend"
    const message = `subject\n\n${body}`
    const bodyAt = (rev) => see(Effect.map(all(repo.log({ rev, limit: 1 })), ([commit]) => commit.body))
    yield* Effect.all([box.write("a", "a\n"), box.write("b", "b\n")])
    yield* repo.commit({ paths: ["a", "b"], message, signOff: true })
    expect(yield* bodyAt("HEAD")).toBe(`${body}\n\nSigned-off-by: Sandbox <sandbox@example.com>`)
    yield* repo.amend({ message })
    expect(yield* bodyAt("HEAD")).toBe(body)
    yield* repo.split("HEAD", { paths: ["a"], message })
    expect(yield* bodyAt("HEAD~1")).toBe(body)
    yield* repo.squash("HEAD", { message })
    expect(yield* bodyAt("HEAD")).toBe(body)
  })

  parity("amend and absorb", stack, function* (world) {
    const { box, repo, see } = world
    yield* onTopic(world)
    yield* box.write("f", lines({ ...top, 1: "ONE", 3: "mine", 5: "TWO" }))
    const reworded = yield* see(repo.amend({ rev: "HEAD~2", message: "first\n\n# kept" }))
    expect(reworded.rewritten).toHaveLength(3)
    expect(reworded.branches.map(({ name }) => name)).toEqual(["lower", "topic"])
    expect(yield* see(repo.amend({ rev: `${reworded.rewritten[0].from}^0`, message: "m" }))).toEqual({
      failed: "Invalid",
    })
    expect(yield* see(repo.amend({ rev: "main", message: "m" }))).toEqual({ failed: "Rejected" })

    const hunks = yield* repo.hunks()
    expect(yield* see(repo.amend({ rev: "HEAD~2", hunks: [idOf(hunks, "+TWO")] }))).toEqual({ failed: "Conflicted" })
    yield* box.write("a", "A\n")
    yield* see(repo.amend({ rev: "HEAD~2", paths: ["a"] }))
    expect(yield* fileAt(repo, "a", "HEAD~2")).toBe("A\n")

    expect(yield* see(repo.absorb())).toMatchObject({ absorbed: [], rewritten: [] })
    yield* Effect.all([repo.forcePush({ branch: "lower", delete: true }), repo.deleteBranch("lower", { force: true })])
    expect(yield* see(repo.absorb({ dryRun: true }))).toMatchObject({ rewritten: [] })
    const { absorbed, left } = yield* see(repo.absorb())
    expect(absorbed.map(({ subject }) => subject)).toEqual(["first", "two"])
    expect(left).toMatchObject([{ hunk: idOf(hunks, "+mine") }])
    expect(yield* fileAt(repo, "f", "HEAD~1")).toBe(lines({ 1: "ONE", 5: "TWO" }))
    expect(yield* box.read("f")).toBe(lines({ ...top, 1: "ONE", 3: "mine", 5: "TWO" }))
    expect(yield* see(repo.hunks())).toHaveLength(1)
    expect(yield* see(repo.snapshot)).toMatchObject({ branch: "topic" })

    // Taking back what a later commit did, in an earlier one, would lose the edit.
    yield* box.write("f", lines({ 1: "ONE", 5: "TWO" }))
    expect(yield* see(repo.amend({ rev: "HEAD~2", paths: ["f"] }))).toEqual({ failed: "Conflicted" })
    expect(yield* box.read("f")).toBe(lines({ 1: "ONE", 5: "TWO" }))
  })

  parity("split, reorder, squash and drop", stack, function* (world) {
    const { box, repo, see } = world
    yield* onTopic(world)
    yield* box.write("f", lines({ ...top, 3: "mine" }))
    expect(yield* see(repo.split("lower", { paths: ["."], message: "m" }))).toEqual({ failed: "Invalid" })
    yield* see(repo.split("lower", { paths: ["b"], message: "bee" }))
    yield* see(repo.reorder("HEAD", { before: "HEAD~3" }))
    expect(yield* subjects(repo)).toEqual(["two", "bee", "one", "three", "base"])
    yield* see(repo.reorder("HEAD~3", { after: "HEAD" }))
    yield* see(repo.reorder("HEAD~2", { after: "main" }))
    expect(yield* subjects(repo)).toEqual(["three", "two", "one", "bee", "base"])
    yield* see(repo.squash("HEAD~3..HEAD~1"))
    expect(yield* see(repo.log({ rev: "HEAD~1", limit: 1 }))).toMatchObject([{ subject: "one", body: "two" }])
    yield* see(repo.drop("HEAD~1"))
    expect(yield* box.read("f")).toBe(lines({ 3: "mine", 9: "three" }))

    yield* box.write("b", "edited\n")
    expect(yield* see(repo.drop("HEAD~1"))).toEqual({ failed: "Dirty" })
    yield* see(repo.drop("HEAD~1", { keepChanges: true }))
    expect(yield* box.read("b")).toBe("edited\n")
    expect(yield* subjects(repo)).toEqual(["three", "base"])
    yield* Effect.all([see(repo.status()), see(repo.listBranches())])
  })

  parity("take a secret out of the history", ":", function* (world) {
    const { box, repo, see } = world
    yield* commit(world, "leak", { secret: "1\n", g: "g\n", old: "old\n" })
    yield* commit(world, "again", { secret: "2\n", h: "h\n" })
    yield* box.write(".gitignore", "secret\nold\n")
    const { notices } = yield* Feedback.collectNotices(see(repo.amend({ rev: "HEAD~1", untrack: ["secret"] })))
    expect(notices).toEqual([])
    expect(yield* all(repo.log({ paths: ["secret"] }))).toEqual([])
    expect(yield* see(repo.commit({ untrack: ["secret"], message: "m" }))).toEqual({ failed: "UnknownPath" })
    const made = yield* see(repo.commit({ paths: [".gitignore"], untrack: ["old"], message: "ignore" }))
    expect(made.paths).toEqual([".gitignore", "old"])
    expect([yield* box.read("secret"), yield* box.read("old")]).toEqual(["2\n", "old\n"])
    expect(yield* see(repo.status())).toEqual([])
  })

  parity("move changes and commits between branches", stack, function* (world) {
    const { box, repo, see } = world
    yield* Effect.zipRight(onTopic(world), repo.checkout("main"))
    yield* box.write("f", lines({ 3: "moved" }))
    yield* see(repo.amend({ rev: "lower", paths: ["f"] }))
    expect(yield* fileAt(repo, "f", "topic")).toBe(lines({ ...top, 3: "moved" }))
    expect(yield* see(repo.status())).toEqual([])
    yield* see(repo.drop("topic", { keepChanges: true }))
    expect(yield* box.read("f")).toBe(lines({ 9: "three" }))

    yield* repo.createWorktree("../other", { branch: "topic" })
    expect(yield* see(repo.amend({ rev: "lower~1", message: "m" }))).toEqual({ failed: "InUse" })
  })
})
