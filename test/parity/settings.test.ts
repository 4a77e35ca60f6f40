// git's settings for the writes that mean the same on jj.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { all } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { commit, configure, lines, parity, subjects } from "./support.js"

const HISTORY = `save() { echo $2 >$1; git add $1; git commit -qm $2; }
  git branch start
  git switch -qc low; save low low; git switch -qc mid; save clash mid; git switch -qc top; save top top
  git switch -qc ahead start; sed -i 1s/.*/one/ f; git commit -qam one
  git switch -qc clashing; save clash other
  git switch -qc joined low; git merge -q --no-edit ahead; save last last
  git switch -qc evil low; git merge -q --no-commit ahead; save extra evil
  git switch -q main; save trunk trunk`

const checkOut = (repo, ...names) => Effect.forEach(names, (name) => repo.checkout(name))
const tipOf = (repo, rev) => Effect.map(subjects(repo, { rev, firstParent: true }), (list) => list.join(" "))

describe.skipIf(!hasTools)("git's settings", () => {
  parity("merge.ff and a branch's options choose the fast-forward", HISTORY, function* (world) {
    const { repo, see } = world
    yield* configure(world, { "merge.ff": "only" })
    expect(yield* see(repo.merge("origin/ahead"))).toEqual({ failed: "NotMerged" })
    expect(yield* see(repo.merge("origin/ahead", { fastForward: "allow" }))).toMatchObject({ outcome: "completed" })
    yield* repo.checkout("start")
    yield* configure(world, { "branch.start.mergeOptions": "--no-edit --no-ff" })
    yield* repo.merge("origin/low")
    expect((yield* all(repo.log({ limit: 1 })))[0].parents).toHaveLength(2)
    for (const settings of [
      { "branch.start.mergeOptions": "--squash" },
      { "branch.start.mergeOptions": "--ff -X ours" },
      { "branch.start.mergeOptions": "--ff", "pull.twohead": "ours" },
    ]) {
      yield* configure(world, settings)
      expect(yield* see(repo.merge("origin/ahead"))).toEqual({ failed: "Unsupported" })
    }
    yield* configure(world, { "pull.twohead": "ort", "merge.verifySignatures": "true" })
    const { reason, message } = yield* Effect.flip(repo.merge("origin/ahead"))
    expect([reason, message]).toEqual(["Rejected", expect.stringContaining("good signature")])
  })

  parity("autoStash lets edits through a merge, or keeps them out of a rebase", HISTORY, function* (world) {
    const { repo, box, see } = world
    yield* repo.checkout("mid")
    yield* box.write("f", lines({ 9: "nine" }))
    expect(yield* see(repo.merge("origin/ahead"))).toEqual({ failed: "Dirty" })
    yield* configure(world, { "merge.autoStash": "true", "rebase.autoStash": "false" })
    expect(yield* see(repo.rebase("main"))).toEqual({ failed: "Dirty" })
    const both = [lines({ 1: "one", 9: "nine" }), []]
    const state = Effect.all([box.read("f"), repo.stashes])
    expect(yield* see(repo.merge("origin/ahead"))).toMatchObject({ outcome: "completed" })
    expect(yield* state).toEqual(both)
    yield* repo.undo()
    yield* repo.merge("origin/clashing")
    yield* repo.abortInProgress
    expect(yield* state).toEqual([lines({ 9: "nine" }), []])
    yield* repo.merge("origin/clashing")
    yield* repo.resolveConflict("clash", "ours")
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed" })
    expect(yield* state).toEqual(both)
  })

  parity("rebase.updateRefs moves the branches on the way, and undo takes them back", HISTORY, function* (world) {
    const { repo, see } = world
    yield* configure(world, { "rebase.updateRefs": "true" })
    yield* checkOut(repo, "low", "mid", "top")
    const before = yield* repo.listBranches()
    const { branches } = yield* see(repo.rebase("main"))
    expect(branches.map(({ name }) => name)).toEqual(["low", "mid", "top"])
    expect(yield* tipOf(repo, "mid")).toBe("mid low trunk base")
    yield* repo.undo()
    expect(yield* repo.listBranches()).toEqual(before)

    yield* repo.rebase("origin/clashing")
    yield* repo.abortInProgress
    expect(yield* repo.listBranches()).toEqual(before)
    yield* repo.createWorktree("../other", { branch: "low" })
    yield* repo.rebase("origin/clashing")
    yield* repo.resolveConflict("clash", "theirs")
    expect((yield* repo.continueInProgress).branches.map(({ name }) => name)).toEqual(["mid", "top"])
    expect([yield* tipOf(repo, "mid"), yield* tipOf(repo, "low")]).toEqual(["mid low other one base", "low base"])
  })

  parity("rebase.rebaseMerges keeps merges, and never drops their own changes", HISTORY, function* (world) {
    const { repo, box, see, jj } = world
    yield* configure(world, { "rebase.rebaseMerges": "true" })
    yield* repo.checkout("joined")
    yield* repo.rebase("main")
    expect(yield* see(tipOf(repo, "HEAD"))).toBe("last Merge branch 'ahead' into joined low trunk base")
    expect(yield* see(tipOf(repo, "HEAD~1^2"))).toBe("one trunk base")
    yield* repo.undo()
    // The merged side is the base now, and the other stays where it is.
    yield* repo.rebase("origin/clashing")
    expect(yield* see(tipOf(repo, "HEAD~1^2"))).toBe("other one base")
    expect(yield* repo.resolve("HEAD~2")).toBe(yield* repo.resolve("origin/low"))
    yield* repo.undo()
    const { id } = yield* commit(world, "clash", { clash: "mine\n" })
    const kept = yield* repo.listBranches()
    expect(yield* repo.rebase("origin/clashing")).toMatchObject({ conflicts: [{ path: "clash" }] })
    expect(yield* repo.abortInProgress).toMatchObject({ head: id })
    expect([yield* repo.listBranches(), yield* repo.resolve("HEAD")]).toEqual([kept, id])
    yield* repo.checkout("evil")
    if (jj) yield* repo.rebase("main")
    else expect((yield* Effect.flip(repo.rebase("main"))).message).toContain('"extra"')
    expect(yield* box.read("extra")).toBe("evil\n")
  })

  parity("a new branch follows a remote's branch as the settings say", HISTORY, function* (world) {
    const { repo, see } = world
    const upstream = (name) => Effect.map(repo.listBranches(), (all) => all.find((it) => it.name === name).upstream)
    yield* repo.createBranch("low", { rev: "origin/low", checkout: true })
    yield* repo.createBranch("fix", { rev: "origin/main" })
    yield* configure(world, { "branch.autoSetupMerge": "false", "checkout.guess": "false" })
    yield* repo.createBranch("mid", { rev: "origin/mid" })
    expect(yield* see(Effect.forEach(["low", "fix", "mid"], upstream))).toEqual(["origin/low", null, null])
    expect(yield* see(repo.checkout("top"))).toEqual({ failed: "UnknownRevision" })
  })

  parity("apply.whitespace refuses or mends what a patch adds", HISTORY, function* (world) {
    const { repo, box, see } = world
    const patch = "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+new \n"
    yield* configure(world, { "apply.whitespace": "error" })
    expect((yield* Effect.flip(repo.applyPatch(patch))).message).toContain("whitespace")
    yield* configure(world, { "apply.whitespace": "fix" })
    yield* see(repo.applyPatch(patch))
    expect(yield* box.read("new")).toBe("new\n")
  })

  parity("checkout.defaultRemote picks among remotes", HISTORY, function* (world) {
    const { repo, origin, see } = world
    yield* repo.addRemote("second", origin.dir)
    yield* repo.fetch({ remote: "second" })
    yield* configure(world, { "checkout.defaultRemote": "second" })
    yield* repo.checkout("low")
    yield* repo.createWorktree("../other", { branch: "top" })
    const upstreams = (yield* repo.listBranches()).map(({ upstream }) => upstream)
    expect(yield* see(Effect.succeed(upstreams))).toEqual(["second/low", "origin/main", "second/top"])
  })
})
