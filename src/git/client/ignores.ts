import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import { filePath } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { records } from "../output.js"
import { narrowToRaw, rawFields } from "../plumbing/rawPaths.js"

/** The ignore rules. */
export interface IgnoreReads {
  /** Those of the paths that are ignored. A tracked file is not. End a directory that does not exist with `/`. */
  readonly ignored: (paths: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<string>>
}

// check-ignore takes no `:(literal)`, and would read a leading colon as magic.
const spelled = (path: string): string => (isAbsolute(path) ? path : `./${path}`)

/** Those of the paths that `git check-ignore` lists with these flags. */
export const checkIgnore = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
  ...flags: ReadonlyArray<string>
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const stdin = (yield* Effect.forEach(paths, filePath)).map(spelled).join("\0")
    const { stdout } = yield* git.run({ args: ["check-ignore", "-z", "--stdin", ...flags], stdin, okExitCodes: [0, 1] })
    const found = new Set(records(stdout))
    return paths.filter((path) => found.has(spelled(path)))
  })

export const ignoreReads = (git: Plumbing): IgnoreReads => ({ ignored: (paths) => checkIgnore(git, paths) })

/** Why git would not track a path, or null if it would. */
export const whyUntrackable = (git: Plumbing, path: string): ProcessEffect<"ignored" | "inSubmodule" | null> =>
  Effect.map(
    git.run({ args: ["check-ignore", "--quiet", spelled(path)], okExitCodes: "any" }),
    ({ exitCode, stderr }) => {
      if (stderr.includes("is in submodule")) return "inSubmodule"
      return exitCode === 0 ? "ignored" : null
    },
  )

/** The ignored files on disk among at least these raw paths. A repository inside this one ends with a slash. */
export const ignoredFiles = (git: Plumbing, paths: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string>> =>
  rawFields(git, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", ...narrowToRaw(paths)])
