// Reads a tool call as agents' transcripts write it.
import type { Call } from "../protocol.js"

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

export const parseJson = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

// Hosts put the server's name in front: mcp__vcs__repo_log, vcs.repo_log, vcs_repo_log.
const NAME = /(?:repo|forge)(?:_[a-z]+)+/

const callOf = (name: string, given: unknown): Call | undefined => {
  const tool = NAME.exec(name.split("__").at(-1) ?? "")?.[0]
  const args = typeof given === "string" ? parseJson(given || "{}") : given
  return tool !== undefined && isRecord(args) ? { name: tool, arguments: args } : undefined
}

/** The first call in a JSON value, however deep the host has wrapped it. */
const findCall = (value: unknown): Call | undefined => {
  if (isRecord(value)) {
    const name = value.name ?? value.tool ?? value.toolName
    const args = value.arguments ?? value.input ?? value.args ?? value.parameters ?? {}
    const call = typeof name === "string" ? callOf(name, args) : undefined
    if (call !== undefined) return call
  }
  if (typeof value !== "object" || value === null) return undefined
  return Object.values(value).map(findCall).find(Boolean)
}

/** `rev: "main", limit: 5` or `rev="main"`, as JSON. */
const quoteKeys = (fields: string): string =>
  fields.replace(/"(?:[^"\\]|\\.)*"|(\w+)\s*[:=]/g, (text, key) => (key === undefined ? text : `"${key}":`))

export const readCall = (pasted: string): Call | undefined => {
  const text = pasted.replace(/^[ \t]*```.*$/gm, "").trim()
  const json = parseJson(text)
  if (json !== undefined) return findCall(json)
  // A name and then its arguments: repo_log({"limit": 5}), or vcs - repo_log (MCP)(limit: 5).
  const [, name = "", rest = ""] = new RegExp(`^([^({]*${NAME.source})\\s*(?:\\(MCP\\))?(.*)$`, "s").exec(text) ?? []
  const fields = rest
    .trim()
    .replace(/^\((.*)\);?$/s, "$1")
    .replace(/^\s*\{(.*)\}\s*$/s, "$1")
  return callOf(name, `{${quoteKeys(fields)}}`)
}
