import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import { realPath, within } from "../../files/paths.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { branchName } from "../../git/refName.js"
import { commitId } from "../../jj/quote.js"
import * as Feedback from "../../process/Feedback.js"
import { remoteBookmarkFor, trackStartPoint } from "../branches/jj.js"
import { folderAt, mapDiskErrors, tryDisk } from "../folder.js"
import { bookmarkIn, localNames } from "../jj/bookmarks.js"
import type { JjContext } from "../jj/context.js"
import { notFound } from "../jj/errors.js"
import { type Position, workspaces } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { resolve } from "../jj/revisions.js"
import { savePosition } from "../jj/savedPosition.js"
import { requireNotCheckedOut, requireUnusedName } from "../jj/steps.js"
import { checkOutEndings } from "../jj/transaction/lineEndings.js"
import { write } from "../jj/transaction/transaction.js"
import type { Workspace } from "../jj/workspace.js"
import { listed, quoted, repoError } from "../RepoError.js"
import { snapshot } from "../status/jj.js"
import type { Worktree, WorktreeReads, WorktreeWrites } from "./worktrees.js"

const toWorktree = ({ path, position }: { path: string; position: Position }): Worktree => ({
  path,
  branch: position.branch,
  head: position.head,
})

/** The files that are in no commit: ignored ones, and those that jj does not track by itself. */
const unrecorded = ({ fs, jj, view }: Workspace) =>
  Effect.gen(function* () {
    const tracked = new Set(yield* view.files.list({ revision: "@" }))
    const disk = folderAt(fs, jj.root)
    const files = yield* tryDisk(() => disk.leaves(".").filter((path) => !disk.stat(path)?.isDirectory()))
    return files.map(fromRaw).filter((path) => !tracked.has(path) && !/^\.jj\/|^\.git$/.test(path))
  })

/** Worktrees, on jj, where they are workspaces. */
export const jjWorktrees = (workspace: JjContext): WorktreeReads & WorktreeWrites => {
  const { jj, view, fs } = workspace
  const at = (path: string) => Effect.map(jj.at(path), (other) => ({ ...workspace, jj: other, view: other.readOnly }))
  return {
    worktrees: Effect.map(onWorkingCopy(workspace)(workspaces(workspace)), (all) => all.map(toWorktree)),

    createWorktree: (path, { branch, base }) =>
      write(workspace, (writer, position) =>
        Effect.gen(function* () {
          if (
            (yield* mapDiskErrors(fs.exists(path))) &&
            (yield* Effect.orElseSucceed(fs.readDirectory(path), () => [path])).length > 0
          ) {
            return yield* repoError("AlreadyExists", `${path} already exists; pick a new or empty directory.`)
          }
          const refs = yield* view.bookmarks.list
          const existing = bookmarkIn(refs, yield* branchName(branch))
          if (existing === null) yield* requireUnusedName("branch", branch, localNames(refs))
          else if (base !== undefined) {
            return yield* repoError("AlreadyExists", `The branch ${quoted(branch)} already exists; leave the base out.`)
          } else if (position.branch === branch) {
            return yield* repoError("InUse", `The branch ${quoted(branch)} is checked out here; pick another.`)
          } else yield* requireNotCheckedOut(writer, branch)
          const upstream =
            existing === null && base === undefined ? yield* remoteBookmarkFor(writer, refs, branch) : undefined
          const head = existing?.id ?? upstream?.targets[0] ?? (yield* resolve(writer, base)).id

          const taken = new Set((yield* view.workspaces.list).map(({ name }) => name))
          let name = basename(path)
          for (let n = 2; taken.has(name); n++) name = `${basename(path)}-${n}`
          yield* savePosition(writer, position.saved)
          if (upstream?.remote != null) yield* writer.jj.bookmarks.track(branch, upstream.remote)
          if (existing === null) yield* writer.jj.bookmarks.set(branch, commitId(head))
          yield* trackStartPoint(writer, branch, base)
          yield* writer.makeDirectory(dirname(path))
          yield* writer.jj.workspaces.add(path, { name, revision: commitId(head) })
          const added = yield* writer.jj.at(path)
          yield* savePosition({ ...writer, jj: added }, { branch, head })
          const there = { ...writer, jj: added, view: added.readOnly }
          yield* Effect.catchAll(checkOutEndings(there), ({ message }) => Feedback.notice(message))
          return { path: added.root, branch, head }
        }),
      ).pipe(
        // A rollback could not remove the new workspace and its directory.
        Effect.uninterruptible,
      ),

    removeWorktree: (path, { force } = {}) =>
      Effect.gen(function* () {
        const real = yield* Effect.orElseSucceed(realPath(fs, path), () => path)
        const found = (yield* workspaces(workspace)).find((other) => other.path === real)
        if (found === undefined) return yield* notFound("worktree at", path)
        // The main workspace holds the repository itself.
        if (within(real, workspace.layout.repoDir) !== null) {
          return yield* repoError("Invalid", `${path} is the main worktree, which cannot be removed.`)
        }
        if (real === jj.root) return yield* repoError("InUse", `${path} is this worktree; remove it from another.`)
        // Also when forced, since the snapshot keeps the edits in a commit.
        const looked = Effect.flatMap(at(real), snapshot)
        const state = yield* force ? Effect.orElseSucceed(looked, () => null) : looked
        const lost = state === null ? [] : yield* Effect.flatMap(at(real), unrecorded)
        if (!force && lost.length > 0) {
          const message = `${path} holds ${listed(lost)}, which jj has not recorded and cannot bring back`
          return yield* repoError("Dirty", `${message}; move them away, or force the removal.`)
        }
        if (!force && state?.dirty) {
          return yield* repoError("Dirty", `${path} has uncommitted changes; commit them, or force the removal.`)
        }
        // Once forgotten, the directory is no worktree, and a second call could not remove it.
        yield* write(workspace, (writer) =>
          Effect.zipRight(writer.jj.workspaces.forget(found.name), writer.removeDirectory(real)),
        ).pipe(Effect.uninterruptible)
        if (lost.length > 0) yield* Feedback.notice(`${listed(lost)} went with the worktree, for good.`)
        return toWorktree(found)
      }),
  }
}
