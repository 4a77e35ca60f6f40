import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type ClientContext, emptyTree } from "../location.js"
import { makeCatFile } from "../plumbing/catFile.js"
import { type BlameReads, blameReads } from "./blame.js"
import { type BranchReads, branchReads } from "./branches.js"
import { type ConfigReads, configReads } from "./config.js"
import { type DiffReads, diffReads } from "./diff.js"
import { type IgnoreReads, ignoreReads } from "./ignores.js"
import { type InProgressReads, inProgressReads } from "./inProgress.js"
import { type MergeTreeReads, mergeTreeReads } from "./integrate.js"
import { type LogReads, logReads, type ReflogReads, reflogReads } from "./log.js"
import { withFileMonitor } from "./monitor.js"
import { type NoteReads, noteReads } from "./notes.js"
import { type ObjectReads, objectReads } from "./objects.js"
import { type RemoteReads, remoteReads } from "./remotes.js"
import { type RevisionReads, revisionReads } from "./revisions.js"
import { type SearchReads, searchReads } from "./search.js"
import { type StagedReads, stagedReads } from "./staged.js"
import { type StatusReads, statusReads } from "./status.js"
import { type SubmoduleReads, submoduleReads } from "./submodules.js"
import { type DescribeReads, describeReads, type TagReads, tagReads } from "./tags.js"
import { type TreeReads, treeReads } from "./trees.js"
import { type WorktreeReads, worktreeReads } from "./worktrees.js"

/** What git can be asked. No read changes anything in the repository, its index included. */
export interface GitReads
  extends BlameReads,
    BranchReads,
    ConfigReads,
    DescribeReads,
    DiffReads,
    IgnoreReads,
    InProgressReads,
    LogReads,
    MergeTreeReads,
    NoteReads,
    ObjectReads,
    ReflogReads,
    RemoteReads,
    RevisionReads,
    SearchReads,
    StagedReads,
    StatusReads,
    SubmoduleReads,
    TagReads,
    TreeReads,
    WorktreeReads {}

export const gitReads = (context: ClientContext): Effect.Effect<GitReads, never, Scope.Scope> =>
  Effect.zipWith(makeCatFile(context.git), withFileMonitor(context), (catFile, monitor) => {
    const { git } = context
    const revisions = revisionReads(git)
    const objects = objectReads(git, catFile, revisions)
    const submodules = submoduleReads(context)
    return {
      ...revisions,
      ...objects,
      ...blameReads(context),
      ...branchReads(git, revisions),
      ...configReads(git),
      ...describeReads(git, revisions),
      ...diffReads(context),
      ...ignoreReads(git),
      ...inProgressReads(context, objects),
      ...logReads(git),
      ...mergeTreeReads(context),
      ...noteReads(context, objects, revisions),
      ...reflogReads(git),
      ...remoteReads(git),
      ...stagedReads(git),
      ...statusReads(git, monitor),
      ...searchReads(context, submodules),
      ...submodules,
      ...tagReads(git),
      ...treeReads(git, emptyTree[context.objectFormat]),
      ...worktreeReads(context),
    }
  })
