import { existsSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Effect, Stream } from "effect"
import * as Diff from "../../../src/diff/Diff.js"
import { all, open, real, reason } from "../../support/repos.js"
import { base, french, latin1, numbers, oddNames, sh, situations } from "../../support/situations.js"
import { gits } from "../../support/tools.js"

const subjects = (repo, options?) => Effect.map(all(repo.log(options)), (log) => log.map(({ subject }) => subject))
const text = (bytes) => Buffer.from(bytes).toString()
const tenAdded = `diff --git a/f b/f
index 0719398930..f00c965d83 100644
--- a/f
+++ b/f
@@ -7,3 +7,4 @@
 7
 8
 9
+10
`

describe.each(gits)("reads on $name", ({ env, minor }) => {
  const given = (name, check) =>
    real(name, function* () {
      const box = yield* Effect.flatMap(base({ env }), situations[name])
      yield* check(yield* open(box), box)
    })

  given("oddNames", function* (repo, box) {
    expect(yield* repo.status()).toMatchObject(oddNames.map((path) => ({ path, kind: "added", staged: true })))
    expect(yield* all(repo.diff())).toMatchObject(oddNames.map((path) => ({ path, kind: "added", additions: 1 })))
    yield* box.git("commit", "-m", "odd")
    expect(yield* repo.listFiles()).toEqual(["f", ...oddNames])
    for (const path of oddNames) {
      expect(text(yield* repo.readFile(path))).toBe("x\n")
      expect(yield* repo.annotate(path)).toMatchObject([{ subject: "odd", lines: ["x"] }])
      expect(yield* subjects(repo, { paths: [path] })).toEqual(["odd"])
    }
  })

  given("renameThenEdit", function* (repo) {
    const rename = { path: "d/a -> b", oldPath: "f", kind: "renamed" }
    expect(yield* repo.status()).toEqual([{ ...rename, staged: true, unstaged: true }])
    expect(yield* repo.diffStat()).toEqual([{ ...rename, binary: false, additions: 1, deletions: 0 }])
    expect(yield* repo.snapshot).toMatchObject({ changeCount: 1 })
  })

  given("binaryRename", function* (repo) {
    const file = { path: "b.png", oldPath: "a.png", kind: "renamed", binary: true, additions: null, deletions: null }
    expect(yield* all(repo.diff())).toMatchObject([file])
    expect(yield* repo.diffStat()).toEqual([file])
  })

  given("exactCommit", function* (repo) {
    expect(yield* repo.status({ paths: ["[id].ts"] })).toMatchObject([{ path: "[id].ts", staged: false }])
    expect(yield* repo.diffStat({ paths: ["[id].ts"] })).toMatchObject([{ path: "[id].ts" }])
    expect(yield* repo.listFiles({ paths: ["[id].ts"] })).toEqual(["[id].ts"])
  })

  given("forcedColour", function* (repo) {
    expect(yield* repo.listBranches()).toMatchObject([{ name: "main", current: true }])
    expect(yield* all(repo.diff())).toMatchObject([{ patch: tenAdded }])
  })

  given("diffPrefixes", function* (repo) {
    expect(yield* all(repo.diff())).toMatchObject([{ path: "b/g", patch: expect.stringContaining("+++ b/b/g\n") }])
  })

  given("externalDiff", function* (repo) {
    expect(yield* all(repo.diff())).toMatchObject([{ patch: tenAdded }])
  })

  given("signedCommit", function* (repo) {
    expect(yield* subjects(repo)).toEqual(["signed", "base"])
  })

  given("hiddenUntracked", function* (repo) {
    expect(yield* repo.snapshot).toMatchObject({ dirty: true, changeCount: 1 })
    expect(yield* repo.status()).toMatchObject([{ path: "d/e/n", kind: "untracked" }])
    expect(yield* repo.diffStat()).toMatchObject([{ path: "d/e/n", kind: "added", additions: 0 }])
  })

  given("logEncoding", function* (repo, box) {
    expect(yield* subjects(repo)).toEqual(["café", "base"])
    yield* sh(box, "echo x >g; git add g; git commit -qm é --author='é <e@example.com>'")
    expect(yield* repo.annotate("g")).toMatchObject([{ subject: "é", author: { name: "é" } }])
  })

  real("notARepository, in French", function* () {
    const box = yield* Effect.flatMap(base({ env: { ...env, ...french } }), situations.notARepository)
    expect(yield* reason(open(box))).toBe("NotARepository")
    yield* box.run("mkdir", ".git")
    expect(yield* reason(open(box))).toBe("NotARepository")
    expect(yield* reason(open(box.at("absent")))).toBe("NotARepository")
    expect(yield* reason(open(box.at("f")))).toBe("NotARepository")
  })

  given("noCommits", function* (repo, box) {
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", head: null, changeCount: 1 })
    expect(yield* repo.currentBranch).toBe("main")
    expect([yield* subjects(repo), yield* repo.listFiles(), yield* repo.listBranches()]).toEqual([[], [], []])
    expect(yield* repo.worktrees).toEqual([{ path: box.dir, branch: "main", head: null }])
    expect(yield* repo.diffStat()).toMatchObject([{ path: "f", kind: "added", additions: 9 }])
    expect(yield* reason(repo.readFile("f"))).toBe("UnknownRevision")
    expect(yield* reason(repo.annotate("f"))).toBe("UnknownRevision")
    yield* box.run("rm", ".git/index")
    expect(yield* repo.diffStat()).toMatchObject([{ path: "f", kind: "added", additions: 9 }])
  })

  given("detached", function* (repo, box) {
    expect(yield* repo.snapshot).toMatchObject({ branch: null, head: yield* box.git("rev-parse", "v1") })
    expect(yield* repo.currentBranch).toBeNull()
    expect(yield* repo.listBranches()).toMatchObject([{ name: "main", current: false }])
  })

  given("shallow", function* (repo) {
    expect(yield* all(repo.log())).toMatchObject([{ subject: "two", parents: [] }])
    expect(yield* repo.info).toMatchObject({ shallow: true, bare: false })
    expect(yield* repo.annotate("f")).toMatchObject([{ subject: "two", lines: numbers(10).trim().split("\n") }])
  })

  given("bare", function* (repo, box) {
    expect(yield* repo.info).toMatchObject({ bare: true, root: box.dir })
    expect(yield* subjects(repo)).toEqual(["base"])
    expect(yield* repo.listBranches()).toMatchObject([{ name: "main", current: true }])
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", head: yield* repo.resolve("main"), dirty: false })
    expect(text(yield* repo.readFile("f"))).toBe(numbers(9))
    expect(yield* repo.listFiles({ paths: ["f"] })).toEqual(["f"])
    expect(yield* repo.annotate("f")).toHaveLength(1)
    expect(yield* repo.diffStat({ from: "main", to: "main" })).toEqual([])
    for (const read of [repo.status(), repo.diffStat(), repo.conflicts])
      expect(yield* reason(read)).toBe("NoWorkingTree")
  })

  given("linkedWorktree", function* (repo, box) {
    const main = box.at("../work").dir
    expect(yield* repo.snapshot).toMatchObject({ branch: "side" })
    expect(yield* repo.worktrees).toMatchObject([
      { path: main, branch: "main" },
      { path: box.dir, branch: "side" },
    ])
    yield* box.write("u", "u\n")
    expect(yield* repo.diffStat()).toMatchObject([{ path: "u" }])
  })

  given("submoduleMoved", function* (repo, box) {
    const [before, after] = (yield* box.git("-C", "lib", "rev-parse", "HEAD~", "HEAD")).split("\n")
    expect(yield* repo.status()).toMatchObject([{ path: "lib", kind: "modified" }])
    const files = yield* all(repo.diff())
    expect(files).toMatchObject([{ path: "lib", kind: "modified" }])
    expect(files[0].patch).toMatch(
      new RegExp(` 160000\n.*-Subproject commit ${before}\n\\+Subproject commit ${after}\n$`, "s"),
    )
    expect(yield* reason(repo.readFile("lib"))).toBe("UnknownPath")
    expect(yield* repo.git.submodules).toEqual([{ name: "lib", path: "lib", url: "../lib", branch: null }])
    expect(yield* repo.git.submoduleStatus).toEqual([{ path: "lib", id: after, state: "moved" }])
    expect(yield* (yield* open(box.at("lib"))).worktrees).toMatchObject([{ path: `${box.dir}/lib` }])

    yield* box.write("lib/edit", "x\n")
    yield* box.git("-C", "lib", "add", "edit")
    expect(yield* repo.diffStat()).toMatchObject([{ path: "lib", additions: 1, deletions: 1 }])
    yield* box.git("-C", "lib", "reset", "--soft", before)
    expect(yield* repo.diffStat()).toMatchObject([{ path: "lib", additions: 0, deletions: 0 }])
  })

  given("sha256", function* (repo, box) {
    expect((yield* repo.snapshot).head).toMatch(/^[0-9a-f]{64}$/)
    expect(yield* repo.annotate("f")).toMatchObject([{ id: (yield* all(repo.log()))[0].id }])
    expect(text(yield* repo.readFile("f"))).toBe(numbers(9))
    yield* sh(box, "git checkout -q --orphan new; echo u >u")
    expect(yield* repo.diffStat()).toMatchObject([{ additions: 9 }, { additions: 1 }])
  })

  if (minor >= 45) {
    given("reftable", function* (repo, box) {
      expect(yield* repo.snapshot).toMatchObject({ branch: "main", operation: null })
      expect(yield* repo.currentBranch).toBe("main")
      yield* sh(box, "for n in a b; do echo $n >f; git commit -qam $n; done; ! git cherry-pick HEAD~")
      expect(yield* repo.snapshot).toMatchObject({ operation: "cherryPick" })
    })
  }

  given("tagNamedAsBranch", function* (repo) {
    const [two, first] = yield* all(repo.log())
    expect(yield* repo.listBranches()).toMatchObject([{ name: "main", id: two.id }])
    expect(yield* repo.listTags()).toMatchObject([{ name: "main", id: first.id }])
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", head: two.id })
    expect(yield* repo.currentBranch).toBe("main")
    expect([yield* repo.resolve("main"), yield* repo.resolve("heads/main")]).toEqual([first.id, two.id])
    expect(yield* repo.git.isMerged("main", { into: first.id })).toBe(false)
  })

  given("upstreamGone", function* (repo) {
    const gone = { upstream: "origin/x", ahead: null, behind: null }
    expect(yield* repo.snapshot).toMatchObject(gone)
    expect(yield* repo.listBranches()).toMatchObject([{ upstream: null, ahead: null }, gone])
  })

  given("crlf", function* (repo) {
    expect(yield* all(repo.diff())).toMatchObject([{ additions: 1, deletions: 0, patch: tenAdded }])
  })

  given("latin1", function* (repo) {
    expect(Buffer.from(yield* repo.readFile("l"))).toEqual(latin1)
    const [file] = yield* all(repo.diff({ from: "HEAD~", to: "HEAD" }))
    expect(file.additions).toBe(2)
    expect(Diff.hunks(file.patch)[0].lines.map((line) => line.noNewline)).toEqual([false, true])
  })

  given("hugeOutput", function* (repo, box) {
    const [whole] = yield* all(repo.diff())
    const [cut] = yield* all(repo.diff({ maxPatchBytes: 1000 }))
    expect([whole.additions, whole.fullPatchBytes, whole.patch.slice(-9)]).toEqual([3_000_000, undefined, "+3000000\n"])
    expect(cut).toMatchObject({
      additions: 3_000_000,
      patch: whole.patch.slice(0, 1000),
      fullPatchBytes: whole.patch.length,
    })
    yield* box.git("commit", "-m", "big")
    expect((yield* repo.readFile("big")).length).toBe(22_888_896)
    expect(yield* Stream.runFold(repo.streamFile("big"), 0, (size, bytes) => size + bytes.length)).toBe(22_888_896)
    expect(text(yield* repo.readFile("f"))).toBe(numbers(9))
  })

  given("indexLock", function* (repo, box) {
    yield* box.write("u", "u\n")
    expect(yield* repo.status()).toMatchObject([{ path: "f", kind: "modified" }, { path: "u" }])
    expect(yield* repo.diffStat()).toHaveLength(2)
    expect(existsSync(`${box.dir}/.git/index.lock`)).toBe(true)
  })

  given("twoConflictKinds", function* (repo, box) {
    expect(yield* repo.snapshot).toMatchObject({ operation: "merge", conflicted: true, changeCount: 2 })
    expect(yield* repo.status()).toMatchObject([{ kind: "conflicted" }, { kind: "conflicted" }])
    expect(yield* repo.conflicts).toEqual([
      { path: "f", kind: "deletedByThem" },
      { path: "n", kind: "bothAdded" },
    ])
    expect(yield* repo.tryMerge("x")).toEqual({ clean: false, conflicts: ["f", "n"] })
    yield* box.write("u", "u\n")
    expect(yield* repo.diffStat()).toMatchObject([{ path: "n", additions: 4 }, { path: "u" }])
  })

  given("editorInRebase", function* (repo) {
    expect(yield* repo.snapshot).toMatchObject({ operation: "rebase", branch: "x", conflicted: false })
    expect(yield* repo.currentBranch).toBe("x")
    expect(yield* repo.listBranches()).toMatchObject([{ current: false }, { name: "x", current: true }])
  })

  given("subdirectory", function* (repo, box) {
    expect(repo.root).toBe(box.at("..").dir)
    expect(yield* repo.status()).toMatchObject([{ path: "f" }])
    expect(yield* repo.diffStat()).toMatchObject([{ path: "f" }])
    expect(yield* repo.listFiles()).toEqual(["d/main", "f"])
    yield* box.write("../main", "")
    expect(yield* subjects(repo, { rev: "main" })).toEqual(["d", "base"])
  })
})
