// What only git has: the index, filters, hooks, and plain git beside us.
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Runner from "../../../../src/process/Runner.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { open, reason } from "../../../support/repos.js"
import { sh } from "../../../support/situations.js"
import { hook, onEachGit, short, state } from "../../../support/writes.js"

const DIVERGED = `echo g >g; git add g; git commit -qm g; git switch -qc x; echo a >a; git add a; git commit -qm a
  echo x >f; echo b >b; echo z >z; git add .; git commit -qm x; git switch -q main; echo m >m; git add m; git commit -qm m`

/** The repository, with a change to each run of one subcommand. */
const around = (box, subcommand, change) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.Runner, box.layer)
    const isIt = ({ args }) => args.includes(subcommand) && !args.includes("--quit") && !args.includes("--abort")
    const run = (invocation) => (isIt(invocation) ? change(invocation, runner.run) : runner.run(invocation))
    return yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })
  })

onEachGit("taking a write back", (given) => {
  given("keeps what was staged just before the merge refused", DIVERGED, function* (_, box) {
    const repo = yield* around(box, "merge", (invocation, run) =>
      Effect.zipRight(sh(box, "echo edit >f; git add f"), run(invocation)),
    )
    expect(yield* reason(repo.merge("x"))).toBe("Dirty")
    expect([yield* short(box), yield* box.read("f")]).toEqual(["M  f", "edit\n"])
  })

  const meddling = hook("pre-merge-commit", "echo edit >g; echo edit >b; git add g; exit 1")
  given("keeps what was edited while a hook ran", `${DIVERGED}; ${meddling}`, function* (repo, box) {
    expect(yield* reason(repo.merge("x"))).toBe("Rejected")
    expect([yield* box.read("g"), yield* box.read("b")]).toEqual(["edit\n", "edit\n"])
    expect([yield* short(box), (yield* repo.snapshot).operation]).toEqual(["M  g\n?? b", null])
  })

  const SLOW = `${DIVERGED}; echo edit >g; echo "z filter=slow" >.git/info/attributes
    git config filter.slow.smudge 'touch ~/reached; sleep 60'`
  for (const [subcommand, write] of [
    ["merge", (repo) => repo.merge("x")],
    ["switch", (repo) => repo.checkout("x")],
    ["rebase", (repo) => repo.rebase("x")],
    ["cherry-pick", (repo) => repo.cherryPick(["main..x"])],
  ]) {
    given(`after a deadline ends a slow ${subcommand}`, SLOW, function* (_, box) {
      const before = yield* state(box)
      // The deadline falls once the filter has begun, however slow the machine is.
      const reached = sh(box, "until test -e ~/reached; do sleep 0.05; done")
      const repo = yield* around(box, subcommand, (invocation, run) =>
        Effect.raceFirst(
          run(invocation),
          Effect.zipRight(reached, run({ program: "sleep", args: ["60"], timeout: "1 milli" })),
        ),
      )
      expect((yield* Effect.flip(write(repo)))._tag).toBe("ProcessTimeout")
      expect([yield* state(box), (yield* repo.snapshot).operation]).toEqual([before, null])
    })
  }
})

onEachGit("the stash", (given) => {
  const MIXED = `${DIVERGED}; echo 1 >f; git add f; echo 2 >f; git rm -q g; echo n >n; git add -N n; echo u >u; echo 3 >m; git add m`

  given("holds only what was named, and brings it back as it was staged", MIXED, function* (repo, box) {
    const { id } = yield* repo.stash({ paths: ["f", "g", "n", "u"] })
    expect(yield* short(box)).toBe("M  m")
    expect(yield* box.git("stash", "show", "-u", "--name-only", id)).toBe("f\ng\nn\nu")
    yield* repo.unstash()
    expect([yield* short(box), yield* box.git("show", ":f")]).toEqual(["MM f\nD  g\nM  m\n?? n\n?? u", "1"])
  })

  given("is git's own, both ways", MIXED, function* (repo, box) {
    yield* repo.stash({ message: "ours" })
    yield* sh(box, "git stash pop -q --index; git stash -qu -m theirs")
    expect(yield* repo.unstash()).toMatchObject({ message: "On main: theirs", paths: ["f", "g", "m", "n", "u"] })
  })

  given(
    "returns the edits when a hook refuses a rebase",
    `${MIXED}; git add n; ${hook("pre-rebase", "exit 1")}`,
    function* (repo, box) {
      const before = yield* state(box)
      expect(yield* reason(repo.rebase("x"))).toBe("Rejected")
      expect(yield* state(box)).toBe(before)
    },
  )
})

onEachGit("beside plain git", (given) => {
  const STOPPED = `${DIVERGED}; echo main >f; git commit -qam clash; git switch -q x; ! git rebase main`

  given("a rebase goes on past an edit that was made while it was stopped", STOPPED, function* (repo, box) {
    yield* Effect.zipRight(repo.resolveConflict("f", "theirs"), box.write("g", "edit\n"))
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
    expect([yield* short(box), yield* repo.stashes]).toEqual([" M g", []])
  })

  const PUSHED = `${DIVERGED}; echo main >f; git commit -qam clash; git clone -q --bare . ../o.git
    git remote add origin ../o.git; git fetch -q; git switch -q x`

  given("a forced push takes a rebase through a conflict, but no dropped commit", PUSHED, function* (repo, box) {
    yield* sh(box, "git rebase -q -X theirs main")
    expect((yield* repo.forcePush()).outcome).toBe("forced")
    yield* sh(box, "git rebase -q --onto HEAD~2 HEAD~1")
    expect((yield* Effect.flip(repo.forcePush())).message).toMatch(/would be lost: \w+ "a" by "[^"]+";/)
  })

  given("nor someone else's amendment of our commit", PUSHED, function* (repo, box) {
    yield* sh(
      box,
      `git switch -q --detach; echo more >b; git commit -qa --amend --no-edit; git push -qf origin HEAD:x
       git switch -q x; git rebase -q -X theirs main`,
    )
    expect(yield* reason(repo.forcePush())).toBe("Rejected")
  })

  given("nor a commit that lands after the check", PUSHED, function* (_, box) {
    yield* sh(box, "git rebase -q -X theirs main")
    const repo = yield* around(box, "push", (invocation, run) =>
      Effect.zipRight(sh(box, "git -C ../o.git update-ref refs/heads/x main; git fetch -q"), run(invocation)),
    )
    expect((yield* Effect.flip(repo.forcePush())).message).toContain("moved during the push")
  })

  given("a shallow clone checks out a fetched branch, and follows a pushed one", PUSHED, function* (_, box) {
    yield* sh(box, 'git clone -q --depth 1 "file://$PWD/../o.git" ../shallow')
    const clone = box.at("../shallow")
    const repo = yield* open(clone)
    yield* repo.fetch({ branch: "x" })
    yield* repo.checkout("x")
    expect(yield* repo.snapshot).toMatchObject({ branch: "x", upstream: "origin/x", behind: 0 })
    yield* Effect.zipRight(repo.createBranch("new", { checkout: true }), repo.push())
    expect(yield* repo.snapshot).toMatchObject({ upstream: "origin/new", ahead: 0 })
    yield* sh(clone, "git -C ../o.git branch -qD x; git fetch -q")
  })
})
