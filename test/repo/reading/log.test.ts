// A log's committers, order, short ids and refs, each compared with what git prints.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Runner from "../../../src/process/Runner.js"
import * as Repo from "../../../src/repo/Repo.js"
import { json, ok, vcs } from "../../cli/support.js"
import { all, open, real, reason } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"
import { hasTools } from "../../support/tools.js"

const project = template((backend) =>
  Effect.gen(function* () {
    const box = yield* base()
    yield* sh(
      box,
      `echo needle >>f; git commit -qam one; git tag -am t v1; git -c advice.nestedTag=false tag -am t nested v1
      git mv f g; git commit -qm move; git tag light; git pack-refs --all
      for n in two three; do echo needle >>g; git commit -qam $n; done
      echo 'Cy <cy@new> <cy@old>' >.mailmap; git add .
      GIT_COMMITTER_NAME=c GIT_COMMITTER_EMAIL=cy@old GIT_COMMITTER_DATE=2031-02-03T04:05:06+05:30 git commit -qm mapped
      git config core.abbrev 9`,
    )
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    return box
  }),
)

const subjects = (commits) => commits.map(({ subject }) => subject)

/** The repository, and the commands that it has run. */
const recorded = (box) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.Runner, box.layer)
    const commands = []
    const noting = (start) => (invocation) => {
      commands.push(invocation.args.join(" "))
      return start(invocation)
    }
    const spy = { ...runner, run: noting(runner.run), stream: noting(runner.stream) }
    return { repo: yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, spy), commands }
  })

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  real("a commit has its committer, mapped as its author is", function* () {
    const box = yield* project(backend)
    const repo = yield* open(box)
    const committed = "2031-02-03T04:05:06+05:30"
    const [commit] = yield* all(repo.log({ limit: 1 }))
    expect(commit).toMatchObject({ committer: { name: "Cy", email: "cy@new" }, committed })
    expect([commit.author.name, commit.date]).not.toContain("Cy")
    const item = { committer: "Cy", committerEmail: "cy@new", committed, author: commit.author, refs: ["main"] }
    expect((yield* json(box, "log -1")).items).toMatchObject([item])
    expect((yield* json(box, "show")).commit).toMatchObject(item)
    yield* box.git("config", "log.mailmap", "false")
    expect(yield* all(repo.log({ limit: 1 }))).toMatchObject([{ committer: { name: "c", email: "cy@old" } }])
  })

  real("a reversed log chooses its commits first", function* () {
    const repo = yield* open(yield* project(backend))
    for (const [options, expected] of [
      [{}, "base one move two three mapped"],
      [{ limit: 2 }, "three mapped"],
      [{ skip: 1, limit: 2 }, "two three"],
      [{ paths: ["g"], follow: true, skip: 1 }, "base one move two"],
      [{ content: "needle", limit: 3, files: true }, "one two three"],
    ]) {
      expect(subjects(yield* all(repo.log({ ...options, reverse: true }))).join(" ")).toBe(expected)
    }
  })

  real("short ids are git's, from one process for a log", function* () {
    const box = yield* project(backend)
    const { repo, commands } = yield* recorded(box)
    const short = (yield* all(repo.log({ shortIds: true }))).map(({ shortId }) => shortId)
    expect(short.join("\n")).toBe((yield* box.git("log", "--format=%h")).trim())
    expect(commands.filter((command) => command.includes("%h"))).toHaveLength(1)
    expect([yield* repo.shortId(), yield* repo.shortId("nested")]).toEqual([short[0], short[4]])
    const shortest = yield* repo.shortId("v1", { length: 4 })
    expect([short[4].length, shortest.length < 9]).toEqual([9, true])
    expect(yield* repo.resolve(shortest)).toBe(yield* repo.resolve("v1"))
    expect(yield* reason(repo.shortId("nothing"))).toBe("UnknownRevision")
    expect(yield* reason(repo.shortId("v1", { length: 3 }))).toBe("ArgumentRefused")
  })

  real("refs are read only when asked for, and are never stale", function* () {
    const box = yield* project(backend)
    const { repo, commands } = yield* recorded(box)
    const plain = [...(yield* all(repo.log({ message: "o" }))), (yield* repo.showCommit()).commit]
    expect(plain.filter((commit) => "refs" in commit)).toEqual([])
    expect(commands.filter((command) => /%D|show-ref|for-each-ref|local_tags/.test(command))).toEqual([])
    const refs = Effect.map(all(repo.log({ refs: true })), (log) => log.map(({ refs }) => refs.join()))
    expect(yield* refs).toEqual(["main", "", "", "light", "nested,v1", ""])
    yield* sh(box, "git tag -f light main; git branch a/b main~")
    expect(yield* refs).toEqual(["main,light", "a/b", "", "", "nested,v1", ""])
  })
})

real("a broken ref does not fail a log with refs", function* () {
  const box = yield* project("git")
  yield* sh(box, `echo ${"1".repeat(40)} >.git/refs/tags/broken`)
  expect(yield* all((yield* open(box)).log({ refs: true, limit: 1 }))).toMatchObject([{ refs: ["main"] }])
})

real("a brief log is git's --oneline, and draws a graph", function* () {
  const box = yield* project("git")
  for (const flags of ["--oneline", "--oneline --reverse -3"]) {
    expect((yield* ok(box, `log ${flags}`)).trim()).toBe((yield* box.git("log", ...flags.split(" "))).trim())
  }
  const id = (yield* box.git("rev-parse", "--short", "HEAD")).trim()
  expect((yield* json(box, "log --brief -1")).items).toEqual([{ id, subject: "mapped" }])
  expect(yield* ok(box, "log --oneline --graph")).toMatch(new RegExp(`^● ${id} mapped\n(● \\w{9} \\w+\n){5}$`))
  expect((yield* vcs(box, "log", "--graph", "--reverse")).stderr).toContain("not both")
})

real("the pages of a reversed log hold each commit once", function* () {
  const box = yield* project("git")
  const pages = (flags, offset = 0) =>
    Effect.gen(function* () {
      const { items, nextOffset } = yield* json(box, `log --reverse ${flags} --offset ${offset}`)
      return [subjects(items), ...(nextOffset === null ? [] : yield* pages(flags, nextOffset))]
    })
  const order = ["base", "one", "move", "two", "three", "mapped"]
  expect(yield* pages("-4")).toEqual([order.slice(2), order.slice(0, 2)])
  const [whole, limited] = [yield* pages("--output-budget 1000"), yield* pages("--output-budget 1000 -5")]
  expect([whole.length > 1, limited.length > 2]).toEqual([true, true])
  expect([whole.flat(), limited.toReversed().flat()]).toEqual([order, order])
})

real("the fork point is where a branch left its upstream, before that was rewritten", function* () {
  const box = yield* project("git")
  const { git } = yield* open(box)
  const left = yield* git.resolveCommit("main")
  yield* sh(box, "git branch old; git commit -q --amend -m again; git switch -q old; git commit -q --allow-empty -m x")
  expect([yield* git.forkPoint("main"), yield* git.mergeBase("main", "HEAD")]).toEqual([
    left,
    yield* git.resolveCommit("main~"),
  ])
  yield* box.git("reflog", "expire", "--expire=all", "main")
  expect(yield* git.forkPoint("main", "old")).toBeNull()
  expect(yield* reason(git.forkPoint("--all"))).toBe("ArgumentRefused")
})
