// A day of shaping history, with nothing but the built server and an editor.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { overMcp } from "../support/commands.js"
import { commitFiles, layouts, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"
import { sh } from "../support/situations.js"

const text = (changes = {}) => Array.from({ length: 12 }, (_, i) => `${changes[i + 1] ?? i + 1}\n`).join("")

describe.each(layouts)("on $name", ({ name, make, backend }) => {
  live(
    long("a day's work needs no shell", name === "jj alone"),
    function* () {
      const box = yield* make
      yield* commitFiles(box, backend, { a: text(), b: text(), ".gitignore": "" })
      const remote = yield* Sandbox.remote(box)
      const { call, answer } = yield* overMcp(box, "--allow-write")
      const pushed = (rev) => Effect.map(remote.git("log", "--format=%s", rev), (log) => log.split("\n"))
      const commit = (message, files) =>
        Effect.zipRight(
          Effect.forEach(Object.entries(files), ([path, content]) => box.write(path, content)),
          call("repo_commit", { paths: Object.keys(files), message }),
        )
      yield* call("repo_push")
      yield* call("repo_create_branch", { name: "release" })
      yield* call("repo_create_branch", { name: "topic", checkout: true })

      // Three changes in two files become three commits, without the debugging line.
      yield* box.write("a", text({ 2: "two", 10: "ten\ndebug" }))
      yield* box.write("b", text({ 5: "five" }))
      const [two, ten, five] = (yield* call("repo_hunks")).items.map(({ id }) => id)
      for (const [message, hunk] of Object.entries({ Tow: two, Ten: `${ten}:1-2`, Five: five })) {
        yield* call("repo_commit", { hunks: [hunk], message })
      }
      yield* call("repo_amend", { rev: "HEAD~2", message: "Two" })
      yield* call("repo_push")
      expect(yield* pushed("topic")).toEqual(["Five", "Ten", "Two", "base"])
      expect(`${yield* remote.git("show", "topic:a")}\n`).toBe(text({ 2: "two", 10: "ten" }))
      yield* call("repo_restore", { paths: ["a"] })

      // Review fixes, and a rebase through a colleague's conflicting commit.
      yield* box.write("a", text({ 2: "Two", 10: "Ten" }))
      expect((yield* call("repo_absorb")).absorbed.map(({ subject }) => subject).sort()).toEqual(["Ten", "Two"])
      yield* sh(
        box,
        `git clone -q ${remote.dir} ../peer; cd ../peer; sed -i s/^2/deux/ a; git commit -qam Deux; git push -q`,
      )
      yield* call("repo_fetch")
      expect(yield* call("repo_rebase", { onto: "origin/main" })).toMatchObject({ conflicts: [{ path: "a" }] })
      yield* call("repo_resolve_conflict", { path: "a", side: "theirs" })
      expect((yield* call("repo_continue_in_progress")).outcome).toBe("completed")
      expect(yield* answer("repo_push")).toEqual({ isError: true, text: expect.stringContaining("force-push it") })
      expect((yield* call("repo_force_push")).outcome).toBe("forced")
      expect(yield* pushed("topic")).toEqual(["Five", "Ten", "Two", "Deux", "base"])

      // Half-done work waits while a fix is released.
      yield* Effect.all([box.write("b", text({ 5: "five", 6: "half" })), box.write("notes", "half\n")])
      yield* call("repo_stash")
      yield* call("repo_checkout", { reference: "release" })
      yield* call("repo_cherry_pick", { revs: ["topic"] })
      yield* call("repo_tag_create", { name: "v1" })
      yield* call("repo_tag_push", { names: ["v1"], branch: "release" })
      expect([yield* pushed("v1"), yield* pushed("release")]).toEqual(Array(2).fill(["Five", "base"]))
      yield* call("repo_checkout", { reference: "topic" })
      expect((yield* call("repo_unstash")).paths).toEqual(["b", "notes"])

      // A commit on the wrong branch moves to its own.
      yield* commit("Other", { other: "other\n" })
      yield* call("repo_create_branch", { name: "other" })
      yield* call("repo_move_branch", { name: "topic", rev: "HEAD~1" })

      // A secret leaves the unpushed history, and a pushed commit is reverted.
      yield* commit("Configure", { config: "config\n", ".env": "secret\n" })
      yield* commit("Ignore", { ".gitignore": ".env\n" })
      yield* call("repo_amend", { rev: "HEAD~1", untrack: [".env"] })
      yield* call("repo_revert", { rev: "origin/topic~1" })

      // A mistake is undone.
      yield* call("repo_restore", { paths: ["b", "notes"] })
      yield* call("repo_undo")
      yield* call("repo_push")
      yield* call("repo_push", { branch: "other" })
      expect((yield* pushed("topic")).slice(0, 4)).toEqual(['Revert "Ten"', "Ignore", "Configure", "Five"])
      expect((yield* pushed("other")).slice(0, 2)).toEqual(["Other", "Five"])
      expect(yield* remote.git("log", "--all", "--", ".env")).toBe("")
      expect(yield* Effect.forEach(["a", "b", "notes", ".env"], (path) => box.read(path))).toEqual([
        text({ 2: "Two" }),
        text({ 5: "five", 6: "half" }),
        "half\n",
        "secret\n",
      ])
    },
    300_000,
  )
})
