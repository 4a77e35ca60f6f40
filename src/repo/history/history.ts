import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { PathsOptions, RevOptions } from "../../git/arguments.js"
import { named } from "../../named.js"
import { Moved, Ref, type RepoEffect, Text } from "../common.js"
import { type Guard, noPaths, type Unlocked } from "../guard.js"
import { type ChangeOptions, checkSelection, type SelectionOptions, selectsNothing } from "../hunks/hunks.js"
import { RewrittenCommits } from "../integrate/integrate.js"
import { repoError } from "../RepoError.js"

/** The new state, each commit that was replaced (`to` is null for a dropped one) and the branches that moved. */
export const Rewrite = Schema.Struct({
  ...Moved.fields,
  rewritten: RewrittenCommits,
  branches: Schema.Array(named<Ref>(Ref)),
  /** Whether the head commit has the same files as before or, if it did not move, each branch that did. */
  sameTree: Schema.Boolean,
})
export interface Rewrite extends Schema.Schema.Type<typeof Rewrite> {}

/** Where each hunk went, by the id that the commit had before, and why the others stayed. */
export const Absorbed = Schema.Struct({
  ...Rewrite.fields,
  absorbed: Schema.Array(Schema.Struct({ hunk: Text, path: Text, into: Text, subject: Text })),
  left: Schema.Array(Schema.Struct({ hunk: Text, path: Text, reason: Text })),
})
export interface Absorbed extends Schema.Schema.Type<typeof Absorbed> {}

/** What to put into a commit: uncommitted changes, a message, or both. */
export interface AmendOptions extends RevOptions, ChangeOptions {
  readonly message?: string | undefined
}

/** Where a commit goes. Exactly one of the two is given. */
export interface Placement {
  readonly before?: string | undefined
  readonly after?: string | undefined
}

/**
 * Rewriting commits. Descendants and their local branches follow, and other uncommitted edits stay. A rewrite that
 * would conflict changes nothing. Commits on a remote's trunk, or immutable on jj, are refused. The id of a commit
 * that has since been rewritten stands for its successor.
 */
export interface HistoryWrites {
  /** Puts uncommitted changes or a new message into a commit. Default: the head commit. */
  readonly amend: (options: AmendOptions) => RepoEffect<Rewrite>
  /** Gives each uncommitted hunk to the commit of this branch, above its parent, that last touched its lines. */
  readonly absorb: (options?: PathsOptions & { readonly dryRun?: boolean | undefined }) => RepoEffect<Absorbed>
  /** Default: a commit into its parent, and a range `a..b` into one, with the messages joined. */
  readonly squash: (
    rev: string,
    options?: { readonly into?: string | undefined; readonly message?: string | undefined },
  ) => RepoEffect<Rewrite>
  /** The selected changes of a commit become a new one below the rest. */
  readonly split: (rev: string, options: SelectionOptions & { readonly message: string }) => RepoEffect<Rewrite>
  /** Moves a commit or a range `a..b` to just before or after another. */
  readonly reorder: (rev: string, placement: Placement) => RepoEffect<Rewrite>
  /** Removes a commit or a range, and what a merge in it brought. With `keepChanges`, its changes become uncommitted ones. */
  readonly drop: (rev: string, options?: { readonly keepChanges?: boolean | undefined }) => RepoEffect<Rewrite>
}

const requireThat = (condition: boolean, message: string) => (condition ? Effect.void : repoError("Invalid", message))

/** A backend's methods, behind their guards. */
export const guardHistory = (backend: Unlocked<HistoryWrites>, { check, write }: Guard): HistoryWrites => ({
  amend: (options) =>
    write(
      { description: `amend ${options.rev ?? "HEAD"}` },
      Effect.zipRight(
        requireThat(
          !selectsNothing(options) || options.message !== undefined,
          "There is nothing to amend with; give paths, hunks, paths to untrack or a message.",
        ),
        checkSelection(check, options),
      ),
      backend.amend,
    ),
  absorb: (options) => write({ description: "absorb" }, check.options(options), backend.absorb),
  squash: (rev, options) => write({ description: `squash ${rev}` }, noPaths, () => backend.squash(rev, options)),
  split: (rev, options) =>
    write(
      { description: `split ${rev}` },
      Effect.zipRight(
        requireThat(!selectsNothing(options), "There is nothing to split off; give paths or hunks."),
        checkSelection(check, options),
      ),
      (checked) => backend.split(rev, checked),
    ),
  reorder: (rev, placement) =>
    write(
      { description: `reorder ${rev}` },
      requireThat(
        (placement.before === undefined) !== (placement.after === undefined),
        "The commit needs one place to go; give either before or after.",
      ),
      () => backend.reorder(rev, placement),
    ),
  drop: (rev, options) => write({ description: `drop ${rev}` }, noPaths, () => backend.drop(rev, options)),
})
