import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../../src/process/Feedback.js"
import { reason } from "../../../support/repos.js"
import { sh, situations } from "../../../support/situations.js"
import { exists, hook, interruptIn, onEachGit, short, state } from "../../../support/writes.js"

const side = "git switch -qc x; echo x >f; touch n; git add .; git commit -qm x; git switch -q main"

onEachGit("branches, tags and worktrees", (given) => {
  given("checkout carries edits or stops", `${side}; git tag v1 x; echo e >>f`, function* (repo, box) {
    const [main, x] = [yield* repo.resolve("main"), yield* repo.resolve("x")]
    expect(yield* reason(repo.checkout("x"))).toBe("Dirty")
    expect(yield* reason(repo.checkout("f"))).toBe("UnknownRevision")
    expect(yield* repo.checkout("main")).toEqual({ branch: "main", head: main, previousHead: main })
    expect(yield* short(box)).toBe(" M f")
    yield* sh(box, "git restore f; echo n >.git/info/exclude; echo secret >n")
    expect(yield* reason(repo.checkout("x"))).toBe("Dirty")
    yield* sh(box, "mv n other")
    expect(yield* repo.checkout("v1")).toEqual({ branch: null, head: x, previousHead: main })
    expect(yield* repo.newChild("x")).toEqual({ branch: "x", head: x, previousHead: x })
    expect(yield* short(box)).toBe("?? other")
  })

  given("a failing post-checkout hook is a notice", `${side}; ${hook("post-checkout", "exit 2")}`, function* (repo) {
    expect(yield* Feedback.collectNotices(repo.checkout("x"))).toMatchObject({
      value: { branch: "x" },
      notices: [expect.stringContaining("post-checkout")],
    })
  })

  given("linkedWorktree", situations.linkedWorktree, function* (repo, box) {
    for (const write of [repo.checkout("main"), repo.deleteBranch("main"), repo.removeWorktree(box.dir)]) {
      expect(yield* reason(write)).toBe("InUse")
    }
    expect(yield* reason(repo.removeWorktree("../work", { force: true }))).toBe("Invalid")
  })

  given("tagNamedAsBranch", situations.tagNamedAsBranch, function* (repo, box) {
    const [branch, tag] = [yield* repo.resolve("heads/main"), yield* repo.resolve("tags/main")]
    yield* repo.createBranch("x", { checkout: true })
    expect(yield* repo.checkout("main")).toMatchObject({ branch: "main", head: branch })
    yield* repo.checkout("x")
    yield* repo.createWorktree("../w", { branch: "main" })
    expect(yield* box.at("../w").git("rev-parse", "HEAD")).toBe(branch)
    expect(yield* repo.deleteTag("main")).toEqual({ name: "main", id: tag })
  })

  given("branches", side, function* (repo) {
    const id = yield* repo.resolve("x")
    expect(yield* repo.createBranch("a/b", { rev: "x" })).toEqual({ name: "a/b", id })
    for (const [write, expected] of [
      [repo.createBranch("x"), "AlreadyExists"],
      [repo.createBranch("x", { checkout: true }), "AlreadyExists"],
      [repo.createBranch("a"), "AlreadyExists"],
      [repo.createBranch("y", { rev: "nope" }), "UnknownRevision"],
      [repo.renameBranch("x", "main"), "AlreadyExists"],
      [repo.renameBranch("nope", "y"), "NotFound"],
      [repo.deleteBranch("x"), "NotMerged"],
      [repo.deleteBranch("main", { force: true }), "InUse"],
    ]) {
      expect(yield* reason(write)).toBe(expected)
    }
    expect(yield* repo.renameBranch("x", "y")).toEqual({ name: "y", id })
    expect(yield* repo.deleteBranch("y", { force: true })).toEqual({ name: "y", id })
    expect((yield* repo.listBranches()).map(({ name }) => name)).toEqual(["a/b", "main"])
  })

  given("tags", "git config tag.gpgSign true", function* (repo, box) {
    const id = yield* repo.resolve("HEAD")
    expect((yield* Effect.flip(repo.createTag("v1"))).message).toContain("tag.gpgSign")
    yield* box.git("config", "tag.gpgSign", "false")
    expect(yield* repo.createTag("v1")).toEqual({ name: "v1", id })
    yield* repo.createTag("v2", { message: "# Notes" })
    expect(yield* box.git("tag", "--format=%(objecttype) %(subject)")).toBe("commit base\ntag # Notes")
    expect(yield* reason(repo.createTag("v1"))).toBe("AlreadyExists")
    expect(yield* repo.deleteTag("v2")).toEqual({ name: "v2", id })
    expect(yield* reason(repo.deleteTag("v2"))).toBe("NotFound")
  })

  given("worktrees", "git config status.showUntrackedFiles no", function* (repo, box) {
    const made = { path: box.at("../w t").dir, branch: "w", head: yield* repo.resolve("HEAD") }
    expect(yield* repo.createWorktree("../w t", { branch: "w" })).toEqual(made)
    expect(yield* reason(repo.createWorktree("../other", { branch: "w" }))).toBe("InUse")
    yield* box.write("../w t/new", "")
    expect(yield* reason(repo.removeWorktree("../w t"))).toBe("Dirty")
    expect(yield* repo.removeWorktree("../w t", { force: true })).toEqual(made)
    expect(yield* reason(repo.removeWorktree("../w t"))).toBe("NotFound")
  })

  given("a worktree that fails leaves nothing behind", "mkdir ../full; touch ../full/x", function* (repo, box) {
    const before = yield* state(box)
    expect(yield* reason(repo.createWorktree("../full", { branch: "w" }))).toBe("AlreadyExists")
    yield* interruptIn(box, "post-checkout", repo.createWorktree("../w", { branch: "w" }))
    expect([yield* state(box), exists(box, "../w"), exists(box, "../full/x")]).toEqual([before, false, true])
    expect(yield* repo.worktrees).toHaveLength(1)
  })

  given("deleting an annotated tag says how to get its message back", "git tag -m why v1", function* (repo, box) {
    const { notices } = yield* Feedback.collectNotices(repo.deleteTag("v1"))
    expect(notices).toEqual([expect.stringContaining("undo brings it back whole")])
    yield* repo.undo()
    expect(yield* box.git("tag", "--format=%(subject)")).toBe("why")
  })

  given("a branch without commits is not called missing", situations.noCommits, function* (repo) {
    for (const write of [repo.push(), repo.createBranch("x")]) {
      expect((yield* Effect.flip(write)).message).toContain("has no commits yet")
    }
  })

  given("the first commit's branch can be chosen", situations.noCommits, function* (repo) {
    expect(yield* repo.createBranch("x", { checkout: true })).toEqual({ name: "x", id: null })
    expect(yield* repo.renameBranch("x", "trunk")).toEqual({ name: "trunk", id: null })
    const { id } = yield* repo.commit({ paths: ["f"], message: "First" })
    expect(yield* repo.listBranches()).toMatchObject([{ name: "trunk", id, current: true }])
  })
})
