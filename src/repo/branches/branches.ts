import * as Schema from "effect/Schema"
import type { RevOptions } from "../../git/arguments.js"
import { MaybeCount, MaybeText, type Moved, type Ref, type RepoEffect, Text } from "../common.js"
import { type Guard, type Intent, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { listed, repoError } from "../RepoError.js"

/** A local branch or bookmark. Counts are null without an upstream, or when it is gone. */
export const Branch = Schema.Struct({
  name: Text,
  /** Null for a jj bookmark with conflicting targets. */
  id: MaybeText,
  current: Schema.Boolean,
  upstream: MaybeText,
  ahead: MaybeCount,
  behind: MaybeCount,
  /** Whether its upstream was deleted. jj forgets such an upstream. */
  upstreamGone: Schema.Boolean,
})
export interface Branch extends Schema.Schema.Type<typeof Branch> {}

/** A branch that was just created or renamed. Its id is null while it has no commits. */
export const NamedBranch = Schema.Struct({ name: Text, id: MaybeText })
export interface NamedBranch extends Schema.Schema.Type<typeof NamedBranch> {}

/** A remote's branch, which has no upstream of its own. */
export const remoteBranch = ({ name, id }: Pick<Branch, "name" | "id">): Branch => ({
  name,
  id,
  current: false,
  upstream: null,
  ahead: null,
  behind: null,
  upstreamGone: false,
})

/** Picks and orders branches. Of a list, any one will do. */
export interface BranchListOptions {
  /** The remotes' branches, named like `origin/main`, in place of the local ones. */
  readonly remote?: boolean | undefined
  /** A glob for the whole name, such as `fix/*`. */
  readonly pattern?: string | ReadonlyArray<string> | undefined
  /** Only branches that have this revision in their history. */
  readonly contains?: string | ReadonlyArray<string> | undefined
  /** By name, whatever git's settings say. */
  readonly sort?: "name" | undefined
  /** Without `sort`: git's keys, such as `-committerdate`. The last one counts most. Default: git's `branch.sort`, or the name. */
  readonly sortKeys?: ReadonlyArray<string> | undefined
}

/** A branch that was pointed at another commit. */
export const MovedBranch = Schema.Struct({ name: Text, id: Text, previousId: Text })
export interface MovedBranch extends Schema.Schema.Type<typeof MovedBranch> {}

/** Questions about branches. */
export interface BranchReads {
  /** The local branches, or the remotes'. On jj they are bookmarks. */
  readonly listBranches: (options?: BranchListOptions) => RepoEffect<ReadonlyArray<Branch>>
  /** The branch that the working copy is on. Null when it is detached. */
  readonly currentBranch: RepoEffect<string | null>
}

/** Changes to branches. */
export interface BranchWrites {
  /** Switches to a branch, or detaches at another revision. Uncommitted edits come along or stop it. */
  readonly checkout: (reference: string) => RepoEffect<Moved>
  /** Starts new work on top of a revision, so that later edits never rewrite it. */
  readonly newChild: (reference: string) => RepoEffect<Moved>
  /** Before the first commit it needs `checkout`, and names the branch that this commit will start. */
  readonly createBranch: (
    name: string,
    options?: RevOptions & { readonly checkout?: boolean | undefined },
  ) => RepoEffect<NamedBranch>
  /** Without `force`, refuses a branch that is neither merged nor squash-merged. The answer's id brings the branch back. */
  readonly deleteBranch: (name: string, options?: { readonly force?: boolean | undefined }) => RepoEffect<Ref>
  /** Gives a local branch another name. */
  readonly renameBranch: (oldName: string, newName: string) => RepoEffect<NamedBranch>
  /** Points a branch at any commit. If it is the current one the files follow, and uncommitted edits come along. */
  readonly moveBranch: (name: string, rev: string) => RepoEffect<MovedBranch>
}

/** The refusal of a move that uncommitted edits cannot follow. */
export const editsConflict = (paths: ReadonlyArray<string>) =>
  repoError("Dirty", `Uncommitted changes to ${listed(paths)} conflict with that commit; commit or stash them first.`)

const switching = (reference: string): Intent => ({ description: `check out ${reference}` })

/** A backend's methods, behind their guards. */
export const guardBranches = (
  backend: Unchecked<BranchReads> & Unlocked<BranchWrites>,
  { read, write }: Guard,
): BranchReads & BranchWrites => ({
  listBranches: (options) => read(noPaths, () => backend.listBranches(options)),
  currentBranch: read(noPaths, () => backend.currentBranch),
  checkout: (reference) => write(switching(reference), noPaths, () => backend.checkout(reference)),
  newChild: (reference) => write(switching(reference), noPaths, () => backend.newChild(reference)),
  createBranch: (name, options) =>
    write({ description: `create branch ${name}` }, noPaths, () => backend.createBranch(name, options)),
  deleteBranch: (name, options) =>
    write({ description: `delete branch ${name}` }, noPaths, () => backend.deleteBranch(name, options)),
  moveBranch: (name, rev) =>
    write({ description: `move branch ${name} to ${rev}` }, noPaths, () => backend.moveBranch(name, rev)),
  renameBranch: (oldName, newName) =>
    write({ description: `rename branch ${oldName} to ${newName}` }, noPaths, () =>
      backend.renameBranch(oldName, newName),
    ),
})
