import { Effect } from "effect"
import { describe, expect } from "vitest"
import { Sandbox } from "../../../src/testing/index.js"
import { json, ok } from "../../cli/support.js"
import { layouts, live } from "../../support/layouts.js"
import { long } from "../../support/matrix.js"
import { open } from "../../support/repos.js"
import { template } from "../../support/template.js"

const numbers = (count, step = 1) => Array.from({ length: count }, (_, at) => `${at * step}\n`).join("")

/** `topic` has two commits, and is one behind `main`. Its first one conflicts with that. */
const topic = template((name) =>
  Effect.gen(function* () {
    const box = yield* layouts[0].make
    const commit = (message, files) =>
      Effect.gen(function* () {
        for (const [path, text] of Object.entries(files)) yield* box.write(path, text)
        yield* Effect.zipRight(box.git("add", "-A"), box.git("commit", "-qm", message))
      })
    yield* commit("Base", { "a.txt": numbers(30), "b.txt": "b\n" })
    yield* box.git("branch", "topic")
    yield* commit("Trunk", { "b.txt": "trunk\n" })
    yield* box.git("checkout", "-q", "topic")
    yield* commit("One", { "b.txt": "topic\n" })
    yield* commit("Two\n\nA body.", { "c.txt": "c\nc\n" })
    if (name === "git") return box
    if (name === "colocated jj") return yield* Effect.as(box.jj("git", "init", "--colocate"), box)
    yield* box.jj("git", "clone", "--no-colocate", ".", "../alone")
    const alone = box.at("../alone")
    yield* Effect.zipRight(alone.jj("bookmark", "track", "main@origin"), alone.jj("git", "remote", "remove", "origin"))
    yield* alone.jj("config", "unset", "--repo", 'revset-aliases."trunk()"')
    return alone
  }),
)

const subjects = ({ commits }) => commits.map(({ subject }) => subject)

describe.each(layouts)("on $name", ({ name, backend }) => {
  const test = (title, body) => live(long(title, name === "jj alone"), body)

  test("one overview is enough for a write, whose answer is the new state", function* () {
    const box = yield* topic(name)
    yield* box.write("a.txt", numbers(30).replace("\n3\n", "\nthree\n").replace("\n20\n", "\ntwenty\n"))
    yield* box.write("big.txt", numbers(3000))
    yield* box.write("yarn.lock", "lock\n")
    const overview = yield* json(box, "overview")
    expect(overview).toMatchObject({
      branch: "topic",
      base: "main",
      behindBase: 1,
      rest: "repo_hunks with paths has the omitted hunks.",
      branches: ["main"],
      commits: [
        { subject: "Two", files: [{ path: "c.txt", kind: "added", additions: 2, deletions: 0 }] },
        { subject: "One", files: [{ path: "b.txt", kind: "modified", additions: 1, deletions: 1 }] },
      ],
      omitted: [
        { path: "big.txt", hunks: 1 },
        { path: "yarn.lock", hunks: 1 },
      ],
    })
    expect(overview.hunks).toEqual((yield* json(box, "hunks a.txt")).items)

    const { sameTree, state } = yield* json(
      box,
      `amend --rev ${overview.commits[1].id} --hunks ${overview.hunks[0].id}`,
    )
    expect(sameTree).toBe(false)
    expect(state.commits[1].files.map(({ path }) => path)).toEqual(["a.txt", "b.txt"])
    const status = yield* json(box, "status")
    expect(status).toMatchObject({ branch: "topic", operation: null, clean: false })
    expect(state.uncommitted).toEqual(status.items.map(({ path, kind }) => ({ path, kind })))

    expect((yield* ok(box, `squash ${state.commits[0].id} -m Both`)).replace(/\b[0-9a-f]{10}\b/g, "ID")).toBe(
      [
        "Squashed. Rewrote 2 commits.  topic  ID  was ID",
        "The final tree is unchanged.",
        "On topic, 1 commit above main:",
        "  ID Both",
        "    M a.txt +1 -1, M b.txt +1 -1, A c.txt +2",
        "Uncommitted:",
        "  modified: a.txt",
        `  ${backend === "git" ? "untracked" : "added"}: big.txt, yarn.lock\n`,
      ].join("\n"),
    )
  })

  test("shows a stop with its regions", function* () {
    const box = yield* topic(name)
    const repo = yield* open(box)
    yield* repo.rebase("main")
    const overview = yield* repo.overview
    expect(overview).toMatchObject({
      branch: "topic",
      operation: "rebase",
      uncommitted: [{ path: "b.txt", kind: "conflicted" }],
      hunks: [],
      conflicts: [{ path: "b.txt", regions: [{ sides: [{ text: "trunk\n" }, { text: "topic\n" }] }] }],
    })
    expect(yield* ok(box, "status")).toBe("On topic, rebase in progress.\nconflicted  b.txt\n")
    expect(yield* ok(box, "status --porcelain")).toBe("UU b.txt\n")
  })

  live(long("says that edits wait in the stash, and never calls that clean", name !== "git"), function* () {
    const box = yield* topic(name)
    yield* box.write("b.txt", "dirty\n")
    const repo = yield* open(box)
    yield* repo.rebase("main")
    const [{ id }] = yield* repo.stashes
    for (const line of ["conflict resolve b.txt ours", "status", "overview", "snapshot"]) {
      const text = yield* ok(box, line)
      expect(text, line).toContain("edits wait in the stash")
      expect(text, line).not.toContain("clean")
    }
    expect(yield* json(box, "status")).toMatchObject({ autostash: id, clean: false })
    expect((yield* json(box, "abort")).state).not.toHaveProperty("autostash")
  })

  test("a branch's own commits end at its parent, and a trunk shows its latest", function* () {
    const box = yield* topic(name)
    const repo = yield* open(box)
    yield* repo.createBranch("lower", { rev: "topic~1" })
    const stacked = yield* repo.branchState
    expect([stacked.base, subjects(stacked)]).toEqual(["lower", ["Two"]])
    const { state } = yield* json(box, "checkout main")
    expect([state.base, subjects(state), state.moreCommits]).toEqual([null, ["Trunk", "Base"], 0])
    expect(yield* ok(box, "status")).toBe("On main. Nothing is uncommitted; the working copy is clean.\n")
    expect(yield* ok(box, "status a.txt")).toBe("On main.\n")
  })
})

if (layouts.length > 1) {
  live("marks jj's conflicted commits, and leaves out their conflict data", function* () {
    const box = yield* topic("colocated jj")
    yield* box.jj("rebase", "-d", "main")
    const { commits, conflicts } = yield* (yield* open(box)).overview
    expect(commits.map(({ conflicted }) => conflicted)).toEqual([true, true])
    expect(
      commits.flatMap(({ files }) => files.map(({ path }) => path)).filter((path) => !/^[bc]\.txt$/.test(path)),
    ).toEqual([])
    expect(conflicts.map(({ path }) => path)).toEqual(["b.txt"])
  })
}

live("is bounded, and says how much it leaves out", function* () {
  const box = yield* topic("git")
  yield* box.run("sh", "-c", "for n in $(seq 10); do git commit -q --allow-empty -m $n; done")
  for (let at = 0; at < 30; at++) yield* Effect.zipRight(box.write(`new/${at}`, "x\n"), box.write(`loose/${at}`, "x\n"))
  const { state } = yield* json(box, "commit -m Many new")
  expect(state).toMatchObject({ moreCommits: 3, moreUncommitted: 10 })
  expect([state.commits.length, state.commits[0].files.length, state.commits[0].moreFiles]).toEqual([10, 8, 22])
  expect(yield* json(box, "tag create v1 --output-budget 1024")).toEqual({
    name: "v1",
    id: expect.stringMatching(state.commits[0].id),
    notices: [expect.stringContaining("state is left out")],
  })

  yield* box.write("a.txt", numbers(30).replace("\n3\n", "\nthree\n"))
  yield* box.write("new/0", numbers(3000))
  yield* box.git("commit", "-qm", "Long", "new/0")
  yield* box.write("new/0", numbers(3000).replace(/0\n/g, "0 changed\n"))
  const { hunks, omitted } = yield* json(box, "overview")
  expect(new Set(hunks.map(({ path }) => path)).size).toBe(32)
  expect(omitted).toEqual([{ path: "new/0", hunks: 300 - (hunks.length - 31) }])
  expect(JSON.stringify(hunks).length).toBeLessThan(12_500)
})

live("works before the first commit and when detached, and a write stands without a state", function* () {
  const unborn = yield* Sandbox.git()
  yield* unborn.write("a", "a\n")
  expect(yield* json(unborn, "overview")).toMatchObject({ branch: "main", commits: [], hunks: [{ path: "a" }] })

  const box = yield* topic("git")
  const { state } = yield* json(box, "checkout topic~1")
  expect([state.branch, state.base, subjects(state)]).toEqual([null, "main", ["One"]])
  yield* box.git("clone", "-q", "--bare", ".", "../bare")
  expect(yield* ok(box.at("../bare"), "branch create more main")).toMatch(/^Created branch more at \w{10}\.\n$/)
  expect(yield* ok(box.at("../bare"), "branch delete more --force")).toMatch(
    /^Deleted branch more, which was at \w{10}\.\n$/,
  )
})

live("in a clone, shallow too, the base is the remote's trunk once that has gone on", function* () {
  const box = yield* topic("git")
  yield* box.git("checkout", "-q", "main")
  yield* box.git("clone", "-q", "--depth=1", `file://${box.dir}`, "../clone")
  const clone = box.at("../clone")
  expect(subjects(yield* json(clone, "overview"))).toEqual(["Trunk"])
  yield* clone.git("checkout", "-qb", "mine")
  yield* clone.git("commit", "-qm", "Mine", "--allow-empty")
  expect(yield* json(clone, "overview")).toMatchObject({ base: "main", behindBase: 0 })
  yield* box.git("commit", "-qm", "Later", "--allow-empty")
  expect(subjects((yield* json(clone, "fetch")).state)).toEqual(["Mine"])
  expect(yield* json(clone, "overview")).toMatchObject({ base: "origin/main", behindBase: 1 })
})
