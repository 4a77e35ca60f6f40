import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { filePath, type RevOptions, revision, UTF8_LOCALE } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { isObjectId, records, requireParsed } from "../output.js"
import { type Person, withMailmap } from "../plumbing/mailmap.js"
import { scratchFile } from "../scratch.js"
import { lineRanges } from "./logFilters.js"

/** Consecutive lines that one commit last changed. */
export interface BlameRun {
  readonly startLine: number
  readonly id: string
  readonly author: Person
  readonly date: string
  readonly subject: string
  readonly lines: ReadonlyArray<string>
}

/** Picks a revision and a range of lines, from 1 and inclusive. */
export interface BlameOptions extends RevOptions {
  readonly startLine?: number | undefined
  readonly endLine?: number | undefined
  /** Ranges in git's spellings, such as `10,+5`, `/start/,/end/` or `:function`. */
  readonly lines?: ReadonlyArray<string> | undefined
  /** Without `rev`, reads the file on disk. Its uncommitted lines have an id of zeros. */
  readonly workingCopy?: boolean | undefined
  /** A further mailmap, for a working copy that git does not manage. */
  readonly mailmapFile?: string | undefined
  /** The whole ids of commits to look through, such as those that only reformat. Unknown ones are passed over. */
  readonly ignoreRevs?: ReadonlyArray<string> | undefined
}

/** Who last changed each line. */
export interface BlameReads {
  readonly blame: (path: string, options?: BlameOptions) => ProcessEffect<ReadonlyArray<BlameRun>>
}

type Origin = Pick<BlameRun, "id" | "author" | "date" | "subject">

const formatTimestamp = (seconds: string | undefined, zone = ""): string | null => {
  const [, sign, hours, minutes] = /^([+-])(\d{2,})(\d\d)$/.exec(zone) ?? []
  const offset = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes))
  const local = new Date((Number(seconds) + offset) * 1000)
  if (Number.isNaN(local.getTime())) return null
  return local.toISOString().slice(0, -5) + (offset === 0 ? "Z" : `${sign}${hours}:${minutes}`)
}

const parseOrigin = (id: string, rows: ReadonlyArray<string>): Origin | null => {
  const field = (key: string) => rows.find((row) => row.startsWith(`${key} `))?.slice(key.length + 1)
  const [name, mail, summary] = [field("author"), field("author-mail"), field("summary")]
  const date = formatTimestamp(field("author-time"), field("author-tz"))
  if (name === undefined || mail === undefined || summary === undefined || date === null) return null
  // git fills in an empty message with the id.
  return { id, author: { name, email: mail.slice(1, -1) }, date, subject: summary === `(${id})` ? "" : summary.trim() }
}

// Each line is a header, the commit's details the first time that it appears, and a tab before the text.
const parseBlame = (text: string): ReadonlyArray<BlameRun> | null => {
  const origins = new Map<string, Origin>()
  const runs: Array<BlameRun & { readonly lines: Array<string> }> = []
  let pending: Array<string> = []
  for (const row of records(text, "\n")) {
    if (row[0] !== "\t") {
      pending.push(row)
      continue
    }
    const header = pending[0] ?? ""
    const last = runs.at(-1)
    const [, id, line] = /^([0-9a-f]{40,64}) \d+ (\d+)/.exec(header) ?? []
    // Between two ranges there is a gap.
    if (last !== undefined && last.id === id && last.startLine + last.lines.length === Number(line)) {
      last.lines.push(row.slice(1))
    } else {
      const origin = id === undefined ? null : (origins.get(id) ?? parseOrigin(id, pending))
      if (origin === null) return null
      origins.set(origin.id, origin)
      runs.push({ startLine: Number(line), ...origin, lines: [row.slice(1)] })
    }
    pending = []
  }
  return pending.length === 0 ? runs : null
}

// `--ignore-rev` would fail on a commit that this clone lacks.
const ignoreRevsFlag = (fs: Files, ids: ReadonlyArray<string> = []) =>
  ids.length === 0
    ? Effect.succeed([])
    : Effect.map(scratchFile(fs, "revs", ids.join("\n")), (file) => [`--ignore-revs-file=${file}`])

export const blameReads = ({ git, fs }: ClientContext): BlameReads => ({
  blame: (path, options = {}) =>
    Effect.gen(function* () {
      // git finds no first line in an empty file.
      const ranges = (yield* lineRanges(options)).filter((range, _, all) => range !== "1," || all.length > 1)
      const commit = options.rev === undefined && options.workingCopy ? [] : [yield* revision(options.rev ?? "HEAD")]
      const { stdout } = yield* git.run({
        config: withMailmap(options.mailmapFile),
        env: options.lines ? UTF8_LOCALE : {},
        args: [
          "blame",
          "--porcelain",
          "--encoding=UTF-8",
          "--no-textconv",
          // `blame.ignoreRevsFile` is fatal in every repository that lacks the file, and no `-c` clears it.
          "--no-ignore-revs-file",
          ...(yield* ignoreRevsFlag(fs, options.ignoreRevs)),
          ...[...ranges.map((range) => `-L${range}`), ...commit, "--", yield* filePath(path)],
        ],
      })
      return yield* requireParsed("blame", parseBlame(stdout))
    }).pipe(Effect.scoped),
})

const MAX_IGNORE_REVS_BYTES = 10_000_000

const idsIn = (fs: Files, file: string): Effect.Effect<ReadonlyArray<string>> =>
  fs.stat(file).pipe(
    Effect.filterOrFail(({ type, size }) => type === "File" && size <= MAX_IGNORE_REVS_BYTES),
    Effect.zipRight(fs.readFileString(file)),
    Effect.map((text) => text.split("\n").map((line) => line.replace(/#.*/s, "").trim().toLowerCase())),
    Effect.map((lines) => lines.filter(isObjectId)),
    Effect.orElseSucceed(() => []),
  )

/**
 * The commits in the files that `blame.ignoreRevsFile` names. Left to git, a missing file is fatal, and its complaint
 * about a line would quote any file that a repository's config points to.
 */
export const ignoredRevs = (git: Plumbing, fs: Files, root: string): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const args = ["config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile"]
    const files = records((yield* git.run({ args, okExitCodes: "any" })).stdout)
    // An empty value resets the list.
    const inEffect = files.slice(files.lastIndexOf("") + 1)
    return (yield* Effect.forEach(inEffect, (file) => idsIn(fs, resolve(root, file)))).flat()
  })
