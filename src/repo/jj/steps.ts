// The steps that the writes share.

import * as Effect from "effect/Effect"
import { covering, parentsOf } from "../../files/relativePaths.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import type { Change } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { listed, quoted, repoError } from "../RepoError.js"
import { editsInTheWay, requireNoOperation } from "../refusals.js"
import { unchangedForGit } from "./attributes.js"
import type { JjWriter } from "./context.js"
import { ignoredInTheWay } from "./errors.js"
import { checkWorkingCopy } from "./hooks.js"
import { type Position, touchedPaths, workspaces } from "./position.js"
import { orRoot } from "./revisions.js"
import { savePosition } from "./savedPosition.js"
import type { Workspace } from "./workspace.js"

/**
 * Saves the current branch, so that it survives when bookmarks move. With no bookmark near, one may be inferred later.
 */
export const keepBranch = (writer: JjWriter, { saved, pinned, status }: Position): RepoEffect<void> =>
  savePosition(writer, saved.branch === null && !pinned && status.nearest.length === 0 ? null : saved)

export const requireIdle = ({ operation }: Position): RepoEffect<void> =>
  requireNoOperation({ backend: "jj", operation })

/** jj would go on with an empty author, and refuse only at the push. */
export const requireIdentity = ({ status: { user } }: Position): RepoEffect<void> => {
  const field = user.name === "" ? "name" : user.email === "" ? "email" : null
  return field === null
    ? Effect.void
    : repoError("Invalid", `jj has no user.${field}; set it with \`jj config set --user user.${field} …\`.`)
}

/** git cannot store both `a` and `a/b`; jj would only warn, and leave one of them out of every push. */
export const requireUnusedName = (kind: string, name: string, names: ReadonlyArray<string>): RepoEffect<void> => {
  const taken = names.find((other) => covering([other])(name) || covering([name])(other))
  return taken === undefined
    ? Effect.void
    : repoError("AlreadyExists", `The ${kind} ${quoted(taken)} already exists; pick another name than ${quoted(name)}.`)
}

/** Refuses a branch that another workspace has checked out, whose commits would otherwise fight over the bookmark. */
export const requireNotCheckedOut = (workspace: Workspace, branch: string): RepoEffect<void> =>
  Effect.gen(function* () {
    if ((yield* workspace.view.workspaces.list).length < 2) return
    const user = (yield* workspaces(workspace)).find(
      ({ path, position }) => path !== workspace.jj.root && position.pinned && position.branch === branch,
    )
    if (user !== undefined) {
      return yield* repoError(
        "InUse",
        `The branch ${quoted(branch)} is checked out at ${user.path}; work on it there, or use another branch here.`,
      )
    }
  })

/** Refuses to overwrite an ignored file. The transaction would too, but only after jj has changed the other files. */
export const refuseOverwritingIgnored = ({ view, fs }: Workspace, incoming: ReadonlyArray<Change>): RepoEffect<void> =>
  Effect.gen(function* () {
    const created = incoming.flatMap(({ path, kind, oldPath }) => (kind === "added" || oldPath !== null ? [path] : []))
    const disk = folderAt(fs, view.root)
    const taken = yield* tryDisk(() => [
      ...created.filter((path) => disk.stat(toRaw(path)) !== undefined),
      ...disk.filesAbove(created.map(toRaw)).map(fromRaw),
    ])
    if (taken.length === 0) return
    const files = yield* view.files.list()
    // Some file systems find a tracked file under a name in another case.
    const tracked = new Set([...files, ...parentsOf(files)].map((path) => path.toLowerCase()))
    const ignored = taken.filter((path) => !tracked.has(path.toLowerCase()))
    if (ignored.length > 0) yield* ignoredInTheWay(ignored)
  })

/** Restores some paths. Under a file that has replaced their directory, jj would make a conflict of the two. */
export const restoreFiles = ({ fs, jj }: JjWriter, paths: ReadonlyArray<string>, from?: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const isRestored = covering(paths)
    const found = yield* tryDisk(() => folderAt(fs, jj.root).filesAbove(paths.map(toRaw)))
    const above = found.map(fromRaw).filter((dir) => !isRestored(dir))
    if (above.length > 0) {
      return yield* repoError(
        "Dirty",
        `A directory must return in the place of ${listed(above)}; move that aside first.`,
      )
    }
    yield* jj.restore({ from, paths })
  })

/**
 * Refuses if an uncommitted edit or an ignored file is at a path that differs between two commits. A file that git
 * would store exactly as the head has it counts as unedited, and is restored. The operation log keeps its bytes.
 */
export const refuseOverwritingEdits = (
  writer: JjWriter,
  position: Position,
  from: string | null,
  to: string | null,
): RepoEffect<void> =>
  Effect.gen(function* () {
    if (from === to) return
    const { status } = position
    const changes = yield* writer.view.files.changes({ from: orRoot(from), to: orRoot(to) })
    const [edited, incoming] = [[...touchedPaths(status.changes), ...status.untracked], touchedPaths(changes)]
    const clashing = [...new Set([...edited.filter(covering(incoming)), ...incoming.filter(covering(edited))])]
    const mayRestore = clashing.length > 0 && position.operation === null && !isEditingHistory(position)
    const unchanged = mayRestore ? yield* unchangedForGit(writer, position) : new Set<string>()
    const edits = clashing.filter((path) => !unchanged.has(path))
    if (edits.length > 0) return yield* editsInTheWay(edits)
    yield* refuseOverwritingIgnored(writer, changes)
    if (clashing.length > 0) yield* restoreFiles(writer, clashing)
  })

/** The same where edits will be merged, so that only the files that jj does not track are in the way. */
export const refuseOverwritingUntracked = (writer: JjWriter, position: Position, from: string | null, to: string) =>
  refuseOverwritingEdits(writer, { ...position, status: { ...position.status, changes: [] } }, from, to)

/** Whether the working-copy commit is part of history, as after `jj edit`, and not just a place for edits. */
export const isEditingHistory = ({ status }: Position): boolean => status.builtOn || status.bookmarked

export const isBlank = ({ status }: Position): boolean =>
  status.changes.length === 0 && status.workingCopy.description === ""

/** Puts the working copy, with its edits, on top of a commit. */
export const rebaseWorkingCopy = ({ jj }: JjWriter, position: Position, onto: string): RepoEffect<void> =>
  isBlank(position) ? jj.new({ onto }) : jj.rebase({ revisions: "@", onto })

/** Starts a new working copy on top of a commit, and says where the changes of the old one are. */
export const newWorkingCopy = ({ jj }: JjWriter, { status }: Position, id: string): RepoEffect<void> =>
  Effect.gen(function* () {
    yield* jj.new({ onto: commitId(id) })
    if (status.changes.length === 0 || status.workingCopy.id === id) return
    const change = status.workingCopy.changeId.slice(0, 12)
    yield* Feedback.notice(
      `The changes to ${listed(touchedPaths(status.changes))} stayed behind in their commit; \`jj edit ${change}\` returns to them.`,
    )
  })

/** The same when the old working-copy commit stays in history, so that the hooks must approve its changes. */
export const leaveAsCommit = (writer: JjWriter, position: Position, id: string): RepoEffect<void> =>
  Effect.zipRight(
    checkWorkingCopy(writer, position, [position.status.workingCopy.id]),
    newWorkingCopy(writer, position, id),
  )

/** Makes a commit the head, as `git switch` does. */
export const switchTo = (writer: JjWriter, position: Position, id: string): RepoEffect<void> => {
  if (isEditingHistory(position) || position.status.workingCopy.id === id) return leaveAsCommit(writer, position, id)
  if (position.head === id) return Effect.void
  return Effect.zipRight(
    refuseOverwritingEdits(writer, position, position.head, id),
    rebaseWorkingCopy(writer, position, commitId(id)),
  )
}

/** Moves the branch to the working copy's parent, which is the new head, and gives that commit. */
export const advanceBranch = (writer: JjWriter, from: Position) =>
  Effect.gen(function* () {
    const { jj, view } = writer
    // A workspace that jj added starts beside another, and so is nearest to that one's branch.
    if (from.branch !== null && !from.pinned) yield* requireNotCheckedOut(writer, from.branch)
    if (from.branch !== null) yield* jj.bookmarks.set(from.branch, "@-", { allowBackwards: true })
    const [commit] = yield* view.commits({ revset: "@-" })
    if (commit === undefined) return yield* Effect.dieMessage("The working copy has no parent.")
    yield* keepBranch(writer, { ...from, saved: { branch: from.branch, head: commit.id } })
    return commit
  })
