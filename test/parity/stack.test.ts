// Stacks in a repository, on git and on jj. Every branch edits the same line, so a commit replayed twice conflicts.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { long } from "../support/matrix.js"
import { real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { cloned, commit, outcome, parity, portable, subjects } from "./support.js"

const put = (text, file = "f") => `echo ${text} >${file}; git add ${file}; git commit -qm ${text}`
const THREE = `${put("zero")}; git checkout -qb a; ${put("a1")}; ${put("a2")}
  git checkout -qb b; ${put("b")}; git checkout -qb c; ${put("c")}; git checkout -q main`

const shape = (repo, branch?) =>
  Effect.map(repo.stack({ branch }), (stack) =>
    stack
      .map((it) =>
        it.merged ? `${it.name} merged` : `${it.parent}<${it.name}:${it.commits}${it.needsRestack ? "!" : ""}`,
      )
      .join(" "),
  )

const named = (...names) => names.map((name) => ({ name }))
const checkedOut = ({ repo }, ...names) => Effect.forEach(names, (name) => repo.checkout(name))
const onTrunk = ({ peer, repo }, script) =>
  Effect.zipRight(sh(peer, `${script}; git push -q origin main`), repo.fetch())
const resolve = ({ box, repo }, text) =>
  Effect.gen(function* () {
    yield* box.write("f", `${text}\n`)
    yield* repo.resolveConflict("f", "file")
    return yield* repo.continueInProgress
  })

describe.skipIf(!hasTools)("a stack", () => {
  parity("is found in a fresh clone, follows the trunk, and is undone in one step", THREE, function* (world) {
    const { repo, box, see } = world
    expect(yield* see(repo.stack())).toEqual([])
    expect(yield* see(repo.restack())).toEqual({ failed: "NoBranch" })
    yield* repo.checkout("c")
    expect(yield* shape(repo)).toBe("main<a:2 a<b:1 b<c:1")
    expect(yield* see(repo.restack())).toMatchObject({ outcome: "upToDate" })
    yield* onTrunk(world, put("later", "g"))
    expect(yield* shape(repo)).toBe("main<a:2! a<b:1 b<c:1")
    yield* box.write("f", "edited\n")
    const before = yield* repo.listBranches()
    const { rewritten, ...done } = yield* see(repo.restack())
    expect([done, rewritten.length]).toMatchObject([
      { outcome: "completed", branch: "c", branches: named("a", "b", "c") },
      4,
    ])
    yield* repo.undo()
    expect([yield* repo.listBranches(), yield* box.read("f")]).toEqual([before, "edited\n"])
    yield* repo.redo
    expect(yield* see(repo.stack())).toMatchObject(Array(3).fill({ needsRestack: false, pushed: false, edited: false }))
    expect([yield* subjects(repo), yield* box.read("f")]).toEqual([
      ["c", "b", "a2", "a1", "later", "zero", "base"],
      "edited\n",
    ])
    expect((yield* repo.forcePushBranches(["a", "b", "c"])).map(({ outcome }) => outcome)).toEqual(
      Array(3).fill("forced"),
    )
  })

  parity("is reordered through conflicts, or left as it was", THREE, function* (world) {
    const { repo, see } = world
    yield* checkedOut(world, "a", "b", "c")
    const before = yield* repo.listBranches()
    expect(yield* see(repo.restack({ branch: "a", onto: "b", refuseConflicts: true }))).toEqual({
      failed: "Conflicted",
    })
    for (const onto of ["a", "absent"]) yield* see(repo.restack({ branch: "a", onto }))
    expect(yield* outcome(repo.restack({ branch: "a", onto: "b" }))).toMatchObject({
      outcome: "conflicts",
      branch: "c",
    })
    expect(yield* see(repo.restack())).toEqual({ failed: "InProgress" })
    yield* resolve(world, "b")
    expect(yield* outcome(repo.abortInProgress)).toMatchObject({ aborted: "rebase", branch: "c" })
    expect([yield* repo.listBranches(), (yield* repo.snapshot).dirty]).toEqual([before, false])

    yield* repo.restack({ branch: "a", onto: "b" })
    for (const text of ["b", "a1"]) expect((yield* resolve(world, text)).outcome).toBe("conflicts")
    expect(yield* resolve(world, "c")).toMatchObject({
      outcome: "completed",
      branch: "c",
      branches: named("a", "b", "c"),
    })
    expect(yield* shape(repo)).toBe("main<b:1 b<a:2 a<c:1")
    expect(yield* subjects(repo)).toEqual(["c", "a2", "a1", "b", "zero", "base"])
    yield* see(repo.forcePushBranches(["b", "a", "c"]))
  })

  parity("is undone at a stop, and as a whole once it was continued", THREE, function* (world) {
    const { repo, box, see } = world
    yield* checkedOut(world, "a", "b", "c")
    yield* commit(world, "g", { g: "ours\n" })
    yield* onTrunk(world, put("theirs", "g"))
    // The restack must come back to this branch from the stop, which is in the top one.
    yield* repo.checkout("a")
    yield* box.write("f", "edited\n")
    const state = Effect.map(Effect.all([repo.listBranches(), repo.stashes, repo.snapshot, box.read("f")]), (it) =>
      portable(it),
    )
    const before = yield* state
    expect((yield* repo.restack()).outcome).toBe("conflicts")
    yield* repo.undo()
    expect(yield* state).toEqual(before)

    yield* repo.restack()
    yield* box.write("g", "both\n")
    yield* repo.resolveConflict("g", "file")
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", branch: "a" })
    expect([yield* see(shape(repo)), yield* box.read("f")]).toEqual(["main<a:2 a<b:1 b<c:2", "edited\n"])
    yield* repo.undo()
    expect(yield* state).toEqual(before)
  })

  parity("with two children follows a parent that has grown", THREE, function* (world) {
    const { repo, see } = world
    yield* repo.checkout("main")
    yield* repo.createBranch("x", { checkout: true })
    yield* commit(world, "x1", { x: "1\n" })
    for (const name of ["y", "z"]) {
      yield* repo.createBranch(name, { rev: "x", checkout: true })
      yield* commit(world, name, { [name]: "1\n" })
    }
    yield* repo.checkout("x")
    yield* commit(world, "x2", { x: "2\n" })
    expect(yield* shape(repo, "y")).toBe("main<x:2 x<y:1! x<z:1!")
    expect(yield* repo.restack()).toMatchObject({ branch: "x", branches: named("y", "z") })
    yield* see(repo.restack({ branch: "z", onto: "y" }))
    expect(yield* shape(repo)).toBe("main<x:2 x<y:1 y<z:1")
    expect((yield* see(repo.restack({ branch: "y", onto: "origin/main" }))).rewritten).toHaveLength(2)
    expect([yield* shape(repo), yield* shape(repo, "z")]).toEqual(["main<x:2", "main<y:1 y<z:1"])
  })

  const merges = {
    merge: "git merge -q --no-ff -m Merge a",
    squash: "git merge -q --squash a; git commit -qm Squash",
    rebase: `${put("first", "h")}; git cherry-pick main..a`,
  }
  describe.each(["git", "colocated jj"])("on %s", (layout) => {
    for (const [strategy, script] of Object.entries(merges)) {
      real(
        long(`leaves out a bottom that was merged by ${strategy}`, layout !== "git" && strategy !== "squash"),
        function* () {
          const world = yield* cloned(layout, THREE)
          const { repo } = world
          yield* checkedOut(world, "b", "c", "a")
          yield* onTrunk(world, `${script}; ${put("later", "g")}`)
          expect(yield* shape(repo)).toBe("a merged main<b:1! b<c:1")
          // The same once no branch is left to tell where its commits end.
          yield* repo.checkout("c")
          yield* repo.deleteBranch("a", { force: true })
          yield* sh(world.origin, "git branch -D a")
          yield* repo.fetch()
          if (layout === "git") yield* world.box.git("fetch", "-q", "--prune")
          expect(yield* shape(repo)).toBe("main<b:1! b<c:1")
          expect(yield* repo.restack()).toMatchObject({ outcome: "completed" })
          expect(yield* subjects(repo, { rev: "origin/main..c" })).toEqual(["c", "b"])
          yield* repo.forcePushBranches(["b", "c"])
        },
      )
    }

    real("follows a bottom that was amended with the plain program", function* () {
      const world = yield* cloned(layout, THREE)
      const { repo, box, jj } = world
      yield* checkedOut(world, "b", "c", "a")
      yield* sh(box, `echo new >f; ${jj ? "jj squash -m Reworded" : "git commit -qa --amend -m Reworded"}`)
      expect(yield* shape(repo)).toMatch(/^main<a:2 a<b:1! b<c:1/)
      expect((yield* repo.restack()).outcome).toBe("conflicts")
      expect(yield* resolve(world, "b")).toMatchObject({ outcome: "completed", branch: "a", branches: named("b", "c") })
      expect(yield* subjects(repo, { rev: "origin/main..c" })).toEqual(["c", "b", "Reworded", "a1"])
      expect(yield* box.read("f")).toBe("new\n")
      yield* repo.forcePushBranches(["a", "b", "c"])
    })
  })
})

describe("on git, a branch keeps its commits", () => {
  const x = `git checkout -qb x; ${put("x1", "x")}; ${put("x2", "x")}`
  const y = `git checkout -qb y; ${put("y", "y")}`
  const moved = `git checkout -q main; ${put("later", "g")}; git push -q origin main`
  const cases = {
    "that were made on another, which was reset": [
      `${x}; ${y}; git checkout -q x; git reset -q --hard HEAD~`,
      "y",
      "main<x:1 x<y:2",
    ],
    "when the one above was moved off it": [`${x}; ${y}; git rebase -q --onto main x`, "x", "main<x:2"],
    "when it was cut from one that has left": [
      `${x}; git branch -m y; git branch x; ${put("y", "y")}; git rebase -q --onto main x; git checkout -q x; ${put("x3", "x")}`,
      "x",
      "main<x:3",
    ],
    "as a backup of one that was rebased": [
      `${x}; git branch backup; ${y}; ${moved}; git rebase -q main x`,
      "y",
      "main<x:2 x<y:1!",
    ],
    "when another holds a copy of one": [`${x}; ${moved}; git checkout -qb port; git cherry-pick x~`, "x", "main<x:2!"],
    "on a lasting branch, which is no member": [`git checkout -qb develop; ${put("d", "d")}; ${x}`, "x", "develop<x:2"],
    "when it was cut from a longer one and amended": [
      `${x}; git branch low HEAD~; git checkout -q low; echo 1 >z; git add z; git commit -q --amend -m z`,
      "x",
      "main<low:1 low<x:1!",
    ],
    "after merging the trunk in": [`${x}; ${moved}; git checkout -q x; git merge -q --no-edit main`, "x", "main<x:3"],
    "that a squash of a branch merged into it did not hold": [
      `${x}; git checkout -qb side main; ${put("s", "s")}; git checkout -q x; git merge -q --no-edit side; git checkout -q main; git merge -q --squash side; git commit -qm Squash; git push -q origin main`,
      "x",
      "main<x:3!",
    ],
    "under a new branch that has none": [`${x}; git checkout -qb empty`, "empty", "main<x:2 x<empty:0"],
  }
  for (const [name, [script, branch, expected]] of Object.entries(cases)) {
    real(name, function* () {
      const { repo, box } = yield* cloned("git")
      yield* sh(box, script)
      expect(yield* shape(repo, branch)).toBe(expected)
    })
  }

  real("in another worktree, and under an ignored file", function* () {
    const { repo, box } = yield* cloned("git")
    yield* sh(box, `${x}; ${y}; ${moved}; git worktree add -q ../other x`)
    expect(yield* reason(repo.restack({ branch: "y" }))).toBe("InUse")
    yield* sh(box, "git worktree remove ../other; echo y >.git/info/exclude; echo mine >y")
    expect(yield* reason(repo.restack({ branch: "y" }))).toBe("Dirty")
    yield* sh(box, "rm y")
    expect(yield* repo.restack({ branch: "y" })).toMatchObject({ outcome: "completed", branch: "main" })
  })
})
