import * as Effect from "effect/Effect"
import { positional } from "../../process/arguments.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { revision } from "../arguments.js"
import type { Commands, Plumbing, ProcessEffect } from "../command.js"
import { asLines, exitsWithZero, outputLines, PLAIN_LOG, requireParsed } from "../output.js"
import { shortFlag } from "../plumbing/abbreviations.js"

/** How to shorten an id. */
export interface ShortIdOptions {
  /** The fewest digits, from 4. Default: as `core.abbrev` says, or else by the size of the repository. */
  readonly length?: number | undefined
}

/** Questions about revisions. As in git, a tag beats a branch of the same name; `heads/name` is the branch. */
export interface RevisionReads {
  /** The id of the object that a name stands for, or null. */
  readonly revParse: (name: string) => ProcessEffect<string | null>
  /** The id of the commit that a revision leads to, or null. */
  readonly resolveCommit: (rev: string) => ProcessEffect<string | null>
  /** The id of the commit that a revision leads to, cut as far as it stays unambiguous, or null. Default: `HEAD`. */
  readonly shortId: (rev?: string, options?: ShortIdOptions) => ProcessEffect<string | null>
  /** The number of ancestors of a revision, itself included, or of commits in a range such as `a..b`. */
  readonly countCommits: (range: string) => ProcessEffect<number>
  /** How many commits only `rev` has, and how many only `other` has. */
  readonly aheadBehind: (
    rev: string,
    other: string,
  ) => ProcessEffect<{ readonly ahead: number; readonly behind: number }>
  /** Null for unrelated histories. */
  readonly mergeBase: (a: string, b: string) => ProcessEffect<string | null>
  /**
   * Where `rev`, by default `HEAD`, left the branch `upstream`, even if that was rewritten since. Null if the reflog of
   * `upstream` does not tell, as in a new clone once the branch has moved on; use `mergeBase` then.
   */
  readonly forkPoint: (upstream: string, rev?: string) => ProcessEffect<string | null>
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
      return exitCode === 1 ? Effect.succeed(null) : requireParsed(args[0], /^[0-9a-f]{4,64}$/.test(id) ? id : null)
    })

  const verify = (name: string, flags: ReadonlyArray<string> = []) =>
    Effect.catchIf(
      idOrNull(["rev-parse", "--verify", "--quiet", ...flags, name]),
      (error) =>
        error._tag === "ProcessExit" && (error.stderr === "" ? /@\{\d+\}/.test(name) : UNRESOLVED.test(error.stderr)),
      () => Effect.succeed(null),
    )

  const verifyCommit = (rev: string, flags?: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      // In `:/text` and `rev:path` a suffix would become part of the text.
      const name = yield* Effect.flatMap(revision(rev), rev.includes(":") ? verify : Effect.succeed)
      return name === null ? null : yield* verify(`${name}^{commit}`, flags)
    })

  return {
    revParse: (name) => Effect.flatMap(name.includes(":") ? positional("revision", name) : revision(name), verify),
    resolveCommit: (rev) => verifyCommit(rev),
    shortId: (rev = "HEAD", { length } = {}) =>
      Effect.flatMap(shortFlag(length), (short) => verifyCommit(rev, [short])),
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
    forkPoint: (upstream, rev = "HEAD") =>
      Effect.zipRight(
        Effect.all([revision(upstream), revision(rev)]),
        idOrNull(["merge-base", "--fork-point", upstream, rev]),
      ),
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

/** The short ids of commits, by their whole ids, from one process. */
export const shortIds = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlyMap<string, string>> =>
  Effect.map(
    outputLines(git, {
      args: ["log", "--no-walk", "--format=%H %h", ...PLAIN_LOG, "--no-decorate", "--stdin"],
      stdin: asLines(ids),
    }),
    (rows) => new Map(rows.map((row) => [row.slice(0, row.indexOf(" ")), row.slice(row.indexOf(" ") + 1)])),
  )

/** The id of the commit that a revision leads to. One that leads to none is refused. */
export const requireCommit = ({ resolveCommit }: RevisionReads, rev: string): ProcessEffect<string> =>
  Effect.flatMap(resolveCommit(rev), (id) =>
    id === null
      ? new ArgumentRefused({ label: "revision", value: rev, problem: "names no commit" })
      : Effect.succeed(id),
  )

/** The branch that was checked out some switches ago, or null for a detached head. */
export const previousBranch = (git: Plumbing, back: number): ProcessEffect<string | null> =>
  Effect.map(
    git.run({
      config: { "core.warnAmbiguousRefs": "false" },
      args: ["rev-parse", "--symbolic-full-name", `@{-${back}}`],
    }),
    ({ stdout }) => /^refs\/(?:heads|tags)\/(.+)/.exec(stdout)?.[1] ?? null,
  )
