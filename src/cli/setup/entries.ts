// What setup puts in a host's files, each piece with the way to find it, add it and take it out.
import { join } from "node:path"
import * as Predicate from "effect/Predicate"
import { type Format, type Path, valueAt } from "./format.js"
import { type HostName, hookCommand, hooksOf, hosts, type Places } from "./hosts.js"
import { jsonc } from "./jsonc.js"
import { toml } from "./toml.js"

/** An entry as a file has it. */
export interface Found {
  readonly path: Path
  readonly value: unknown
}

export interface Entry {
  /** Names it in the record. Hosts that share an entry give it the same id. */
  readonly id: string
  readonly part: "server" | "hooks" | "skill" | "version"
  readonly file: string
  readonly format: Format
  readonly path: Path
  readonly value: unknown
  /** What the user is told of it. */
  readonly name: string
  readonly summary: string
  /** Looks in a parsed file. What is found is unchanged if its value is the entry's. */
  readonly find: (document: unknown) => Found | undefined
  /** What goes at `path`, if that is more than the value. */
  readonly item?: unknown
}

const wholeFile: Format = {
  parse: (text) => text.replaceAll("\r\n", "\n") || undefined,
  insert: (_, __, value) => ({ text: String(value), shape: { depth: 0 } }),
  remove: () => "",
}

const plain = (entry: Omit<Entry, "find">): Entry => ({
  ...entry,
  find: (document) => {
    const value = valueAt(document, entry.path)
    return value === undefined ? undefined : { path: entry.path, value }
  },
})

const itemsAt = (document: unknown, path: Path): ReadonlyArray<Path> => {
  const list = valueAt(document, path)
  return Array.isArray(list) ? list.map((_, index) => [...path, index]) : []
}

// A hook is known by its command alone, since a user may tune its matcher or timeout, or put others in its group.
const hookEntry = (host: HostName, file: string, event: string, item: unknown): Entry => {
  const command = hookCommand(host)
  // Such as `/opt/bin/vcs hook claude`, which a second hook would only repeat.
  const anySpelling = new RegExp(`\\bvcs\\S* +hook +${host}\\b`)
  const find = (document: unknown) => {
    const hooks = itemsAt(document, ["hooks", event]).flatMap((path) => {
      const group = itemsAt(document, [...path, "hooks"])
      return (group.length === 0 ? [path] : group).map((hook) => ({
        path: group.length > 1 ? hook : path,
        value: valueAt(document, [...hook, "command"]),
      }))
    })
    return hooks.find(({ value }) => value === command) ?? hooks.find(({ value }) => anySpelling.test(`${value}`))
  }
  const name = `hooks.${event}`
  const path = ["hooks", event, 0]
  return {
    id: `${host} ${name}`,
    part: "hooks",
    file,
    format: jsonc,
    path,
    value: command,
    name,
    summary: command,
    find,
    item,
  }
}

/** A host's entries, in the order that they are added. */
export const entriesOf = (host: HostName, places: Places, isProject: boolean, skill: string): ReadonlyArray<Entry> => {
  const { servers, version } = hosts[host]
  const server = hosts[host].server(isProject)
  const setting = (part: Entry["part"], file: string, path: Path, value: unknown, summary: string) => {
    const name = path.join(".")
    const format = file.endsWith(".toml") ? toml : jsonc
    return plain({ id: `${host} ${name}`, part, file, format, path, value, name, summary })
  }
  const commandLine = [server.command, ...server.args]
    .map((word) => (word.includes(",") ? `(${word.split(",").length} local writes)` : word))
    .join(" ")
  return [
    setting("server", places.server, [servers, "vcs"], server, commandLine),
    ...(version === undefined ? [] : [setting("version", places.hooks, ["version"], version, String(version))]),
    ...hooksOf(host).map(([event, item]) => hookEntry(host, places.hooks, event, item)),
    plain({
      id: "skill",
      part: "skill",
      file: join(places.skills, "vcs", "SKILL.md"),
      format: wholeFile,
      path: [],
      value: wholeFile.parse(skill),
      name: "the skill",
      summary: "how to use vcs from a shell",
    }),
  ]
}

/** Parses an entry's file. It throws a SyntaxError if that is malformed, or has something else where the entry goes. */
export const parseFor = ({ format, path }: Entry, text: string): unknown => {
  const document = format.parse(text)
  for (const [depth, key] of path.entries()) {
    const container = valueAt(document, path.slice(0, depth))
    const [fits, kind] = typeof key === "number" ? [Array.isArray, "a list"] : [Predicate.isRecord, "an object"]
    if (container !== undefined && !fits(container))
      throw new SyntaxError(`${depth === 0 ? "its content" : `"${path.slice(0, depth).join(".")}"`} is not ${kind}`)
  }
  return document
}
