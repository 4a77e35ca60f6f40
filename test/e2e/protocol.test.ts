// The revisions of MCP, against the built server.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"
import { describe, expect } from "@effect/vitest"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { serverBin } from "../support/commands.js"
import { gitWith, live } from "../support/layouts.js"

const pinned = {
  "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  "2025-11-25": { supportedProtocolVersions: ["2025-11-25"] },
  "2024-11-05": { supportedProtocolVersions: ["2024-11-05"] },
}

describe.each(Object.keys(pinned))("the official client, pinned to %s", (revision) => {
  live("lists and calls tools, in its root, with progress and errors", function* () {
    const [outside, box] = [yield* Sandbox.empty(), yield* gitWith({ a: "a\n" })]
    yield* Sandbox.remote(box)
    const client = new Client({ name: "test", version: "0" }, { capabilities: { roots: {} }, ...pinned[revision] })
    client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(box.dir).href }] }))
    const args = [serverBin, "--allow-tools", "repo_push"]
    const transport = new StdioClientTransport({ command: process.execPath, args, cwd: outside.dir, env: box.env })
    yield* Effect.acquireRelease(
      Effect.promise(() => client.connect(transport)),
      () => Effect.promise(() => client.close()),
    )
    const call = (name, args = {}, options = {}) =>
      Effect.promise(() => client.callTool({ name, arguments: args }, options).catch((error) => error))

    expect(client.getNegotiatedProtocolVersion()).toBe(revision)
    expect(client.getInstructions()).toContain("Start with repo_snapshot")
    const { tools } = yield* Effect.promise(() => client.listTools())
    expect(tools[0]).toMatchObject({ name: "repo_info", annotations: { readOnlyHint: true } })

    expect(JSON.parse((yield* call("repo_info")).content[0].text).root).toBe(box.dir)
    expect(yield* call("repo_show_file", { path: "nothing" })).toMatchObject({ isError: true })
    expect(yield* call("repo_commit")).toMatchObject({ code: -32602, message: expect.stringContaining("is disabled") })
    const steps = []
    const pushed = yield* call("repo_push", {}, { onprogress: ({ progress }) => steps.push(progress) })
    expect(JSON.parse(pushed.content[0].text)).toMatchObject({ branch: "main" })
    expect(steps[0]).toBe(1)
  })
})

/** Sends one line at a time to a server, and gives the line that comes back. */
const talkTo = (box, ...args) =>
  Effect.gen(function* () {
    const server = yield* Effect.acquireRelease(
      Effect.sync(() => spawn(process.execPath, [serverBin, ...args], { cwd: box.dir, env: box.env })),
      (child) => Effect.sync(() => child.stdin.end()),
    )
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]()
    return (json) =>
      Effect.promise(async () => {
        server.stdin.write(`${JSON.stringify(json)}\n`)
        return JSON.parse((await lines.next()).value)
      })
  })

const request = (id, method, params = undefined) => ({ jsonrpc: "2.0", id, method, params })
const initialize = (protocolVersion) =>
  request(0, "initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "0" } })
const discover = (version) =>
  request(0, "server/discover", {
    _meta: { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} },
  })

live("a client may probe and then initialize, and is told in a sentence what is wrong", function* () {
  const [first, second] = [yield* gitWith({ a: "" }), yield* gitWith({ b: "" })]
  const send = yield* talkTo(first, "--repo", first.dir, "--repo", second.dir)
  expect((yield* send(discover("2099-01-01"))).error.code).toBe(-32022)
  expect((yield* send(discover("2026-07-28"))).result.supportedVersions).toEqual(["2026-07-28"])
  const sentence = { code: -32602, message: expect.stringMatching(/^[^{[\n]+\.$/) }
  expect((yield* send(request(1, "initialize", {}))).error).toEqual(sentence)
  expect((yield* send(initialize("2025-06-18"))).result.protocolVersion).toBe("2025-06-18")
  expect((yield* send(request(2, "tools/list", { cursor: 7 }))).error).toEqual(sentence)
  expect(yield* send([request(3, "ping")])).toEqual({
    jsonrpc: "2.0",
    error: expect.objectContaining({ code: -32600 }),
  })

  const { result } = yield* send(request(4, "tools/call", { name: "repo_info" }))
  expect(JSON.parse(result.content[0].text).repositories.map(({ root }) => root)).toEqual([first.dir, second.dir])
})

live("an open connection still refuses an unknown revision, and a cursor that it never gave", function* () {
  const send = yield* talkTo(yield* gitWith({ a: "" }))
  const list = (version, params) => request(1, "tools/list", { ...discover(version).params, ...params })
  expect((yield* send(list("2026-07-28"))).result.tools.length).toBeGreaterThan(0)
  const { supportedVersions: supported } = (yield* send(discover("2026-07-28"))).result
  expect((yield* send(list("2099-01-01"))).error).toMatchObject({
    code: -32022,
    data: { supported, requested: "2099-01-01" },
  })
  expect((yield* send(list("2026-07-28", { cursor: "next" }))).error.code).toBe(-32602)
})

live("under 2025-03-26 a batch gets one array, without what was cancelled", function* () {
  const send = yield* talkTo(yield* gitWith({ a: "" }))
  yield* send(initialize("2025-03-26"))
  const call = (id) => request(id, "tools/call", { name: "repo_current_branch" })
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 3 } }
  expect(yield* send([call(1), request(2, "ping"), 7, call(3), cancel])).toMatchObject([
    { error: { code: -32600 } },
    { id: 2, result: {} },
    { id: 1, result: { content: [{ text: '{"branch":"main"}' }] } },
  ])
  expect((yield* send([])).error.code).toBe(-32600)
  expect(yield* send(request(4, "ping"))).toEqual({ jsonrpc: "2.0", id: 4, result: {} })
})
