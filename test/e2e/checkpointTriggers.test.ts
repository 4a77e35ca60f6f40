// The checkpoints that reads, the watcher and the extension take. hook.test.ts has those of `vcs hook`.
import { spawn } from "node:child_process"
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Schedule, Stream } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import * as Repo from "../../src/repo/Repo.js"
import { Sandbox } from "../../src/testing/index.js"
import { json, ok } from "../cli/support.js"
import { vcsBin } from "../support/commands.js"
import { overExtension } from "../support/extension.js"
import { commitFiles, eventually, gitWith, layouts, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"

const open = (box) => Effect.provide(Repo.make(box.dir), box.layer)

const hasJournal = (box) => existsSync(join(box.dir, ".git/vcs-journal"))

describe("a read", () => {
  const server = (box, settings) =>
    Effect.map(
      Effect.provide(makeSession({ repo: box.dir, ...settings }), box.layer),
      (session) =>
        (tool, args = {}) =>
          Effect.map(
            execute(
              session,
              catalogue.find(({ name }) => name === tool),
              args,
            ),
            ({ text }) => JSON.parse(text),
          ),
    )

  live("of the working copy takes a checkpoint in a server that may undo, unless the lock is held", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const call = yield* server(box, { allowTools: ["repo_undo"] })
    for (const tool of ["repo_status", "repo_snapshot", "repo_diff", "repo_diff_stat", "repo_hunks"]) {
      yield* box.write("a", tool)
      yield* call(tool)
    }
    yield* box.git("reset", "--hard")
    const { items } = yield* call("repo_op_log")
    expect(items).toHaveLength(5)
    yield* call("repo_undo", { operation: items[0].id })
    expect(yield* box.read("a")).toBe("repo_hunks")

    yield* box.write(".git/vcs-toolkit-lock/1-1-elsewhere-1.held", "")
    yield* box.write("a", "unrecorded")
    expect((yield* call("repo_op_log")).items).toHaveLength(6)
  })

  live("writes nothing where nothing can be undone, or when it looks only at commits", function* () {
    const box = yield* gitWith({ a: "a\n" })
    for (const settings of [{}, { allowTools: ["repo_commit"] }]) yield* (yield* server(box, settings))("repo_status")
    yield* (yield* server(box, { allowWrite: true }))("repo_diff", { from: "HEAD", to: "HEAD" })
    for (const line of ["status", "diff", "op-log"]) yield* ok(box, line)
    expect(hasJournal(box)).toBe(false)
  })

  live("on the command line takes one only as op-log, once there has been one", function* () {
    const box = yield* gitWith({ a: "a\n" })
    yield* (yield* open(box)).checkpoint()
    yield* box.write("a", "edited\n")
    yield* ok(box, "status")
    yield* box.write("b", "new\n")
    expect((yield* json(box, "op-log")).items).toMatchObject([{ outside: true, paths: ["a", "b"] }])
  })
})

for (const { name, backend, make } of layouts) {
  const title = `vcs watch --checkpoint saves an ignored file on ${name}`
  live(backend === "git" ? title : long(title), function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { ".gitignore": ".env\n" })
    yield* (yield* open(box)).checkpoint()
    yield* box.write(".env", "first\n")
    const child = yield* Effect.acquireRelease(
      Effect.sync(() => spawn(process.execPath, [vcsBin, "watch", "--checkpoint"], { cwd: box.dir, env: box.env })),
      (child) => Effect.async((resume) => void child.on("close", () => resume(Effect.void)).kill()),
    )
    let said = ""
    child.stderr.on("data", (bytes) => {
      said += bytes
    })
    // `vcs op-log` would take a checkpoint itself.
    const repo = yield* open(box)
    const recorded = (count) =>
      Stream.runCount(Stream.filter(repo.opLog, ({ paths }) => paths.includes(".env"))).pipe(
        Effect.repeat({ until: (found) => found === count, schedule: Schedule.spaced("50 millis") }),
        Effect.timeout("30 seconds"),
      )
    yield* recorded(1)
    yield* box.write(".env", "first\nsecond\n")
    yield* recorded(2)
    rmSync(join(box.dir, ".env"))
    yield* eventually(() => said.endsWith("\n"))
    yield* ok(box, /^note: Work was lost: ".env"; (undo \w+) gets it back.\n$/.exec(said)[1])
    expect(yield* box.read(".env")).toBe("first\nsecond\n")
  })
}

describe("the extension", () => {
  const ls = { toolName: "bash", input: { command: "ls" }, content: [{ type: "text", text: "a" }] }

  live("saves before the user's own command, and tells of its loss with the next result of the model's", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const { emit, call } = yield* overExtension(box)
    yield* box.write("a", "edited\n")
    expect(yield* emit("user_bash", { command: "git checkout ." })).toBeUndefined()
    yield* box.git("checkout", ".")
    expect(yield* emit("tool_call", ls)).toBeUndefined()
    expect(yield* emit("tool_result", { ...ls, parentToolCallId: "script" })).toBeUndefined()
    const { content, structuredContent } = yield* emit("tool_result", { ...ls, structuredContent: 1 })
    expect(yield* emit("tool_result", ls)).toBeUndefined()
    expect([content[0], structuredContent]).toEqual([ls.content[0], 1])
    const { undone } = yield* call("repo_undo", {
      operation: /repo_undo with operation "(\w+)"/.exec(content[1].text)[1],
    })
    expect(undone.description).toContain("! git checkout .")
    expect(yield* box.read("a")).toBe("edited\n")
  })

  live("lets a call through outside a repository, and in a damaged one", function* () {
    const box = yield* Sandbox.empty()
    const { emit } = yield* overExtension(box)
    for (const prepare of [Effect.void, box.write(".git", "damaged")]) {
      yield* prepare
      expect([yield* emit("tool_call", ls), yield* emit("tool_result", ls)]).toEqual([undefined, undefined])
    }
  })
})
