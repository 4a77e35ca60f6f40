// Settings that change what git reports, and must not change an answer.
import { expect } from "@effect/vitest"
import { changedEntries, numstats } from "../../src/git/plumbing/diffTree.js"
import { changesTo } from "../../src/git/plumbing/history.js"
import { indexMatchesHead } from "../../src/git/plumbing/indexFile.js"
import { branchReflogs, refMoves } from "../../src/git/plumbing/reflogs.js"
import { plumbingOf } from "../../src/git/service.js"
import { reason } from "../support/repos.js"
import { onEachGit, state } from "../support/writes.js"

const ignoredSubmodule = `git switch -qc x; echo x >x; git add x; git commit -qm x; git switch -q main
  git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib
  git config -f .gitmodules submodule.lib.ignore all; git commit -qam sub
  git -C lib commit -qm up --allow-empty; git update-index lib`

onEachGit("a staged submodule with ignore = all", (given) => {
  given("stays out of a cherry-pick", ignoredSubmodule, function* (repo, box) {
    const before = yield* state(box)
    expect(yield* reason(repo.cherryPick(["x"]))).toBe("Dirty")
    expect(yield* state(box)).toBe(before)
  })

  given("sets the index apart from the head commit", ignoredSubmodule, function* ({ git }) {
    expect(yield* indexMatchesHead(plumbingOf(git))).toBe(false)
  })

  given("counts as a change once committed", `${ignoredSubmodule}; git commit -qm up`, function* ({ git }, box) {
    const [to, from] = (yield* box.git("rev-parse", "HEAD", "HEAD^")).split("\n")
    expect(yield* changedEntries(plumbingOf(git), from, to)).toMatchObject([{ path: "lib" }])
    expect(yield* numstats(plumbingOf(git), [{ from, to }])).toEqual([["1\t1\tlib"]])
  })
})

onEachGit("another encoding than UTF-8", (given) => {
  const branch = "git switch -qc café; echo x >f; git commit -qam thé"

  given("for logs", `${branch}; git config i18n.logOutputEncoding UTF-16`, function* ({ git }, box) {
    const [to, from] = (yield* box.git("rev-parse", "café", "main")).split("\n")
    const plumbing = plumbingOf(git)
    const message = "commit: thé"
    expect(yield* branchReflogs(plumbing, "refs/heads/", 9)).toContainEqual(
      expect.objectContaining({ branch: "café", id: to, message }),
    )
    expect(yield* refMoves(plumbing, "refs/heads/café", 1)).toContainEqual({ from, to, message })
    expect(yield* changesTo(plumbing, { from, to, paths: ["f"] })).toEqual([{ from, to }])
  })

  given(
    "for commits",
    `${branch}; git switch -q main; git config i18n.commitEncoding latin1`,
    function* ({ git }, box) {
      yield* git.merge("café", { fastForward: "never", message: "Bring the café" })
      expect(yield* box.git("log", "-1", "--format=%s", "--encoding=UTF-8")).toBe("Bring the café")
    },
  )
})
