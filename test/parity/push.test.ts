import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { real } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { cloned, commit, parity } from "./support.js"

/** Sets git's settings, which on jj are those of the repository behind it. */
const configure = ({ box, jj }, settings) =>
  sh(
    box,
    `${jj ? 'export GIT_DIR="$(jj git root)"' : ":"}
     ${Object.entries(settings)
       .map(([key, value]) => `git config ${key} '${value}'`)
       .join("; ")}`,
  )

const refs = (bare) => bare.git("for-each-ref", "--format=%(refname) %(subject)")

describe.skipIf(!hasTools)("where a push goes", () => {
  parity("HEAD goes to the branch of the same name, as in git", "git branch feature", function* (world) {
    const { repo, origin, see } = world
    yield* repo.createBranch("work", { checkout: true })
    yield* commit(world, "one", { a: "a\n" })
    const upstream = { "branch.work.remote": "origin", "branch.work.merge": "refs/heads/feature" }
    yield* configure(world, { "push.default": "upstream", ...upstream })
    expect(yield* see(repo.push({ branch: "HEAD" }))).toMatchObject({ branch: "work", outcome: "created" })
    expect(yield* refs(origin)).toBe("refs/heads/feature base\nrefs/heads/main base\nrefs/heads/work one")
  })

  parity("remote.*.push and push.default", "git branch feature", function* (world) {
    const { repo, origin, see } = world
    yield* repo.createBranch("work", { checkout: true })
    yield* commit(world, "one", { a: "a\n" })
    yield* configure(world, { "push.default": "nothing" })
    expect(yield* see(repo.push())).toEqual({ failed: "Invalid" })
    const upstream = { "branch.work.remote": "origin", "branch.work.merge": "refs/heads/feature" }
    yield* configure(world, { "push.default": "upstream", ...upstream })
    expect(yield* see(repo.push())).toMatchObject({ branch: "work", ref: "refs/heads/feature", outcome: "updated" })
    expect(yield* refs(origin)).toBe("refs/heads/feature one\nrefs/heads/main base")

    yield* configure(world, { "branch.work.merge": "refs/heads/main" })
    expect((yield* Feedback.collectNotices(repo.push())).notices).toEqual([expect.stringContaining("its own name")])
    yield* configure(world, { "remote.origin.push": "+refs/heads/*:refs/heads/me/*" })
    yield* see(repo.push())
    yield* repo.checkout("main")
    yield* commit(world, "two", { b: "b\n" })
    yield* configure(world, { "remote.origin.push": "HEAD:refs/for/main" })
    expect(yield* see(repo.push())).toMatchObject({ ref: "refs/for/main" })
    expect((yield* refs(origin)).split("\n")).toEqual([
      "refs/for/main two",
      "refs/heads/feature one",
      "refs/heads/main base",
      "refs/heads/me/work one",
      "refs/heads/work one",
    ])
  })

  parity("a fork's branch under another name, by remote or by URL", ":", function* (world) {
    const { box, repo, origin, jj, see } = world
    const fork = box.at("../fork.git")
    yield* sh(
      box,
      `git clone -q --bare ${origin.dir} ${fork.dir}; ${jj ? "jj git" : "git"} remote add fork ${fork.dir}`,
    )
    yield* see(repo.fetchRef({ remote: "fork", ref: "refs/heads/main", branch: "pr-7", track: true }))
    expect(yield* see(repo.pushTarget({ branch: "pr-7" }))).toEqual({ remote: "fork", ref: "refs/heads/main" })
    yield* repo.checkout("pr-7")
    yield* commit(world, "fix", { a: "a\n" })
    expect(yield* see(repo.push())).toMatchObject({ remote: "fork", ref: "refs/heads/main", outcome: "updated" })
    yield* configure(world, { "branch.pr-7.remote": fork.dir, "branch.pr-7.pushRemote": fork.dir })
    yield* commit(world, "more", { b: "b\n" })
    expect(yield* see(repo.push())).toMatchObject({ remote: fork.dir, outcome: "updated" })
    yield* configure(world, { "branch.pr-7.pushRemote": "gone" })
    expect(yield* see(repo.push())).toEqual({ failed: "NotFound" })
    expect([yield* refs(fork), yield* refs(origin)]).toEqual(["refs/heads/main more", "refs/heads/main base"])
  })

  real("jj's git.push as a list or a pattern", function* () {
    const { box, repo } = yield* cloned("plain jj")
    yield* sh(box, "git init -q --bare ../up.git; jj git remote add up ../up.git")
    for (const value of ['["up"]', '"u*"', '"u[o-q]"']) {
      yield* box.jj("config", "set", "--repo", "git.push", value)
      expect((yield* repo.push()).remote).toBe("up")
    }
    yield* box.jj("config", "set", "--repo", "git.push", '["up", "origin"]')
    expect((yield* Effect.flip(repo.push())).message).toContain("several remotes")
  })
})
