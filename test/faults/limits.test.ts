import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { finish, overCli, overMcp, serverBin, vcsBin } from "../support/commands.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { matrix } from "../support/matrix.js"
import { issueServer, project } from "./forge.js"

const MIB = 1024 * 1024
const refused = (cause) => ({ isError: true, text: expect.stringMatching(cause) })

describe.each(layouts.slice(0, 2))(matrix("on $name"), ({ backend, make }) => {
  const edited = Effect.gen(function* () {
    const box = yield* make
    yield* Effect.zipRight(commitFiles(box, backend, { a: "a\n" }), box.write("a", "edited\n"))
    return box
  })

  live("a revision or a path has up to 4,096 characters, and a list 100,000 items", function* () {
    const { answer, call } = yield* overMcp(yield* edited)
    expect((yield* call("repo_log", { rev: `main${"~0".repeat(20)}`.padEnd(4096) })).items).toHaveLength(1)
    for (const rev of ["x".repeat(4096), `main${"^2".repeat(2046)}`, "x/".repeat(2048).slice(0, -1)]) {
      expect(yield* answer("repo_log", { rev })).toEqual(refused(/names no single commit/))
    }
    expect(yield* answer("repo_log", { rev: "x".repeat(4097) })).toEqual(refused(/"rev" .* at most 4096 characters/))
    expect((yield* call("repo_status", { paths: ["a", "x/".repeat(2047)] })).items).toMatchObject([{ path: "a" }])
    expect(yield* answer("repo_show_file", { path: "x".repeat(4097) })).toEqual(refused(/at most 4096 characters/))

    const paths = ["a", ...Array.from({ length: 99_999 }, (_, n) => `${"directory/".repeat(11)}${n}`)]
    expect((yield* call("repo_status", { paths })).items).toMatchObject([{ path: "a" }])
    expect(yield* answer("repo_status", { paths: [...paths, "b"] })).toEqual(refused(/at most 100000 items/))
  })

  live("a message has up to 1,000,000 characters", function* () {
    const box = yield* edited
    const commit = (message) => finish(box, process.execPath, [vcsBin, "commit", "a", "--message-file", "-"], message)
    const message = `Subject\n\n${"é".repeat(999_991)}`
    expect(yield* commit(`${message}é`)).toMatchObject({ code: 2, stderr: expect.stringContaining("at most 1000000") })
    expect(yield* commit(message)).toMatchObject({ code: 0, stderr: "" })
    expect((yield* box.git("log", "-1", "--format=%B", "main")).trimEnd() === message).toBe(true)
  })
})

live("the command refuses a file without end as a message", function* () {
  const box = yield* gitWith({ a: "a\n" })
  expect(yield* finish(box, process.execPath, [vcsBin, "commit", "a", "--message-file", "/dev/zero"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("at most 1000000"),
  })
})

for (const [surface, over] of Object.entries({ server: overMcp, command: overCli })) {
  live(`the ${surface} holds a forge to its limits`, function* () {
    const box = yield* gitWith({ a: "a\n" })
    const forge = yield* issueServer((number) => "x".repeat(64 * MIB - (number === 1 ? 1000 : 0)))
    const flags = over === overMcp ? ["--output-budget", "1000000"] : []
    const { answer, call } = yield* over({ ...box, env: { ...box.env, ...forge.env } }, ...flags)
    expect(yield* call("forge_issue_list", { ...project, limit: 1000 })).toMatchObject({
      shown: 1000,
      nextOffset: 1000,
    })
    expect(yield* call("forge_issue_list", { ...project, limit: 1001 })).toMatchObject({
      shown: 1000,
      nextOffset: 1000,
    })
    expect((yield* call("forge_issue_view", { ...project, number: 1 })).title).toBe("Issue 1")
    expect(yield* answer("forge_issue_view", { ...project, number: 2 })).toEqual(refused(/67108864 bytes|64 MiB/))
    const wait = (wait_seconds) => answer("forge_pr_checks", { ...project, number: 1, wait_seconds })
    expect(yield* wait(86_400)).toEqual(refused(/not found/i))
    expect(yield* wait(86_401)).toEqual(refused(/from 0 to 86400/))
  })
}

live("the server answers every line that it cannot take, and goes on", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const server = yield* Effect.acquireRelease(
    Effect.sync(() => spawn(process.execPath, [serverBin], { cwd: box.dir, env: box.env })),
    (child) => Effect.sync(() => child.kill()),
  )
  const answers = createInterface(server.stdout)[Symbol.asyncIterator]()
  const send = (line) =>
    Effect.promise(async () => {
      server.stdin.write(`${line}\n`)
      return JSON.parse((await answers.next()).value)
    })
  const ping = '"jsonrpc":"2.0","method":"ping"'
  const padded = (before, after, bytes) => before + after.padStart(bytes - before.length)

  expect(yield* send(padded(`{${ping},`, '"id":1}', 64 * MIB))).toEqual({ jsonrpc: "2.0", id: 1, result: {} })
  const tooLong = { code: -32600, message: expect.stringContaining("64 MiB") }
  expect(yield* send(padded(`{${ping},"params":{"id":9`, '},"id":2}', 64 * MIB + 1))).toMatchObject({
    id: 2,
    error: tooLong,
  })
  expect(yield* send(padded('{"id":"three",', `${ping}}`, 70 * MIB))).toMatchObject({ id: "three", error: tooLong })

  const toolCall = (params) => `{"jsonrpc":"2.0","id":4,"method":"tools/call","params":${params}}`
  for (const [line, id, code] of [
    ["{", undefined, -32700],
    ["\0\ufffd", undefined, -32700],
    ["null", undefined, -32600],
    [`[{${ping},"id":4}]`, undefined, -32600],
    ['{"id":4,"method":"ping"}', 4, -32600],
    ['{"jsonrpc":"2.0","id":4,"method":"nothing"}', 4, -32601],
    [toolCall("{}"), 4, -32602],
    [toolCall('{"name":"repo_status","arguments":7}'), 4, -32602],
  ]) {
    expect(yield* send(line), line).toEqual({ jsonrpc: "2.0", id, error: { code, message: expect.any(String) } })
  }
  const { result } = yield* send(`\r\n${toolCall('{"name":"repo_current_branch"}')}\r`)
  expect(result.content[0].text).toBe('{"branch":"main"}')
})
