// The arguments that narrow a log.
import * as Effect from "effect/Effect"
import { wholeNumber } from "../process/guards.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { type FilesOptions, filePath, lineOfText } from "./arguments.js"
import { flag } from "./command.js"

/** Picks commits by what they say of themselves. */
export interface HeaderFilters {
  /** Text in the author's name or email, in any letter case. */
  readonly author?: string | undefined
  /** Text in the message, in any letter case. */
  readonly message?: string | undefined
  /** As in git, these are about the date of committing, which a rebase renews. Both are inclusive. */
  readonly since?: Date | undefined
  readonly until?: Date | undefined
}

/** Picks commits by what they change. */
export interface ChangeFilters extends FilesOptions {
  /** Only commits that add or remove this text. */
  readonly content?: string | undefined
  /** With one path: goes on past the file's renames. */
  readonly follow?: boolean | undefined
  /** With one path: only commits that change these lines, as the newest commit numbers them. */
  readonly startLine?: number | undefined
  readonly endLine?: number | undefined
}

type Args = Effect.Effect<ReadonlyArray<string>, ArgumentRefused>

// git's own switch for letter case would apply to `content` too, and knows only ASCII in the C locale.
const anyCase = (text: string): string =>
  Array.from(text, (character) => {
    const forms = new Set([character, character.toLowerCase(), character.toUpperCase()])
    return forms.size > 1 ? `(${[...forms].join("|")})` : character.replace(/[\\^$.*+?()[{|]/, "\\$&")
  }).join("")

const textFilter = (name: string, label: string, text: string | undefined): Args =>
  text === undefined
    ? Effect.succeed([])
    : Effect.as(lineOfText(label, text), ["--extended-regexp", "--use-mailmap", `${name}=${anyCase(text)}`])

const dateFilter = (name: string, date: Date | undefined): Args => {
  if (date === undefined) return Effect.succeed([])
  return Number.isNaN(date.getTime())
    ? new ArgumentRefused({ label: "date", value: String(date), problem: "is not a date" })
    : Effect.succeed([`${name}=@${Math.max(0, Math.floor(date.getTime() / 1000))} +0000`])
}

export const headerArgs = ({ author, message, since, until }: HeaderFilters): Args =>
  Effect.map(
    Effect.all([
      textFilter("--author", "author", author),
      textFilter("--grep", "message", message),
      dateFilter("--since", since),
      dateFilter("--until", until),
    ]),
    (args) => args.flat(),
  )

/** Whether the log is that of some lines. */
export const hasLines = ({ startLine, endLine }: ChangeFilters): boolean => (startLine ?? endLine) !== undefined

export const changeArgs = (filters: ChangeFilters & { readonly files?: boolean | undefined }): Args =>
  Effect.gen(function* () {
    const { paths = [], globs = [], content, follow, files, startLine = 1, endLine } = filters
    const lines = hasLines(filters)
    const [path = ""] = paths
    if ((follow === true || lines) && (paths.length !== 1 || globs.length > 0)) {
      const problem = `must be one file, without globs, to follow ${lines ? "its lines" : "its renames"}`
      return yield* new ArgumentRefused({ label: "path", value: paths.join(" "), problem })
    }
    if (lines && (content !== undefined || files === true)) {
      const problem = "cannot have its lines followed together with `content` or `files`"
      return yield* new ArgumentRefused({ label: "path", value: path, problem })
    }
    if (content === "" || content?.includes("\0")) {
      return yield* new ArgumentRefused({
        label: "content",
        value: content,
        problem: "is empty or holds a NUL character",
      })
    }
    const renames = ["--root", "--find-renames", "-l1000", "--no-ext-diff", "--no-textconv"]
    if (lines) {
      const start = yield* wholeNumber("start line", startLine, 1)
      const end = endLine === undefined ? "" : yield* wholeNumber("end line", endLine, startLine)
      return ["--no-follow", ...renames, "--no-patch", `-L${start},${end}:${yield* filePath(path)}`]
    }
    return [
      follow === true ? "--follow" : "--no-follow",
      ...(follow === true || content !== undefined || files === true ? renames : []),
      ...flag(`-S${content}`, content !== undefined),
      ...flag("--name-status", files),
      // With a diff, a merge would match whatever its other side did.
      ...flag("--diff-merges=first-parent", files === true && follow !== true && content === undefined),
    ]
  })
