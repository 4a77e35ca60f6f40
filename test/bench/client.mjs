// The least MCP client, so that the time is the server's and each answer's bytes can be counted.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { home, peersDir, project } from "./setup.mjs"

export const connect = async (args, cwd, env = {}) => {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["pipe", "pipe", "ignore"],
  })
  const closed = once(child, "close")
  const awaited = new Map()
  createInterface({ input: child.stdout })
    .on("line", (line) => {
      const message = JSON.parse(line)
      awaited.get(message.id)?.({ message, line })
      awaited.delete(message.id)
    })
    .on("close", () => {
      for (const resolve of awaited.values()) resolve({})
    })
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  let id = 0
  const ask = async (method, params) => {
    send({ id: ++id, method, params })
    const { message, line } = await new Promise((resolve) => awaited.set(id, resolve))
    assert(message !== undefined, `${args[0]} ended before it answered ${method}`)
    assert(message.result !== undefined && message.result.isError !== true, line.slice(0, 500))
    return { ...message.result, bytes: Buffer.byteLength(line) }
  }
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "0" },
  })
  send({ method: "notifications/initialized" })
  return {
    list: () => ask("tools/list", {}),
    call: async (name, input = {}) => {
      const { content, bytes } = await ask("tools/call", { name, arguments: input })
      return { text: content[0].text, bytes }
    },
    /** The most that the server has had resident, on Linux. */
    peakBytes: () => 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]),
    close: () => {
      child.stdin.end()
      const impatience = setTimeout(() => child.kill("SIGKILL"), 300)
      return closed.finally(() => clearTimeout(impatience))
    },
  }
}

/** `vcs-mcp` with its defaults, and so hardened. */
export const ourServer = (dir, ...flags) => connect([project("dist/bin/vcs-mcp.js"), ...flags], dir)

// Its telemetry is off while OTEL_ENABLED is unset. Any value turns it on, "false" too.
export const peerServer = (dir) =>
  connect([join(peersDir, "node_modules/@cyanheads/git-mcp-server/dist/index.js")], dir, {
    MCP_TRANSPORT_TYPE: "stdio",
    MCP_LOG_LEVEL: "error",
    LOGS_DIR: join(home, "logs"),
  })
