import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import { type BlameReads, blameReads } from "./blame.js"
import { type BranchReads, branchReads } from "./branches.js"
import { makeCatFile } from "./catFile.js"
import { type ConfigReads, configReads } from "./client/config.js"
import type { Commands } from "./command.js"
import { type DescribeReads, describeReads } from "./describe.js"
import { type DiffReads, diffReads, emptyTree } from "./diff.js"
import { type IgnoreReads, ignoreReads } from "./ignores.js"
import { type InProgressReads, inProgressReads } from "./inProgress.js"
import type { Location } from "./location.js"
import { type LogReads, logReads, type ReflogReads, reflogReads } from "./log.js"
import { type MergeTreeReads, mergeTreeReads } from "./mergeTree.js"
import { withFileMonitor } from "./monitor.js"
import { type ObjectReads, objectReads } from "./objects.js"
import { type RemoteReads, remoteReads } from "./remotes.js"
import { type RevisionReads, revisionReads } from "./revisions.js"
import { type SearchReads, searchReads } from "./search.js"
import { type StatusReads, statusReads } from "./status.js"
import { type SubmoduleReads, submoduleReads } from "./submodules.js"
import { type TagReads, tagReads } from "./tags.js"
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
    ObjectReads,
    ReflogReads,
    RemoteReads,
    RevisionReads,
    SearchReads,
    StatusReads,
    SubmoduleReads,
    TagReads,
    TreeReads,
    WorktreeReads {}

export const gitReads = (git: Commands, fs: Files, location: Location): Effect.Effect<GitReads, never, Scope.Scope> =>
  Effect.zipWith(makeCatFile(git), withFileMonitor(git, fs, location), (catFile, monitor) => {
    const revisions = revisionReads(git)
    const objects = objectReads(git, catFile, revisions)
    const submodules = submoduleReads(git, location)
    return {
      ...revisions,
      ...objects,
      ...blameReads(git, fs),
      ...branchReads(git, revisions),
      ...configReads(git),
      ...describeReads(git, revisions),
      ...diffReads(git, fs, location),
      ...ignoreReads(git),
      ...inProgressReads(fs, location.gitDir, objects),
      ...logReads(git),
      ...mergeTreeReads(git, fs, location),
      ...reflogReads(git),
      ...remoteReads(git),
      ...statusReads(git, monitor),
      ...searchReads(git, fs, location, submodules),
      ...submodules,
      ...tagReads(git),
      ...treeReads(git, emptyTree[location.objectFormat]),
      ...worktreeReads(git, location),
    }
  })
