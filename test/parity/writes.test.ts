import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { open } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { commit, lines, parity, subjects } from "./support.js"

const pushToMain = (peer, from, to) =>
  sh(peer, `sed -i s/^${from}$/${to}/ f; git commit -qam ${to}; git push -q origin main`)

describe.skipIf(!hasTools)("writes", () => {
  parity("branch, commit, push, merge, rebase and push", ":", function* (world) {
    const { box, repo, peer, origin, see } = world
    yield* see(repo.createBranch("feature", { checkout: true }))
    yield* Effect.all([box.write("f", lines({ 1: "ours" })), box.write("g", "g\n"), box.write("third", "3\n")])
    const made = yield* see(repo.commit({ paths: ["f", "g"], message: "two files  \r\n\r\n\r\nwhy\r\n" }))
    expect(made).toMatchObject({ branch: "feature", paths: ["f", "g"] })
    expect(yield* see(repo.status())).toMatchObject([{ path: "third" }])
    expect(yield* see(repo.push())).toMatchObject({ outcome: "created" })
    expect(yield* origin.git("rev-parse", "feature")).toBe(made.id)
    expect(yield* see(repo.push())).toMatchObject({ outcome: "upToDate" })
    yield* see(repo.listBranches())

    yield* pushToMain(peer, 1, "theirs")
    yield* see(repo.fetch())
    for (const finish of [false, true]) {
      expect(yield* see(repo.merge("origin/main"))).toMatchObject({ outcome: "conflicts", head: made.id })
      expect(yield* see(repo.snapshot)).toMatchObject({ operation: "merge", conflicted: true, branch: "feature" })
      if (finish) break
      expect(yield* see(repo.abortInProgress)).toMatchObject({ aborted: "merge", head: made.id })
      expect(yield* box.read("f")).toBe(lines({ 1: "ours" }))
      yield* see(repo.snapshot)
    }
    yield* see(repo.status())
    const { regions } = yield* repo.conflictRegions("f")
    expect(regions).toMatchObject([{ startLine: 1, sides: [{ text: "ours\n" }, { text: "theirs\n" }] }])
    for (const refused of [
      repo.continueInProgress,
      repo.checkout("main"),
      repo.resolveConflict("f", "file"),
      repo.push(),
    ]) {
      expect(yield* see(refused)).toHaveProperty("failed")
    }
    yield* see(repo.resolveConflict("f", "theirs"))
    expect(yield* see(repo.snapshot)).toMatchObject({ operation: "merge", conflicted: false })
    expect(yield* see(repo.continueInProgress)).toMatchObject({ outcome: "completed" })
    yield* see(repo.log({ limit: 1 }))
    expect(yield* see(repo.snapshot)).toMatchObject({ operation: null, changeCount: 1, ahead: 2 })
    expect(yield* see(repo.push())).toMatchObject({ outcome: "updated" })

    const mine = yield* see(commit(world, "mine", { f: lines({ 1: "theirs", 5: "mine" }) }))
    yield* see(commit(world, "later", { h: "h\n" }))
    yield* sh(
      peer,
      "git pull -q --ff-only origin feature; sed -i s/^5$/peer/ f; git commit -qam peer; git push -q origin main:feature",
    )
    expect(yield* see(repo.push())).toEqual({ failed: "Rejected" })
    yield* see(repo.fetch())
    expect(yield* see(repo.snapshot)).toMatchObject({ branch: "feature", ahead: 2, behind: 1 })
    expect(yield* see(repo.push())).toEqual({ failed: "Rejected" })
    expect(yield* see(repo.rebase("origin/feature"))).toMatchObject({ outcome: "conflicts" })
    expect(yield* see(repo.abortInProgress)).toMatchObject({ aborted: "rebase" })
    expect(yield* repo.resolve("feature~1")).toBe(mine.id)
    yield* see(repo.rebase("origin/feature"))
    expect(yield* repo.snapshot).toMatchObject({ operation: "rebase", conflicted: true, branch: "feature" })
    yield* see(repo.status())
    yield* see(repo.resolve("HEAD"))
    yield* box.write("f", lines({ 1: "theirs", 5: "both" }))
    yield* see(repo.conflicts)
    yield* see(repo.resolveConflict("f", "file"))
    expect(yield* see(repo.continueInProgress)).toMatchObject({ outcome: "completed", branch: "feature" })
    expect(yield* see(repo.push())).toMatchObject({ outcome: "updated" })
    expect(yield* origin.git("log", "-3", "--format=%s", "feature")).toBe("later\nmine\npeer")
    expect(yield* origin.git("show", "feature:f")).toBe(lines({ 1: "theirs", 5: "both" }).trim())
    expect(yield* see(repo.status())).toMatchObject([{ path: "third" }])
    yield* see(repo.snapshot)
    yield* see(repo.abortInProgress)
    yield* see(repo.continueInProgress)
  })

  parity("a commit advances one of the branches on its parent", ":", function* (world) {
    const { box, repo, see } = world
    yield* see(repo.createBranch("aaa"))
    yield* see(commit(world, "on main", { a: "a\n" }))
    yield* see(repo.createBranch("b", { checkout: true }))
    yield* see(repo.createBranch("c"))
    yield* see(repo.checkout("c"))
    expect(yield* see(commit({ box, repo: yield* open(box) }, "on c", { c: "c\n" }))).toMatchObject({ branch: "c" })
    yield* see(repo.renameBranch("c", "d"))
    yield* see(repo.listBranches())
    expect(yield* see(repo.checkout("HEAD~1"))).toMatchObject({ branch: null })
    yield* see(commit(world, "detached", { e: "e\n" }))
    expect(yield* see(repo.push())).toEqual({ failed: "NoBranch" })
    yield* see(repo.newChild("b"))
    for (const name of ["b", "d", "aaa", "nope"]) yield* see(repo.deleteBranch(name))
    yield* see(repo.deleteBranch("d", { force: true }))
    for (const name of ["b", "b/c", "a b", "-x"]) yield* see(repo.createBranch(name))
    for (const [from, to] of [
      ["nope", "x"],
      ["b", "main"],
    ])
      yield* see(repo.renameBranch(from, to))
    for (const call of [
      repo.createTag("v1"),
      repo.createTag("v1"),
      repo.listTags(),
      repo.deleteTag("v1"),
      repo.deleteTag("v1"),
    ]) {
      yield* see(call)
    }
    yield* see(repo.listBranches())
  })

  parity(
    "a commit takes exactly its paths",
    "touch '[id].ts' i.ts; echo ignored >.gitignore; git add .; git commit -qm two",
    function* ({ box, repo, see }) {
      for (const path of ["[id].ts", "i.ts", "app/(g)/x.ts", "ignored"]) yield* box.write(path, `${path}\n`)
      yield* box.write("big", Buffer.alloc(2 << 20))
      for (const paths of [["f"], ["nope"], ["i.ts", "nope"], ["ignored"], []]) {
        expect(yield* see(repo.commit({ paths, message: "m" }))).toHaveProperty("failed")
      }
      yield* see(repo.commit({ paths: ["i.ts"], message: " \n" }))
      expect(yield* see(repo.commit({ paths: ["[id].ts", "f"], message: "-m" }))).toMatchObject({ paths: ["[id].ts"] })
      expect(yield* see(repo.status())).toHaveLength(3)
      yield* box.run("rm", "f")
      expect(yield* see(repo.commit({ paths: ["app", "big", "f"], message: "# more" }))).toMatchObject({
        paths: { length: 3 },
      })
      yield* see(repo.listFiles())
      yield* see(repo.log())
    },
  )

  parity(
    "uncommitted edits come along or stop a switch",
    "git switch -qc x; echo x >f; git commit -qam x; git switch -q main",
    function* ({ box, repo, see }) {
      yield* Effect.all([box.write("f", "edited\n"), box.write("u", "u\n")])
      for (const call of [repo.checkout("x"), repo.merge("origin/x")])
        expect(yield* see(call)).toEqual({ failed: "Dirty" })
      expect(yield* see(repo.checkout("nope"))).toHaveProperty("failed")
      expect(yield* box.read("f")).toBe("edited\n")
      yield* see(repo.listBranches())
      yield* box.write("f", lines())
      const { head } = yield* see(repo.checkout("x"))
      yield* box.write("f", "later\n")
      expect(yield* see(repo.status())).toHaveLength(2)
      expect(yield* see(repo.listBranches())).toMatchObject([
        { name: "main" },
        { name: "x", id: head, upstream: "origin/x" },
      ])
    },
  )

  parity("fetch, fast-forward, and a branch that the remote deleted", "git branch x", function* (world) {
    const { box, repo, peer, origin, see } = world
    yield* pushToMain(peer, 1, "one")
    expect(yield* see(repo.fetch({ branch: "main" }))).toMatchObject({ updated: [{ name: "origin/main" }] })
    expect(yield* see(repo.snapshot)).toMatchObject({ branch: "main", ahead: 0, behind: 1 })
    expect(yield* see(repo.merge("origin/main"))).toMatchObject({ outcome: "completed" })
    for (const call of [repo.merge("origin/main"), repo.rebase("origin/main"), repo.snapshot]) yield* see(call)
    for (const options of [{ branch: "nope" }, { remote: "nope" }]) {
      expect([yield* see(repo.fetch(options)), yield* see(repo.push(options))]).toEqual(
        Array(2).fill({ failed: "NotFound" }),
      )
    }
    yield* repo.checkout("x")
    yield* see(commit(world, "kept", { kept: "kept\n" }))
    yield* see(repo.push())
    yield* origin.git("branch", "-D", "x")
    expect(yield* see(repo.fetch())).toMatchObject({ updated: [{ name: "origin/x", id: null }] })
    expect(yield* repo.snapshot).toMatchObject({ branch: "x", ahead: null, behind: null, dirty: false })
    expect(yield* box.read("kept")).toBe("kept\n")
    expect(yield* see(repo.push())).toMatchObject({ outcome: "created" })
  })

  parity("a push goes to the remote that is configured for pushes", ":", function* ({ box, repo, jj, see }) {
    const setUp = jj
      ? "jj git remote add fork ../fork.git; jj config set --repo git.push fork"
      : "git remote add fork ../fork.git; git config remote.pushDefault fork"
    yield* sh(box, `git init -q --bare ../fork.git; ${setUp}`)
    expect(yield* see(repo.push())).toMatchObject({ remote: "fork", outcome: "created" })
    yield* see(repo.snapshot)
  })

  parity("a pull request's ref", ":", function* (world) {
    const { box, repo, peer, see } = world
    const update = (n) =>
      sh(peer, `echo ${n} >p; git add p; git commit -qm p${n}; git push -q origin HEAD:refs/pull/7/head`)
    const fetchRef = repo.fetchRef({ remote: "origin", ref: "refs/pull/7/head", branch: "pr-7" })
    yield* see(fetchRef)
    yield* Effect.all([update(1), see(fetchRef), see(repo.checkout("pr-7")), update(2), see(fetchRef)])
    expect(yield* box.read("p")).toBe("2\n")
    yield* Effect.all([commit(world, "local", { l: "l\n" }), see(fetchRef), update(3)])
    expect(yield* see(fetchRef)).toEqual({ failed: "NotMerged" })
    yield* see(repo.fetch())
    expect(yield* see(repo.listBranches())).toMatchObject([{ name: "main" }, { name: "pr-7", current: true }])
  })

  const diverged = `
    for n in gone dropped bin; do printf "$n\\0" >$n; done; echo text >gone; printf 'a\\r\\nb' >crlf; git add .; git commit -qm more
    git switch -qc x; git rm -q gone; echo x >n; printf 'x\\0' | tee bin >dropped; printf 'a\\r\\nx' >crlf
    sed -i 's/^1$/x/; s/^9$/clean/' f; git add .; git commit -qm x
    git switch -q main; git rm -q dropped; echo m | tee gone >n; printf 'm\\0' >bin; printf 'a\\r\\nm\\r\\n' >crlf
    sed -i s/^1$/m/ f; git add .; git commit -qm m`

  parity("every kind of conflict", diverged, function* ({ box, repo, see }) {
    const { conflicts } = yield* see(repo.merge("origin/x"))
    expect(new Set(conflicts.map(({ kind }) => kind))).toEqual(
      new Set(["bothModified", "bothAdded", "deletedByUs", "deletedByThem"]),
    )
    for (const { path } of conflicts) {
      yield* see(
        Effect.map(repo.conflictRegions(path), ({ kind, regions }) => [kind, regions.map(({ sides }) => sides)]),
      )
    }
    yield* see(repo.resolveConflict("f", { side: 2 }))
    const choices = { bin: "theirs", crlf: { side: 1 }, dropped: "theirs", f: "base", gone: "theirs", n: "ours" }
    for (const [path, side] of Object.entries(choices)) yield* see(repo.resolveConflict(path, side))
    yield* see(repo.resolveConflict("n", "ours"))
    yield* see(repo.continueInProgress)
    for (const path of Object.keys(choices)) yield* see(repo.readFile(path))
    expect(yield* box.read("f")).toBe(lines({ 9: "clean" }))
    expect(yield* see(repo.snapshot)).toMatchObject({ dirty: false })
  })

  parity(
    "a rebase leaves other branches, drops merges and emptied commits, and stops at each conflict",
    ":",
    function* (world) {
      const { repo, see } = world
      yield* repo.createBranch("topic", { checkout: true })
      yield* commit(world, "one", { f: lines({ 1: "topic" }) })
      const { id } = yield* repo.createBranch("below")
      yield* commit(world, "nine", { f: lines({ 1: "topic", 9: "topic" }) })
      yield* repo.checkout("main")
      yield* commit(world, "g", { g: "g\n" })
      yield* repo.checkout("topic")
      expect(yield* see(repo.merge("main"))).toMatchObject({ outcome: "completed" })
      yield* see(repo.log({ limit: 1 }))
      yield* repo.checkout("main")
      yield* commit(world, "main", { f: lines({ 1: "main", 9: "main" }) })
      yield* repo.checkout("topic")
      for (const call of [repo.rebase("main"), repo.abortInProgress, repo.listBranches(), repo.rebase("main")])
        yield* see(call)
      yield* see(repo.resolveConflict("f", "ours"))
      expect(yield* repo.continueInProgress).toMatchObject({ outcome: "conflicts" })
      yield* see(repo.resolveConflict("f", "theirs"))
      expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed" })
      expect(yield* see(subjects(repo))).toEqual(["nine", "main", "g", "base"])
      expect(yield* see(repo.readFile("f"))).toBe(lines({ 1: "main", 9: "topic" }))
      expect(yield* repo.resolve("below")).toBe(id)
      yield* see(repo.listBranches())
    },
  )

  parity("worktrees", ":", function* ({ box, repo, see }) {
    const side = box.at("../trees/w t")
    yield* see(repo.createWorktree(side.dir, { branch: "side" }))
    for (const [path, branch] of [
      [side.dir, "other"],
      ["../w2", "side"],
      ["../w2", "main"],
    ]) {
      expect(yield* see(repo.createWorktree(box.at(path).dir, { branch }))).toHaveProperty("failed")
    }
    const there = yield* repo.worktree(side.dir)
    yield* see(commit({ box: side, repo: there }, "there", { t: "t\n" }))
    for (const call of [repo.checkout("side"), there.checkout("main"), repo.deleteBranch("side", { force: true })]) {
      expect(yield* see(call)).toEqual({ failed: "InUse" })
    }
    for (const call of [repo.worktrees, there.worktrees, there.snapshot, repo.snapshot]) yield* see(call)
    yield* side.write("u", "u\n")
    for (const { dir } of [side, box, box.at("../nope")])
      expect(yield* see(repo.removeWorktree(dir))).toHaveProperty("failed")
    yield* see(repo.removeWorktree(side.dir, { force: true }))
    expect(yield* box.run("ls", "../trees")).toBe("")
    yield* see(repo.checkout("side"))
  })

  const ahead = "git switch -qc theirs; git commit -qm theirs --allow-empty; git switch -q main"
  parity("a worktree for a branch that only the remote has", ahead, function* ({ repo, origin, see }) {
    const head = yield* origin.git("rev-parse", "theirs")
    expect(yield* see(repo.createWorktree("../w", { branch: "theirs" }))).toMatchObject({ head })
    expect((yield* see(repo.listBranches()))[1]).toMatchObject({ name: "theirs", upstream: "origin/theirs" })
  })
})
