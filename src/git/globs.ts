// Globs as `.gitignore` and ripgrep have them, turned into git's pathspecs.
import * as Effect from "effect/Effect"
import { matchesGlob } from "../diff/glob.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { literal } from "./command.js"

/** A pattern from the root, split at its slashes. It covers a file, and everything in a directory. */
type Pattern = ReadonlyArray<string>

/** The files that some pattern of `wanted` covers (all, if it has none) and that none of `unwanted` does. */
export interface Globs {
  readonly wanted: ReadonlyArray<Pattern>
  readonly unwanted: ReadonlyArray<Pattern>
}

const MAX_PATTERNS = 1000
const BRACES = /(?<!\\)\{([^{}]*,[^{}]*)\}/

/** git knows no `{a,b}`. This stops once there are too many patterns. */
const expandBraces = (glob: string): ReadonlyArray<string> => {
  const pending = [glob]
  const done: Array<string> = []
  while (pending.length > 0 && done.length <= MAX_PATTERNS) {
    const next = pending.pop() ?? ""
    const choices = BRACES.exec(next)?.[1]?.split(",")
    if (choices === undefined) done.push(next)
    else pending.push(...choices.map((choice) => next.replace(BRACES, () => choice)))
  }
  return done
}

const toPattern = (glob: string): Pattern => {
  const segments = glob
    .replaceAll("[^", "[!")
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
  return /\/./.test(glob) ? segments : ["**", ...segments]
}

/** Reads globs. One without a slash matches at any depth, and one that starts with `!` leaves files out. */
export const parseGlobs = (globs: ReadonlyArray<string> = []): Effect.Effect<Globs, ArgumentRefused> =>
  Effect.gen(function* () {
    const wanted: Array<Pattern> = []
    const unwanted: Array<Pattern> = []
    for (const value of globs) {
      const refused = (problem: string) => new ArgumentRefused({ label: "glob", value, problem })
      const glob = value.replace(/^!/, "")
      if (glob === "" || glob.includes("\0")) return yield* refused("is empty or holds a NUL character")
      const patterns = expandBraces(glob).map(toPattern)
      if (patterns.some((pattern) => pattern.includes(".."))) return yield* refused('has ".."; write it from the root')
      const list = glob === value ? wanted : unwanted
      if (list.push(...patterns) > MAX_PATTERNS) return yield* refused(`makes more than ${MAX_PATTERNS} patterns`)
    }
    return { wanted, unwanted }
  })

/** What is left of a pattern below a path, in each way that the path can start it. An empty rest covers the path. */
const restsBelow = (pattern: Pattern, path: string): ReadonlyArray<Pattern> => {
  const skipStars = (at: number): ReadonlyArray<number> => (pattern[at] === "**" ? [at, ...skipStars(at + 1)] : [at])
  let positions = [0]
  for (const name of path.split("/").filter((segment) => segment !== "" && segment !== ".")) {
    const reached = positions.flatMap(skipStars).flatMap((at) => {
      const segment = pattern[at]
      if (segment === undefined) return [at]
      if (segment === "**") return [at, at + 1]
      return matchesGlob(segment, name) ? [at + 1] : []
    })
    positions = [...new Set(reached)]
  }
  return positions.map((at) => pattern.slice(at))
}

/** Whether globs select a file, for the lists that git does not make. */
export const selects = ({ wanted, unwanted }: Globs, path: string): boolean => {
  const covers = (pattern: Pattern) => restsBelow(pattern, path).some((rest) => rest.length === 0)
  return (wanted.length === 0 || wanted.some(covers)) && !unwanted.some(covers)
}

const spell = (magic: string, pattern: Pattern): ReadonlyArray<string> =>
  [pattern, [...pattern, "**"]].map((segments) => `:(top,${magic})${segments.join("/")}`)

const NO_FILES = ":(top,exclude,glob)**"

/** The pathspecs of the files that are under one of the paths and that the globs select. git alone would add the two. */
export const pathspecsOf = (paths: ReadonlyArray<string>, { wanted, unwanted }: Globs): ReadonlyArray<string> => {
  const leftOut = unwanted.flatMap((pattern) => spell("exclude,glob", pattern))
  if (wanted.length === 0) return [...paths.map(literal), ...leftOut]
  const below = (path: string) => {
    const start = path === "." ? [] : [path.replace(/\/$/, "").replace(/[\\*?[]/g, "\\$&")]
    return wanted
      .flatMap((pattern) => restsBelow(pattern, path))
      .flatMap((rest) => (rest.length === 0 ? [literal(path)] : spell("glob", [...start, ...rest])))
  }
  const taken = new Set((paths.length === 0 ? ["."] : paths).flatMap(below))
  return taken.size === 0 ? [NO_FILES] : [...taken, ...leftOut]
}
