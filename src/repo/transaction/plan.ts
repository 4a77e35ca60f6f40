// What a write tells the transaction: an exact plan to apply, or the footprint of a command that git runs itself.
// Paths are raw, and refs go by their full names.
import type { HidingFlag, IndexStages } from "../../git/plumbing/indexState.js"
import type { RefSwap } from "../../git/plumbing/refs.js"
import type { Entry } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import type { Content } from "../folder.js"
import type { Change, Head, Worktree } from "../journal/entry.js"

/** Files by their paths. Null stands for no file. */
export type Contents = ReadonlyMap<string, Content | null>

/** A removed worktree, with the bytes of its own files and of its metadata. */
export interface WholeWorktree extends Omit<Worktree, "files" | "metadataFiles"> {
  readonly files: Contents
  readonly metadataFiles: Contents
}

/** An exact change. What it does not name stays as it is. */
export interface Plan {
  /** For the reflogs. */
  readonly reason?: string
  readonly refs?: ReadonlyArray<RefSwap>
  /** For a head that leaves its branch, or has none. */
  readonly head?: { readonly before: Head; readonly after: Head } | undefined
  /** An entry is checked out, through git's filters, and a content is written as it is. */
  readonly files?: ReadonlyMap<string, Entry | Content | null>
  /** The uncommitted files that it means to replace or remove. Any other that is in the way refuses the write. */
  readonly discards?: ReadonlySet<string>
  /** Those of the files whose copies must stay out of the repository. */
  readonly ignored?: ReadonlyArray<string> | undefined
  /** Whether the modes of its contents and directories are meant as they are, even where a path is private now. */
  readonly hasExactModes?: boolean
  /** Directories to create with a mode or, with null, to remove if empty. Default: remove those that end up empty. */
  readonly directories?: ReadonlyMap<string, number | null> | undefined
  readonly index?: ReadonlyMap<string, IndexStages>
  /** The `skip-worktree` and `assume-unchanged` flags. An entry that is not named keeps its flags. */
  readonly hidden?: ReadonlyMap<string, ReadonlyArray<HidingFlag>>
  /** The files in git's directory that make up an operation in progress. */
  readonly operationFiles?: Contents
  /** Stash entries to push, as messages by commit id. Null drops the entry. */
  readonly stash?: ReadonlyMap<string, string | null>
  /** The order of the stash, newest first. An entry that it does not name goes above those that it does. */
  readonly stashOrder?: ReadonlyArray<string> | undefined
  readonly config?: ReadonlyMap<string, ReadonlyArray<string>>
  /** By their absolute paths. Null removes one. */
  readonly worktrees?: ReadonlyMap<string, WholeWorktree | null>
}

/** Works out where a step itself left HEAD. Null if only another program moved it. */
export type OwnHead = (
  heads: { readonly before: Head; readonly now: Head },
  succeeded: boolean,
) => RepoEffect<Head | null>

/** All that a command can change. Only this is saved, recorded and rolled back. */
export interface Footprint {
  /** The refs that it may move or delete. A name that ends with a slash stands for all under it. */
  readonly refs?: ReadonlyArray<string>
  /** The refs that it may create or rename. They are not checked against other worktrees. */
  readonly newRefs?: ReadonlyArray<string>
  /** For a command that may move the head, and the current branch with it. */
  readonly head?: OwnHead | undefined
  /** For a command that moves other refs too: where the command itself left a ref that has moved. */
  readonly otherRef?: ((move: Change<string | null>) => RepoEffect<string | null>) | undefined
  /** Each version that a file and its entry in the index pass through. */
  readonly files?: ReadonlyArray<{ readonly path: string; readonly after: Entry | null }>
  /** The tree that those versions start from. It supplies the earlier state of a file that git writes unexpectedly. */
  readonly base?: string
  /** The files that it writes with contents that cannot be foreseen. */
  readonly unknownFiles?: ReadonlyArray<string>
  /** As in a plan. */
  readonly discards?: ReadonlySet<string>
  /** Paths that it should not change. If git changes them anyway, they are restored, on disk and in the index. */
  readonly spares?: ReadonlyArray<string>
  /**
   * When git may run a hard reset. Everything that this could destroy is then added to `spares`. A merge resets only
   * `onFailure`, and then reapplies the edits that it saw.
   */
  readonly resets?: "always" | "onFailure" | undefined
  /** Further paths of the index, at which it may stage anything. */
  readonly index?: ReadonlyArray<string>
  /** Whether it starts, continues or ends a merge or the like. */
  readonly operation?: boolean
  /** Whether it checks out the submodules too. */
  readonly recurses?: boolean
  /** The sections of the settings, such as `branch.main`. */
  readonly config?: ReadonlyArray<string>
  /** The absolute paths of the linked worktrees that it creates or removes. */
  readonly worktrees?: ReadonlyArray<string>
  /** Recognises the failures in which git changed nothing, so that any change is another program's. */
  readonly isRefusal?: (error: unknown) => boolean
}

export const isContent = (version: Entry | Content): version is Content => "bytes" in version
