// What rewrites leave alone, and what they make of merges and of git's markers.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { all } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { commit, lines, parity, subjects } from "./support.js"

const RELEASE = `git switch -qc release/1.x; sed -i s/^1$/one/ f; echo a >a; git add .; git commit -qm one
  sed -i s/^5$/two/ f; git commit -qam two; git switch -q main`

describe.skipIf(!hasTools)("shared history", () => {
  parity("on a remote's release branch is refused to every rewrite", RELEASE, function* (world) {
    const { box, repo, see } = world
    yield* repo.checkout("release/1.x")
    yield* commit(world, "mine", { f: lines({ 1: "one", 5: "two", 9: "mine" }) })
    for (const rewrite of [
      repo.amend({ rev: "HEAD~1", message: "m" }),
      repo.squash("HEAD"),
      repo.split("HEAD~2", { paths: ["a"], message: "m" }),
      repo.drop("HEAD~1"),
      repo.reorder("HEAD", { before: "HEAD~1" }),
    ]) {
      expect((yield* Effect.flip(rewrite)).message).toContain("is on origin/release/1.x")
    }
    yield* box.write("f", lines({ 1: "one", 5: "TWO", 9: "MINE" }))
    expect(yield* see(repo.absorb())).toMatchObject({ absorbed: [{ subject: "mine" }], left: [{ path: "f" }] })
    yield* repo.createBranch("fix", { checkout: true })
    expect(yield* see(repo.absorb())).toMatchObject({ absorbed: [], rewritten: [] })
    expect(yield* repo.resolve("fix~1")).toBe(yield* repo.resolve("origin/release/1.x"))
  })

  parity("on a release branch is neither rebased nor forced away unasked", RELEASE, function* (world) {
    const { repo, origin, see } = world
    yield* commit(world, "later", { later: "later\n" })
    const { head: expected } = yield* repo.checkout("release/1.x")
    for (const options of [{}, { from: "HEAD" }]) {
      expect((yield* Effect.flip(repo.rebase("main", options))).message).toContain("is on origin/release/1.x")
    }
    const branch = "release/1.x"
    expect(yield* see(repo.forcePush({ branch, delete: true }))).toEqual({ failed: "Rejected" })
    yield* repo.createBranch("copy", { checkout: true })
    yield* Effect.all([repo.rebase("main"), repo.moveBranch(branch, "copy")])
    expect((yield* Effect.flip(repo.forcePush({ branch }))).message).toContain("is a trunk")
    expect(yield* origin.git("rev-parse", branch)).toBe(expected)
    expect(yield* see(repo.forcePush({ branch, expected }))).toMatchObject({ outcome: "forced" })
    yield* Effect.all([repo.checkout(branch), commit(world, "mine", { mine: "mine\n" })])
    expect(yield* see(repo.forcePush())).toMatchObject({ outcome: "updated" })
  })

  const THEIRS = "git switch -qc theirs; echo r >r; git add r; git commit -qm theirs; git switch -q main"
  parity("absorb leaves the commits of a branch that was merged in", THEIRS, function* (world) {
    const { box, repo, see } = world
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(world, "mine", { a: "a\n" }), repo.merge("origin/theirs", { message: "join" })])
    yield* Effect.all([box.write("a", "A\n"), box.write("r", "R\n")])
    expect(yield* see(repo.absorb())).toMatchObject({ absorbed: [{ subject: "mine" }], left: [{ path: "r" }] })
    expect(yield* repo.resolve("HEAD^2")).toBe(yield* repo.resolve("origin/theirs"))
  })

  parity("absorb stops at the branch's parent, even one that has moved on", ":", function* (world) {
    const { box, repo, see } = world
    yield* repo.createBranch("lower", { checkout: true })
    yield* commit(world, "lower", { f: lines({ 1: "lower" }) })
    yield* repo.createBranch("upper", { checkout: true })
    yield* commit(world, "upper", { f: lines({ 1: "lower", 5: "upper", 9: "top" }) })
    const absorbs = (text) =>
      Effect.gen(function* () {
        yield* box.write("f", lines({ 1: "LOWER", 5: text, 9: "top" }))
        const { absorbed, left, branches } = yield* see(repo.absorb())
        expect([absorbed, left, branches]).toMatchObject([[{ subject: "upper" }], [{ path: "f" }], [{ name: "upper" }]])
        yield* repo.restore({ paths: ["f"] })
      })
    yield* absorbs("once")
    yield* Effect.all([repo.checkout("lower"), commit(world, "more", { g: "g\n" }), repo.checkout("upper")])
    yield* absorbs("twice")
  })
})

describe.skipIf(!hasTools)("a squash", () => {
  const SERIES = [
    ["a\n\nbody", "squash! a"],
    ["a\n\nbody", "squash! a\n\nmore", "fixup! a\n\nnone"],
    ["a\n\nbody", "amend! a\n\nnew\n\nwhy", "squash! a\n\nmore"],
    ["a", "squash! fixup! a\n\nmore", "amend! a\n\nnew"],
    ["a", "amend! a\n\nnew", "amend! a\n\nnewer"],
  ]
  const script = SERIES.map(
    (messages, n) => `git switch -qc s${n} main
      ${messages.map((message, i) => `echo ${n} >n${i}; git add .; git commit -qm '${message}'`).join("\n")}`,
  ).join("\n")

  parity("leaves the message that git's autosquash does", script, function* ({ repo, peer, see }) {
    for (const n of SERIES.keys()) {
      yield* repo.checkout(`s${n}`)
      expect(yield* see(repo.squash(SERIES[n].length === 2 ? "HEAD" : "main..HEAD"))).toHaveProperty("rewritten")
      const [{ subject, body }] = yield* all(repo.log({ limit: 1 }))
      const byGit = yield* sh(
        peer,
        `GIT_EDITOR=true git rebase -qi --autosquash main s${n} >../log; git log -1 --format=%B`,
      )
      expect(`${subject}\n\n${body}`.trim()).toBe(byGit.trim())
    }
  })

  parity("or a move that would change the branch's files is refused", ":", function* (world) {
    const { repo, see } = world
    yield* commit(world, "change", { f: lines({ 1: "x" }) })
    const { id } = yield* commit(world, "take back", { f: lines() })
    expect((yield* Effect.flip(repo.reorder("HEAD", { before: "HEAD~1" }))).message).toContain("other content in")
    expect([yield* repo.resolve("main"), yield* see(repo.status())]).toEqual([id, []])
  })
})

describe.skipIf(!hasTools)("dropping a merge", () => {
  const MERGED = `git switch -qc side; echo s >s; git add .; git commit -qm side
    git switch -qc topic main; echo a >a; git add .; git commit -qm before
    git merge -q --no-commit side; echo own >own; git add .; git commit -qm merge
    echo b >b; git add .; git commit -qm after; git switch -q main`
  const files = ({ box }) => sh(box, "echo *")

  parity("takes out what it brought and changed, and leaves the merged branch", MERGED, function* (world) {
    const { repo, see } = world
    const { head: side } = yield* repo.checkout("side")
    yield* repo.checkout("topic")
    expect(yield* see(repo.drop("HEAD~1"))).toMatchObject({
      rewritten: [{ to: null }, {}],
      branches: [{ name: "topic" }],
    })
    expect([yield* subjects(repo), yield* files(world)]).toEqual([["after", "before", "base"], "a b f"])
    yield* repo.undo()
    yield* see(repo.drop("HEAD~1", { keepChanges: true }))
    expect([yield* subjects(repo), yield* files(world)]).toEqual([["after", "before", "base"], "a b f own s"])
    expect((yield* repo.status()).map(({ path }) => path)).toEqual(["own", "s"])
    yield* repo.undo()
    yield* see(repo.drop("main..HEAD~1"))
    expect([yield* subjects(repo), yield* files(world)]).toEqual([["after", "base"], "b f"])
    yield* repo.undo()
    yield* see(repo.drop("side..HEAD"))
    expect([yield* repo.resolve("topic"), yield* repo.resolve("side"), yield* files(world)]).toEqual([
      side,
      side,
      "f s",
    ])
  })
})
