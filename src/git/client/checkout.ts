import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { unquote } from "../../diff/header.js"
import { covering } from "../../files/relativePaths.js"
import * as Feedback from "../../process/Feedback.js"
import { ArgumentRefused, isMergeConflict } from "../../process/ProcessError.js"
import { failedWith } from "../../process/retry.js"
import { revision } from "../arguments.js"
import { flag, type ProcessEffect, type WritePlumbing } from "../command.js"
import type { ClientContext } from "../location.js"
import { readIndex } from "../plumbing/indexState.js"
import { narrowTo, toRaw } from "../plumbing/rawPaths.js"
import { branchName } from "../refName.js"
import {
  type Argument,
  argv,
  type Done,
  FROM_STDIN,
  literals,
  optional,
  pathspecs,
  type WriteContext,
  write,
} from "../write.js"
import type { NewBranchOptions } from "./branches.js"
import { filesInTheWay, refuseToLose, UNTRACKED } from "./overwrites.js"
import { stashWrites } from "./stash.js"

/** What `clean` may remove. */
export interface CleanOptions {
  /** `dryRun` only lists; `force` deletes for good. There is no default. */
  readonly mode: "dryRun" | "force"
  readonly paths?: ReadonlyArray<string> | undefined
  readonly directories?: boolean | undefined
  readonly ignored?: boolean | undefined
}

/** Moving the head and changing the files. A switch never overwrites an edit or an ignored file. */
export interface CheckoutWrites {
  /** Switches to a branch. A name that just one remote has becomes a branch that tracks it. */
  readonly switchBranch: (name: string) => Done
  /** Creates a branch, and switches to it. */
  readonly switchToNewBranch: (name: string, options?: NewBranchOptions) => Done
  /** Checks out a revision with no branch. */
  readonly detach: (rev: string) => Done
  /**
   * Switches to a branch and carries edits over through the stash, also when the switch fails or is interrupted.
   * `keptStash` is the id of the entry that still holds them if they did not apply cleanly.
   */
  readonly switchWithStash: (name: string) => ProcessEffect<{ readonly keptStash: string | null }>
  /** Moves the current branch. `hard` discards uncommitted changes; `keep` refuses to. */
  readonly reset: (rev: string, options: { readonly mode: "soft" | "mixed" | "keep" | "hard" }) => Done
  /** Gives these files or directories the content that the index has. Their unstaged edits are lost. It refuses if an untracked or ignored file is in the way. */
  readonly restoreFromIndex: (paths: ReadonlyArray<string>) => Done
  /** The untracked paths that were, or would be, deleted. A directory ends with `/`. */
  readonly clean: (options: CleanOptions) => ProcessEffect<ReadonlyArray<string>>
}

const SWITCH = ["switch", "--quiet", "--no-overwrite-ignore"]

const oneOf = (label: string, value: string, allowed: ReadonlyArray<string>) =>
  allowed.includes(value)
    ? Effect.succeed(value)
    : Effect.fail(new ArgumentRefused({ label, value: String(value), problem: `is not one of ${allowed.join(", ")}` }))

export const checkoutWrites = (context: WriteContext & ClientContext): CheckoutWrites => {
  const { git } = context
  const { stashPush, stashPop } = stashWrites(context)
  const run = (...words: ReadonlyArray<Argument | undefined>) => write(git, argv(...words))
  const switchBranch = (name: string) => run(...SWITCH, "--guess", branchName(name))

  const restoreStash = (id: string) =>
    stashPop(id, { index: true }).pipe(
      // When only the staging does not fit, git has changed nothing yet.
      Effect.catchIf(
        (error) => failedWith(/without --index/)(error) && !isMergeConflict(error),
        () => stashPop(id),
      ),
      Effect.as(null),
      Effect.orElse(() =>
        Effect.as(Feedback.notice(`The uncommitted changes did not apply cleanly and stay in the stash as ${id}.`), id),
      ),
    )

  return {
    switchBranch,
    switchToNewBranch: (name, { rev, useSettings } = {}) =>
      run(...SWITCH, ...flag("--no-track", !useSettings), "--create", branchName(name), optional(rev, revision)),
    detach: (rev) => run(...SWITCH, "--detach", revision(rev)),
    switchWithStash: (name) =>
      Effect.uninterruptibleMask((restore) =>
        Effect.gen(function* () {
          yield* branchName(name)
          const stash = yield* stashPush({ message: `Before switching to ${name}`, includeUntracked: true })
          const switched = yield* Effect.exit(restore(switchBranch(name)))
          const keptStash = stash === null ? null : yield* restoreStash(stash.id)
          return yield* Exit.as(switched, { keptStash })
        }),
      ),
    reset: (rev, { mode }) =>
      Effect.flatMap(oneOf("reset mode", mode, ["soft", "mixed", "keep", "hard"]), () =>
        run("reset", "--quiet", `--${mode}`, revision(rev), "--"),
      ),
    restoreFromIndex: (paths) =>
      Effect.gen(function* () {
        const stdin = yield* pathspecs(paths)
        const covers = covering(paths.map(toRaw))
        const entries = [...(yield* readIndex(git, narrowTo(paths)))].filter(([name]) => covers(name))
        const inTheWay = yield* filesInTheWay(
          context,
          entries.map(([name, { stages }]) => [name, stages]),
        )
        yield* refuseToLose(inTheWay, UNTRACKED)
        yield* write(git, argv("restore", "--worktree", "--no-recurse-submodules", ...FROM_STDIN), { stdin })
      }),
    clean: ({ mode, paths = ["."], directories, ignored }) =>
      Effect.gen(function* () {
        yield* oneOf("clean mode", mode, ["dryRun", "force"])
        const flags = [mode === "force" ? "--force" : "--dry-run", ...flag("-d", directories), ...flag("-x", ignored)]
        // Any pathspec turns `-d` on, so the whole tree is named by none.
        const specs = paths.length === 1 && paths[0] === "." ? [] : yield* literals(paths)
        const { stdout } = yield* git.run({ args: ["clean", ...flags, "--", ...specs] })
        return Array.from(stdout.matchAll(/^(?:Would remove|Removing) ([^\n]+)/gm), ([, name = ""]) => unquote(name))
      }),
  }
}

/** Writes files, by their raw paths, as an index has them. It fails on one that exists. */
export const checkOutFiles = (git: WritePlumbing, paths: ReadonlyArray<string>): Done =>
  Effect.asVoid(
    git.run({
      args: ["checkout-index", "--index", "-z", "--stdin"],
      stdin: Buffer.from(`${paths.join("\0")}\0`, "latin1"),
      timeout: "2 minutes",
    }),
  )

/** Moves the current branch, and the files with it. Uncommitted edits are carried over, or make it fail. */
export const resetBranch = (git: WritePlumbing, name: string, id: string): Done =>
  write(git, argv(...SWITCH, "--no-track", "--force-create", branchName(name), id))
