// The rows of the table in docs/jj.md. situations.test.ts has those about hooks, filters, submodules, locks and size.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { all, real } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { cloned, commit, lines, outcome } from "./support.js"

const differs = (name, script, scenario, expected) =>
  real(name, function* () {
    const on = (layout) => Effect.flatMap(cloned(layout, script), (world) => Effect.gen(() => scenario(world)))
    expect(yield* Effect.all({ git: on("git"), jj: on("plain jj") }, { concurrency: 2 })).toMatchObject(expected)
  })

const sideBranch = (change) => `git switch -qc x; ${change}; git add .; git commit -qm x; git switch -q main`

describe.skipIf(!hasTools)("differences", () => {
  differs(
    "the index, change ids, @, tag messages and the operation log",
    "echo 'Mapped <sandbox@example.com>' >.mailmap; git add .; git commit -qm map",
    function* ({ box, repo }) {
      yield* box.write("n", "n\n")
      return {
        status: yield* repo.status(),
        log: yield* all(repo.log({ limit: 1 })),
        atIsHead: (yield* repo.resolve("@")) === (yield* repo.resolve("HEAD")),
        tag: yield* outcome(repo.createTag("v1", { message: "m" })),
        supports: ["tagMessage"].filter(repo.supports),
      }
    },
    {
      git: {
        status: [{ kind: "untracked", staged: false, unstaged: true }],
        log: [{ changeId: null, author: { name: "Mapped" } }],
        atIsHead: true,
        tag: { name: "v1" },
        supports: ["tagMessage"],
      },
      jj: {
        status: [{ kind: "added", staged: null, unstaged: null }],
        log: [{ changeId: expect.stringMatching(/^[k-z]{32}$/), author: { name: "Mapped" } }],
        atIsHead: false,
        tag: { failed: "Unsupported" },
        supports: [],
      },
    },
  )

  differs(
    "a fetch moves or conflicts bookmarks, and a rename drops the upstream",
    "git branch x",
    function* (world) {
      const { repo, peer } = world
      yield* repo.checkout("x")
      yield* commit(world, "local", { l: "l\n" })
      yield* sh(peer, "git commit -qm remote --allow-empty; git push -q origin main main:x")
      yield* repo.fetch()
      const fetched = yield* repo.listBranches()
      yield* repo.renameBranch("main", "a")
      return { fetched, renamed: (yield* repo.listBranches())[0] }
    },
    {
      git: {
        fetched: [{ behind: 1 }, { id: expect.any(String), current: true, ahead: 1, behind: 1 }],
        renamed: { upstream: "origin/main" },
      },
      jj: { fetched: [{ behind: 0 }, { id: null, current: true, ahead: 1, behind: 1 }], renamed: { upstream: null } },
    },
  )

  differs(
    "a rename against an edit",
    `${sideBranch("git mv f g")}; echo 10 >>f; git commit -qam edit`,
    function* ({ repo }) {
      return [(yield* repo.tryMerge("origin/x")).clean, (yield* repo.merge("origin/x")).outcome]
    },
    { git: [true, "completed"], jj: [false, "conflicts"] },
  )

  differs(
    "a checkout that adds a submodule where a directory is",
    'git switch -qc x; git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm x; git switch -q main',
    function* ({ box, repo }) {
      yield* sh(box, "git init -q lib; echo kept >lib/k")
      return [yield* outcome(repo.checkout("x")), yield* box.read("lib/k")]
    },
    { git: [{ branch: "x" }, "kept\n"], jj: [{ failed: "Dirty" }, "kept\n"] },
  )

  differs(
    "markers",
    sideBranch("sed -i s/^1$/x/ f"),
    function* (world) {
      yield* commit(world, "local", { f: lines({ 1: "m" }) })
      yield* world.repo.merge("origin/x")
      return (yield* world.repo.conflictRegions("f")).regions
    },
    {
      git: [{ endLine: 5, base: "1\n", sides: [{ label: "HEAD" }, { label: "origin/x" }] }],
      jj: [
        { endLine: 7, base: "1\n", sides: ['"local"', '"x"'].map((it) => ({ label: expect.stringContaining(it) })) },
      ],
    },
  )
})
