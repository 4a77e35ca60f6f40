import { describe, expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Hardened from "../../src/hardened/Hardened.js"
import { forkedClone } from "../support/forkedHistory.js"
import { long } from "../support/matrix.js"
import { all, open, real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { gits, hasTools } from "../support/tools.js"

const opened = (kind, options?) =>
  Effect.gen(function* () {
    const world = yield* forkedClone(kind, options)
    // The profile must let each of the commands through.
    const repo = yield* open({ ...world.box, layer: Layer.provideMerge(Hardened.layer(), world.box.layer) })
    const count = Effect.map(all(repo.log()), (commits) => commits.length)
    return { ...world, repo, count, isShallow: Effect.map(repo.info, ({ shallow }) => shallow) }
  })

const kinds = [
  ...gits.flatMap((git) =>
    ["detached", "branch"].map((kind) => ({
      name: long(`${kind} clone, ${git.name}`, kind === "branch" || git !== gits.at(-1)),
      open: opened(kind, { env: git.env }),
    })),
  ),
  ...(hasTools ? ["plain jj", "colocated jj"] : []).map((kind) => ({
    name: long(kind, kind === "colocated jj"),
    open: opened(kind),
  })),
]

for (const kind of kinds) {
  describe(kind.name, () => {
    real("deepens and unshallows the head's history alone, with its tags", function* () {
      const { repo, count, isShallow } = yield* kind.open
      const before = yield* repo.listBranches({ remote: true })
      yield* repo.deepen(1)
      expect(yield* count).toBe(2)
      yield* repo.unshallow()
      expect([yield* isShallow, (yield* repo.describe())?.tag]).toEqual([false, "v1"])
      yield* Effect.all([repo.unshallow(), repo.deepen(1)])
      expect(yield* count).toBeGreaterThanOrEqual(165)
      expect(yield* repo.listBranches({ remote: true })).toEqual(before)
    })

    real("fetches the true merge base, and not the whole history", function* () {
      const { repo, base, isShallow } = yield* kind.open
      expect(yield* repo.fetchMergeBase()).toEqual({ branch: "stable", id: base })
      expect([yield* repo.mergeBase("HEAD", "origin/stable"), yield* isShallow]).toEqual([base, true])
    })
  })
}

for (const backend of hasTools ? ["git", "jj"] : ["git"]) {
  real(`refuses a merge base that git gives wrongly, on ${backend}`, function* () {
    const { box, base } = yield* forkedClone("branch")
    yield* box.git("fetch", "-q", "--depth=11", "origin", "topic", "stable:stable")
    expect(yield* box.git("merge-base", "HEAD", "stable")).not.toBe(base)
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    const repo = yield* open(box)
    for (const call of [repo.mergeBase("HEAD", "stable"), repo.diffStat({ from: "stable", mergeBase: true })]) {
      expect((yield* Effect.flip(call)).message).toContain("may lack the newest commit")
    }
    expect(yield* repo.mergeBase("HEAD", "HEAD~1")).toBe(yield* repo.resolve("HEAD~1"))
  })
}

for (const git of gits) {
  real(long(`keeps the history that lies behind a shallower end, on ${git.name}`, git !== gits.at(-1)), function* () {
    for (const [call, expected] of [
      [(repo) => repo.deepen(3), "103\n104"],
      [(repo) => repo.fetchMergeBase(), "100\n101"],
    ]) {
      const { box, repo } = yield* opened("branch", { env: git.env })
      // `side` is one commit, and `long` has the 100 behind it.
      yield* sh(box, "git fetch -q --depth 100 origin $(git -C ../origin rev-parse side~):refs/heads/long")
      yield* Effect.all([box.git("fetch", "-q", "--depth=1", "origin", "side:side"), call(repo)])
      expect(yield* sh(box, "git rev-list --count long; git rev-list --count side")).toBe(expected)
      expect(yield* sh(box, "git fsck --no-dangling 2>&1; ls .git/shallow*")).toBe(".git/shallow")
    }
  })
}

real("keeps the old history of a branch that has moved far", function* () {
  const { box, origin, repo } = yield* opened("branch")
  const old = yield* origin.git("rev-parse", "stable~30")
  yield* box.git("fetch", "-q", "--depth=2", "origin", `${old}:refs/remotes/origin/stable`)
  yield* sh(box, "git fetch -q --depth 1 origin $(git -C ../origin rev-parse stable~):refs/heads/near")
  yield* origin.git("update-ref", "refs/heads/stable", "stable~")
  yield* repo.fetchMergeBase({ rev: "near" })
  expect(yield* box.git("rev-list", "origin/stable")).toContain(old)
})

real("finds it from a commit that the remote lacks, and through a URL", function* () {
  const { box, origin, repo, base, isShallow } = yield* opened("branch")
  yield* box.git("commit", "-qm", "local", "--allow-empty")
  expect([(yield* repo.git.fetchMergeBase(`file://${origin.dir}`)).id, yield* isShallow]).toEqual([base, true])
})

real(long("fetches everything from a remote that serves no commit by its id"), function* () {
  for (const call of [(repo) => repo.deepen(1), (repo) => repo.fetchMergeBase()]) {
    const { box, repo, isShallow } = yield* opened("detached")
    yield* sh(box, "git fetch -q --depth 1 origin $(git -C ../origin rev-parse topic~); git checkout -q FETCH_HEAD")
    yield* Effect.all([box.git("config", "protocol.version", "0"), call(repo)])
    expect(yield* isShallow).toBe(false)
  }
})

for (const kind of ["deep", "complete"]) {
  real(long(`cuts nothing off a ${kind} clone`, kind === "complete"), function* () {
    const { box, repo, base, count } = yield* opened(kind)
    const before = yield* count
    expect((yield* repo.fetchMergeBase()).id).toBe(base)
    expect(yield* count).toBeGreaterThanOrEqual(before)
    expect(yield* box.git("rev-parse", "--is-shallow-repository")).toBe(`${kind === "deep"}`)
  })
}

real(long("tells unrelated histories from a missing branch, and from a remote that is shallow too"), function* () {
  const { box, origin, repo } = yield* opened("branch")
  expect(yield* reason(repo.fetchMergeBase({ branch: "nope" }))).toBe("NotFound")
  expect(yield* reason(repo.fetchMergeBase({ rev: "nope" }))).toBe("UnknownRevision")
  yield* sh(box, `git clone -q --bare --depth 2 --no-single-branch file://${origin.dir} ../s; git remote add s ../s`)
  expect((yield* Effect.flip(repo.fetchMergeBase({ remote: "s" }))).message).toContain("lacks the history")
  expect(yield* repo.fetchMergeBase({ branch: "orphan" })).toEqual({ branch: "orphan", id: null })
})

real("reads a file behind the old end of the history", function* () {
  const { repo } = yield* opened("branch")
  const read = repo.git.blob("old", { rev: "HEAD~1" })
  expect(yield* read).toBe(null)
  yield* repo.git.deepen("origin", 1)
  expect((yield* read).size).toBe(3)
})
