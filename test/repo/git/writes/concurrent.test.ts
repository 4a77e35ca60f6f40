import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Runner from "../../../../src/process/Runner.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { reason } from "../../../support/repos.js"
import { sh } from "../../../support/situations.js"
import { exists, hook, onEachGit, short } from "../../../support/writes.js"

/** The repository, where another program runs `script` just before our first `git commit`. */
const racedBy = (box, script) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.current, box.layer)
    const other = yield* Effect.cached(sh(box, script))
    const run = (call) => Effect.zipRight(call.args.includes("commit") ? other : Effect.void, runner.run(call))
    return yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })
  })

const files = (box) => box.git("ls-tree", "--name-only", "HEAD")

onEachGit("a commit beside another program", (given) => {
  given("keeps a plain commit out, as git does", "touch ours theirs; git add theirs", function* (_, box) {
    const repo = yield* racedBy(box, "! git commit -qm theirs 2>~/said")
    yield* repo.commit({ paths: ["ours"], message: "m" })
    expect(yield* box.read(`${box.home}/said`)).toContain("index.lock")
    expect([yield* files(box), yield* short(box), exists(box, ".git/index.lock")]).toEqual([
      "f\nours",
      "A  theirs",
      false,
    ])
  })

  given(
    "gives way to one that needs no index lock",
    "touch ours theirs; git add theirs; git write-tree >~/tree",
    function* (_, box) {
      const repo = yield* racedBy(box, "git update-ref HEAD $(git commit-tree -p HEAD -m theirs $(cat ~/tree))")
      expect(yield* reason(repo.commit({ paths: ["ours"], message: "m" }))).toBe("Locked")
      expect([yield* files(box), yield* short(box)]).toEqual(["f\ntheirs", "?? ours"])
      yield* repo.commit({ paths: ["ours"], message: "m" })
      expect(yield* files(box)).toBe("f\nours\ntheirs")
    },
  )

  const another = hook("post-commit", "[ -e log ] || { touch log; git add log; git commit -qm log; }")
  given("keeps a commit that its own hook adds", `touch ours; ${another}`, function* (repo, box) {
    expect((yield* repo.commit({ paths: ["ours"], message: "m" })).paths).toEqual(["log", "ours"])
    expect([yield* box.git("log", "--format=%s"), yield* short(box)]).toEqual(["log\nm\nbase", ""])
  })

  given("removes the lock of a killed commit of ours", "touch n; echo vcs-toolkit >.git/index.lock", function* (repo) {
    expect((yield* repo.commit({ paths: ["n"], message: "m" })).paths).toEqual(["n"])
  })
})
