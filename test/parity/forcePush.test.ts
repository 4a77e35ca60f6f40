import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { commit, parity } from "./support.js"

const TOPIC = `git switch -qc topic; echo topic >f; git commit -qam one; echo t >t; git add t; git commit -qm two
  git switch -qc upper; echo u >u; git add u; git commit -qm three
  git switch -q main; echo main >f; git commit -qam trunk`

const log = (origin, branch) => Effect.map(origin.git("log", "--format=%s", branch), (text) => text.split("\n"))
const message = (call) => Effect.map(Effect.flip(call), (error) => error.message)
const colleague = (peer, branch, name) =>
  sh(
    peer,
    `git fetch -q; git switch -qC ${branch} origin/${branch}; echo ${name} >${name}; git add .
     git commit -qm ${name} --author="Colleague <c@example.com>"; git push -q origin ${branch}`,
  )

describe.skipIf(!hasTools)("a forced push", () => {
  parity("replaces what was rebased, and nothing that was only fetched", TOPIC, function* (world) {
    const { repo, origin, peer, see } = world
    yield* repo.checkout("topic")
    const { previousHead } = yield* repo.rebase("main")
    yield* repo.resolveConflict("f", "theirs")
    const rebased = yield* see(repo.continueInProgress)
    expect(rebased).toMatchObject({
      previousHead,
      branches: [{ name: "topic" }],
      rewritten: [{}, { from: previousHead }],
    })
    expect(rebased.rewritten[1].to).toBe(rebased.head)
    expect(yield* message(repo.push())).toContain("force-push it")

    yield* colleague(peer, "topic", "theirs")
    expect(yield* message(repo.forcePush())).toMatch(/would be lost: \w+ "theirs" by "Colleague";/)
    yield* repo.fetch()
    expect(yield* see(repo.forcePush())).toEqual({ failed: "Rejected" })
    expect(yield* see(repo.forcePush({ expected: previousHead }))).toEqual({ failed: "Rejected" })
    expect(yield* message(repo.push())).toMatch(/rewritten.*"theirs".*cherry-pick/)
    yield* repo.cherryPick(["origin/topic"])
    expect(yield* see(repo.forcePush())).toMatchObject({ outcome: "forced" })
    expect(yield* log(origin, "topic")).toEqual(["theirs", "two", "one", "trunk", "base"])
    expect(yield* see(repo.snapshot)).toMatchObject({ branch: "topic", ahead: 0, behind: 0 })
  })

  parity("is not fooled by a pull that was taken back", TOPIC, function* (world) {
    const { repo, origin, peer, see } = world
    const { head } = yield* repo.checkout("topic")
    yield* colleague(peer, "topic", "theirs")
    expect(yield* message(repo.push())).toContain("fetch, merge or rebase")
    yield* repo.fetch()
    const pulled = yield* repo.merge("origin/topic")
    yield* repo.rebase("main", { from: "HEAD~2" })
    yield* repo.moveBranch("topic", head)
    expect(yield* see(repo.forcePush())).toEqual({ failed: "Rejected" })
    expect(yield* see(repo.forcePush({ expected: "main" }))).toEqual({ failed: "Invalid" })
    expect(yield* see(repo.forcePush({ expected: pulled.head.slice(0, 9) }))).toMatchObject({ previousId: pulled.head })
    expect(yield* log(origin, "topic")).toEqual(["two", "one", "base"])
  })

  parity("of several branches is all or nothing, and spares the default branch", TOPIC, function* (world) {
    const { repo, origin, peer, see } = world
    const { head } = yield* repo.checkout("topic")
    yield* repo.rebase("main", { from: "HEAD~1" })
    yield* repo.checkout("upper")
    yield* see(repo.rebase("topic", { from: head }))
    yield* repo.createBranch("fresh")
    yield* colleague(peer, "upper", "theirs")
    expect(yield* see(repo.forcePushBranches(["topic", "upper", "fresh"]))).toEqual({ failed: "Rejected" })
    expect(yield* log(origin, "topic")).toEqual(["two", "one", "base"])
    yield* sh(peer, "git push -qf origin HEAD~1:upper")
    const pushed = yield* see(repo.forcePushBranches(["topic", "upper", "fresh"]))
    expect(pushed.map(({ outcome }) => outcome)).toEqual(["forced", "forced", "created"])
    expect(yield* log(origin, "fresh")).toEqual(["three", "two", "trunk", "base"])
    expect((yield* see(repo.listBranches())).map(({ ahead, behind }) => ahead + behind)).toEqual([0, 0, 0, 0])
    const expected = yield* repo.resolve("main")
    for (const more of [{}, { delete: true }]) {
      expect(yield* message(repo.forcePush({ branch: "main", expected, ...more }))).toContain("default branch")
    }
  })

  parity("deletes a branch that is kept here or was squash-merged", TOPIC, function* (world) {
    const { repo, origin, peer, see } = world
    expect(yield* see(repo.forcePush({ delete: true }))).toEqual({ failed: "Invalid" })
    expect(yield* see(repo.forcePush({ branch: "upper", delete: true }))).toEqual({ failed: "Rejected" })
    yield* repo.createBranch("topic", { rev: "origin/topic" })
    yield* repo.createBranch("upper", { rev: yield* repo.resolve("origin/upper") })
    expect(yield* see(repo.forcePush({ branch: "topic", delete: true }))).toMatchObject({
      id: null,
      outcome: "deleted",
    })
    expect(yield* see(repo.forcePush({ branch: "topic", delete: true }))).toEqual({ failed: "NotFound" })
    yield* sh(
      peer,
      `git checkout -q topic -- .; git commit -qm squashed; echo later >t; git commit -qam later; git push -q origin main`,
    )
    yield* repo.fetch({ branch: "main" })
    expect(yield* see(repo.deleteBranch("topic"))).toMatchObject({ name: "topic" })
    expect(yield* see(repo.deleteBranch("upper"))).toEqual({ failed: "NotMerged" })
    yield* sh(peer, "git push -q origin topic")
    expect(yield* see(repo.forcePush({ branch: "topic", delete: true }))).toMatchObject({ outcome: "deleted" })
    expect(yield* origin.git("branch", "--format=%(refname:short)")).toBe("main\nupper")
  })

  parity("keeps a branch that has removed a file since it was squash-merged", ":", function* (world) {
    const { repo, peer, see } = world
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(world, "both", { a: "a\n", key: "key\n" }), repo.push()])
    yield* sh(
      peer,
      "git fetch -q; git merge -q --squash origin/topic; git commit -qm squashed; git push -q origin main",
    )
    yield* Effect.all([commit(world, "removal", { key: null }), repo.checkout("main"), repo.pull()])
    expect(yield* see(repo.deleteBranch("topic"))).toEqual({ failed: "NotMerged" })
    yield* Effect.all([repo.push({ branch: "topic" }), repo.deleteBranch("topic")])
    expect(yield* see(repo.forcePush({ branch: "topic", delete: true }))).toEqual({ failed: "Rejected" })
  })
})

describe.skipIf(!hasTools)("tags", () => {
  parity("go with a branch or not at all, and a fetch lists those that it brings", ":", function* (world) {
    const { repo, origin, peer, see } = world
    yield* commit(world, "release", { a: "a\n" })
    yield* Effect.forEach(["v1", "v2"], (name) => repo.createTag(name))
    yield* sh(peer, "git tag v2; git push -q origin v2")
    expect(yield* see(repo.pushTags(["v1", "v2"], { branch: "main" }))).toEqual({ failed: "AlreadyExists" })
    expect(yield* see(repo.pushTags(["v1", "none"]))).toEqual({ failed: "NotFound" })
    expect([yield* origin.git("tag"), yield* log(origin, "main")]).toEqual(["v2", ["base"]])
    yield* repo.deleteTag("v2")
    const pushed = yield* see(repo.pushTags(["v1"], { branch: "main" }))
    expect(pushed).toMatchObject({ tags: [{ name: "v1", outcome: "created" }], branch: { outcome: "updated" } })
    expect(yield* log(origin, "v1")).toEqual(["release", "base"])
    const { updated } = yield* see(repo.fetch())
    expect(updated).toEqual([{ name: "tags/v2", id: yield* repo.resolve("main~1"), previousId: null }])
  })
})
