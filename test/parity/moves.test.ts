import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { hasTools } from "../support/tools.js"
import { exists } from "../support/writes.js"
import { commit, lines, parity, subjects } from "./support.js"

const SIDES = `seq 9 >n; git add n; git commit -qm numbers
  git switch -qc topic; echo a >a; git add a; git commit -qm a
  echo topic >f; git commit -qam clash -m "#7 is fixed"; echo b >b; git add b; git commit -qm b
  git switch -q main; echo main >f; sed -i s/1/one/ n; git commit -qam trunk`

const paths = (repo) => Effect.map(repo.status(), (all) => all.map(({ path }) => path))

describe.skipIf(!hasTools)("moving commits and edits", () => {
  parity("a cherry-pick stops as a merge does, and skips what is there already", SIDES, function* (world) {
    const { repo, box, see } = world
    yield* box.write("a", "mine\n")
    expect(yield* see(repo.cherryPick(["main..origin/topic"]))).toEqual({ failed: "Dirty" })
    yield* box.run("mv", "a", "mine")
    const { previousHead } = yield* repo.cherryPick(["main..origin/topic"])
    expect(yield* repo.snapshot).toMatchObject({ operation: "cherryPick", conflicted: true })
    expect(yield* see(repo.abortInProgress)).toMatchObject({ aborted: "cherryPick", head: previousHead })
    yield* repo.cherryPick(["origin/topic~2"])
    const stopped = yield* repo.cherryPick(["HEAD~1..origin/topic"])
    expect(stopped).toMatchObject({ outcome: "conflicts", conflicts: [{ path: "f" }] })
    yield* repo.resolveConflict("f", "theirs")
    expect(yield* see(repo.continueInProgress)).toMatchObject({
      outcome: "completed",
      previousHead: stopped.previousHead,
    })
    const log = yield* see(repo.log({ limit: 4 }))
    expect(log.map(({ subject, body }) => subject + body)).toEqual(["b", "clash#7 is fixed", "a", "trunk"])
    expect(yield* see(repo.cherryPick(["origin/topic"]))).toMatchObject({ outcome: "upToDate" })
    expect(yield* see(repo.cherryPick(["main..main"]))).toEqual({ failed: "Invalid" })
    expect(yield* paths(repo)).toEqual(["mine"])
  })

  parity("a merge with options, and reverts", SIDES, function* (world) {
    const { repo, box, see } = world
    expect(yield* see(repo.merge("origin/topic", { fastForward: "only" }))).toEqual({ failed: "NotMerged" })
    yield* repo.merge("origin/topic", { message: "Take the topic\r\n\r\n#7 asked for it" })
    yield* repo.resolveConflict("f", "theirs")
    const merged = yield* repo.continueInProgress
    expect(yield* see(repo.log({ limit: 1 }))).toMatchObject([{ subject: "Take the topic", body: "#7 asked for it" }])
    expect(yield* see(repo.cherryPick(["HEAD"]))).toEqual({ failed: "Invalid" })
    expect(yield* see(repo.revert("HEAD"))).toEqual({ failed: "Invalid" })
    expect(yield* see(repo.revert("HEAD", { mainline: 3 }))).toEqual({ failed: "Invalid" })
    yield* see(repo.revert("HEAD", { mainline: 1 }))
    yield* see(repo.log({ limit: 1 }))
    expect([yield* box.read("f"), exists(box, "a")]).toEqual(["main\n", false])
    expect(yield* see(repo.revert(merged.head, { mainline: 1 }))).toMatchObject({ outcome: "upToDate" })
    yield* commit(world, "again", { f: "again\n" })
    expect(yield* see(repo.revert("origin/main"))).toMatchObject({ conflicts: [{ path: "f" }] })
    yield* repo.resolveConflict("f", "ours")
    yield* see(repo.continueInProgress)
    expect([yield* box.read("n"), yield* subjects(repo, { limit: 1 })]).toEqual([lines(), ['Revert "trunk"']])
    yield* repo.createBranch("old", { rev: "HEAD~1", checkout: true })
    yield* repo.merge("main", { fastForward: "never" })
    expect((yield* see(repo.log({ limit: 1 })))[0].parents).toHaveLength(2)
  })

  parity("a stash takes new files, moves to another branch, and stays after conflicts", SIDES, function* (world) {
    const { repo, box, see } = world
    expect(yield* see(repo.stash())).toEqual({ failed: "NothingToCommit" })
    yield* Effect.all([
      box.write("n", lines({ 1: "one", 9: "nine" })),
      box.write("d/new", "new\n"),
      box.write("f", "x\n"),
    ])
    expect(yield* see(repo.stash({ paths: ["f", "typo"] }))).toEqual({ failed: "UnknownPath" })
    expect(yield* see(repo.stash({ paths: ["f"], message: "just\nf" }))).toMatchObject({ message: "On main: just f" })
    expect(yield* see(repo.stash())).toMatchObject({ paths: ["d/new", "n"] })
    expect([yield* paths(repo), exists(box, "d")]).toEqual([[], false])
    yield* repo.checkout("topic")
    yield* box.write("d/new", "other\n")
    expect(yield* see(repo.unstash())).toEqual({ failed: "Dirty" })
    yield* box.run("rm", "d/new")
    const [, older] = yield* see(repo.stashes)
    expect(yield* see(repo.unstash())).toMatchObject({ outcome: "applied" })
    expect([yield* box.read("n"), yield* box.read("d/new")]).toEqual([lines({ 9: "nine" }), "new\n"])
    expect(yield* see(repo.unstash({ id: older.id.slice(0, 8) }))).toMatchObject({ conflicts: [{ path: "f" }] })
    yield* repo.resolveConflict("f", "theirs")
    expect(yield* box.read("f")).toBe("x\n")
    expect(yield* see(repo.unstash({ id: "stash@{1}" }))).toEqual({ failed: "NotFound" })
    expect(yield* see(repo.unstash({ id: "stash@{0}", discard: true }))).toMatchObject({ id: older.id })
    expect(yield* see(repo.stashes)).toEqual([])
  })

  parity("uncommitted edits come through a rebase, its abort and a move of the branch", SIDES, function* (world) {
    const { repo, box, see } = world
    const { head } = yield* repo.checkout("topic")
    const edits = { n: lines({ 9: "nine" }), b: "edited\n", f: "topic\nmore\n", new: "new\n" }
    const onDisk = Effect.all(Object.fromEntries(Object.keys(edits).map((path) => [path, box.read(path)])))
    yield* Effect.forEach(Object.entries(edits), ([path, text]) => box.write(path, text))
    expect(yield* see(repo.rebase("main"))).toMatchObject({ conflicts: [{ path: "f" }] })
    yield* repo.abortInProgress
    expect(yield* onDisk).toEqual(edits)
    yield* repo.rebase("main")
    yield* repo.resolveConflict("f", "theirs")
    expect(yield* see(repo.continueInProgress)).toMatchObject({ outcome: "completed", previousHead: head })
    expect(yield* onDisk).toEqual({ ...edits, n: lines({ 1: "one", 9: "nine" }) })
    expect([yield* see(repo.stashes), yield* paths(repo)]).toEqual([[], ["b", "f", "n", "new"]])

    expect(yield* see(repo.moveBranch("topic", "main"))).toEqual({ failed: "Dirty" })
    expect(yield* see(repo.moveBranch("topic", head))).toMatchObject({ id: head })
    expect(yield* onDisk).toEqual(edits)
    yield* see(repo.moveBranch("main", "main~1"))
    expect(yield* see(repo.moveBranch("none", "main"))).toEqual({ failed: "NotFound" })
    expect(yield* see(repo.snapshot)).toMatchObject({ branch: "topic", head })
    expect(yield* see(repo.rebase("main", { from: "origin/main" }))).toEqual({ failed: "Invalid" })
    const clashing = yield* see(repo.rebase("origin/main", { from: "HEAD~1" }))
    expect(clashing).toMatchObject({
      conflicts: [{ path: "f" }],
      rewritten: [{ to: null }, { to: null }, { from: head }],
    })
    expect([(yield* repo.snapshot).operation, (yield* repo.stashes).length]).toEqual([null, 1])
  })
})

describe.skipIf(!hasTools)("a stash's path", () => {
  parity("is literal, and a pattern is refused as in a read", ":", function* ({ box, repo, see }) {
    yield* box.write("f", "edited\n")
    expect((yield* Effect.flip(repo.stash({ paths: ["*f"] }))).message).toContain("paths are literal")
    yield* box.write("*f", "new\n")
    expect(yield* see(repo.stash({ paths: ["*f"] }))).toMatchObject({ paths: ["*f"] })
  })
})
