// The built `vcs` and `vcs-mcp`, as users run them.
import { spawn } from "node:child_process"
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { Effect } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { vcs as vcsInProcess } from "../cli/support.js"
import { projectRoot } from "./tools.js"

export const vcsBin = join(projectRoot, "dist/bin/vcs.js")
export const serverBin = join(projectRoot, "dist/bin/vcs-mcp.js")

/** Runs a program to its end. `where` is a sandbox, or any `{ dir, env }`. */
export const finish = (where, program, args, stdin = "") =>
  Effect.async((resume) => {
    const child = spawn(program, args, { cwd: where.dir, env: where.env })
    const out = []
    let stderr = ""
    child.stdout.on("data", (bytes) => out.push(bytes))
    child.stderr.on("data", (bytes) => {
      stderr += bytes
    })
    child.stdin.on("error", () => {}).end(stdin)
    child.on("close", (code) => {
      const bytes = Buffer.concat(out)
      resume(Effect.succeed({ code, bytes, stdout: bytes.toString(), stderr }))
    })
    return Effect.sync(() => child.kill())
  })

export const vcs = (where, ...args) => finish(where, process.execPath, [vcsBin, ...args])

/** The command line that means the same as a tool call. */
export const commandLine = (tool, args = {}) => [
  ...catalogue.find(({ name }) => name === tool).command[0].split(" "),
  ...Object.entries(args).flatMap(([name, value]) =>
    [value].flat().flatMap((item) => {
      const flag = `--${name.replaceAll("_", "-")}`
      if (typeof item === "boolean") return item ? [flag] : []
      return [flag, typeof item === "object" ? JSON.stringify(item) : String(item)]
    }),
  ),
]

export const withJson = (answer) => (tool, args, options) =>
  Effect.flatMap(answer(tool, args, options), ({ text, isError }) =>
    isError ? Effect.dieMessage(`${tool} failed: ${text}`) : Effect.succeed(JSON.parse(text)),
  )

const over =
  (vcs) =>
  (where, ...flags) => {
    const answer = (tool, args) =>
      Effect.map(vcs(where, ...commandLine(tool, args), "--json", ...flags), ({ code, stdout, stderr }) =>
        code > 0 && code < 9
          ? { text: stderr.replace(/^vcs: |\n$/g, ""), isError: true }
          : { text: /^\{.*\}\n$/.test(stdout) ? stdout.trimEnd() : stdout, isError: false },
      )
    return Effect.succeed({ answer, call: withJson(answer) })
  }

/** Calls tools through `vcs --json`. `answer` gives `{ text, isError }`, and `call` the parsed success. */
export const overCli = over(vcs)

/** The same in this process, for a sandbox, where the built command is not the subject. */
export const overCliInProcess = over(vcsInProcess)

/** The same through the SDK's own client, over stdio, for the life of the scope. */
export const overMcp = (where, ...flags) =>
  Effect.gen(function* () {
    const client = new Client({ name: "test", version: "0" })
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [serverBin, ...flags],
      cwd: where.dir,
      env: where.env,
      stderr: "pipe",
    })
    const log = []
    transport.stderr.on("data", (bytes) => log.push(bytes.toString()))
    yield* Effect.acquireRelease(
      Effect.promise(() => client.connect(transport)),
      () => Effect.promise(() => client.close()),
    )
    const answer = (name, args = {}, options = {}) =>
      Effect.promise(async (signal) => {
        const { content, isError = false } = await client.callTool({ name, arguments: args }, undefined, {
          signal,
          timeout: 110_000,
          ...options,
        })
        return { text: content[0].text, isError }
      })
    const tools = Effect.promise(async () => (await client.listTools()).tools)
    return { client, pid: transport.pid, stderr: () => log.join(""), tools, answer, call: withJson(answer) }
  })
