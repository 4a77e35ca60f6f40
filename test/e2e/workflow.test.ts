import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { overCliInProcess, overMcp } from "../support/commands.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { long, matrix } from "../support/matrix.js"

const surfaces = [
  { surface: "vcs-mcp", open: (box) => overMcp(box, "--allow-write") },
  { surface: "vcs", open: overCliInProcess },
]

describe.each(layouts.flatMap((layout) => surfaces.map((surface) => ({ ...layout, ...surface }))))(
  "$name through $surface",
  ({ name, surface, make, backend, open }) => {
    const repeats = !["git vcs", "colocated jj vcs-mcp"].includes(`${name} ${surface}`)
    const title = "carries a change from edit to pushed branch, through a merge and a rebase with conflicts"
    live(long(matrix(title, repeats), name === "jj alone"), function* () {
      const box = yield* make
      yield* commitFiles(box, backend, { a: "a\n", b: "b\n", c: "c\n" })
      const remote = yield* Sandbox.remote(box)
      const { call, answer } = yield* open(box)
      const commit = (files, message) =>
        Effect.forEach(Object.entries(files), ([path, text]) => box.write(path, text)).pipe(
          Effect.zipRight(call("repo_commit", { paths: Object.keys(files), message })),
        )
      const sides = (path) =>
        Effect.map(call("repo_conflict_regions", { path }), ({ regions }) =>
          regions.map((r) => r.sides.map((s) => s.text)),
        )

      yield* call("repo_push")
      yield* call("repo_create_branch", { name: "topic", checkout: true })
      yield* box.write("c", "c topic\n")
      if (backend === "git") yield* box.git("add", "c")
      const first = yield* commit({ a: "a topic\n", b: "b topic\n" }, "Change two")
      expect(first).toMatchObject({ branch: "topic", paths: ["a", "b"] })
      expect((yield* call("repo_status")).items).toMatchObject([{ path: "c", staged: backend === "git" ? true : null }])
      expect(yield* call("repo_push")).toMatchObject({ branch: "topic", id: first.id, outcome: "created" })
      expect(yield* remote.git("show", "topic:a", "topic:c")).toBe("a topic\nc")
      yield* call("repo_commit", { paths: ["c"], message: "Change the third" })

      yield* call("repo_checkout", { reference: "main" })
      yield* commit({ a: "a main\n" }, "Change a on main")
      yield* call("repo_checkout", { reference: "topic" })
      expect(yield* call("repo_merge", { source: "main" })).toMatchObject({
        outcome: "conflicts",
        conflicts: [{ path: "a", kind: "bothModified" }],
      })
      expect(yield* call("repo_snapshot")).toMatchObject({ branch: "topic", operation: "merge", conflicted: true })
      expect(yield* sides("a")).toEqual([["a topic\n", "a main\n"]])
      expect((yield* answer("repo_continue_in_progress")).isError).toBe(true)
      yield* box.write("a", "a both\n")
      expect(yield* call("repo_resolve_conflict", { path: "a", side: "file" })).toMatchObject({ remaining: [] })
      expect(yield* call("repo_continue_in_progress")).toMatchObject({ outcome: "completed", branch: "topic" })
      yield* call("repo_push")
      expect(yield* remote.git("show", "topic:a")).toBe("a both")
      expect((yield* remote.git("log", "-1", "--format=%P", "topic")).split(" ")).toHaveLength(2)

      yield* call("repo_create_branch", { name: "later", rev: "main", checkout: true })
      yield* commit({ b: "b later\n" }, "Change b later")
      expect(yield* call("repo_rebase", { onto: "topic" })).toMatchObject({ outcome: "conflicts" })
      expect(yield* call("repo_snapshot")).toMatchObject({ branch: "later", operation: "rebase" })
      expect(yield* sides("b")).toEqual([["b topic\n", "b later\n"]])
      yield* call("repo_resolve_conflict", { path: "b", side: "theirs" })
      expect(yield* call("repo_continue_in_progress")).toMatchObject({ outcome: "completed", branch: "later" })
      yield* call("repo_push")
      expect(yield* remote.git("show", "later:a", "later:b")).toBe("a both\nb later")
      expect(yield* remote.git("rev-parse", "later^")).toBe(yield* remote.git("rev-parse", "topic"))
      expect(yield* call("repo_snapshot")).toMatchObject({ dirty: false, operation: null, ahead: 0, behind: 0 })
    })
  },
)

for (const count of [10, 50])
  live(
    long(`two servers making ${count} commits each lose none, and each holds only its own file`, count > 10),
    function* () {
      const box = yield* gitWith({ base: "" })
      const commitAll = (who) =>
        Effect.flatMap(overMcp(box, "--allow-tools", "repo_commit"), ({ call }) =>
          Effect.forEach(
            Array.from({ length: count }, (_, n) => `${who}-${n}`),
            (name) => Effect.zipRight(box.write(name, name), call("repo_commit", { paths: [name], message: name })),
            { concurrency: 5 },
          ),
        )
      yield* Effect.forEach(["x", "y"], commitAll, { concurrency: 2 })
      const commits = (yield* box.git("log", "--name-only", "--format=%x00%s")).split("\0").slice(1, -1)
      expect(commits).toHaveLength(2 * count)
      for (const [subject, ...files] of commits.map((entry) => entry.trim().split(/\n+/)))
        expect(files).toEqual([subject])
      expect(yield* box.git("fsck", "--strict", "--no-dangling")).toBe("")
      expect(yield* box.git("status", "--porcelain")).toBe("")
    },
  )

live("parallel agents share one server, each confined to a worktree of the repository", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const { call, answer } = yield* overMcp(box, "--allow-write")
  const { path } = yield* call("repo_create_worktree", { path: "../side", branch: "side" })
  yield* box.at(path).write("a", "side\n")
  expect(yield* call("repo_commit", { worktree: path, paths: ["a"], message: "Side" })).toMatchObject({
    branch: "side",
  })
  expect(yield* call("repo_snapshot")).toMatchObject({ branch: "main", dirty: false })
  expect((yield* answer("repo_show_file", { worktree: "../side", path: "a" })).text).toBe("side\n")

  yield* box.git("init", "-q", "../stranger")
  expect(yield* answer("repo_status", { worktree: "../stranger" })).toMatchObject({ isError: true })
  yield* call("repo_remove_worktree", { path })
  expect(yield* answer("repo_status", { worktree: path })).toMatchObject({ isError: true })
})
