// Everything that the Git client can change, one family to a file.
import type { ClientContext } from "../location.js"
import type { WriteContext } from "../write.js"
import { type ApplyWrites, applyWrites } from "./apply.js"
import { type BranchWrites, branchWrites } from "./branches.js"
import { type CheckoutWrites, checkoutWrites } from "./checkout.js"
import { type CommitWrites, commitWrites } from "./commit.js"
import { type ConfigWrites, configWrites } from "./config.js"
import { type FetchWrites, fetchWrites } from "./fetch.js"
import { type FileWrites, fileWrites } from "./files.js"
import { type IntegrationWrites, integrationWrites } from "./integrate.js"
import { type NoteWrites, noteWrites } from "./notes.js"
import { type PushWrites, pushWrites } from "./push.js"
import { type RemoteWrites, remoteWrites } from "./remotes.js"
import { type ShallowWrites, shallowWrites } from "./shallow.js"
import { type StagedWrites, stagedWrites } from "./staged.js"
import { type StashWrites, stashWrites } from "./stash.js"
import { type SubmoduleWrites, submoduleWrites } from "./submodules.js"
import { type TagWrites, tagWrites } from "./tags.js"
import { type WorktreeWrites, worktreeWrites } from "./worktrees.js"

/** How a git repository can be changed. These take no repository lock; `Repo.exclusive` does. */
export interface GitWrites
  extends ApplyWrites,
    BranchWrites,
    CheckoutWrites,
    CommitWrites,
    ConfigWrites,
    FetchWrites,
    FileWrites,
    IntegrationWrites,
    NoteWrites,
    PushWrites,
    RemoteWrites,
    ShallowWrites,
    StagedWrites,
    StashWrites,
    SubmoduleWrites,
    TagWrites,
    WorktreeWrites {}

export const gitWrites = (context: WriteContext & ClientContext): GitWrites => ({
  ...applyWrites(context),
  ...branchWrites(context),
  ...checkoutWrites(context),
  ...commitWrites(context),
  ...configWrites(context),
  ...fetchWrites(context),
  ...fileWrites(context),
  ...integrationWrites(context),
  ...noteWrites(context),
  ...pushWrites(context),
  ...remoteWrites(context),
  ...shallowWrites(context),
  ...stagedWrites(context),
  ...stashWrites(context),
  ...submoduleWrites(context),
  ...tagWrites(context),
  ...worktreeWrites(context),
})
