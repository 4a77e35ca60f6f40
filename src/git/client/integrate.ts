import * as Effect from "effect/Effect"
import { wholeNumber } from "../../process/arguments.js"
import { isLockContention, isMergeConflict } from "../../process/ProcessError.js"
import { retryLockContention } from "../../process/retry.js"
import { revision } from "../arguments.js"
import {
  type Command,
  flag,
  type Plumbing,
  type ProcessEffect,
  settingsEnvironment,
  type WritePlumbing,
} from "../command.js"
import type { ClientContext } from "../location.js"
import { exitsWithZero, outputValue } from "../output.js"
import { mergeTree } from "../plumbing/merge.js"
import { fromRaw } from "../plumbing/rawPaths.js"
import { REWRITE_REASON } from "../plumbing/refs.js"
import { scratchDirectory, scratchObjectsEnv } from "../scratch.js"
import { argv, type Done, finishBeforeInterrupt, messageText, optional, type WriteContext, write } from "../write.js"
import { COMMIT, cleanupFlags, VERBATIM } from "./commit.js"

/** Stopping on conflicts is a result, not a failure. */
export type IntegrationEffect = ProcessEffect<"completed" | "conflicts">

/** An operation that can stop halfway and be continued. */
export type Resumable = "merge" | "rebase" | "am" | "cherryPick" | "revert"

/** How to merge. The user's settings for these are overridden. */
export interface MergeOptions {
  /** Default: `allow`. */
  readonly fastForward?: "allow" | "only" | "never" | undefined
  /** Stages the result as one ordinary change, without committing it. */
  readonly squash?: boolean | undefined
  /** Stops before the merge commit. It rules out a fast-forward unless `fastForward` is set. */
  readonly noCommit?: boolean | undefined
  readonly message?: string | undefined
  /** Lets `branch.NAME.mergeOptions` and `commit.cleanup` apply. */
  readonly useSettings?: boolean | undefined
}

/** How to cherry-pick or revert one commit. */
export interface PickOptions {
  /** For a merge commit, the parent (from 1) to compare it with. */
  readonly mainline?: number | undefined
  readonly noCommit?: boolean | undefined
}

/** How to cherry-pick. */
export interface CherryPickOptions extends PickOptions {
  /** Ends each message with the id of the commit that it is a copy of. */
  readonly recordOrigin?: boolean | undefined
}

/** Merging and replaying commits. None of them stashes, moves another branch or opens an editor. */
export interface IntegrationWrites {
  readonly merge: (source: string, options?: MergeOptions) => IntegrationEffect
  /** Replays the current branch on `onto`: the commits that `onto` lacks, or those after `after`. */
  readonly rebase: (onto: string, options?: { readonly after?: string | undefined }) => IntegrationEffect
  readonly cherryPick: (rev: string | ReadonlyArray<string>, options?: CherryPickOptions) => IntegrationEffect
  readonly revert: (rev: string | ReadonlyArray<string>, options?: PickOptions) => IntegrationEffect
  /** Continues with what is staged. `Repo.continueInProgress` also checks it for markers. */
  readonly continue: (operation: Resumable) => IntegrationEffect
  /** Drops the commit that the operation stopped at, and continues. */
  readonly skip: (operation: Exclude<Resumable, "merge">) => IntegrationEffect
  /** Returns to where the operation began. */
  readonly abort: (operation: Resumable | "bisect") => Done
}

const subcommand = (operation: Resumable): string => (operation === "cherryPick" ? "cherry-pick" : operation)
const fastForwardFlags = { allow: "--ff", only: "--ff-only", never: "--no-ff" }
// pull.twohead could pick a strategy that drops one side.
const ORT = "--strategy=ort"
// With commit.cleanup=strip, every replayed message would lose its lines that start with "#".
const KEEP_MESSAGES = { "commit.cleanup": "verbatim" }

// Where git resets the files, this setting would have it reset those in submodules too, with their edits.
const NO_SUBMODULE_RECURSION = ["submodule.recurse", "false"] as const

const AS_REWRITE = { GIT_REFLOG_ACTION: `${REWRITE_REASON}: rebase` }

const REBASE = ["rebase", ORT, "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point"]

const reportingConflicts =
  (git: WritePlumbing) =>
  (args: ReturnType<typeof argv>, rest: Omit<Command, "args"> = {}): IntegrationEffect =>
    Effect.flatMap(args, (args) => finishBeforeInterrupt(git.run({ ...rest, args }))).pipe(
      Effect.as("completed" as const),
      Effect.catchIf(isMergeConflict, (error) =>
        // With its index locked, git 2.39 merges nothing, yet reports conflicts and leaves a merge to be committed.
        isLockContention(error) && error._tag === "ProcessExit" && !/^CONFLICT/m.test(error.stdout)
          ? Effect.zipRight(git.run({ args: ["merge", "--quit"] }), error)
          : Effect.succeed("conflicts" as const),
      ),
    )

export const integrationWrites = ({ git, environment }: WriteContext): IntegrationWrites => {
  const integrate = reportingConflicts(git)

  const pick =
    (command: string) =>
    (revs: string | ReadonlyArray<string>, { mainline, noCommit, recordOrigin }: CherryPickOptions = {}) => {
      const parent = optional(mainline, (n) => Effect.map(wholeNumber("mainline", n, 1), (n) => `--mainline=${n}`))
      const flags = [ORT, "--no-edit", ...flag("--no-commit", noCommit), ...flag("-x", recordOrigin)]
      return integrate(argv(command, ...flags, parent, ...[revs].flat().map(revision)), { config: KEEP_MESSAGES })
    }

  return {
    merge: (source, options = {}) =>
      Effect.gen(function* () {
        const {
          squash,
          noCommit,
          message,
          useSettings,
          fastForward = noCommit && !squash ? "never" : "allow",
        } = options
        const cleanup = message === undefined ? [] : useSettings ? yield* cleanupFlags(git, message) : [VERBATIM]
        const args = yield* argv(
          ...["merge", ORT, "--no-edit", "--no-stat", "--no-autostash", "--no-overwrite-ignore"],
          fastForwardFlags[fastForward],
          ...flag("--squash", squash),
          ...flag("--no-commit", noCommit),
          ...cleanup,
          optional(message, (text) => Effect.map(messageText(text), (text) => `--message=${text}`)),
          revision(source),
        )
        // No flag overrides a strategy option from this setting.
        const branch = useSettings ? null : yield* outputValue(git, { args: ["branch", "--show-current"] })
        const unset = branch === null ? [] : [[`branch.${branch || "HEAD"}.mergeOptions`, ""] as const]
        const env = settingsEnvironment(environment, [...unset, NO_SUBMODULE_RECURSION])
        const config = message === undefined ? undefined : { "i18n.commitEncoding": "UTF-8" }
        return yield* integrate(Effect.succeed(args), { env, config })
      }),
    rebase: (onto, { after } = {}) =>
      rebaseOnto(git, onto, { after, merges: "flatten", updateRefs: false, only: undefined }),
    cherryPick: pick("cherry-pick"),
    revert: pick("revert"),
    continue: (operation) =>
      operation === "merge"
        ? // The prepared message ends with a list of the conflicts, as comments.
          retryLockContention(integrate(argv("merge", "--continue"), { config: { "commit.cleanup": "strip" } }))
        : integrate(argv(subcommand(operation), "--continue"), operation === "rebase" ? { env: AS_REWRITE } : {}),
    skip: (operation) => integrate(argv(subcommand(operation), "--skip")),
    abort: (operation) =>
      write(git, operation === "bisect" ? argv("bisect", "reset") : argv(subcommand(operation), "--abort"), {
        env: settingsEnvironment(environment, [NO_SUBMODULE_RECURSION]),
      }),
  }
}

/** Makes the commit that a merge or pick stopped before, with exactly this message. */
export const commitPrepared = (git: WritePlumbing, message: Uint8Array): Done =>
  write(git, argv(...COMMIT, VERBATIM, "--file=-"), { stdin: message })

/** The commit that a rebase stopped at, as git stores it. */
export const readRebaseHead = (git: Plumbing): ProcessEffect<string> =>
  Effect.map(git.run({ args: ["cat-file", "commit", "REBASE_HEAD"] }), ({ stdout }) => stdout)

/** Commits the index with the author and the exact message of the commit that a rebase stopped at. */
export const commitAsRebaseHead = (git: WritePlumbing): Done =>
  write(git, argv(...COMMIT, VERBATIM, "--no-verify", "--reuse-message=REBASE_HEAD"), { env: AS_REWRITE })

/** An interactive rebase that starts at `onto` and follows this todo list. A commit that becomes empty is dropped. */
export const rebaseByTodo = (git: WritePlumbing, onto: string, todo: string): IntegrationEffect =>
  reportingConflicts(git)(
    argv(...REBASE, "--no-rerere-autoupdate", "--interactive", "--empty=drop", "--onto", revision(onto), "HEAD"),
    {
      config: KEEP_MESSAGES,
      // git takes a todo list only from an editor. The shell reads this one's text as a value, never as code.
      env: { ...AS_REWRITE, GIT_SEQUENCE_EDITOR: 'printf %s "$VCS_REBASE_TODO" >', VCS_REBASE_TODO: todo },
    },
  )

// A sequence editor that leaves out each commit that is not listed, with the lines that
// would move a branch on it.
const KEEP_LISTED = `keep() { { echo noop; while read -r verb first second rest; do
  case $verb in p | pick) id=$first ;; m | merge) id=$second ;; u | update-ref | '') ;; *) id= ;; esac
  case " $VCS_REBASE_KEEP" in *" $id"*) printf '%s\\n' "$verb $first $second $rest" ;; esac
done; } <"$1" >"$1.kept" && mv "$1.kept" "$1"; }; keep`

/** What a rebase does beside replaying a line of commits. */
export interface RebaseOptions {
  readonly after: string | undefined
  readonly merges: "flatten" | "keep" | "cousins"
  readonly updateRefs: boolean
  /** The ids of the only commits to replay. Default: all. */
  readonly only: ReadonlyArray<string> | undefined
}

const mergeFlags = { flatten: [], keep: ["--rebase-merges"], cousins: ["--rebase-merges=rebase-cousins"] }

/** Replays the current branch on a commit. */
export const rebaseOnto = (
  git: WritePlumbing,
  onto: string,
  { after, merges, updateRefs, only }: RebaseOptions,
): IntegrationEffect =>
  reportingConflicts(git)(
    argv(
      ...[...REBASE, ...mergeFlags[merges], ...flag("--update-refs", updateRefs)],
      ...(only === undefined ? [] : ["--interactive", "--empty=drop"]),
      ...[...flag("--onto", after !== undefined), revision(onto), optional(after, revision)],
    ),
    {
      config: { ...KEEP_MESSAGES, ...(only && { "rebase.missingCommitsCheck": "ignore" }) },
      env: { ...AS_REWRITE, ...(only && { GIT_SEQUENCE_EDITOR: KEEP_LISTED, VCS_REBASE_KEEP: only.join(" ") }) },
    },
  )

/** Forgets the cherry-pick in progress, and leaves the files as they are. */
export const quitCherryPick = (git: WritePlumbing): Done => write(git, argv("cherry-pick", "--quit"))

/** Aborts a cherry-pick that began before the branch's first commit, which git itself cannot. */
export const abortFirstPick = (git: WritePlumbing, emptyTree: string): Done =>
  Effect.all(
    [
      write(git, argv("read-tree", "--reset", "-u", "--no-recurse-submodules", emptyTree)),
      quitCherryPick(git),
      write(git, argv("update-ref", "-d", "HEAD")),
    ],
    { discard: true },
  )

/** Whether a merge that verifies signatures would take a commit. It asks for more trust than `verify-commit` does. */
export const hasGoodSignature = (git: Plumbing, id: string, trust = "marginal"): ProcessEffect<boolean> =>
  exitsWithZero(git, { args: ["verify-commit", id], config: { "gpg.minTrustLevel": trust } })

/** One branch of a rebase of several. */
export interface BranchReplay {
  readonly branch: string
  /** A commit id, or the index of an earlier replay. */
  readonly onto: string | number
  readonly commits: ReadonlyArray<string>
}

/**
 * The todo list of a rebase that replays several branches and ends where it began. git moves them all at the end,
 * so that a stop, a continue and an abort each hold for the whole.
 */
export const replayTodo = (
  replays: ReadonlyArray<BranchReplay>,
  head: { readonly branch: string | null; readonly id: string },
): string => {
  const place = (onto: string | number) => (typeof onto === "string" ? onto : `branch-${onto}`)
  const current = replays.findIndex(({ branch }) => branch === head.branch)
  return [
    ...replays.flatMap(({ branch, onto, commits }, index) => [
      `reset ${place(onto)}`,
      ...commits.map((id) => `pick ${id}`),
      `label ${place(index)}`,
      ...(index === current ? [] : [`update-ref refs/heads/${branch}`]),
    ]),
    `reset ${place(current === -1 ? head.id : current)}\n`,
  ].join("\n")
}

/** Whether a todo list began as one from `replayTodo`. git's own lists reset only after a `label onto`. */
export const isReplayTodo = (todo: string): boolean => todo.startsWith("reset ")

/** Whether a merge would succeed, and the paths that would conflict. */
export interface TrialMerge {
  readonly clean: boolean
  readonly conflicts: ReadonlyArray<string>
}

/** Merges that change nothing. */
export interface MergeTreeReads {
  /** Merges `source` into `into` (default: `HEAD`) under the settings of a real merge, and leaves no object behind. */
  readonly tryMerge: (
    source: string,
    options?: {
      readonly into?: string | undefined
      /** Whether to follow renamed files. Default: true; false needs git 2.43. */
      readonly renames?: boolean | undefined
    },
  ) => ProcessEffect<TrialMerge>
}

export const mergeTreeReads = ({ git, fs, commonDir }: ClientContext): MergeTreeReads => ({
  tryMerge: (source, { into = "HEAD", renames = true } = {}) =>
    Effect.gen(function* () {
      const args = [...flag("-Xno-renames", !renames), yield* revision(into), yield* revision(source)]
      const { clean, conflicts } = yield* mergeTree(
        git,
        args,
        scratchObjectsEnv(yield* scratchDirectory(fs), commonDir),
      )
      return { clean, conflicts: conflicts.map(fromRaw) }
    }).pipe(Effect.scoped),
})
