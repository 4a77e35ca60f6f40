// A branch with uncommitted edits goes through two conflicting commits.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { overCli, overMcp } from "../support/commands.js"
import { commitFiles, layouts, live } from "../support/layouts.js"
import { long, matrix } from "../support/matrix.js"

const text = (changes = {}) => Array.from({ length: 12 }, (_, i) => `${changes[i + 1] ?? i + 1}\r\n`).join("")

describe.each(layouts)("on $name", ({ name, make, backend }) => {
  for (const [surface, over] of Object.entries({ MCP: (box) => overMcp(box, "--allow-write"), vcs: overCli })) {
    const title = `a dirty branch is rebased through two stops, over ${surface}`
    live(name === "git" && surface === "MCP" ? matrix(title) : long(title), function* () {
      const box = yield* make
      yield* commitFiles(box, backend, { a: text(), b: text(), kept: "kept\n" })
      const { call } = yield* over(box)
      const commit = (message, files) =>
        Effect.zipRight(
          Effect.forEach(Object.entries(files), ([path, content]) => box.write(path, content)),
          call("repo_commit", { paths: Object.keys(files), message }),
        )
      yield* call("repo_create_branch", { name: "topic" })
      yield* commit("Main", { a: text({ 1: "main one", 12: "main twelve" }), b: text({ 6: "main" }) })
      yield* call("repo_checkout", { reference: "topic" })
      yield* commit("First", { a: text({ 1: "one", 12: "twelve" }) })
      yield* commit("Second", { b: text({ 6: "six" }) })
      yield* Effect.all([box.write("kept", "edit\n"), box.write("new", "new\n")])

      expect((yield* call("repo_snapshot", { full: true })).commits).toMatchObject([
        { subject: "Second" },
        { subject: "First" },
      ])
      expect((yield* call("repo_rebase", { onto: "main" })).stop).toMatchObject({
        theirs: 'your commit "First"',
        files: [{ path: "a", regions: [{ region: 0 }, { region: 1 }] }],
        next: expect.stringContaining("repo_continue_in_progress"),
      })
      const steps = [
        { tool: "repo_resolve_conflict", arguments: { paths: ["a"], region: 0, side: "both" } },
        { tool: "repo_resolve_conflict", arguments: { path: "a", region: 1, text: "x\ny" } },
        { tool: "repo_continue_in_progress", arguments: {} },
      ]
      const batch = surface === "MCP" ? [call("repo_batch", { steps })] : steps.map((it) => call(it.tool, it.arguments))
      expect(JSON.stringify((yield* Effect.all(batch)).at(-1))).toContain('your commit \\"Second\\"')
      yield* box.write("b", text({ 6: "merged" }))
      expect(yield* call("repo_continue_in_progress")).toMatchObject({
        outcome: "completed",
        notices: ["Your uncommitted edits are back in the working copy."],
      })
      const files = yield* Effect.forEach(["a", "b", "kept", "new"], (path) => box.read(path))
      expect(files).toEqual([text({ 1: "main one\r\none", 12: "x\r\ny" }), text({ 6: "merged" }), "edit\n", "new\n"])
      expect((yield* call("repo_status")).items.map(({ path }) => path)).toEqual(["kept", "new"])
    })
  }

  live((name === "git" ? matrix : long)("a conflicting stash is named by its id"), function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "base\n", b: "base\n" })
    const { call } = yield* overMcp(box, "--allow-write")
    const edit = (path, content) => box.write(path, `${content}\n`)
    yield* call("repo_create_branch", { name: "topic" })
    const { id } = yield* Effect.zipRight(edit("a", "older"), call("repo_stash"))
    yield* Effect.zipRight(edit("b", "newer"), call("repo_stash"))
    yield* Effect.zipRight(edit("a", "main"), call("repo_commit", { paths: ["a"], message: "Main" }))
    expect((yield* call("repo_unstash", { id: "1" })).stop.next).toContain(`the id ${id.slice(0, 12)}.`)
    yield* call("repo_resolve_conflict", { paths: ["a"], side: "ours" })

    yield* Effect.zipRight(call("repo_checkout", { reference: "topic" }), edit("a", "draft"))
    const { stash, stop } = yield* call("repo_rebase", { onto: "main" })
    expect((yield* call("repo_stashes")).items[0]).toMatchObject({
      id: stash,
      message: expect.stringContaining("rebase"),
    })
    expect(stop.next).toContain(`the id ${stash.slice(0, 12)}.`)
  })
})
