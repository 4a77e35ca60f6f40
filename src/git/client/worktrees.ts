import * as Effect from "effect/Effect"
import { canonicalCase } from "../../files/paths.js"
import { positional } from "../../process/arguments.js"
import { revision } from "../arguments.js"
import { flag, type ProcessEffect, type WritePlumbing } from "../command.js"
import type { ClientContext } from "../location.js"
import { parseAll, records, requireParsed } from "../output.js"
import { shortName } from "../plumbing/refs.js"
import { branchName } from "../refName.js"
import { argv, type Done, optional, type WriteContext, write } from "../write.js"

/** A worktree, by its absolute path. */
export interface Worktree {
  readonly path: string
  readonly branch: string | null
  /** Null before the first commit, and for a bare repository. */
  readonly head: string | null
  readonly bare: boolean
  readonly locked: boolean
  /** Its directory is gone. */
  readonly prunable: boolean
}

/** The repository's worktrees. */
export interface WorktreeReads {
  /** The main one comes first. */
  readonly worktrees: ProcessEffect<ReadonlyArray<Worktree>>
}

const parseWorktree = (record: string): Worktree | null => {
  const rows = record.split("\0")
  const field = (key: string) => rows.find((row) => `${row} `.startsWith(`${key} `))?.slice(key.length + 1)
  const [path, branch, head] = [field("worktree"), field("branch"), field("HEAD")]
  if (path === undefined) return null
  return {
    path: canonicalCase(path),
    branch: branch === undefined ? null : shortName(branch),
    head: head === undefined || /^0+$/.test(head) ? null : head,
    bare: field("bare") !== undefined,
    locked: field("locked") !== undefined,
    prunable: field("prunable") !== undefined,
  }
}

export const worktreeReads = ({ git, root, gitDir }: ClientContext): WorktreeReads => ({
  worktrees: git.run({ args: ["worktree", "list", "--porcelain", "-z"] }).pipe(
    Effect.flatMap(({ stdout }) => requireParsed("worktree", parseAll(records(stdout, "\0\0"), parseWorktree))),
    // For a submodule, or after `--separate-git-dir`, git names the metadata as the main worktree.
    Effect.map((all) => all.map((worktree) => (worktree.path === gitDir ? { ...worktree, path: root } : worktree))),
  ),
})

/** What a new worktree checks out: a branch that exists, a new one from `rev`, or `rev` with no branch. */
export type WorktreeTarget =
  | { readonly branch: string }
  | { readonly newBranch: string; readonly rev?: string | undefined }
  | { readonly detach: string }

/** Linked worktrees. */
export interface WorktreeWrites {
  readonly addWorktree: (path: string, target: WorktreeTarget) => Done
  /** Refuses one with uncommitted changes or untracked files without `force`. */
  readonly removeWorktree: (path: string, options?: { readonly force?: boolean | undefined }) => Done
  readonly moveWorktree: (from: string, to: string) => Done
  /** Forgets the worktrees whose directories are gone. */
  readonly pruneWorktrees: Done
}

const directory = (path: string) => positional("directory", path)

const addWords = (path: string, target: WorktreeTarget) => {
  if ("branch" in target) return [directory(path), branchName(target.branch)]
  if ("detach" in target) return ["--detach", directory(path), revision(target.detach)]
  return ["--no-track", "-b", branchName(target.newBranch), directory(path), optional(target.rev, revision)]
}

export const worktreeWrites = ({ git }: WriteContext): WorktreeWrites => ({
  addWorktree: (path, target) => write(git, argv("worktree", "add", "--quiet", ...addWords(path, target))),
  removeWorktree: (path, { force } = {}) =>
    write(git, argv("worktree", "remove", ...flag("--force", force), directory(path)), {
      // git's own check obeys this setting, and would delete the untracked files that it hides.
      config: { "status.showUntrackedFiles": "normal" },
    }),
  moveWorktree: (from, to) => write(git, argv("worktree", "move", directory(from), directory(to))),
  pruneWorktrees: write(git, argv("worktree", "prune")),
})

/** Removes a worktree whatever it holds, also one that git left locked and half made. */
export const discardWorktree = (git: WritePlumbing, path: string): Done =>
  Effect.asVoid(git.run({ args: ["worktree", "remove", "--force", "--force", path] }))
