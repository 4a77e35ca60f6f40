import * as Effect from "effect/Effect"
import { revision } from "../arguments.js"
import { type Commands, flag, type ProcessEffect, type WritePlumbing } from "../command.js"
import { exitsWithZero, parseAll, requireParsed } from "../output.js"
import { forEachRef, listRefs, parseRef, type Ref, shortName } from "../plumbing/refs.js"
import { branchName, refName } from "../refName.js"
import { argv, type Done, finishBeforeInterrupt, optional, type WriteContext, write } from "../write.js"
import type { RevisionReads } from "./revisions.js"

/** A local branch. Counts are null without an upstream, or when it is gone. */
export interface Branch extends Ref {
  readonly current: boolean
  readonly upstream: string | null
  readonly ahead: number | null
  readonly behind: number | null
}

/** Branches, in name order. A name here means the branch even when a tag has it too. */
export interface BranchReads {
  readonly branches: ProcessEffect<ReadonlyArray<Branch>>
  /** Named like `origin/main`, without `origin/HEAD`. */
  readonly remoteBranches: ProcessEffect<ReadonlyArray<Ref>>
  /** Null when detached, as during a rebase. */
  readonly currentBranch: ProcessEffect<string | null>
  readonly branchExists: (name: string) => ProcessEffect<boolean>
  /** Whether `into` (default: `HEAD`) has every commit of the branch. */
  readonly isMerged: (name: string, options?: { readonly into?: string | undefined }) => ProcessEffect<boolean>
}

const branchFields = ["objectname", "refname", "HEAD", "upstream", "upstream:track,nobracket"]

const parseBranch = (row: ReadonlyArray<string>): Branch | null => {
  const ref = parseRef(row)
  const [, , head, upstream, track] = row
  if (ref === null || upstream === undefined || track === undefined) return null
  // git leaves out a count of zero.
  const count = (form: RegExp) => (upstream === "" || track === "gone" ? null : Number(form.exec(track)?.[1] ?? 0))
  return {
    ...ref,
    current: head === "*",
    upstream: upstream === "" ? null : shortName(upstream),
    ahead: count(/ahead (\d+)/),
    behind: count(/behind (\d+)/),
  }
}

export const branchReads = (git: Commands, revisions: RevisionReads): BranchReads => ({
  branches: Effect.flatMap(forEachRef(git, branchFields, "refs/heads/"), (rows) =>
    requireParsed("for-each-ref", parseAll(rows, parseBranch)),
  ),
  remoteBranches: Effect.map(listRefs(git, "refs/remotes/"), (refs) =>
    refs.filter(({ name }) => !name.endsWith("/HEAD")),
  ),
  currentBranch: Effect.map(git.run({ args: ["symbolic-ref", "--quiet", "HEAD"], okExitCodes: [0, 1] }), (output) =>
    output.exitCode === 0 ? shortName(output.stdout.slice(0, -1)) : null,
  ),
  branchExists: (name) =>
    Effect.zipRight(
      branchName(name),
      exitsWithZero(git, { args: ["show-ref", "--verify", "--quiet", `refs/heads/${name}`] }),
    ),
  isMerged: (name, { into = "HEAD" } = {}) =>
    Effect.zipRight(branchName(name), revisions.isAncestor(`refs/heads/${name}`, into)),
})

/** Where a branch starts. */
export interface NewBranchOptions {
  /** Default: the head commit. */
  readonly rev?: string | undefined
  /** Lets `branch.autoSetupMerge` give it an upstream. Default: it gets none. */
  readonly useSettings?: boolean | undefined
}

/** Changes to branches and their upstreams, by their short names. */
export interface BranchWrites {
  readonly createBranch: (name: string, options?: NewBranchOptions) => Done
  /** Refuses an unmerged branch without `force`. */
  readonly deleteBranch: (name: string, options?: { readonly force?: boolean | undefined }) => Done
  readonly renameBranch: (oldName: string, newName: string) => Done
  /** `upstream` is a name such as `origin/main`. */
  readonly setUpstream: (branch: string, upstream: string) => Done
  readonly unsetUpstream: (branch: string) => Done
}

export const branchWrites = ({ git }: WriteContext): BranchWrites => ({
  createBranch: (name, { rev, useSettings } = {}) =>
    write(git, argv("branch", ...flag("--no-track", !useSettings), branchName(name), optional(rev, revision))),
  deleteBranch: (name, { force } = {}) =>
    write(git, argv("branch", "--delete", ...flag("--force", force), branchName(name))),
  // Not retried: the ref is renamed before its settings are.
  renameBranch: (oldName, newName) =>
    Effect.flatMap(argv("branch", "--move", branchName(oldName), branchName(newName)), (args) =>
      Effect.asVoid(finishBeforeInterrupt(git.run({ args }))),
    ),
  setUpstream: (branch, upstream) =>
    write(git, argv("branch", "--set-upstream-to", refName(upstream), branchName(branch))),
  unsetUpstream: (branch) => write(git, argv("branch", "--unset-upstream", branchName(branch))),
})

/** Moves a branch that no worktree has checked out. */
export const moveOtherBranch = (git: WritePlumbing, name: string, id: string): Done =>
  write(git, argv("branch", "--force", "--no-track", branchName(name), id))
