import type { Summary } from "../../git/plumbing/history.js"
import { TRUNK_NAMES } from "../../git/plumbing/refs.js"
import { isTrunk } from "../branches/trunks.js"
import type { Ref, RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import type { TipUpdate } from "./branchLog.js"
import type { StackOptions } from "./stack.js"

/** What a backend knows of its branches. */
export interface StackSource {
  readonly store: GitContext
  readonly current: string | null
  readonly locals: ReadonlyArray<Ref>
  /** The remote that stacks go to, and its branches by their names there. */
  readonly remote: string | undefined
  readonly remoteBranches: ReadonlyArray<Ref>
  readonly defaultBranch: string | null
  /** Where the branches have been, each log oldest first, and which of these commits hold conflicts. */
  readonly history: (
    commits: ReadonlyArray<Summary>,
  ) => RepoEffect<{ readonly logs: ReadonlyArray<ReadonlyArray<TipUpdate>>; readonly conflicted: ReadonlySet<string> }>
}

/** Of several remotes, the one that stacks go to. */
export const stackRemote = (names: ReadonlyArray<string>, { hints }: StackOptions): string | undefined =>
  hints?.remote ?? names.find((name) => name === "origin") ?? names[0]

export const askedBranch = ({ current }: StackSource, { branch }: StackOptions): string | null =>
  branch?.trim().replace(/^refs\/heads\//, "") ?? current

/**
 * The default branch comes first, and of each name the remote's branch before the local one. `asOnRemote` leaves that
 * local one out, so that its unpushed commits count as a pull request would show them.
 */
export const trunksOf = (source: StackSource, { asOnRemote }: { readonly asOnRemote: boolean }): ReadonlyArray<Ref> => {
  const all = [...source.remoteBranches, ...source.locals].filter(({ name }) => isTrunk(name, source.defaultBranch))
  const names = new Set([source.defaultBranch, ...TRUNK_NAMES, ...all.map(({ name }) => name)])
  return [...names].flatMap((wanted) => all.filter(({ name }) => name === wanted).slice(0, asOnRemote ? 1 : 2))
}
