// `Repo` beside a person who uses jj, or git, in the same workspace.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { cloned, commit, lines } from "../../parity/support.js"
import { all, open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { gits, hasTools } from "../../support/tools.js"

const rivals = `for b in x y; do git switch -qc $b main; sed -i s/^1$/$b/ f; git commit -qam $b; done; git switch -q main`

describe.skipIf(!hasTools)("Repo mixed with jj and git", () => {
  real("moves no bookmark that lies behind another branch's history", function* () {
    const world = yield* cloned("plain jj", "for m in two three; do git commit -qm $m --allow-empty; done")
    const { box, repo } = world
    yield* sh(box, "jj bookmark create release -r main--; jj new main-")
    expect(yield* commit(world, "below main", { a: "a\n" })).toMatchObject({ branch: null })

    yield* repo.checkout("main")
    yield* sh(box, "echo 1 >one; jj commit -m one; echo 2 >two; jj describe -m two; jj bookmark create top; jj edit @-")
    expect(yield* commit(world, "inside top", { b: "b\n" })).toMatchObject({ branch: null })
    expect(yield* repo.listFiles({ rev: "top" })).toEqual(["b", "f", "one", "two"])
    expect(yield* box.jj("log", "--no-graph", "-r", "::top", "-T", "description")).toMatch(/^two\none\ninside top\n/)
  })

  real("stashes a new file that is too large for jj to snapshot", function* () {
    const { box, repo } = yield* cloned("plain jj")
    yield* sh(box, "jj config set --user snapshot.max-new-file-size 10; seq 9 >big")
    expect([(yield* repo.stash()).paths, yield* repo.status()]).toEqual([["big"], []])
    yield* repo.unstash()
    expect(yield* box.read("big")).toBe(lines())
  })

  real("keeps a description with the rest of its changes, or says that it is replaced", function* () {
    const world = yield* cloned("plain jj")
    const { box, repo } = world
    yield* sh(box, "jj describe -m plan; jj bookmark create topic; echo b >b")
    const first = yield* Feedback.collectNotices(commit(world, "part", { a: "a\n" }))
    expect(first).toMatchObject({ value: { branch: "topic", paths: ["a"] }, notices: [] })
    expect(yield* repo.jj.status()).toMatchObject({
      workingCopy: { description: "plan\n" },
      parent: { id: first.value.id, description: "part\n", bookmarks: ["topic"] },
      changes: [{ path: "b" }],
    })
    const { notices } = yield* Feedback.collectNotices(repo.commit({ paths: ["b"], message: "rest" }))
    expect(notices).toEqual([expect.stringContaining('description, "plan"')])
  })

  real("follows git to a branch at the same commit, and undoes nothing of git's", function* () {
    const world = yield* cloned("colocated jj")
    const { box, repo } = world
    yield* box.git("switch", "-qc", "other")
    expect(yield* repo.currentBranch).toBe("other")
    yield* repo.checkout("main")
    expect(yield* repo.currentBranch).toBe("main")
    yield* sh(box, "echo g >g; git add g; git commit -qm git")
    expect([yield* reason(repo.undo()), yield* box.read("g")]).toEqual(["Unsupported", "g\n"])
  })

  real("takes a hand-edited conflict of jj's only once its markers are gone", function* () {
    const { box, repo } = yield* cloned("plain jj", `echo '>>>>>>> quoted' >>f; git commit -qam quote; ${rivals}`)
    const halfEdit = "sed -i '/^>.*ends$/d' f"
    const finished = `${lines({ 1: "both" })}>>>>>>> quoted\n`
    yield* sh(box, `jj new x@origin y@origin; ${halfEdit}`)
    expect(yield* reason(repo.resolveConflict("f", "file"))).toBe("Conflicted")
    expect(yield* reason(repo.continueInProgress)).toBe("Conflicted")
    yield* box.write("f", finished)
    expect(yield* repo.resolveConflict("f", "file")).toEqual({ path: "f", remaining: [] })

    yield* sh(box, `jj new x@origin y@origin -m conflicted; jj new; ${halfEdit}`)
    expect(yield* reason(repo.annotate("f"))).toBe("Conflicted")
    expect(yield* reason(repo.commit({ paths: ["f"], message: "m" }))).toBe("Conflicted")
    yield* box.write("f", finished)
    expect(yield* repo.commit({ paths: ["f"], message: "m" })).toMatchObject({ paths: ["f"] })
  })

  real("leaves a bookmarked merge, and a conflict outside the sparse patterns, alone", function* () {
    const { box, repo } = yield* cloned("plain jj", rivals)
    yield* sh(box, "jj new main x@origin -m merge; jj bookmark create merged")
    expect(yield* repo.currentBranch).toBe("merged")
    expect(yield* reason(repo.abortInProgress)).toBe("InUse")

    yield* sh(box, "jj new x@origin y@origin; jj sparse set --clear")
    for (const call of [repo.conflictRegions("f"), repo.resolveConflict("f", "ours")]) {
      expect((yield* Effect.flip(call)).message).toContain("outside the sparse patterns")
    }
  })

  real("takes in only the large file that a commit names, and keeps it through an undo", function* () {
    const { box, repo } = yield* cloned("plain jj")
    yield* sh(box, "jj config set --user snapshot.max-new-file-size 100; seq 99 >big; seq 100 >bigger")
    const { value } = yield* Feedback.collectNotices(
      Effect.all([repo.commit({ paths: ["big"], message: "m" }), repo.undo(), repo.status()]),
    )
    expect(value[2]).toMatchObject([
      { path: "big", kind: "added" },
      { path: "bigger", kind: "untracked" },
    ])
  })

  real("undoes back to a bookmark that a fetch left conflicted, past a write that failed", function* () {
    const world = yield* cloned("colocated jj", rivals)
    const { box, peer, repo } = world
    const { id } = yield* commit(world, "local", { l: "l\n" })
    yield* sh(peer, "git commit -qm remote --allow-empty; git push -q origin main")
    yield* Effect.all([repo.fetch(), repo.rebase("origin/main"), box.write("f", "edited\n")])
    expect(yield* reason(repo.checkout("x"))).toBe("Dirty")
    expect(yield* repo.undo()).toMatchObject({ branch: "main", head: id })
    expect([yield* box.git("rev-parse", "main"), yield* sh(box, "cat l f")]).toEqual([id, "l\nedited"])
    expect((yield* repo.undo()).undone.description).toMatch(/^fetch/)
  })

  real("leaves a merge that git began to git", function* () {
    const { box, repo } = yield* cloned("colocated jj", rivals)
    yield* sh(box, "git switch -q x; git merge origin/y || :")
    for (const call of [
      repo.status(),
      all(repo.log()),
      repo.commit({ paths: ["f"], message: "markers" }),
      repo.undo(),
    ]) {
      expect(yield* reason(call)).toBe("InProgress")
    }
    yield* box.git("merge", "--abort")
    expect(yield* repo.snapshot).toMatchObject({ branch: "x", dirty: false })
  })

  real("commits no ignored file in a merge, and takes no branch from another workspace", function* () {
    const { box, repo } = yield* cloned(
      "plain jj",
      `git switch -qc x; echo x >out; git add out; git commit -qm x; git switch -q main
       echo out >.gitignore; git add .; git commit -qm ignore`,
    )
    yield* box.write("out", "private\n")
    for (const call of [repo.merge("origin/x"), repo.checkout("x")]) expect(yield* reason(call)).toBe("Dirty")

    const side = box.at("../side")
    yield* box.jj("workspace", "add", side.dir)
    expect(yield* reason(commit({ box: side, repo: yield* open(side) }, "m", { s: "s\n" }))).toBe("InUse")
    expect([yield* repo.currentBranch, yield* side.read("s")]).toEqual(["main", "s\n"])
  })

  real("says that a shallow clone cuts a history short, and that git is too old to fetch", function* () {
    const { origin, peer } = yield* cloned("git", rivals)
    const box = peer.at("../shallow")
    yield* peer.jj("git", "clone", "--depth=1", `file://${origin.dir}`, box.dir)
    const repo = yield* open(box)
    for (const call of [repo.mergeBase("origin/y", "origin/x"), repo.tryMerge("origin/x"), repo.rebase("origin/x")]) {
      expect((yield* Effect.flip(call)).message).toContain("--unshallow")
    }
    yield* sh(box, 'git --git-dir="$(jj git root)" fetch -q --unshallow')
    expect((yield* Effect.flip(repo.mergeBase("origin/y", "origin/x"))).message).toContain("jj debug reindex")
    yield* box.jj("debug", "reindex")
    expect(yield* repo.mergeBase("origin/y", "origin/x")).toBe(yield* repo.resolve("main"))
    const [system] = gits
    if (system.minor >= 41) return
    const oldGit = yield* sh(box, `PATH='${system.env.PATH}' command -v git`)
    yield* box.jj("config", "set", "--user", "git.executable-path", oldGit)
    expect(yield* reason((yield* open(box)).fetch())).toBe("Unsupported")
  })

  real("makes no commit without an identity", function* () {
    const world = yield* cloned("plain jj", rivals)
    const { box, repo } = world
    yield* Effect.all([repo.checkout("x"), box.write(`${box.home}/.config/jj/config.toml`, "")])
    for (const call of [repo.merge("origin/y"), repo.rebase("origin/y"), commit(world, "m", { a: "a\n" })]) {
      expect((yield* Effect.flip(call)).message).toContain("jj has no user.name")
    }
  })
})
