// What checkpoints need from a backend. The files are read in the same way on both.

import type { Files } from "../../files/Files.js"
import type { Plumbing } from "../../git/command.js"
import type { RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import type { StoredEntry } from "../journal/store.js"
import type { Metadata } from "./state.js"

/** One worktree, as checkpoints see it. */
export interface Source {
  readonly fs: Files
  readonly root: string
  /** The directory of its checkpoints. */
  readonly dir: string
  readonly copies: Copies
  /** git's config file. */
  readonly settings: string
  /** The repository that holds its commits. */
  readonly objects: RepoEffect<GitContext>
  /** Runs git on its files. */
  readonly workTree: RepoEffect<Plumbing>
  /** The files with ignore rules, besides each `.gitignore`. */
  readonly ruleFiles: ReadonlyArray<string>
  /** The entries of its journal, newest first. They explain the changes that our own writes made. */
  readonly journal: () => ReadonlyArray<StoredEntry>
  /** Reads all but its files. It gives `previous` itself, and starts no process, if nothing has changed. */
  readonly metadata: (previous: Metadata | null, saving: Copies | null) => RepoEffect<Metadata>
  /** The raw paths that no ignore rule applies to. */
  readonly tracked: (metadata: Metadata) => RepoEffect<ReadonlyArray<string>>
  /** Those of some committed raw paths whose files are what a checkout writes. */
  readonly unedited: (paths: ReadonlyArray<string>, metadata: Metadata) => RepoEffect<ReadonlySet<string>>
  /** The refs that other worktrees have checked out, whose moves are no part of this one's log. */
  readonly othersBranches: RepoEffect<ReadonlySet<string>>
  /** Whether no command of git's can prune its commits, so that they need no copies. */
  readonly keepsCommits: boolean
}
