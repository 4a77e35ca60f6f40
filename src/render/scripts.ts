// The forms that scripts parse, which are git's own: no columns, no colours, and no name that could pass for two.
import { posix } from "node:path"
import * as Schema from "effect/Schema"
import { quote } from "../diff/header.js"
import { type ChangedFile, FileDiff, FileStat, StatOrName, statusLetters } from "../diff/model.js"
import type { Operation } from "../operations/Operation.js"
import { CurrentBranch } from "../operations/repo/branches.js"
import { LogItem } from "../operations/repo/commitItems.js"
import { ScoredFile } from "../operations/repo/diff.js"
import { MergeBase } from "../operations/repo/log.js"
import { Parsed } from "../operations/repo/revisions.js"
import { CodedEntry } from "../operations/repo/status.js"
import * as Model from "../repo/model.js"
import type { Renderer } from "./render.js"
import { harmless } from "./text.js"

/** What a command line asked for, and where its output goes. */
export interface Request {
  readonly flags: Readonly<Record<string, unknown>>
  readonly isPiped: boolean
  /** The directory below the root that paths are shown from. */
  readonly from: string
}

/** A path as git shows it: quoted if it holds a quote or a control character, and under `-z` as it is. */
const nameOf = (path: string, { flags, from }: Request): string => {
  const relative = from === "" ? path : posix.relative(`/${from}`, `/${path}`)
  return flags.z ? relative : quote(relative)
}

const record = (fields: ReadonlyArray<string>, { flags }: Request): string =>
  flags.z ? `${fields.join("\0")}\0` : `${fields.join("\t")}\n`

const namesOf = ({ path, oldPath }: Pick<ChangedFile, "path" | "oldPath">): ReadonlyArray<string> =>
  oldPath === null ? [path] : [oldPath, path]

const nameStatus = (file: typeof ScoredFile.Type, request: Request): string => {
  const score = file.similarity === undefined ? "" : String(file.similarity).padStart(3, "0")
  return record([statusLetters[file.kind] + score, ...namesOf(file).map((path) => nameOf(path, request))], request)
}

/** `src/{old => new}/a.ts`. */
const renameOf = (from: string, to: string): string => {
  if (quote(from) !== from || quote(to) !== to) return `${quote(from)} => ${quote(to)}`
  const [before, after] = [from.split("/"), to.split("/")]
  const most = Math.min(before.length, after.length) - 1
  let [head, tail] = [0, 0]
  while (head < most && before[head] === after[head]) head++
  // The slash after the shared directories may also start the shared end.
  while (head + tail < most + Math.min(head, 1) && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  const middle = (parts: ReadonlyArray<string>) => parts.slice(head, parts.length - tail).join("/")
  const change = `${middle(before)} => ${middle(after)}`
  return head + tail === 0
    ? change
    : [...after.slice(0, head), `{${change}}`, ...after.slice(after.length - tail)].join("/")
}

const numstat = ({ path, oldPath, additions, deletions }: FileStat, { flags }: Request): string => {
  const counts = `${additions ?? "-"}\t${deletions ?? "-"}\t`
  if (flags.z) return `${counts}${oldPath === null ? "" : `\0${oldPath}\0`}${path}\0`
  return `${counts}${oldPath === null ? quote(path) : renameOf(oldPath, path)}\n`
}

const porcelain = (entry: typeof CodedEntry.Type, request: Request): string => {
  const names = namesOf(entry).map((path) => nameOf(path, request))
  if (request.flags.z) return `${entry.code} ${record(names.reverse(), request)}`
  return `${entry.code} ${names.map((name) => (/^[^"]* /.test(name) ? `"${name}"` : name)).join(" -> ")}\n`
}

const Located = Schema.Union(Schema.String, Schema.Struct({ path: Schema.String }))

/** Each path once. */
const pathList = (request: Request) => {
  const seen = new Set<string>()
  const { like_git, rev } = request.flags
  return (item: typeof Located.Type): string => {
    const path = typeof item === "string" ? item : item.path
    if (seen.has(path)) return ""
    seen.add(path)
    const prefix = like_git && typeof rev === "string" && typeof item !== "string" ? `${rev}:` : ""
    return record([prefix + nameOf(path, request)], request)
  }
}

const match = ({ path, line, text }: Model.Match, request: Request): string =>
  `${nameOf(path, request)}\0${line}\0${harmless(text)}\n`

/** The renderer of git's form for what a line asks, or undefined if it is to be shown as usual. */
export const scriptRenderer = (operation: Operation, usual: Renderer, request: Request): Renderer | undefined => {
  const { flags, isPiped } = request
  const is = (schema: Schema.Schema.AnyNoContext) => operation.output.schema === schema
  const form = <A, I>(schema: Schema.Schema<A, I>, text: (item: A, request: Request) => string): Renderer => {
    const isItem = Schema.is(schema)
    const value = (item: unknown) => (isItem(item) ? text(item, request) : "")
    const items = (all: ReadonlyArray<unknown>) => all.map(value).join("")
    return { streams: true, verbatim: "utf8", items, value, header: () => "", footer: () => "" }
  }

  if (flags.quiet && is(StatOrName)) return form(Schema.Unknown, () => "")
  if (flags.paths_only) return form(Located, pathList(request))
  if (flags.name_status) return form(ScoredFile, nameStatus)
  if (flags.numstat) return form(FileStat, numstat)
  if (is(Model.StatusEntry) && (flags.porcelain || flags.short || flags.z)) return form(CodedEntry, porcelain)
  if (flags.z) return is(Model.Match) ? form(Model.Match, match) : form(Located, pathList(request))
  if (!isPiped) return undefined

  if (is(FileDiff)) {
    const verbatim = flags.encoding === "latin1" ? "latin1" : "utf8"
    return { ...form(FileDiff, ({ patch }) => patch.replace(/(?<=[^\n])$/, "\n")), header: usual.header, verbatim }
  }
  if (is(CurrentBranch)) return form(CurrentBranch, ({ branch }) => (branch === null ? "" : `${branch}\n`))
  if (is(Parsed)) return form(Parsed, ({ values }) => values.map((value) => `${value}\n`).join(""))
  if (is(MergeBase)) {
    const base = form(MergeBase, ({ id }) => (id === null ? "" : `${id}\n`))
    return { ...base, verdict: (value) => (base.value(value) === "" ? "noMatch" : undefined) }
  }
  if (is(LogItem) && (flags.files || flags.name_only)) {
    const row = (file: ChangedFile) => (flags.name_only ? `${quote(file.path)}\n` : nameStatus(file, request))
    return form(LogItem, ({ files = [], ...commit }) => `${usual.items([commit])}\n${files.map(row).join("")}`)
  }
  if (!flags.like_git) return undefined

  if (is(Schema.String)) return form(Schema.String, pathList(request))
  if (is(Model.Branch)) return form(Model.Branch, ({ name, current }) => `${current ? "*" : " "} ${name}\n`)
  if (is(Model.Tag)) return form(Model.Tag, ({ name }) => `${name}\n`)
  if (is(Model.Remote)) {
    return form(Model.Remote, ({ name, url }) => harmless(flags.verbose ? `${name}\t${url} (fetch)\n` : `${name}\n`))
  }
  return undefined
}
