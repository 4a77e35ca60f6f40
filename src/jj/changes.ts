import * as Effect from "effect/Effect"
import { flag, type ProcessEffect } from "../git/command.js"
import { fitsCommandLine } from "../process/arguments.js"
import { type Argument, type Commands, option, revsets } from "./command.js"
import { onlyPaths } from "./quote.js"

/** One revset or several. */
export type Revsets = string | ReadonlyArray<string>

/** Where commits go: `onto` some commits, or `after` some and `before` others. */
export interface Placement {
  readonly onto?: Revsets | undefined
  readonly after?: Revsets | undefined
  readonly before?: Revsets | undefined
}

/** Limits a change to some files or directories. Default: all. An empty list is none. */
export interface PathsOptions {
  readonly paths?: ReadonlyArray<string> | undefined
}

/** The commits that changes leave and reach. */
export interface TransferOptions extends PathsOptions {
  readonly from?: string | undefined
  readonly into?: string | undefined
}

/** What a rebase moves: a whole `branch`, a `source` with its descendants, or just `revisions`. Default: `@`'s branch. */
export interface RebaseOptions extends Placement {
  readonly branch?: Revsets | undefined
  readonly source?: Revsets | undefined
  readonly revisions?: Revsets | undefined
  readonly skipEmptied?: boolean | undefined
}

/** Making and rewriting commits. As in jj, leaving a conflict or changing nothing is a success. */
export interface Changes {
  readonly describe: (message: string, options?: { readonly revision?: string | undefined }) => ProcessEffect<void>
  /** Makes an empty commit (default: on `@`) and, unless `edit` is false, makes it the working copy. */
  readonly new: (
    options?: Placement & { readonly message?: string | undefined; readonly edit?: boolean | undefined },
  ) => ProcessEffect<void>
  /** Makes a commit the working copy, so that each later save rewrites it. */
  readonly edit: (revision: string) => ProcessEffect<void>
  /** Moves no bookmark. */
  readonly commit: (options: PathsOptions & { readonly message: string }) => ProcessEffect<void>
  /** Default: from `@` into its parent. Without `message`, the destination keeps its description. */
  readonly squash: (
    options?: TransferOptions & { readonly message?: string | undefined; readonly keepEmptied?: boolean | undefined },
  ) => ProcessEffect<void>
  /** Puts the changes to `paths` in a commit of their own, below the rest. */
  readonly split: (options: {
    readonly paths: ReadonlyArray<string>
    readonly message: string
    readonly revision?: string | undefined
  }) => ProcessEffect<void>
  /** Moves each change into the ancestor that last touched its lines. */
  readonly absorb: (options?: TransferOptions) => ProcessEffect<void>
  /** Copies files from one commit to another. Default: from the parents into `@`. */
  readonly restore: (options?: TransferOptions) => ProcessEffect<void>
  readonly duplicate: (revisions: Revsets, placement?: Placement) => ProcessEffect<void>
  readonly abandon: (
    revisions: Revsets,
    options?: { readonly retainBookmarks?: boolean | undefined },
  ) => ProcessEffect<void>
  /** Makes commits that reverse others. */
  readonly revert: (revisions: Revsets, placement: Placement) => ProcessEffect<void>
  readonly rebase: (options: RebaseOptions) => ProcessEffect<void>
}

const placementFlags = ({ onto, after, before }: Placement): ReadonlyArray<Argument> => [
  revsets("-o", onto),
  revsets("--insert-after", after),
  revsets("--insert-before", before),
]

const transferFlags = ({ from, into, paths }: TransferOptions): ReadonlyArray<Argument> => [
  revsets("--from", from),
  revsets("--into", into),
  onlyPaths(paths),
]

// Without a revset, jj would act on the working copy.
const requiredRevsets = (revisions: Revsets): Argument => revsets("-r", revisions.length === 0 ? "" : revisions)

// With this setting on, `new` and `commit` would move every bookmark on the parent.
const NO_ADVANCING = "--config=experimental-advance-branches.enabled-branches=[]"

// Only `describe` takes a message on stdin.
const isLong = (message: string): boolean => !fitsCommandLine([message])

const describe = (jj: Commands, message: string, revision: string): ProcessEffect<void> =>
  isLong(message)
    ? Effect.asVoid(jj.change(["describe", revsets("-r", revision), "--stdin"], { stdin: message }))
    : jj.write("describe", revsets("-r", revision), option("--message", message))

export const changes = (jj: Commands, { write } = jj): Changes => ({
  describe: (message, { revision = "@" } = {}) => describe(jj, message, revision),
  new: (options = {}) =>
    write(
      NO_ADVANCING,
      "new",
      ...placementFlags(options),
      option("--message", options.message),
      flag("--no-edit", options.edit === false),
    ),
  edit: (revision) => write("edit", revsets("-r", revision)),
  commit: ({ message, paths }) =>
    Effect.zipRight(
      write(NO_ADVANCING, "commit", option("--message", isLong(message) ? "" : message), onlyPaths(paths)),
      isLong(message) ? describe(jj, message, "@-") : Effect.void,
    ),
  squash: (options = {}) =>
    write(
      "squash",
      options.message === undefined ? "--use-destination-message" : option("--message", options.message),
      flag("--keep-emptied", options.keepEmptied),
      ...transferFlags(options),
    ),
  split: ({ paths, message, revision = "@" }) =>
    write("split", revsets("-r", revision), option("--message", message), onlyPaths(paths)),
  absorb: (options = {}) => write("absorb", ...transferFlags(options)),
  restore: (options = {}) => write("restore", ...transferFlags(options)),
  duplicate: (revisions, placement = {}) =>
    write("duplicate", requiredRevsets(revisions), ...placementFlags(placement)),
  abandon: (revisions, { retainBookmarks } = {}) =>
    write("abandon", requiredRevsets(revisions), flag("--retain-bookmarks", retainBookmarks)),
  revert: (revisions, placement) => write("revert", requiredRevsets(revisions), ...placementFlags(placement)),
  rebase: (options) =>
    write(
      "rebase",
      revsets("--branch", options.branch),
      revsets("--source", options.source),
      options.revisions === undefined ? [] : requiredRevsets(options.revisions),
      ...placementFlags(options),
      flag("--skip-emptied", options.skipEmptied),
    ),
})
