// What a restack replays after the parent or the trunk has changed, in whichever program. `put` without a file edits
// the one line that all such commits share, so a commit that is replayed twice conflicts.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { long, sampled } from "../support/matrix.js"
import { open, real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { cloned, commit, layouts, subjects } from "./support.js"

const put = (text, file = "f") => `echo ${text} >${file}; git add ${file}; git commit -qm ${text}`
const add = (name) => put(name, name)
const on = (branch) => `git checkout -q ${branch}`
const cut = (branch) => `git checkout -qb ${branch}`
const squash = (branch) => `git merge -q --squash ${branch}; git commit -qm Squash`
const todo = (edit, onto) =>
  `GIT_SEQUENCE_EDITOR="sed -i ${edit}" GIT_EDITOR="sed -i 1s/.*/New/" git rebase -qi ${onto}`

const ONE_LINE = `${cut("a")}; ${put("a1")}; ${put("a2")}; ${cut("b")}; ${add("b1")}; ${cut("c")}; ${add("c1")}`
const FILES = `${cut("a")}; ${add("a1")}; ${add("a2")}; ${cut("b")}; ${add("b1")}; ${cut("c")}; ${add("c1")}`
const MOVED = `${on("main")}; ${add("later")}; git push -q origin main`

const shape = (repo, branch) =>
  Effect.map(repo.stack({ branch }), (stack) =>
    stack.map((it) => (it.merged ? `${it.name} merged` : `${it.parent}<${it.name}:${it.commits}`)).join(" "),
  )

/** Restacks `c`, and expects these commits beyond the remote's trunk, oldest first, and nothing left to do. */
const restacks = (repo, before, after) =>
  Effect.gen(function* () {
    expect(yield* shape(repo, "c")).toBe(before)
    expect((yield* repo.restack({ branch: "c" })).outcome).toBe("completed")
    expect((yield* subjects(repo, { rev: "origin/main..c" })).reverse().join(" ")).toBe(after)
    expect(yield* subjects(repo, { rev: "c..origin/main" })).toEqual([])
    expect((yield* repo.restack({ branch: "c" })).outcome).toBe("upToDate")
  })

const WHOLE = "main<a:2 a<b:1 b<c:1"
const SQUASHED = "main<a:1 a<b:1 b<c:1"
const GROWN = "main<a:3 a<b:1 b<c:1"

const EARLIER = 'export GIT_AUTHOR_DATE="@$(($(date +%s) - 60)) +0000"'

const inPlainGit = {
  grew: [`${ONE_LINE}; ${on("a")}; ${put("a3")}`, GROWN, "a1 a2 a3 b1 c1"],
  "was amended": [`${ONE_LINE}; ${on("a")}; echo x >f; git commit -qam New --amend`, WHOLE, "a1 New b1 c1"],
  "was reset and committed again, with an edit": [
    `${ONE_LINE}; ${on("a")}; git reset -q --soft main; ${put("New")}`,
    SQUASHED,
    "New b1 c1",
  ],
  "grew, and was then squashed": [
    `${ONE_LINE}; ${on("a")}; ${put("a3")}; git reset -q --soft main; git commit -qm New`,
    SQUASHED,
    "New b1 c1",
  ],
  "was squashed with a further file": [
    `${FILES}; ${on("a")}; git reset -q --soft main; ${add("New")}`,
    SQUASHED,
    "New b1 c1",
  ],
  "was fixed up onto a newer trunk": [
    `${ONE_LINE}; ${MOVED}; ${todo("2s/pick/fixup/", "main a")}`,
    SQUASHED,
    "a1 b1 c1",
  ],
  "was reworded onto a newer trunk": [
    `${ONE_LINE}; ${MOVED}; ${todo("2s/pick/reword/", "main a")}`,
    WHOLE,
    "a1 New b1 c1",
  ],
  "gave its last commit up and went on": [
    `${EARLIER}; ${FILES}; ${on("a")}; git reset -q --hard HEAD~; ${add("a3")}`,
    "main<a:2 a<b:2 b<c:1",
    "a1 a3 a2 b1 c1",
  ],
  "gave its last commit up, and made another of that name in the same second": [
    `${EARLIER}; ${FILES}; ${on("a")}; git reset -q --hard HEAD~; echo new >new; git add new; git commit -qm a2`,
    "main<a:2 a<b:2 b<c:1",
    "a1 a2 a2 b1 c1",
  ],
  "was squashed into the trunk, and then removed one of its files": [
    `${cut("a")}; ${add("a1")}; ${add("a2")}; ${on("main")}; ${squash("a")}; git push -q origin main; ${on("a")}
     git rm -q a2; git commit -qm a3; ${cut("b")}; ${add("b1")}; ${cut("c")}; ${add("c1")}`,
    SQUASHED,
    "a3 b1 c1",
  ],
  "handed its last commit to a new branch, and went on": [
    `${cut("a")}; ${add("a1")}; ${add("a2")}; git branch b; git reset -q --hard HEAD~; ${add("a3")}; ${on("b")}
     ${add("b1")}; ${cut("c")}; ${add("c1")}`,
    "main<a:2 a<b:2 b<c:1",
    "a1 a3 a2 b1 c1",
  ],
  "was begun afresh": [`${EARLIER}; ${FILES}; ${on("a")}; git reset -q --hard main; ${add("a3")}`, "main<b:3 b<c:1"],
  "gave its last commit up before the next was made, and changed its line": [
    `${cut("a")}; ${put("a1")}; ${put("a2")}; git branch b; git reset -q --hard HEAD~; ${put("a3")}; ${on("b")}
     export GIT_AUTHOR_DATE="@$(($(date +%s) + 60)) +0000"; ${add("b1")}; ${cut("c")}; ${add("c1")}`,
    "main<a:2 a<b:2 b<c:1",
  ],
  "took the middle in by a squash": [
    `${cut("a")}; ${put("a1")}; ${cut("b")}; ${put("b1")}; ${put("b2")}; ${cut("c")}; ${put("c1")}; ${on("a")}; ${squash("b")}`,
    "main<a:2 b merged a<c:1",
    "a1 Squash c1",
  ],
  "took a deleted middle in by a squash, and edited it": [
    `${cut("a")}; ${put("a1")}; ${cut("b")}; ${put("b1")}; ${put("b2")}; ${cut("c")}; ${add("c1")}; ${on("a")}
     ${squash("b")}; git branch -qD b; ${put("a3")}`,
    "main<a:3 a<c:1",
    "a1 Squash a3 c1",
  ],
  "took the middle into its own commit": [
    `${cut("a")}; ${put("a1")}; ${cut("b")}; ${put("b1")}; ${put("b2")}; ${cut("c")}; ${put("c1")}; ${on("a")}
     git merge -q --squash b; git commit -q --amend -m New`,
    "main<a:1 b merged a<c:1",
    "New c1",
  ],
  "took the middle in by a merge": [
    `${FILES}; ${on("a")}; git merge -q --no-ff -m Merge b; ${MOVED}`,
    "main<a:4 b merged a<c:1",
  ],
  "was left behind by a rebase of the top": [`${ONE_LINE}; ${MOVED}; git rebase -q main c`, WHOLE, "a1 a2 b1 c1"],
  "was amended, and then merged": [
    `${ONE_LINE}; ${on("a")}; echo x >f; git commit -qam New --amend; ${on("main")}
     git merge -q --no-ff -m Merge a; git push -q origin main`,
    "a merged main<b:1 b<c:1",
    "b1 c1",
  ],
  "was merged by a fast-forward, and reverted": [
    `${FILES}; ${on("main")}; git merge -q a; git revert --no-edit HEAD HEAD~; git push -q origin main`,
    WHOLE,
    "a1 a2 b1 c1",
  ],
}

// `a` adds a file `x` and removes it again, and the trunk has that file.
const TAKEN_BACK = `${EARLIER}; ${cut("a")}; echo x >x; git add x; ${add("a1")}; git rm -q x; git commit -qm a2`
const takenBack = {
  "got it by itself, before the squash": [`${TAKEN_BACK}; ${on("main")}; ${add("x")}; ${squash("a")}`, true],
  "got it by itself, after the squash": [`${TAKEN_BACK}; ${on("main")}; ${squash("a")}; ${add("x")}`, true],
  "got it in the first of two squashes": [
    `${EARLIER}; ${cut("a")}; echo x >x; git add x; ${add("a1")}; ${add("a2")}; git rm -q x; git commit -qm a3
     ${on("main")}; ${squash("a~2")}; ${squash("a~1")}`,
    false,
  ],
  "got it by a rebase of all but the removal": [
    `${EARLIER}; ${cut("a")}; ${add("a1")}; ${add("x")}; git rm -q x; git commit -qm a3
     ${on("main")}; ${add("m")}; git cherry-pick main..a~`,
    false,
  ],
}

describe.skipIf(!hasTools)("a branch that has taken a file back, where the trunk", () => {
  for (const [name, [script, isMerged]] of Object.entries(takenBack)) {
    for (const layout of ["git", "colocated jj"]) {
      real(sampled(`${name}, on ${layout}`, layout !== "git"), function* () {
        const { box } = yield* cloned(layout)
        yield* sh(box, `${script}; git push -q origin main; git checkout -qb top a; ${add("top")}`)
        const repo = yield* open(box)
        expect((yield* repo.stack()).some(({ name, merged }) => name === "a" && merged)).toBe(isMerged)
        yield* repo.restack()
        expect((yield* box.git("ls-tree", "--name-only", "top", "x")) === "x").toBe(isMerged)
      })

      real(sampled(`${name}, is deleted only if merged, on ${layout}`, layout !== "git"), function* () {
        const { box } = yield* cloned(layout)
        yield* sh(box, `${script}; git push -q origin main`)
        expect(yield* Effect.isSuccess((yield* open(box)).deleteBranch("a"))).toBe(isMerged)
      })
    }
  }

  real("has taken back a line of its own that the branch had merged in", function* () {
    const { box } = yield* cloned("git")
    yield* sh(
      box,
      `edit() { sed -i "$1" n; git commit -qam "$1"; }; seq 40 >n; git add n; git commit -qm n
      ${cut("a")}; edit 5s/$/x/; ${on("main")}; edit 30adebug; ${on("a")}; git merge -q --no-edit main
      ${on("main")}; edit /debug/d; ${squash("a")}`,
    )
    expect(yield* (yield* open(box)).deleteBranch("a")).toMatchObject({ name: "a" })
  })
})

describe.skipIf(!hasTools)("a parent that, in plain git,", () => {
  for (const [name, [script, before, after]] of Object.entries(inPlainGit)) {
    for (const where of ["git", "colocated jj", "a repository that jj took over"]) {
      real(sampled(`${name}, on ${where}`, where !== "git"), function* () {
        const { box } = yield* cloned(where === "colocated jj" ? where : "git")
        yield* sh(box, `${on("main")}; ${script}; ${on("c")}`)
        if (where.endsWith("over")) yield* box.jj("git", "init", "--colocate")
        const repo = yield* open(box)
        if (after === undefined) expect(yield* shape(repo, "c")).toBe(before)
        else yield* restacks(repo, before, after)
      })
    }
  }
})

const SECRET = `echo s >secret; git add secret; ${add("u")}`
const TOP = `${cut("c")}; ${add("c1")}`
const UNSAY = "git rm -q secret; git commit -q --amend --no-edit"
const AMENDED = `${SECRET}; ${TOP}; ${on("main")}; ${UNSAY}`
const byPeer = (branch, script) =>
  `(cd "$PEER"; git fetch -q; git checkout -q ${branch}; ${script}; git push -qf origin ${branch}); git fetch -q`
const FORCE = `git reset -q --hard HEAD~; ${add("later")}`

/** The script, the commits of `c` beyond the remote's `main` but for merges, and whether a notice names `u`. */
const withdrawn = {
  "the local trunk has amended": [AMENDED, "c1 u"],
  "the local trunk has amended and pushed": [`${AMENDED}; git push -q origin main`, "c1"],
  "the local trunk has amended, beside the remote's": [`${AMENDED}; ${byPeer("main", add("later"))}`, "c1 u"],
  "the local trunk has amended and reworded": [`${AMENDED} -m New`, "New c1"],
  "the local trunk has committed again": [
    `${EARLIER}; ${SECRET}; ${TOP}; ${on("main")}; git reset -q --soft HEAD~; git rm -qf secret; git commit -qm New`,
    "New c1",
  ],
  "the parent has amended since it was merged in": [
    `${FILES}; ${on("a")}; ${SECRET}; ${on("b")}; git merge -q -m Merge a; ${on("a")}; ${UNSAY}`,
    "a1 a2 b1 c1 u",
  ],
  "a rebase has dropped from the parent's end": [
    `${cut("a")}; ${add("a1")}; ${SECRET}; ${TOP}; ${todo("2d", "main a")}`,
    "a1 c1",
  ],
  "was forced off the parent, which was then reset to the remote": [
    `${cut("a")}; ${add("a1")}; git push -qu origin a; ${byPeer("a", SECRET)}; git merge -q origin/a; ${TOP}
     ${byPeer("a", FORCE)}; ${on("a")}; git reset -q --hard origin/a`,
    "a1 c1 later",
  ],
  "was forced off develop": [
    `git push -q origin main:develop; ${byPeer("develop", SECRET)}; git checkout -q --no-track -b c origin/develop
     ${add("c1")}; ${byPeer("develop", FORCE)}`,
    "c1 later",
    true,
  ],
  "was forced off the trunk since it was merged in": [
    `${TOP}; ${byPeer("main", SECRET)}; git merge -q -m Merge origin/main; ${byPeer("main", FORCE)}`,
    "c1",
    true,
  ],
}

describe.skipIf(!hasTools).each(["git", "jj"])("on %s, the old version", (backend) => {
  const after = (script) =>
    Effect.gen(function* () {
      const { box, peer } = yield* cloned("git")
      yield* sh(box, `PEER='${peer.dir}'; ${on("main")}; ${script}; ${on("c")}`)
      if (backend === "jj") yield* box.jj("git", "init", "--colocate")
      const repo = yield* open(box)
      const { value, notices } = yield* Feedback.collectNotices(repo.restack())
      expect([value.outcome, (yield* repo.restack()).outcome]).toEqual(["completed", "upToDate"])
      const commits = (yield* subjects(repo, { rev: "origin/main..c" })).filter((subject) => subject !== "Merge")
      const history = yield* box.git("log", "--format=%s", "c", "--", "secret")
      return { commits: commits.sort().join(" "), history: history.trim(), notices: notices.join() }
    })

  for (const [name, [script, commits, isNamed]] of Object.entries(withdrawn)) {
    real(sampled(`stays out of a commit that ${name}`, backend === "jj"), function* () {
      const notices = isNamed ? expect.stringMatching(/^Left out of "c".* [0-9a-f]{12} "u" by "[^"]+"\./) : ""
      expect(yield* after(script)).toEqual({ commits, history: "", notices })
    })
  }

  real("is replaced in a stack that plain git has pushed", function* () {
    const pushed = `${cut("a")}; ${SECRET}; ${TOP}; git push -q origin a c; ${on("a")}; ${UNSAY}; ${MOVED}`
    expect(yield* after(pushed)).toEqual({ commits: "c1 u", history: "", notices: "" })
  })

  real("is not reported as dropped after a stop", function* () {
    const { box } = yield* cloned("git")
    const amended = `${on("a")}; echo x >f; git commit -qam New --amend; ${on("c")}`
    yield* sh(box, `${on("main")}; ${cut("a")}; ${put("a1")}; ${cut("c")}; ${put("c1")}; ${amended}`)
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    const repo = yield* open(box)
    expect((yield* repo.restack()).outcome).toBe("conflicts")
    yield* repo.resolveConflict("f", "theirs")
    const { value, notices } = yield* Feedback.collectNotices(repo.continueInProgress)
    expect([value.outcome, notices]).toEqual(["completed", []])
    expect(yield* subjects(repo, { rev: "main..c" })).toEqual(["c1", "New"])
  })

  real("is kept of a commit that I handed to the child, and forced off the parent", function* () {
    const script = `${cut("a")}; ${add("a1")}; ${SECRET}; ${TOP}; git push -q origin a c; ${on("a")}; ${FORCE}
      git push -qf origin a`
    expect(yield* after(script)).toEqual({ commits: "a1 c1 later u", history: "u", notices: "" })
  })

  real("is kept of a commit that was moved off the local trunk", function* () {
    const script = `${EARLIER}; ${SECRET}; ${TOP}; ${on("main")}; ${FORCE}; git push -q origin main`
    expect(yield* after(script)).toEqual({ commits: "c1 u", history: "u", notices: "" })
  })
})

const revert = (...revs) => `git revert --no-edit ${revs.join(" ")}`
const MERGE = "git merge -q --no-ff -m Merge a"
const PICK = `${add("first")}; git cherry-pick main..a`
const WITHOUT_A = ["a merged main<b:1 b<c:1", "b1 c1"]
const WITH_A = [WHOLE, "a1 a2 b1 c1"]

/** What happens on the remote, to a stack that was cloned. */
const elsewhere = {
  "the bottom was squashed and reverted": [ONE_LINE, `${squash("a")}; ${revert("HEAD")}`, ...WITH_A],
  "the bottom was merged and reverted": [ONE_LINE, `${MERGE}; ${revert("-m1 HEAD")}`, ...WITH_A],
  "the bottom was rebased and reverted": [ONE_LINE, `${PICK}; ${revert("HEAD HEAD~")}`, ...WITH_A],
  "the bottom was taken back among other changes": [
    FILES,
    `${squash("a")}; git rm -q a1 a2; ${add("other")}`,
    ...WITH_A,
  ],
  "the bottom's first commit was reverted": [FILES, `${PICK}; ${revert("HEAD~")}`, SQUASHED, "a1 b1 c1"],
  "the bottom's last commit was reverted": [ONE_LINE, `${MERGE}; ${revert("a")}`, SQUASHED, "a2 b1 c1"],
  "a part of the bottom's squash was reverted": [
    FILES,
    `${squash("a")}; git rm -q a2; git commit -qm 'Partly revert a'`,
    SQUASHED,
    "a2 b1 c1",
  ],
  "the bottom was reverted and the middle was not": [
    FILES,
    `${squash("a")}; git cherry-pick b; ${revert("HEAD~")}`,
    "main<a:2 b merged a<c:1",
    "a1 a2 c1",
  ],
  "the bottom was reverted, reapplied and edited": [
    ONE_LINE,
    `${squash("a")}; ${revert("HEAD")}; ${revert("HEAD")}; ${put("edit")}`,
    ...WITHOUT_A,
  ],
  "the bottom was squashed and edited": [ONE_LINE, `${squash("a")}; ${put("edit")}`, ...WITHOUT_A],
  "the bottom was squashed, and its files were renamed": [
    FILES,
    `${squash("a")}; mkdir d; git mv a1 a2 d; git commit -qm Move`,
    ...WITHOUT_A,
  ],
  "the bottom was squashed with a further file": [ONE_LINE, `git merge -q --squash a; ${add("more")}`, ...WITHOUT_A],
  "two branches were squashed as one": [
    `${cut("a")}; ${put("a1")}; ${cut("b")}; ${put("b1")}; ${cut("c")}; ${put("c1")}`,
    squash("b"),
    "a merged b merged main<c:1",
    "c1",
  ],
  "the middle was squashed into the bottom": [
    `${cut("a")}; ${put("a1")}; ${cut("b")}; ${put("b1")}; ${put("b2")}; ${cut("c")}; ${put("c1")}`,
    `${on("a")}; ${squash("b")}`,
    "main<a:2 b merged a<c:1",
    "a1 Squash c1",
  ],
  "a colleague added to the bottom": [ONE_LINE, `${on("a")}; ${put("a3")}`, GROWN, "a1 a2 a3 b1 c1"],
  "a colleague added to the top, and the trunk moved": [
    ONE_LINE,
    `${add("later")}; ${on("c")}; ${add("c2")}`,
    "main<a:2 a<b:1 b<c:2",
    "a1 a2 b1 c1 c2",
  ],
  "a colleague added to the bottom, which was then squashed": [
    ONE_LINE,
    `${on("a")}; ${put("a3")}; ${on("main")}; ${squash("a")}`,
    ...WITHOUT_A,
  ],
  "a colleague amended the bottom": [
    ONE_LINE,
    `${on("a")}; echo x >f; git commit -qa --amend --no-edit`,
    WHOLE,
    "a1 a2 b1 c1",
  ],
  "a commit under the stack was forced off the trunk": [
    `${add("secret")} --author "Other <other@example.com>"; ${FILES}`,
    `git reset -q --hard HEAD~; ${add("later")}`,
    ...WITH_A,
  ],
}

const published = (layout, script, ...branches) =>
  Effect.tap(cloned(layout, `${script}; ${on("main")}`), ({ repo }) =>
    Effect.forEach(branches, (name) => repo.checkout(name)),
  )
const meanwhile = ({ peer, repo }, script) =>
  Effect.zipRight(sh(peer, `${script}; git push -qf origin --all`), repo.fetch())

describe.skipIf(!hasTools).each(Object.keys(layouts))("on %s, a restack", (layout) => {
  const row = (name) => long(sampled(name, layout === "colocated jj"), layout === "plain jj")

  for (const [name, [script, change, before, after]] of Object.entries(elsewhere)) {
    real(row(`keeps each commit once when ${name}`), function* () {
      const world = yield* published(layout, script, "a", "b", "c")
      yield* meanwhile(world, change)
      yield* restacks(world.repo, before, after)
      expect([yield* world.repo.resolve("HEAD"), (yield* world.repo.snapshot).dirty]).toEqual([
        yield* world.repo.resolve("c"),
        false,
      ])
      const names = (yield* world.repo.stack()).flatMap(({ name, merged }) => (merged ? [] : name))
      yield* world.repo.forcePushBranches(names)
    })
  }

  real(row("keeps a reverted parent whose branch is gone"), function* () {
    const world = yield* published(layout, ONE_LINE, "b", "c")
    yield* sh(world.origin, "git branch -D a")
    yield* meanwhile(world, `${MERGE}; ${revert("-m1 HEAD")}; git branch -qD a`)
    if (layout === "git") yield* world.box.git("fetch", "-q", "--prune")
    yield* restacks(world.repo, "main<b:3 b<c:1", "a1 a2 b1 c1")
  })

  real(row("leaves out a commit of the trunk itself that was reverted"), function* () {
    const world = yield* published(layout, `${add("old")}; ${FILES}`, "a", "b", "c")
    yield* meanwhile(world, revert("HEAD"))
    yield* restacks(world.repo, ...WITH_A)
  })

  real(row("follows a parent that was cloned, and has grown here"), function* () {
    const world = yield* published(layout, ONE_LINE, "b", "c", "a")
    yield* commit(world, "a3", { f: "a3\n" })
    yield* world.repo.push()
    yield* restacks(world.repo, GROWN, "a1 a2 a3 b1 c1")
  })

  real(row("follows a parent that was amended before the clone"), function* () {
    const script = `${ONE_LINE}; ${on("a")}; echo x >f; git commit -qa --amend --no-edit`
    const { repo, box } = yield* published(layout, script, "a", "b", "c")
    yield* restacks(repo, ...WITH_A)
    expect(yield* box.read("f")).toBe("x\n")
  })

  real(row("keeps a branch's commit that its author forced off the trunk"), function* () {
    const script = `${add("a1")}; ${cut("c")}; ${add("c1")}`
    const world = yield* published(layout, script, "c")
    yield* meanwhile(world, `git reset -q --hard HEAD~; ${add("later")}`)
    yield* restacks(world.repo, "main<c:2", "a1 c1")
  })

  real(row("edits no branch, unlike a change of white space or a drop"), function* () {
    const world = yield* published(layout, `${FILES}; ${add("c2")}`, "a", "b", "c")
    const { repo, box } = world
    const edited = Effect.map(repo.stack(), (stack) => stack.flatMap(({ name, edited }) => (edited ? name : [])))
    yield* meanwhile(world, squash("a"))
    yield* repo.restack()
    expect(yield* edited).toEqual([])
    yield* box.write("c2", "  c2\n")
    yield* repo.amend({ paths: ["c2"] })
    expect(yield* edited).toEqual(["c"])
    yield* repo.drop(yield* repo.resolve("c"))
    expect(yield* edited).toEqual(["c"])
  })

  real(row("follows a parent that only the remote has"), function* () {
    const world = yield* published(layout, ONE_LINE, "b", "c")
    yield* meanwhile(world, `${on("a")}; git reset -q --soft main; ${put("New")}`)
    yield* restacks(world.repo, SQUASHED, "New b1 c1")
  })

  real(row("follows the remote's trunk, with the unpushed commit that it stands on"), function* () {
    const world = yield* published(layout, ":", "main")
    const { repo } = world
    const { id } = yield* commit(world, "mine", { mine: "1\n" })
    yield* repo.createBranch("c", { checkout: true })
    yield* commit(world, "c1", { c1: "1\n" })
    expect([yield* shape(repo, "c"), (yield* repo.restack()).outcome]).toEqual(["main<c:1", "upToDate"])
    yield* meanwhile(world, add("later"))
    yield* restacks(repo, "main<c:2", "mine c1")
    expect([yield* repo.resolve("main"), yield* world.box.read("later")]).toEqual([id, "later\n"])
  })

  real(row("brings the working copy along with a colleague's commit, and one undo takes that back"), function* () {
    const world = yield* published(layout, ONE_LINE, "b", "c", "a")
    const { repo, box } = world
    yield* meanwhile(world, `${on("a")}; ${put("a3")}`)
    const before = yield* repo.listBranches()
    yield* repo.restack()
    expect([yield* repo.currentBranch, yield* box.read("f")]).toEqual(["a", "a3\n"])
    yield* repo.undo()
    expect([yield* repo.listBranches(), yield* box.read("f")]).toEqual([before, "a2\n"])
    yield* restacks(repo, GROWN, "a1 a2 a3 b1 c1")
  })

  for (const [how, change, before, after] of [
    ["has grown", (world) => commit(world, "a3", { f: "a3\n" }), "main<a:4 a<b:1 b<c:1", "a1 a2 a3 theirs b1 c1"],
    ["was reworded", ({ repo }) => repo.amend({ message: "New" }), GROWN, "a1 New theirs b1 c1"],
  ]) {
    real(row(`puts a colleague's commit on a branch that ${how} here, once`), function* () {
      const world = yield* published(layout, ONE_LINE, "b", "c", "a")
      const { repo } = world
      yield* change(world)
      yield* meanwhile(world, `${on("a")}; ${add("theirs")}`)
      yield* restacks(repo, before, after)
      expect([yield* repo.currentBranch, yield* world.box.read("theirs")]).toEqual(["a", "theirs\n"])
      if (how === "has grown") return yield* repo.forcePushBranches(["a", "b", "c"])
      yield* repo.squash(yield* repo.resolve("a"), { message: "Both" })
      yield* repo.restack()
      expect(yield* subjects(repo, { rev: "origin/main..c" })).toEqual(["c1", "b1", "Both", "a1"])
    })
  }

  real(row("leaves a branch alone that a colleague reworded while it changed here"), function* () {
    const world = yield* published(layout, ONE_LINE, "a", "b", "c")
    yield* commit(world, "c2", { c2: "1\n" })
    yield* meanwhile(world, `${on("c")}; git commit -q --amend -m Theirs`)
    expect((yield* world.repo.restack()).outcome).toBe("upToDate")
    expect(yield* reason(world.repo.forcePushBranches(["c"]))).toBe("Rejected")
  })

  real(row("that stops on a colleague's commit is aborted, continued and pushed"), function* () {
    const world = yield* published(layout, ONE_LINE, "a", "b", "c")
    const { repo, box } = world
    yield* meanwhile(world, `${put("later", "g")}; ${on("a")}; ${put("a3", "g")}`)
    expect((yield* repo.restack()).outcome).toBe("conflicts")
    yield* repo.abortInProgress
    expect([yield* shape(repo, "c"), yield* repo.resolve("c")]).toEqual([GROWN, yield* repo.resolve("origin/c")])
    expect((yield* repo.restack()).outcome).toBe("conflicts")
    yield* box.write("g", "both\n")
    yield* repo.resolveConflict("g", "file")
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
    expect(yield* subjects(repo, { rev: "origin/main..c" })).toEqual(["c1", "b1", "a3", "a2", "a1"])
    yield* repo.forcePushBranches(["a", "b", "c"])
  })

  real(row("does not take back from the remote what was dropped here"), function* () {
    const { repo } = yield* published(layout, `${FILES}; ${add("c2")}`, "a", "b", "c")
    yield* repo.drop(yield* repo.resolve("c"))
    expect([(yield* repo.restack()).outcome, (yield* subjects(repo))[0]]).toEqual(["upToDate", "c1"])
  })

  real(row("keeps a change made inside a merge, or refuses"), function* () {
    const merge = `${on("main")}; ${add("m")}; ${on("c")}; git merge -q --no-commit main; ${add("inside")}`
    const world = yield* published(layout, `${cut("c")}; ${add("c1")}; ${merge}`, "c")
    yield* meanwhile(world, add("later"))
    if (layout === "git") expect(yield* reason(world.repo.restack())).toBe("NotMerged")
    else
      expect([(yield* world.repo.restack()).outcome, yield* world.box.read("later")]).toEqual(["completed", "later\n"])
    expect(yield* world.box.read("inside")).toBe("inside\n")
  })
})

const inPlainJj = {
  grew: ["jj new a; echo a3 >f; jj commit -m a3; jj bookmark set a -r @-", GROWN, "a1 a2 a3 b1 c1"],
  "grew, and was then squashed": [
    "jj new a; echo a3 >f; jj commit -m a3; jj bookmark set a -r @-; jj squash --from a- --into a-- -m New",
    WHOLE,
    "New a3 b1 c1",
  ],
  "was replaced": ["jj new main; echo x >f; jj commit -m New; jj bookmark set a -Br @-", SQUASHED, "New b1 c1"],
  "was duplicated onto a new commit": [
    "jj new main; echo 1 >z; jj commit -m z; jj duplicate main..a -B @; jj bookmark set a -Br @-",
    GROWN,
    "z a1 a2 b1 c1",
  ],
}

describe.skipIf(!hasTools).each(["colocated jj", "plain jj"])("on %s, a parent that, in plain jj,", (layout) => {
  for (const [name, [script, before, after]] of Object.entries(inPlainJj)) {
    real(sampled(name, layout === "plain jj"), function* () {
      const { box, repo } = yield* published(layout, ONE_LINE)
      yield* sh(box, `jj bookmark track a b c --remote origin; ${script}; jj new c`)
      yield* restacks(repo, before, after)
    })
  }
})
