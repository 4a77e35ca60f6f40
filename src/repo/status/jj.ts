import * as Effect from "effect/Effect"
import { byPath, covering } from "../../files/relativePaths.js"
import type { Change } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import { formatVersion } from "../../process/version.js"
import type { RepoEffect } from "../common.js"
import { unchangedForGit } from "../jj/attributes.js"
import { distance, NO_UPSTREAM, preferOrigin } from "../jj/bookmarks.js"
import type { JjContext } from "../jj/context.js"
import { locate, type Position } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { orRoot } from "../jj/revisions.js"
import { stashes } from "../jj/stashes.js"
import type { Workspace } from "../jj/workspace.js"
import { autostashAmong } from "../stashMessages.js"
import { gitDefaultBranch, gitStatus, showsUntracked } from "./git.js"
import { defaultBranchAmong, type Snapshot, type StatusEntry, type StatusOptions, type StatusReads } from "./status.js"

/** jj's own counts are the bookmark's, which are the head's only while the bookmark is there. */
const upstreamOf = (workspace: Workspace, { status, branch, saved }: Position) =>
  Effect.gen(function* () {
    const tracked = preferOrigin(status.tracking.filter(({ name }) => name === branch))
    if (tracked === undefined) return NO_UPSTREAM
    const target = status.targets.find(({ name }) => name === branch)
    const counted = target?.conflict === false && (target.id === saved.head || target.id === status.workingCopy.id)
    const { ahead, behind } = counted ? tracked : yield* distance(workspace, saved.head, tracked.id)
    return { upstream: `${tracked.remote}/${tracked.name}`, ahead, behind }
  })

const entriesOf = (
  workspace: Workspace,
  position: Position,
  unchanged: ReadonlySet<string>,
): RepoEffect<Array<StatusEntry>> =>
  Effect.gen(function* () {
    const { status, head, operation, conflicts } = position
    const changes: ReadonlyArray<Change> =
      operation === null
        ? status.changes
        : yield* workspace.view.files.changes({ from: orRoot(head), to: commitId(status.workingCopy.id) })
    const entries = new Map<string, StatusEntry>()
    const add = (path: string, kind: StatusEntry["kind"], oldPath: string | null = null) =>
      entries.set(path, { path, oldPath, kind, staged: null, unstaged: null })
    // git's status looks for renames but not for copies.
    for (const { path, kind, oldPath } of changes) kind === "copied" ? add(path, "added") : add(path, kind, oldPath)
    for (const path of unchanged) entries.delete(path)
    for (const path of status.untracked) add(path, "untracked")
    for (const path of conflicts) add(path, "conflicted")
    return [...entries.values()]
  })

/** The status at a position that was just read. */
export const statusAt = (
  context: JjContext,
  position: Position,
  options: StatusOptions = {},
): RepoEffect<ReadonlyArray<StatusEntry>> =>
  Effect.gen(function* () {
    const { paths = [] } = options
    const all = yield* entriesOf(context, position, yield* unchangedForGit(context, position))
    const isTracked = ({ kind }: StatusEntry) => kind !== "untracked"
    const entries =
      all.every(isTracked) || (yield* showsUntracked(context.store, options)) ? all : all.filter(isTracked)
    const wanted = paths.length === 0 ? () => true : covering(paths)
    return entries.filter(({ path, oldPath }) => wanted(path) || (oldPath !== null && wanted(oldPath))).sort(byPath)
  })

/** The stash in which uncommitted edits wait for an operation to end, as a field. */
export const autostashAt = (
  workspace: Workspace,
  { operation, saved }: Position,
): RepoEffect<Pick<Snapshot, "autostash">> =>
  operation === "rebase" || operation === "merge"
    ? Effect.map(stashes(workspace), (all) => autostashAmong(all, operation, saved.branch, saved.head))
    : Effect.succeed({})

const snapshotAt = (workspace: Workspace, position: Position, unchanged: ReadonlySet<string>): RepoEffect<Snapshot> =>
  Effect.gen(function* () {
    const { length } = yield* entriesOf(workspace, position, unchanged)
    return {
      backend: "jj",
      branch: position.branch,
      head: position.head,
      ...(yield* upstreamOf(workspace, position)),
      dirty: length > 0,
      changeCount: length,
      conflicted: position.conflicts.length > 0,
      operation: position.operation,
      ...(yield* autostashAt(workspace, position)),
      changeId: position.status.workingCopy.changeId,
      description: position.status.workingCopy.description.trimEnd(),
      conflictedDescendant: position.status.conflictedDescendant,
    }
  })

/** The state as jj has it. */
export const snapshot = (workspace: Workspace): RepoEffect<Snapshot> =>
  Effect.flatMap(locate(workspace), (position) => snapshotAt(workspace, position, new Set()))

/** The default branch, on jj. A clone records it as the alias `trunk()`, and git knows only exported bookmarks. */
export const jjDefaultBranch = ({ view, store }: JjContext): RepoEffect<string | null> =>
  Effect.gen(function* () {
    const alias = yield* view.config.get('revset-aliases."trunk()"')
    return (
      /^("?)([^\s"]+)\1@"?[^\s()]+$/.exec(alias ?? "")?.[2] ??
      (yield* gitDefaultBranch(yield* store)) ??
      defaultBranchAmong([], yield* view.bookmarks.list)
    )
  })

/** The state of the working copy, on jj. */
export const jjStatus = (context: JjContext): StatusReads => ({
  info: Effect.gen(function* () {
    const version = formatVersion(yield* context.jj.version)
    const [{ versions, shallow }, defaultBranch] = yield* Effect.all(
      [gitStatus(yield* context.store).info, jjDefaultBranch(context)],
      { concurrency: 2 },
    )
    return {
      backend: "jj" as const,
      root: context.jj.root,
      versions: { ...versions, jj: version },
      shallow,
      bare: false,
      defaultBranch,
    }
  }),
  snapshot: onWorkingCopy(context)(
    Effect.gen(function* () {
      const position = yield* context.locateAsGit
      return yield* snapshotAt(context, position, yield* unchangedForGit(context, position))
    }),
  ),
  position: onWorkingCopy(context)(
    Effect.gen(function* () {
      const position = yield* locate({ ...context, jj: context.view })
      return { branch: position.branch, operation: position.operation, ...(yield* autostashAt(context, position)) }
    }),
  ),
  status: (options) =>
    onWorkingCopy(context)(Effect.flatMap(context.locateAsGit, (position) => statusAt(context, position, options))),
})
