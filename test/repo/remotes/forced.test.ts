// What a forced push may discard, case by case.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { cloned, layouts } from "../../parity/support.js"
import { long, sampled } from "../../support/matrix.js"
import { open, real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"
import { sharedBranch } from "./support.js"

const AMEND = "git commit -qa --amend --no-edit"
const MERGE = "git merge -q --no-ff --no-commit origin/main"
const later = ({ onTrunk, repo }, script = "put 30 later; save later") => Effect.zipRight(onTrunk(script), repo.fetch())

/** Each case gives the subjects of the commits that would be lost, newest first. */
const withOurs = {
  *"their indentation of my commit"(w) {
    yield* Effect.all([w.theirs(`put 1 '  two'; ${AMEND}`), later(w), w.repo.rebase("origin/main")])
    return ["two"]
  },
  *"their message for my commit"(w) {
    yield* Effect.all([w.theirs("git commit -q --amend -m two -m Why"), later(w), w.repo.rebase("origin/main")])
    return ["two"]
  },
  *"their move of my edit to another place"(w) {
    yield* Effect.all([w.theirs(`put 1 .; put 5 two; ${AMEND}`), later(w), w.repo.rebase("origin/main")])
    return ["two"]
  },
  *"their return to what I had amended"(w) {
    yield* Effect.all([w.mine("put 1 '  two'"), w.repo.amend({ paths: ["f"] }), w.repo.forcePush()])
    yield* Effect.all([w.theirs(`put 1 two; GIT_COMMITTER_DATE='@2000000000 +0000' ${AMEND}`), w.commit(2, "three")])
    return ["two"]
  },
  *"the commit that they reapplied, of which I picked only the first"(w) {
    yield* w.theirs("put 5 x; save x; git revert --no-edit HEAD; git cherry-pick HEAD~1")
    yield* Effect.all([w.repo.amend({ message: "2" }), w.repo.fetch()])
    yield* w.repo.cherryPick(["origin/topic~2", "origin/topic~1"])
    return ["x"]
  },
  *"their empty commit, beside one of mine"(w) {
    yield* Effect.all([
      w.theirs("save again; save again"),
      w.repo.fetch(),
      w.repo.moveBranch("topic", "origin/topic~1"),
    ])
    yield* w.repo.amend({ rev: "HEAD~1", message: "2" })
    return ["again"]
  },
  *"their message, which my rebase dropped as empty after a pull"(w) {
    yield* Effect.all([w.theirs("git commit -q --amend -m Better"), w.pull, later(w), w.repo.rebase("origin/main")])
    return ["Better"]
  },
  *"their commit, which my rebase took for the trunk's same edit elsewhere"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, later(w, "put 6 x; save elsewhere")])
    yield* w.repo.rebase("origin/main")
    // jj goes by no patch id, and replays it.
    return (yield* w.box.read("f")).match(/^x$/gm).length === 2 ? [] : ["x"]
  },
  *"their commit, which left with the merge that I dropped"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.commit(2, "three"), w.pull, w.repo.drop("HEAD")])
    return ["x"]
  },
  *"their commit that I dropped, pulled again and moved away from"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, w.repo.drop("HEAD"), w.commit(2, "three"), w.pull])
    yield* Effect.all([
      later(w),
      w.repo.moveBranch("topic", "origin/main"),
      w.repo.cherryPick(["main..origin/topic~1"]),
    ])
    return ["x"]
  },
  *"their commit that our pull left out while it was off the remote"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x; git tag x"), w.pull, w.commit(2, "three")])
    yield* Effect.all([w.theirs("git reset -q --hard HEAD~1"), w.repo.pull({ rebase: true })])
    yield* w.theirs("git reset -q --hard x")
    return ["x"]
  },
  *"my commit, which they put back after I had pulled their amendment"(w) {
    yield* Effect.all([w.theirs(`git tag two; put 1 2; ${AMEND}`), w.repo.pull({ rebase: true })])
    yield* w.theirs("git reset -q --hard two")
    return ["two"]
  },
  *"the removal of their commit, which I had pulled and rebased"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, later(w), w.repo.rebase("origin/main")])
    yield* w.theirs("git reset -q --hard HEAD~1")
    return ["x"]
  },
  *"the removal of my own commit"(w) {
    yield* w.theirs("git rebase -q --onto HEAD~2 HEAD~1")
    return ["one"]
  },
  *"the removal of my last commit, back to one that I had not pushed alone"(w) {
    yield* Effect.all([w.commit(2, "three"), w.commit(3, "four"), w.repo.push()])
    yield* w.theirs("git reset -q --hard HEAD~1")
    return ["four"]
  },
  *"their commit, which my rebase skipped for a copy that the trunk has reverted"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull])
    yield* later(w, "git cherry-pick origin/topic; git revert --no-edit HEAD")
    yield* w.repo.rebase("origin/main")
    return /^x$/m.test(yield* w.box.read("f")) ? [] : ["x"]
  },
  *"nothing where I bring back their commit that I had removed myself"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull])
    const id = yield* w.repo.resolve("topic")
    yield* Effect.all([
      w.repo.drop("HEAD"),
      w.repo.forcePush(),
      w.repo.amend({ message: "2" }),
      w.repo.cherryPick([id]),
    ])
    return []
  },
  *"nothing after each of our rewrites"(w) {
    yield* Effect.all([w.theirs("put 5 x; echo y >y; save x; save empty; put 6 z; save z"), w.pull])
    yield* w.repo.split("HEAD~2", { paths: ["y"], message: "y" })
    yield* Effect.all([w.repo.squash("HEAD~1"), w.repo.reorder("HEAD", { before: "HEAD~2" })])
    yield* Effect.all([w.mine("put 0 ONE"), w.repo.absorb(), w.repo.drop("HEAD~3"), w.repo.undo(), w.repo.redo])
    yield* Effect.all([later(w), w.repo.rebase("origin/main"), w.repo.drop("HEAD", { keepChanges: true })])
    return []
  },
  *"nothing after an amendment, a pull and its undo"(w) {
    yield* Effect.all([w.repo.amend({ message: "2" }), w.pull, w.repo.undo()])
    return []
  },
  *"nothing where they only rebased my commits"(w) {
    yield* Effect.all([later(w), w.theirs("git rebase -q origin/main"), w.commit(2, "three")])
    return []
  },
  *"nothing after I rebased their commit and their plain merge through a conflict"(w) {
    yield* Effect.all([later(w), w.theirs(`put 5 x; save x; ${MERGE}; save Merge`), w.pull])
    yield* Effect.all([later(w, "put 5 clash; save clash"), w.repo.rebase("origin/main")])
    yield* Effect.all([w.repo.resolveConflict("f", "theirs"), w.repo.continueInProgress])
    return []
  },
  *"nothing where the trunk took my change with another message"(w) {
    yield* Effect.all([later(w, "put 1 two; save taken"), w.repo.rebase("origin/main")])
    return []
  },
}

const withPlainGit = {
  *"the file that their merge added"(w) {
    yield* Effect.all([later(w), w.theirs(`${MERGE}; echo new >new; save Merge`), w.pull])
    yield* w.plainGit("git rebase -q origin/main")
    return ["Merge"]
  },
  *"the edit of mine that their merge took back"(w) {
    yield* Effect.all([later(w), w.theirs(`${MERGE}; put 1 .; save Merge`), w.pull])
    yield* w.plainGit("git rebase -q origin/main")
    return ["Merge"]
  },
  *"their revert, which my rebase left out"(w) {
    yield* Effect.all([w.theirs("put 1 .; save back"), w.pull, w.commit(2, "three"), later(w)])
    yield* w.plainGit("todo 3d origin/main")
    return ["back"]
  },
  *"the file that their merge added, where git merged again"(w) {
    yield* later(w)
    yield* w.theirs(
      "git switch -qc side HEAD~1; put 5 x; save x; git switch -q topic; git merge -q --no-commit side; echo new >new; save Merge",
    )
    yield* Effect.all([w.pull, w.plainGit("git rebase -q --rebase-merges origin/main")])
    return ["Merge"]
  },
  *"their commit that a pull dropped while it was off the remote"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x; git tag x"), w.pull, w.commit(2, "three")])
    yield* Effect.all([w.theirs("git reset -q --hard HEAD~1"), w.plainGit("git pull -q --rebase origin topic")])
    yield* w.theirs("git reset -q --hard x")
    return ["x"]
  },
  *"their commit after a reset"(w) {
    yield* Effect.all([
      w.theirs("put 5 x; save x"),
      w.pull,
      w.plainGit(`git reset -q --hard HEAD~1; put 1 2; ${AMEND}`),
    ])
    return ["x"]
  },
  *"their commit, but not mine, after a reset and a new commit"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, w.plainGit("git reset -q --hard HEAD~2; put 1 2; save 2")])
    return ["x"]
  },
  *"my commit after our move of the branch and a new commit"(w) {
    yield* Effect.all([w.repo.moveBranch("topic", "HEAD~1"), w.commit(1, "2")])
    return ["two"]
  },
  *"their commit that a rebase cut short without asking"(w) {
    yield* Effect.all([w.theirs("put 5 x; put 9 y; save x"), w.pull, later(w, "put 5 clash; put 1 clash; save clash")])
    yield* w.plainGit("git rebase -q -Xours --empty=keep origin/main")
    return ["x"]
  },
  *"nothing after a rebase that settled a conflict for their commit"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, later(w, "put 5 clash; save clash")])
    yield* w.plainGit("git rebase -q -Xtheirs origin/main")
    return []
  },
  *"nothing after I resolved their commit's conflict in git"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull, later(w, "put 5 clash; save clash")])
    yield* w.plainGit(
      "git rebase -q origin/main || git checkout -q --ours f; put 5 both; git add f; GIT_EDITOR=true git rebase --continue",
    )
    return []
  },
  *"nothing after a reset and other changes"(w) {
    yield* w.plainGit("git reset -q --soft HEAD~2; put 0 1; save Both; git reset -q HEAD~1; put 1 2; save Again")
    return []
  },
  *"nothing after an amendment on another branch"(w) {
    yield* w.plainGit(`git checkout -qb scratch; put 1 2; ${AMEND}; git checkout -qB topic`)
    return []
  },
  *"nothing after a rebase that rewords, squashes and moves"(w) {
    yield* Effect.all([w.commit(1, "three"), w.commit(3, "four"), w.repo.push(), later(w)])
    yield* w.plainGit(`WORDS="sed -i.old 1s/^/New:/" todo '1s/pick/reword/;3s/pick/fixup/;4s/pick/squash/' origin/main`)
    return []
  },
  *"nothing after a rebase that edits"(w) {
    yield* w.plainGit(`todo 1s/pick/edit/ HEAD~2; put 0 1; git commit -qa --amend -m Other; git rebase --continue`)
    return []
  },
  *"nothing after a squash by a reset"(w) {
    yield* w.plainGit(`git reset -q --soft HEAD~2; save Both; put 0 1; ${AMEND}`)
    return []
  },
  *"nothing after I picked their commit with its origin"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.repo.amend({ message: "2" }), w.repo.fetch()])
    yield* w.plainGit("git cherry-pick -x origin/topic")
    return []
  },
  *"nothing after I rebased my own merge with a conflict"(w) {
    yield* later(w, "put 1 clash; save clash")
    yield* w.plainGit(
      "git merge -q origin/main || git checkout -q --ours f; put 1 both; save Merge; git push -q origin topic",
    )
    yield* w.plainGit("git rebase -q -X theirs origin/main")
    return []
  },
}

const withPlainJj = {
  *"nothing after jj's own rewrites"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x; put 6 z; save z"), w.pull, later(w)])
    yield* w.mine("jj describe -m Z topic; jj squash -u -r topic--; jj rebase -b topic -o main@origin")
    yield* w.mine("jj abandon topic; jj bookmark set topic -r @-")
    return []
  },
  *"their commit after a bookmark's move"(w) {
    yield* Effect.all([w.theirs("put 5 x; save x"), w.pull])
    yield* w.mine("jj describe -m 2 topic-; jj bookmark set -B topic -r topic-")
    return ["x"]
  },
}

const lostBy = ({ repo, origin }) =>
  Effect.gen(function* () {
    const before = yield* origin.git("rev-parse", "topic")
    const result = yield* Effect.merge(repo.forcePush({ branch: "topic" }))
    if (result.outcome === "forced") return []
    expect([result.reason, yield* origin.git("rev-parse", "topic")]).toEqual(["Rejected", before])
    return Array.from(result.message.matchAll(/\w{12} "(.*?)" by/g), ([, subject]) => subject)
  })

describe.skipIf(!hasTools).each(Object.keys(layouts))("on %s, a forced push would lose", (layout) => {
  const cases = { ...withOurs, ...(layout !== "plain jj" && withPlainGit), ...(layout !== "git" && withPlainJj) }
  for (const [name, steps] of Object.entries(cases)) {
    for (const namesake of layout === "git" ? [false, true] : [false]) {
      const row = namesake
        ? sampled(`${name}, under one name`)
        : sampled(name, layout !== "git" && !(name in withPlainJj))
      real(long(row, layout === "plain jj"), function* () {
        const world = yield* sharedBranch(layout, { namesake })
        const { value: expected } = yield* Feedback.collectNotices(Effect.gen(() => steps(world)))
        expect(yield* lostBy(world)).toEqual(expected)
      })
    }
  }
})

describe.skipIf(!hasTools)("on a branch that only plain git has touched, a forced push", () => {
  real("passes my own squash, on colocated jj", function* () {
    const { box, origin } = yield* cloned("colocated jj")
    yield* sh(
      box,
      `git switch -qc topic; for n in a b; do echo $n >$n; git add $n; git commit -qm $n; done
      git push -qu origin topic; git reset -q --soft main; git commit -qm both`,
    )
    expect(yield* lostBy({ repo: yield* open(box), origin })).toEqual([])
  })
})

describe.skipIf(!hasTools)("a refused forced push", () => {
  for (const layout of Object.keys(layouts)) {
    real(sampled(`keeps off a branch what was forced off the one below, on ${layout}`, layout !== "git"), function* () {
      const w = yield* sharedBranch(layout)
      yield* Effect.all([w.repo.createBranch("upper", { checkout: true }), w.commit(2, "three"), w.repo.push()])
      yield* Effect.all([w.theirs("put 5 x; save x"), later(w), w.repo.restack()])
      yield* Effect.all([w.theirs("git reset -q --hard HEAD~1"), w.repo.fetch()])
      expect((yield* Effect.flip(w.repo.forcePush())).message).toMatch(/off topic on origin.*: \w+ "x" by/)
      yield* Effect.all([w.repo.checkout("topic"), w.repo.drop("HEAD"), w.repo.checkout("upper"), w.repo.restack()])
      expect((yield* w.repo.forcePush()).outcome).toBe("forced")
    })
  }

  real("names who has changed my commit, and passes once I have pulled that", function* () {
    const w = yield* sharedBranch("git")
    yield* Effect.all([w.theirs(`put 1 '  two'; ${AMEND}`), w.commit(9, "three")])
    expect((yield* Effect.flip(w.repo.forcePush())).message).toContain('"two" by "Sandbox" (changed by "Colleague");')
    yield* Feedback.collectNotices(w.repo.pull({ rebase: true }))
    expect((yield* w.repo.forcePush()).outcome).toBe("updated")
  })
})
