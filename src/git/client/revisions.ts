import * as Effect from "effect/Effect"
import { positional } from "../../process/arguments.js"
import { revision } from "../arguments.js"
import type { Commands, Plumbing, ProcessEffect } from "../command.js"
import { exitsWithZero, isObjectId, requireParsed } from "../output.js"

/** Questions about revisions. As in git, a tag beats a branch of the same name; `heads/name` is the branch. */
export interface RevisionReads {
  /** The id of the object that a name stands for, or null. */
  readonly revParse: (name: string) => ProcessEffect<string | null>
  /** The id of the commit that a revision leads to, or null. */
  readonly resolveCommit: (rev: string) => ProcessEffect<string | null>
  /** The number of ancestors of a revision, itself included, or of commits in a range such as `a..b`. */
  readonly countCommits: (range: string) => ProcessEffect<number>
  /** How many commits only `rev` has, and how many only `other` has. */
  readonly aheadBehind: (
    rev: string,
    other: string,
  ) => ProcessEffect<{ readonly ahead: number; readonly behind: number }>
  /** Null for unrelated histories. */
  readonly mergeBase: (a: string, b: string) => ProcessEffect<string | null>
  readonly isAncestor: (ancestor: string, descendant: string) => ProcessEffect<boolean>
  /** Whether the current branch has no commit yet. */
  readonly isUnborn: ProcessEffect<boolean>
  readonly isShallow: ProcessEffect<boolean>
}

// rev-parse dies on these even when told to be quiet, and without a word on a reflog that is too short.
const UNRESOLVED =
  /no upstream|no such branch|does not point to a branch|only has \d+ entries|log for \S+ is empty|not stored as a remote-tracking|no destination|cannot resolve 'simple' push|push refspecs for|has no remote for pushing/

export const revisionReads = (git: Commands): RevisionReads => {
  const matchOutput = (args: readonly [string, ...Array<string>], form: RegExp) =>
    Effect.flatMap(git.run({ args }), ({ stdout }) => requireParsed(args[0], form.exec(stdout)))

  const idOrNull = (args: readonly [string, ...Array<string>]) =>
    Effect.flatMap(git.run({ args, okExitCodes: [0, 1] }), ({ exitCode, stdout }) => {
      const id = stdout.trimEnd()
      return exitCode === 1 ? Effect.succeed(null) : requireParsed(args[0], isObjectId(id) ? id : null)
    })

  const verify = (name: string) =>
    Effect.catchIf(
      idOrNull(["rev-parse", "--verify", "--quiet", name]),
      (error) =>
        error._tag === "ProcessExit" && (error.stderr === "" ? /@\{\d+\}/.test(name) : UNRESOLVED.test(error.stderr)),
      () => Effect.succeed(null),
    )

  const resolveCommit: RevisionReads["resolveCommit"] = (rev) =>
    Effect.gen(function* () {
      // In `:/text` and `rev:path` a suffix would become part of the text.
      const name = yield* Effect.flatMap(revision(rev), rev.includes(":") ? verify : Effect.succeed)
      return name === null ? null : yield* verify(`${name}^{commit}`)
    })

  return {
    revParse: (name) => Effect.flatMap(name.includes(":") ? positional("revision", name) : revision(name), verify),
    resolveCommit,
    countCommits: (range) =>
      positional("revision", range).pipe(
        Effect.zipRight(matchOutput(["rev-list", "--count", range, "--"], /^\d+$/m)),
        Effect.map(([count]) => Number(count)),
      ),
    aheadBehind: (rev, other) =>
      Effect.all([revision(rev), revision(other)]).pipe(
        Effect.zipRight(
          matchOutput(["rev-list", "--count", "--left-right", `${rev}...${other}`, "--"], /^(\d+)\t(\d+)$/m),
        ),
        Effect.map(([, ahead, behind]) => ({ ahead: Number(ahead), behind: Number(behind) })),
      ),
    mergeBase: (a, b) => Effect.zipRight(Effect.all([revision(a), revision(b)]), idOrNull(["merge-base", a, b])),
    isAncestor: (ancestor, descendant) =>
      Effect.zipRight(
        Effect.all([revision(ancestor), revision(descendant)]),
        exitsWithZero(git, { args: ["merge-base", "--is-ancestor", ancestor, descendant] }),
      ),
    isUnborn: Effect.map(verify("HEAD"), (id) => id === null),
    isShallow: Effect.map(
      matchOutput(["rev-parse", "--is-shallow-repository"], /^(true|false)$/m),
      ([word]) => word === "true",
    ),
  }
}

/** The branch that was checked out some switches ago, or null for a detached head. */
export const previousBranch = (git: Plumbing, back: number): ProcessEffect<string | null> =>
  Effect.map(
    git.run({
      config: { "core.warnAmbiguousRefs": "false" },
      args: ["rev-parse", "--symbolic-full-name", `@{-${back}}`],
    }),
    ({ stdout }) => /^refs\/(?:heads|tags)\/(.+)/.exec(stdout)?.[1] ?? null,
  )
