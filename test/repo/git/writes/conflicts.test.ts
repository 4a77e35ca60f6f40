import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../../src/process/Feedback.js"
import { open, reason } from "../../../support/repos.js"
import { sh, situations } from "../../../support/situations.js"
import { exists, hook, interruptIn, onEachGit, short, state } from "../../../support/writes.js"

/** `x` and `main` differ in line 5 of `f`; only `main` changed line 1, and only `x` line 9. */
const diverged = `git switch -qc x; sed -i 's/5/x/; s/9/nine/' f; git commit -qam '#7 x' --cleanup=verbatim
  git switch -q main; sed -i 's/5/m/; s/1/one/' f; git commit -qam m`
const merged = (line) => `one\n2\n3\n4\n${line}\n6\n7\n8\nnine\n`
const apart =
  "git switch -qc x; touch x; git add x; git commit -qm x; git switch -q main; touch m; git add m; git commit -qm m"
const sides = (path, base, ours, theirs) =>
  `printf '${base}' >${path}; git add .; git commit -qm o; git switch -qc x; printf '${theirs}' >${path}
   git commit -qam x; git switch -q main; printf '${ours}' >${path}; git commit -qam m; ! git merge x`

onEachGit("conflicts", (given) => {
  given("a merge stops, shows its regions and goes on", diverged, function* (repo, box) {
    const head = yield* repo.resolve("HEAD")
    const conflicts = [{ path: "f", kind: "bothModified" }]
    expect(yield* repo.merge("x")).toEqual({
      outcome: "conflicts",
      branch: "main",
      head,
      previousHead: head,
      conflicts,
      stop: expect.objectContaining({ ours: "your branch main", theirs: "x, which is being merged in" }),
    })
    const sides = [
      { label: "HEAD", text: "m\n" },
      { label: "x", text: "x\n" },
    ]
    expect((yield* repo.conflictRegions("f")).regions).toEqual([
      { region: 0, startLine: 5, endLine: 9, sides, base: "5\n" },
    ])
    for (const write of [repo.merge("x"), repo.checkout("x")]) expect(yield* reason(write)).toBe("InProgress")
    expect(yield* reason(repo.resolveConflict("f", { side: 2 }))).toBe("Invalid")
    expect(yield* repo.resolveConflict("f", { side: 1 })).toEqual({ path: "f", remaining: [] })
    expect(yield* reason(repo.resolveConflict("f", "ours"))).toBe("Invalid")
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", previousHead: head, conflicts: [] })
    expect([yield* box.read("f"), yield* box.git("log", "-1", "--format=%B")]).toEqual([
      merged("x"),
      "Merge branch 'x'\n",
    ])
    expect((yield* repo.merge("x")).outcome).toBe("upToDate")
    expect(yield* reason(repo.continueInProgress)).toBe("NothingInProgress")
  })

  for (const setting of [
    "git config merge.conflictStyle merge",
    "git config merge.conflictStyle zdiff3",
    "echo 'f conflict-marker-size=3' >.git/info/attributes",
  ]) {
    given(`each side keeps the clean hunks after ${setting}`, `${diverged}; ${setting}`, function* (repo, box) {
      for (const [side, line] of Object.entries({ ours: "m", theirs: "x", base: "5" })) {
        yield* repo.merge("x")
        yield* box.write("f", `${yield* box.read("f")}edit\n`)
        yield* repo.resolveConflict("f", side)
        expect(yield* box.git("show", ":f")).toBe(`${merged(line)}edit`)
        expect((yield* repo.abortInProgress).aborted).toBe("merge")
      }
      expect((yield* repo.abortInProgress).aborted).toBe(null)
    })
  }

  for (const [name, before, versions, side, expected] of [
    [
      "lines that zdiff3 moved out",
      "git config merge.conflictStyle zdiff3",
      ["o\n", "s\na\n", "s\nb\n"],
      "base",
      "o\n",
    ],
    ["no last newline", ":", ["o", "a", "b"], "theirs", "b"],
    ["CRLF on disk", "git config core.autocrlf true", ["o\r\n", "a\r\n", "b\r\n"], "base", "o\r\n"],
    ["an underlined heading", ":", ["o\n", "Install\n=======\na\n", "b\n"], "ours", "Install\n=======\na\n"],
    ["a binary file", ":", ["o\\0", "a\\0", "b\\0"], "theirs", "b\0"],
    ["-merge", "echo 'g -merge' >.gitattributes", ["1\n2\n3\n", "a\n2\n3\n", "1\n2\nb\n"], "theirs", "1\n2\nb\n"],
  ]) {
    given(`resolves with ${name}`, `${before}; ${sides("g", ...versions)}`, function* (repo, box) {
      yield* repo.resolveConflict("g", side)
      expect(yield* box.read("g")).toBe(expected)
      expect((yield* repo.continueInProgress).outcome).toBe("completed")
      expect(yield* short(box)).toBe("")
    })
  }

  given("twoConflictKinds", situations.twoConflictKinds, function* (repo, box) {
    expect(yield* repo.conflictRegions("f")).toEqual({ path: "f", kind: "deletedByThem", regions: [] })
    expect(yield* repo.resolveConflict("f", "theirs")).toEqual({ path: "f", remaining: ["n"] })
    yield* repo.resolveConflict("n", "ours")
    yield* repo.continueInProgress
    expect([exists(box, "f"), yield* box.read("n"), yield* short(box)]).toEqual([false, "m\n", ""])
  })

  given("editorInRebase", situations.editorInRebase, function* (repo) {
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", branch: "x" })
  })

  given("markers are never recorded", `${diverged}; ! git merge x`, function* (repo, box) {
    const writes = [
      repo.commit({ paths: ["."], message: "m" }),
      repo.resolveConflict("f", "file"),
      repo.continueInProgress,
    ]
    for (const script of [":", "git add f", "sed -i '/^</d' f; git add f"]) {
      yield* sh(box, script)
      for (const write of writes) expect(yield* reason(write)).toBe("Conflicted")
    }
    yield* box.write("f", "Install\n=======\n")
    expect(yield* reason(repo.continueInProgress)).toBe("Conflicted")
    yield* repo.resolveConflict("f", "file")
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
  })

  given("a side is restored after the markers were edited away", `${diverged}; ! git merge x`, function* (repo, box) {
    yield* box.write("f", "wrong\n")
    yield* repo.resolveConflict("f", "ours")
    expect(yield* box.read("f")).toBe(merged("m"))
  })

  given("in a rebase, ours is onto and the message is kept", `${diverged}; git switch -q x`, function* (repo, box) {
    expect(yield* repo.rebase("main")).toMatchObject({ outcome: "conflicts", branch: "x" })
    expect(yield* reason(repo.push())).toBe("InProgress")
    yield* repo.resolveConflict("f", "ours")
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", branch: "x" })
    expect([yield* box.read("f"), yield* box.git("log", "--format=%s")]).toEqual([merged("m"), "#7 x\nm\nbase"])
    expect((yield* repo.rebase("main")).outcome).toBe("upToDate")
  })

  given(
    "a continued cherry-pick keeps a message with # lines in another encoding",
    `${diverged.replace("#7 x", "#7 voilà")}; git config i18n.commitEncoding latin1`,
    function* (repo, box) {
      expect(yield* repo.cherryPick(["x"])).toMatchObject({ outcome: "conflicts" })
      yield* repo.resolveConflict("f", "theirs")
      yield* repo.continueInProgress
      expect(yield* box.git("log", "-1", "--format=%s", "--encoding=UTF-8")).toBe("#7 voilà")
    },
  )

  given(
    "aborting a rebase keeps other edits",
    `touch g; git add g; ${diverged.replace("git switch", "git commit -qm g; git switch")}; ! git rebase main x; echo edit >g`,
    function* (repo, box) {
      expect(yield* repo.abortInProgress).toMatchObject({ aborted: "rebase", branch: "x" })
      expect(yield* box.read("g")).toBe("edit\n")
    },
  )

  given("a pick that became empty is skipped", `${sides("g", "o", "a", "b")}; git merge --abort`, function* (repo) {
    expect(yield* repo.git.cherryPick("x")).toBe("conflicts")
    yield* repo.resolveConflict("g", "ours")
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
    expect(yield* repo.snapshot).toMatchObject({ operation: null, dirty: false })
  })

  given(
    "a rebase keeps each commit and its message",
    `${apart}; git commit -q --allow-empty --cleanup=verbatim -m 'fixup! m' -m '# kept'; echo e >>f
     for key in autoStash autoSquash; do git config rebase.$key true; done
     git config rebase.backend apply; git config commit.cleanup strip`,
    function* (repo, box) {
      expect((yield* repo.rebase("x")).outcome).toBe("completed")
      expect([yield* short(box), yield* repo.stashes]).toEqual([" M f", []])
      expect(yield* box.git("log", "--format=%s%b")).toBe("fixup! m# kept\n\nm\nx\nbase")
    },
  )

  given("a refused or interrupted merge is taken back", `${apart}; echo edit >>f`, function* (repo, box) {
    const before = yield* state(box)
    yield* interruptIn(box, "pre-merge-commit", repo.merge("x"))
    expect(yield* state(box)).toBe(before)
    yield* sh(box, hook("commit-msg", "exit 1"))
    expect(yield* reason(repo.merge("x"))).toBe("Rejected")
    expect(yield* reason(repo.merge("nope"))).toBe("UnknownRevision")
    expect([yield* state(box), (yield* repo.snapshot).operation]).toEqual([before, null])
    yield* box.git("add", "f")
    expect(yield* reason(repo.merge("x"))).toBe("Dirty")
    expect(yield* short(box)).toBe("M  f")
  })

  given("a refused or interrupted rebase is taken back", apart, function* (repo, box) {
    const before = yield* state(box)
    for (const name of ["post-checkout", "prepare-commit-msg"]) yield* interruptIn(box, name, repo.rebase("x"))
    yield* sh(box, hook("pre-rebase", "exit 1"))
    expect(yield* reason(repo.rebase("x"))).toBe("Rejected")
    expect([yield* state(box), (yield* repo.snapshot).operation]).toEqual([before, null])
  })

  given(
    "an interrupted continue can be repeated",
    `${diverged}; ! git merge x; echo r >f; git add f`,
    function* (repo, box) {
      yield* interruptIn(box, "pre-commit", repo.continueInProgress)
      yield* sh(box, hook("pre-commit", "exit 1"))
      expect(yield* reason(repo.continueInProgress)).toBe("Rejected")
      yield* sh(box, "rm .git/hooks/pre-commit")
      expect((yield* repo.continueInProgress).outcome).toBe("completed")
      expect(yield* box.git("show", "HEAD:f")).toBe("r")
    },
  )

  const ignoring = "printf 'env\\nout\\n' >.git/info/exclude"
  for (const [theirs, mine] of [
    ["env", "env"],
    ["out/a", "out/a"],
    ["out", "out/a"],
    ["out/a", "out"],
  ]) {
    const put = (path, text) => `mkdir -p $(dirname ${path}); echo ${text} >${path}`
    const setup = `${apart}; git switch -q x; ${put(theirs, "x")}; git add .; git commit -qm o; git switch -q main
      ${ignoring}; ${put(mine, "mine")}`
    given(`neither a merge nor a rebase puts ${theirs} over the ignored ${mine}`, setup, function* (repo, box) {
      const before = yield* state(box)
      for (const write of [repo.merge("x"), repo.rebase("x")]) {
        expect(yield* Effect.flip(write)).toMatchObject({ reason: "Dirty", message: expect.stringContaining(mine) })
      }
      expect([yield* state(box), yield* box.read(mine)]).toEqual([before, "mine\n"])
    })
  }

  const untracking = (file) => `git rm -q --cached ${file}; git commit -qm untrack; echo ${file} >.git/info/exclude`
  for (const file of ["f", "m"]) {
    given(`${file}, untracked by a later commit, stops a rebase but not a merge`, apart, function* (repo, box) {
      yield* sh(box, `${untracking(file)}; echo mine >${file}`)
      expect(yield* reason(repo.rebase("x"))).toBe("Dirty")
      expect((yield* repo.merge("x")).outcome).toBe("completed")
      expect(yield* box.read(file)).toBe("mine\n")
    })
  }

  const links = `echo safe >../a; echo safe >../b; ln -s f l; git add l; git commit -qm l; git switch -qc x
    ln -sf ../b l; git commit -qam x; git switch -q main; ln -sf ../a l; git commit -qam m; ! git merge x`
  given("a symlink that leads outside is resolved as a link", links, function* (repo, box) {
    expect((yield* repo.conflictRegions("l")).regions).toEqual([])
    expect((yield* repo.resolveConflict("l", "theirs")).remaining).toEqual([])
    expect(yield* sh(box, "readlink l; cat ../a ../b")).toBe("../b\nsafe\nsafe")
  })

  given("a shallow clone does not take a history that it cut short for an unrelated one", apart, function* (_, box) {
    yield* sh(box, 'git clone -q --depth=1 --no-single-branch "file://$PWD" ../s')
    const repo = yield* open(box.at("../s"))
    const x = "origin/x"
    for (const call of [repo.rebase(x), repo.merge(x), repo.tryMerge(x), repo.mergeBase("HEAD", x)]) {
      expect((yield* Effect.flip(call)).message).toContain("--unshallow")
    }
  })

  given("a merge says when a tag stood in for the branch", `${apart}; git tag x main`, function* (repo) {
    expect(yield* Feedback.collectNotices(repo.merge("x"))).toMatchObject({
      value: { outcome: "upToDate" },
      notices: [expect.stringContaining("heads/x")],
    })
  })

  const unapplied = `${diverged}; git format-patch -1 --stdout x >../patch; ! git am ../patch`
  given("an am whose patch did not apply is not continued", unapplied, function* (repo) {
    expect(yield* reason(repo.continueInProgress)).toBe("NothingToCommit")
    expect((yield* repo.abortInProgress).aborted).toBe("am")
  })

  const submodules = `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib
    git commit -qm lib; git switch -qc x; git -C lib commit -qm x --allow-empty; git commit -qam x; git switch -q main
    git -C lib checkout -q HEAD~; git -C lib commit -qm m --allow-empty; git commit -qam m; ! git merge x`
  given("a conflicted submodule takes a side, and the merge goes on", submodules, function* (repo, box) {
    yield* repo.resolveConflict("lib", "theirs")
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
    expect(yield* box.git("rev-parse", "HEAD:lib")).toBe(yield* box.git("rev-parse", "x:lib"))
  })

  const latinName = `n=$(printf 'caf\\351'); ${sides('"$n"', "o", "m", "x")}`
  given("markers are not recorded under a name that is not UTF-8", latinName, function* (repo, box) {
    const [{ path }] = yield* repo.conflicts
    expect(yield* reason(repo.resolveConflict(path, "ours"))).toBe("Unsupported")
    yield* box.git("add", ".")
    expect(yield* reason(repo.continueInProgress)).toBe("Conflicted")
  })

  given("a branch is not renamed in the middle of its rebase", situations.editorInRebase, function* (repo) {
    expect(yield* reason(repo.renameBranch("x", "y"))).toBe("InProgress")
  })
})
