import * as Effect from "effect/Effect"
import { branchName } from "../../git/refName.js"
import type { Ref } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import { positional } from "../../process/arguments.js"
import type { Moved, RepoEffect } from "../common.js"
import { isSquashedInto } from "../compare/squashed.js"
import { unknownRevision } from "../git/errors.js"
import { bookmarkIn, localNames, preferOrigin } from "../jj/bookmarks.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { notFound } from "../jj/errors.js"
import { expandPrevious } from "../jj/gitRevisions.js"
import { afterCheckout } from "../jj/hooks.js"
import { locate, type Position, toMoved } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { find, isAncestor, resolve } from "../jj/revisions.js"
import { recordCheckoutFrom, savePosition } from "../jj/savedPosition.js"
import {
  isBlank,
  isEditingHistory,
  keepBranch,
  leaveAsCommit,
  rebaseWorkingCopy,
  refuseOverwritingUntracked,
  requireIdle,
  requireNotCheckedOut,
  requireUnusedName,
  switchTo,
} from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { quoted, repoError } from "../RepoError.js"
import { requireNoConflicts } from "../refusals.js"
import { type BranchReads, type BranchWrites, editsConflict } from "./branches.js"
import { listBranches } from "./jj/list.js"
import { mayGuess, mayTrack, pickRemoteBranch } from "./tracking.js"

/** The remote's bookmark that a new local one of its name starts from. */
export const remoteBookmarkFor = ({ store }: JjContext, refs: ReadonlyArray<Ref>, name: string) =>
  Effect.flatMap(store, (git) =>
    pickRemoteBranch(
      git,
      refs.filter((ref) => ref.name === name),
    ),
  )

/** Makes a new bookmark track the remote one that it starts from. jj can track only one of the same name. */
export const trackStartPoint = (writer: JjWriter, name: string, rev: string | undefined): RepoEffect<void> =>
  Effect.gen(function* () {
    if (!rev?.endsWith(`/${name}`) || !(yield* mayTrack(yield* writer.store, name, rev))) return
    const remote = rev.slice(0, -name.length - 1).replace(/^(refs\/)?remotes\//, "")
    const refs = yield* writer.view.bookmarks.list
    if (refs.some((ref) => ref.name === name && ref.remote === remote)) yield* writer.jj.bookmarks.track(name, remote)
  })

/** A local branch, else any other revision, else the branch of that name on the only remote that has one. */
const checkout = (writer: JjWriter, position: Position, reference: string): RepoEffect<Moved> =>
  Effect.gen(function* () {
    yield* Effect.zipRight(positional("revision", reference), requireIdle(position))
    if (reference === "HEAD") return toMoved(position, position)
    const refs = yield* writer.view.bookmarks.list
    const name = reference.trim().replace(/^refs\/heads\//, "")
    const local = bookmarkIn(refs, name)
    const other = local === null ? yield* find(writer, reference) : null
    const guesses = local === null && other === null && (yield* Effect.flatMap(writer.store, mayGuess))
    const remote = guesses ? yield* remoteBookmarkFor(writer, refs, name) : undefined
    const head = local?.id ?? other?.id ?? remote?.targets[0]
    if (head === undefined) return yield* unknownRevision(reference)
    const branch = other === null ? name : null
    if (branch !== null) yield* requireNotCheckedOut(writer, branch)
    if (remote?.remote != null) {
      yield* writer.jj.bookmarks.track(name, remote.remote)
      // Tracking brings back no bookmark that was deleted here.
      yield* writer.jj.bookmarks.set(name, commitId(head))
    }
    yield* switchTo(writer, position, head)
    yield* savePosition(writer, { branch, head })
    yield* recordCheckoutFrom(writer, position.saved)
    yield* afterCheckout(writer, position.head, { branch, head })
    return toMoved(position, { branch, head })
  })

const moveBranch = (writer: JjWriter, position: Position, name: string, rev: string) =>
  Effect.gen(function* () {
    const found = bookmarkIn(yield* writer.view.bookmarks.list, yield* branchName(name))
    if (found === null) return yield* notFound("branch", name)
    const { id } = yield* resolve(writer, rev)
    const isHere = position.branch === name
    if (!isHere) yield* requireNotCheckedOut(writer, name)
    else {
      yield* Effect.zipRight(requireIdle(position), requireNoConflicts(position.conflicts))
      if (isEditingHistory(position) || position.status.workingCopy.id === id)
        yield* leaveAsCommit(writer, position, id)
      else {
        yield* refuseOverwritingUntracked(writer, position, position.head, id)
        yield* rebaseWorkingCopy(writer, position, commitId(id))
        const { conflicts } = yield* locate(writer)
        if (conflicts.length > 0 && !isBlank(position)) return yield* editsConflict(conflicts)
      }
    }
    yield* writer.jj.bookmarks.set(name, commitId(id), { allowBackwards: true })
    yield* savePosition(writer, isHere ? { branch: name, head: id } : position.saved)
    return { name, id, previousId: found.id }
  })

/** Whether a branch is in its own upstream, or is merged or squash-merged into the head or the head's upstream. */
const isMerged = (
  context: JjContext,
  { head, branch, status }: Position,
  id: string,
  upstream: ReadonlyArray<string>,
) =>
  Effect.gen(function* () {
    const here = [head ?? [], preferOrigin(status.tracking.filter(({ name }) => name === branch))?.id ?? []].flat()
    if (yield* Effect.exists([...here, ...upstream], (tip) => isAncestor(context, id, tip))) return true
    const store = yield* context.store
    return yield* Effect.exists(here, (into) => isSquashedInto(store, id, into))
  })

const isUnborn = (position: Position): boolean => position.head === null && !position.status.bookmarked

/** Branches, on jj. */
export const jjBranches = (workspace: JjContext): BranchReads & BranchWrites => {
  const { view } = workspace
  const switching = (reference: string) =>
    write(workspace, (writer, position) =>
      Effect.flatMap(expandPrevious(writer, reference), (name) => checkout(writer, position, name)),
    )
  // Before the first commit there is nothing to put a bookmark on; that commit makes it.
  const nameUnborn = (writer: JjWriter, name: string) =>
    Effect.as(savePosition(writer, { branch: name, head: null }), { name, id: null })
  return {
    listBranches: listBranches(workspace),
    currentBranch: onWorkingCopy(workspace)(Effect.map(locate(workspace), ({ branch }) => branch)),
    checkout: switching,
    newChild: switching,

    createBranch: (name, { rev, checkout } = {}) =>
      write(workspace, (writer, position) =>
        Effect.gen(function* () {
          yield* requireUnusedName("branch", yield* branchName(name), localNames(yield* view.bookmarks.list))
          if (checkout) yield* requireIdle(position)
          if (checkout && rev === undefined && isUnborn(position)) return yield* nameUnborn(writer, name)
          const { id } = yield* resolve(writer, rev)
          yield* checkout ? switchTo(writer, position, id) : savePosition(writer, position.saved)
          yield* writer.jj.bookmarks.create(name, commitId(id))
          yield* trackStartPoint(writer, name, rev)
          const now = { branch: name, head: id }
          if (checkout)
            yield* Effect.all([
              savePosition(writer, now),
              recordCheckoutFrom(writer, position.saved),
              afterCheckout(writer, position.head, now),
            ])
          return { name, id }
        }),
      ),

    deleteBranch: (name, { force } = {}) =>
      write(workspace, (writer, position) =>
        Effect.gen(function* () {
          const found = bookmarkIn(yield* view.bookmarks.list, yield* branchName(name))
          if (found === null) return yield* notFound("branch", name)
          if (position.branch === name) {
            return yield* repoError("InUse", `The branch ${quoted(name)} is checked out; switch to another first.`)
          }
          yield* requireNotCheckedOut(writer, name)
          if (!force && !(yield* isMerged(writer, position, found.id, found.upstream?.targets ?? []))) {
            return yield* repoError(
              "NotMerged",
              `The branch ${quoted(name)} is not merged; merge it, or force the deletion.`,
            )
          }
          // `delete` would have the user's next `jj git push --deleted` remove it from the remote.
          yield* writer.jj.bookmarks.forget(name)
          yield* keepBranch(writer, position)
          return { name, id: found.id }
        }),
      ),

    moveBranch: (name, rev) => write(workspace, (writer, position) => moveBranch(writer, position, name, rev)),

    renameBranch: (oldName, newName) =>
      write(workspace, (writer, position) =>
        Effect.gen(function* () {
          const refs = yield* view.bookmarks.list
          const found = bookmarkIn(refs, yield* branchName(oldName))
          if (found === null && !(position.branch === oldName && isUnborn(position))) {
            return yield* notFound("branch", oldName)
          }
          const others = localNames(refs).filter((name) => name !== oldName)
          yield* requireUnusedName("branch", yield* branchName(newName), others)
          if (found === null) return yield* nameUnborn(writer, newName)
          if (oldName === newName) return { name: newName, id: found.id }
          yield* requireNotCheckedOut(writer, oldName)
          yield* writer.jj.bookmarks.rename(oldName, newName)
          if (found.upstream !== undefined) yield* writer.jj.bookmarks.forget(oldName)
          const branch = position.branch === oldName ? newName : position.branch
          yield* keepBranch(writer, { ...position, saved: { ...position.saved, branch } })
          return { name: newName, id: found.id }
        }),
      ),
  }
}
