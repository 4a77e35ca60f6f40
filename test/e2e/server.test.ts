import { spawn } from "node:child_process"
import { chmodSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { finish, overMcp, serverBin, vcsBin } from "../support/commands.js"
import { eventually, gitWith, live } from "../support/layouts.js"
import { alive } from "../support/processes.js"

/** A repository whose commits hang in a hook that ignores SIGTERM. */
const hanging = Effect.gen(function* () {
  const box = yield* gitWith({ a: "a\n" })
  const pidFile = join(box.dir, "../hook.pid")
  yield* box.write(
    ".git/hooks/pre-commit",
    `#!/bin/sh\ntrap '' TERM\necho $$ >${pidFile}.new\nmv ${pidFile}.new ${pidFile}\nsleep 600\n`,
  )
  chmodSync(join(box.dir, ".git/hooks/pre-commit"), 0o755)
  yield* box.write("a", "changed\n")
  const started = Effect.map(
    eventually(() => existsSync(pidFile)),
    () => Number(readFileSync(pidFile, "utf8")),
  )
  return { box, started }
})
const commit = { paths: ["a"], message: "Hang" }
const trusted = ["--allow-write", "--trust-repo"]

describe("vcs-mcp ends a call's processes", () => {
  live("when the request is cancelled", function* () {
    const { box, started } = yield* hanging
    const { answer, call } = yield* overMcp(box, ...trusted)
    const request = yield* Effect.fork(answer("repo_commit", commit))
    const pid = yield* started
    yield* Fiber.interrupt(request)
    yield* eventually(() => !alive(pid))
    expect(yield* call("repo_create_branch", { name: "next" })).toMatchObject({ name: "next" })
    expect((yield* call("repo_status")).items).toMatchObject([{ path: "a", staged: false }])
  })

  live("at the deadline", function* () {
    const { box, started } = yield* hanging
    const { answer } = yield* overMcp(box, ...trusted, "--timeout", "4")
    expect(yield* answer("repo_commit", commit)).toEqual({
      isError: true,
      text: "repo_commit was stopped after 4 s; check whether it took effect, or raise --timeout.",
    })
    const pid = yield* started
    yield* eventually(() => !alive(pid))
  })

  live("when stdin closes", function* () {
    const { box, started } = yield* hanging
    const server = spawn(process.execPath, [vcsBin, "mcp", ...trusted], { cwd: box.dir, env: box.env })
    const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "repo_commit", arguments: commit } }
    server.stdin.write(`${JSON.stringify(request)}\n`)
    const pid = yield* started
    server.stdin.end()
    yield* eventually(() => server.exitCode !== null && !alive(pid))
    expect(server.exitCode).toBe(0)
  })
})

live("a 26 MB diff comes back within the budget, as valid JSON that says how to go on", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.write("big", Array.from({ length: 3_000_000 }, (_, n) => `${n + 1}\n`).join(""))
  yield* box.write("later", "x\n")
  yield* box.git("add", "big")
  const { answer, call } = yield* overMcp(box)
  const { text } = yield* answer("repo_diff")
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(50_000)
  const { items, ...page } = JSON.parse(text)
  expect(items).toMatchObject([{ path: "big", additions: 3_000_000 }])
  expect(items[0].patch).toMatch(/\n\[truncated: showing \d+ of 25\d{6} bytes\]$/)
  expect(page).toMatchObject({ truncated: true, nextOffset: 1, hint: expect.stringContaining("repo_show_file") })
  expect(yield* call("repo_diff", { offset: 1 })).toMatchObject({
    items: [{ path: "later" }],
    nextOffset: null,
    total: 2,
  })
})

live(
  "an unknown or disabled tool is InvalidParams; other failures are tool errors and the session goes on",
  function* () {
    const { client, answer, call } = yield* overMcp(yield* gitWith({ a: "a\n" }))
    const refusal = (name) => Effect.promise(() => client.callTool({ name, arguments: {} }).catch((error) => error))
    expect(yield* refusal("repo_nothing")).toMatchObject({ code: -32602 })
    expect(yield* refusal("repo_commit")).toMatchObject({
      code: -32602,
      message: expect.stringContaining("--allow-write"),
    })
    for (const [tool, args, cause] of [
      ["repo_log", { rev: "nowhere" }, /nowhere/],
      ["repo_log", { rev: "--output=x" }, /flag/],
      ["repo_show_file", { path: "missing" }, /missing/],
      ["repo_show_file", { path: "../home/.gitconfig" }, /outside/],
      ["repo_status", { typo: 1 }, /typo/],
      ["repo_op_log", { operation: "0000" }, /no single operation/],
      ["forge_pr_list", {}, /No remote/],
    ]) {
      expect(yield* answer(tool, args)).toEqual({ isError: true, text: expect.stringMatching(cause) })
    }
    expect(yield* call("repo_current_branch")).toEqual({ branch: "main" })
  },
)

live("outside a repository the server starts, and works once there is one", function* () {
  const box = yield* Sandbox.empty()
  const { answer, call, tools } = yield* overMcp(box)
  expect((yield* tools).map(({ name }) => name)).toContain("forge_pr_view")
  expect(yield* answer("repo_snapshot")).toMatchObject({ isError: true, text: expect.stringContaining("repository") })
  yield* box.git("init", "-q", "-b", "main")
  expect(yield* call("repo_snapshot")).toMatchObject({ branch: "main", head: null })
})

live("a name that does not exist fails start-up", function* () {
  const box = yield* Sandbox.empty()
  for (const flag of ["--allow-tools", "--toolsets"]) {
    const ended = yield* finish(box, process.execPath, [serverBin, flag, "repo_comit"])
    expect(ended).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/^vcs-mcp: .*"repo_comit".*\n$/) })
  }
})

live("progress is sent when asked for, and --log-commands writes to stderr", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* Sandbox.remote(box)
  const { answer, stderr } = yield* overMcp(box, "--allow-write", "--log-commands")
  const updates = []
  expect((yield* answer("repo_push", {}, { onprogress: (update) => updates.push(update) })).isError).toBe(false)
  expect(updates.map(({ progress }) => progress)).toEqual(updates.map((_, n) => n + 1))
  expect(updates.some(({ message }) => /objects/.test(message))).toBe(true)
  yield* eventually(() => /^git .*push .*\(exit 0, \d+ ms\)$/m.test(stderr()))
})
