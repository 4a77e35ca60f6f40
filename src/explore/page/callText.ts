// A tool call as text: read as agents' transcripts write it, and written as a command line.

import { join } from "shlex"
import type { Call, Tool } from "../protocol.js"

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

const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value))

const flagsOf = (name: string, value: unknown): ReadonlyArray<string> =>
  [value].flat().flatMap((item) => {
    const flag = `--${name.replaceAll("_", "-")}`
    if (item === true) return [flag]
    if (item === false || item === null || item === undefined) return []
    return textOf(item).startsWith("-") ? [`${flag}=${textOf(item)}`] : [flag, textOf(item)]
  })

/** The `vcs` command, for a POSIX shell at the repository's root, that means the same as a call. */
export const commandLine = ({ command: [words = "", first], parameters }: Tool, call: Call): string => {
  // A number or an id reads better by position. A path there could be taken for a revision.
  const shape = parameters.find(({ name }) => name === first)?.shape
  const isWord = shape?.type === "integer" || (shape?.type === "string" && ["word", "revision"].includes(shape.role))
  const entries = Object.entries(call.arguments)
  const leading = entries.filter(([name, value]) => isWord && name === first && /^\w[\w.]*$/.test(textOf(value ?? "")))
  const flags = entries.filter((entry) => !leading.includes(entry)).flatMap(([name, value]) => flagsOf(name, value))
  return join(["vcs", ...words.split(" "), ...leading.map(([, value]) => textOf(value)), ...flags])
}
