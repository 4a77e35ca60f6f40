// jj reads git's ignore rules, but cannot say which rule ignores what. Paths and rules are raw.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../git/command.js"
import { rawFields, rawText } from "../git/plumbing/rawPaths.js"

// A rule cannot hold a line break.
const escaped = (path: string): string => path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")

/** The rule that ignores one root-relative path. */
export const exactRule = (path: string): string => `/${escaped(path)}`

/** The rules of a directory's `.gitignore`, rewritten to mean the same at the root. */
export const rulesFromRoot = (dir: string, text: string): ReadonlyArray<string> =>
  text
    .replace(/^\xef\xbb\xbf/, "")
    .split(/\r?\n/)
    .filter((line) => !/^(#|!? *$)/.test(line))
    .map((line) => {
      if (dir === ".") return line
      const [sign, pattern] = line.startsWith("!") ? ["!", line.slice(1)] : ["", line]
      const isAnchored = pattern.trimEnd().slice(0, -1).includes("/")
      return `${sign}${exactRule(dir)}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`
    })

const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"]

/** The files outside the index that no rule ignores. A repository inside this one ends with a slash. */
export const unignoredFiles = (git: Plumbing): ProcessEffect<ReadonlyArray<string>> => rawFields(git, UNTRACKED)

/** What is outside the index, and ignored by a rule of `info/exclude` below a line. A directory ends with a slash. */
export const excludedBy = (git: Plumbing, afterLine: number): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const ignored = yield* rawFields(git, [...UNTRACKED, "--ignored", "--directory"])
    if (ignored.length === 0) return []
    const { bytes } = yield* git.run({
      args: ["check-ignore", "-z", "--stdin", "--verbose", "--no-index"],
      // With its slash, a directory would match a rule for the files in it.
      stdin: Buffer.from(ignored.map((path) => `./${path.replace(/\/$/, "")}\0`).join(""), "latin1"),
      okExitCodes: [0, 1],
    })
    const excluded = new Set(
      Arr.chunksOf(rawText(bytes).split("\0"), 4).flatMap(([source, line, rule = "", path = ""]) =>
        /info[\\/]exclude$/.test(source) && Number(line) > afterLine && !rule.startsWith("!") ? [path.slice(2)] : [],
      ),
    )
    return ignored.filter((path) => excluded.has(path.replace(/\/$/, "")))
  })
