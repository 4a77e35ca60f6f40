// How the read commands take revisions, paths and patterns.
import * as Effect from "effect/Effect"
import { covering } from "../files/relativePaths.js"
import { fitsCommandLine, positional } from "../process/arguments.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { parseGlobs, pathspecsOf } from "./globs.js"
import { parseRange } from "./revisionSyntax.js"

/** Narrows a read to some files or directories. Paths are literal and relative to the root; none means all. */
export interface PathsOptions {
  readonly paths?: ReadonlyArray<string> | undefined
}

/** Narrows a read by paths and by patterns. A file must fit both. */
export interface FilesOptions extends PathsOptions {
  /** As in `.gitignore`, with `{a,b}`: `*.ts` matches at any depth, and `!dist` leaves files out. */
  readonly globs?: ReadonlyArray<string> | undefined
}

/** Picks a revision. Default: `HEAD`. */
export interface RevOptions {
  readonly rev?: string | undefined
}

/** Passes one revision. Given a range instead, several commands would answer another question. */
export const revision = (value: string): Effect.Effect<string, ArgumentRefused> =>
  parseRange(value).kind !== "history"
    ? new ArgumentRefused({ label: "revision", value, problem: "is a range, but one commit is needed" })
    : positional("revision", value)

/** Passes a path that follows `--` or a prefix, where a leading `-` does no harm. */
export const filePath = (value: string): Effect.Effect<string, ArgumentRefused> =>
  value === "" || value.includes("\0")
    ? new ArgumentRefused({ label: "path", value, problem: "is empty or holds a NUL character" })
    : Effect.succeed(value)

/** Passes a text to look for in single lines. git would take each line of a longer one for a pattern of its own. */
export const lineOfText = (label: string, value: string): Effect.Effect<string, ArgumentRefused> =>
  value === "" || /[\0\n]/.test(value)
    ? new ArgumentRefused({ label, value, problem: "is empty, or holds a line break or a NUL character" })
    : Effect.succeed(value)

/** Some paths, as git's arguments and as a test of its answer. */
export interface Selection {
  readonly pathspecs: ReadonlyArray<string>
  readonly includes: (path: string | null) => boolean
}

// Beyond this, git's matching of every file against every pathspec costs more than it saves.
const MAX_PATHSPECS = 200

/** Whether these paths or pathspecs are worth passing as arguments, and can be. */
export const isShortList = (paths: ReadonlyArray<string>): boolean =>
  paths.length <= MAX_PATHSPECS && fitsCommandLine(paths)

/** A short list narrows the command. A long one, which these commands cannot take on stdin, filters its answer. */
export const select = (
  paths: ReadonlyArray<string> = [],
  globs?: ReadonlyArray<string>,
): Effect.Effect<Selection, ArgumentRefused> =>
  Effect.zipWith(Effect.forEach(paths, filePath, { discard: true }), parseGlobs(globs), (_, patterns) => {
    if (isShortList(paths)) return { pathspecs: pathspecsOf(paths, patterns), includes: () => true }
    const covers = covering(paths)
    return { pathspecs: pathspecsOf([], patterns), includes: (path) => path !== null && covers(path) }
  })

/** How git reads a pattern. `configured` is as `grep.patternType` and `grep.extendedRegexp` say, or else `basic`. */
export type PatternSyntax = "fixed" | "basic" | "extended" | "perl" | "configured"

export const syntaxFlags: Readonly<Record<PatternSyntax, ReadonlyArray<string>>> = {
  fixed: ["--fixed-strings"],
  basic: ["--basic-regexp"],
  extended: ["--extended-regexp"],
  perl: ["--perl-regexp"],
  configured: [],
}

/** In the C locale git would match bytes, and fold only ASCII letters. Without LANGUAGE its messages stay English. */
export const UTF8_LOCALE = { LC_ALL: "C.UTF-8", LANGUAGE: undefined }
