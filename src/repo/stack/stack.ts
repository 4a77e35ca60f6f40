import * as Schema from "effect/Schema"
import { MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import type { ConflictReads } from "../conflicts/conflicts.js"
import { withStop } from "../conflicts/stop.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { Integration } from "../integrate/integrate.js"

/** One branch of a stack. */
export const StackBranch = Schema.Struct({
  name: Text,
  /** The nearest branch below that has not merged, or else the trunk. */
  parent: Text,
  id: Text,
  /** The number of its own commits that have not merged. */
  commits: Schema.Int,
  /** Whether it lacks its parent's tip, or is `stale`. */
  needsRestack: Schema.Boolean,
  /** Whether the remote's branch is at this commit. */
  pushed: Schema.Boolean,
  /** Whether the remote's branch has gone on without it. A restack takes that in, and `commits` counts it already. */
  behind: Schema.Boolean,
  /** The commit below its own ones. Null for a history apart from the trunk's. */
  base: MaybeText,
  /** Whether it holds commits that its parent has replaced, merged work, or conflicts, or lacks a colleague's. */
  stale: Schema.Boolean,
  /** Whether the trunk, or the branch below, has all of its work. */
  merged: Schema.Boolean,
  /** Whether it has changes that were never pushed, which a clean restack does not make. */
  edited: Schema.Boolean,
})
export interface StackBranch extends Schema.Schema.Type<typeof StackBranch> {}

/** The end of a restack. */
export const Restacked = Schema.Struct({
  ...Integration.fields,
  /** The branches that have merged, and stay where they were. */
  merged: Texts,
})
export interface Restacked extends Schema.Schema.Type<typeof Restacked> {}

/** What a forge knows of a stack. Each parent is checked against the commits before it counts. */
export interface StackHints {
  readonly remote: string
  /** Its default branch. */
  readonly trunk: string | null
  /** The target of each branch's pull request. Of the branches that only the remote has, just these count. */
  readonly parents: ReadonlyMap<string, string>
  /** The heads of the pull requests that have merged. */
  readonly merged: ReadonlySet<string>
}

/** Picks a stack. */
export interface StackOptions {
  /** One of its branches. Default: the current one. */
  readonly branch?: string | undefined
  readonly hints?: StackHints | undefined
}

/** Questions about branches that are built on each other. */
export interface StackReads {
  /** Bottom first, and each branch before its children. Empty on a trunk, and without a current branch. */
  readonly stack: (options?: StackOptions) => RepoEffect<ReadonlyArray<StackBranch>>
}

/** How to restack. */
export interface RestackOptions extends StackOptions {
  /** A new parent for the branch. What is on top of it comes along, unless the new parent is there. */
  readonly onto?: string | undefined
  /** Leaves the bottom where it is on the trunk, unless it is stale. */
  readonly keepBase?: boolean | undefined
  /** Fails with `Conflicted` and changes nothing, where it would stop. */
  readonly refuseConflicts?: boolean | undefined
}

/** Changes to a stack. */
export interface StackWrites {
  /**
   * Puts each branch on its parent's tip and the bottom on the trunk, without the work that has merged. A conflict
   * stops it as it does a rebase; continuing and aborting then hold for the whole stack.
   */
  readonly restack: (options?: RestackOptions) => RepoEffect<Restacked>
}

/** A backend's methods, behind their guards. */
export const guardStack = (
  backend: Unchecked<StackReads & ConflictReads> & Unlocked<StackWrites>,
  { check, read, write }: Guard,
): StackReads & StackWrites => ({
  stack: (options) => read(noPaths, () => backend.stack(options)),
  restack: (options) =>
    write({ description: "restack" }, noPaths, () => withStop(backend, { check, read })(backend.restack(options))),
})
