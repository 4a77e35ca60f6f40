// The arguments that narrow a log.
import * as Effect from "effect/Effect"
import { wholeNumber } from "../../process/arguments.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { type FilesOptions, filePath, lineOfText, type PatternSyntax, syntaxFlags } from "../arguments.js"
import { flag } from "../command.js"

/** git's own expressions. A commit must match one of each list that is given. */
export interface LogPatterns {
  /** For `Name <email>`. */
  readonly authors?: ReadonlyArray<string> | undefined
  readonly committers?: ReadonlyArray<string> | undefined
  /** For a line of the message. */
  readonly messages?: ReadonlyArray<string> | undefined
  /** The message must match all of `messages`. */
  readonly allMessages?: boolean | undefined
  /** How those lists are read. Default: `configured`. */
  readonly syntax?: PatternSyntax | undefined
  /** An extended expression for a line that the commit adds or removes. */
  readonly changedLine?: string | undefined
  /** Holds for `content` too. */
  readonly ignoreCase?: boolean | undefined
}

/** Picks commits by their author, message and date. */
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
  /** The same in git's spellings, such as `10,+5`, `/start/,/end/` or `:function`. With several paths, one for each. */
  readonly lines?: ReadonlyArray<string> | undefined
  readonly patterns?: LogPatterns | undefined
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
    : Effect.as(lineOfText(label, text), ["--extended-regexp", `${name}=${anyCase(text)}`])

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
      // `--since` stops at the first older commit, though a wrong clock may have dated only that one.
      dateFilter("--since-as-filter", since),
      dateFilter("--until", until),
    ]),
    (args) => args.flat(),
  )

/** The arguments for the expressions about a commit's header. git reads all of one command in one syntax. */
export const patternArgs = (patterns: LogPatterns = {}): Args =>
  Effect.gen(function* () {
    const { authors, committers, messages, syntax = "configured" } = patterns
    const each = (name: string, texts: ReadonlyArray<string> = []) =>
      Effect.forEach(texts, (text) => Effect.as(lineOfText("pattern", text), `--${name}=${text}`))
    const lists = yield* Effect.all([each("author", authors), each("committer", committers), each("grep", messages)])
    if (lists.flat().length === 0) return []
    return [
      ...lists.flat(),
      ...syntaxFlags[syntax],
      ...flag("--all-match", patterns.allMessages),
      ...flag("--regexp-ignore-case", patterns.ignoreCase),
    ]
  })

/** Whether the log is that of some lines. */
export const hasLines = ({ startLine, endLine, lines = [] }: ChangeFilters): boolean =>
  (startLine ?? endLine) !== undefined || lines.length > 0

/** Whether commits are picked by the text that they change. */
export const readsContent = ({ content, patterns }: ChangeFilters): boolean =>
  (content ?? patterns?.changedLine) !== undefined

/** The ranges as `-L` takes them: those of `lines`, and the one from `startLine` to `endLine`. */
export const lineRanges = ({ startLine, endLine, lines = [] }: ChangeFilters): Args =>
  Effect.gen(function* () {
    const spelled = yield* Effect.forEach(lines, (range) => lineOfText("range of lines", range))
    if ((startLine ?? endLine) === undefined) return spelled
    const start = yield* wholeNumber("start line", startLine ?? 1, 1)
    return [
      ...spelled,
      `${start},${endLine === undefined ? "" : yield* wholeNumber("end line", endLine, startLine ?? 1)}`,
    ]
  })

export const changeArgs = (filters: ChangeFilters & { readonly files?: boolean | undefined }): Args =>
  Effect.gen(function* () {
    const { paths = [], globs = [], content, follow, files, patterns = {} } = filters
    const ranges = yield* lineRanges(filters)
    const lines = ranges.length > 0
    const picks = readsContent(filters)
    const [path = ""] = paths
    if (
      (follow === true || lines) &&
      (![1, ...(lines ? [ranges.length] : [])].includes(paths.length) || globs.length > 0)
    ) {
      const problem = `must be one file, without globs, to follow ${lines ? "its lines" : "its renames"}`
      return yield* new ArgumentRefused({ label: "path", value: paths.join(" "), problem })
    }
    if (lines && (picks || files === true)) {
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
    const renames = ["--root", "--no-ext-diff", "--no-textconv"]
    if (lines) {
      const followed = yield* Effect.forEach(ranges, (range, at) =>
        Effect.map(filePath(paths[at] ?? path), (file) => `-L${range}:${file}`),
      )
      return ["--no-follow", ...renames, "--no-patch", ...followed]
    }
    const { changedLine, ignoreCase } = patterns
    if (changedLine !== undefined && content !== undefined) {
      return yield* new ArgumentRefused({
        label: "pattern",
        value: changedLine,
        problem: "cannot be given with `content`",
      })
    }
    return [
      follow === true ? "--follow" : "--no-follow",
      ...(follow === true || picks || files === true ? renames : []),
      ...(changedLine === undefined ? [] : [`-G${yield* lineOfText("pattern", changedLine)}`]),
      ...flag("--regexp-ignore-case", picks && ignoreCase),
      ...flag(`-S${content}`, content !== undefined),
      ...flag("--name-status", files),
      // With a diff, a merge would match whatever its other side did.
      ...flag("--diff-merges=first-parent", files === true && follow !== true && !picks),
    ]
  })
