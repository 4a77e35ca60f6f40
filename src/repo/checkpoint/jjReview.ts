// What outside changes mean on jj, where a content is safe in any visible commit, and lost if only jj's log has it.

import * as Effect from "effect/Effect"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import type { Commit, Operation } from "../../jj/Jj.js"
import { atOperation, commitId, union } from "../../jj/quote.js"
import { workingCopyAt } from "../../jj/transaction.js"
import { commandsIn, operationsSince, upTo, workspaceName } from "../jj/operations.js"
import { touchedPaths } from "../jj/position.js"
import type { Workspace } from "../jj/workspace.js"
import type { Copies } from "../journal/copies.js"
import { type Changes, changesAnything, firstLine, isChange } from "../journal/entry.js"
import type { Review } from "./checkpoints.js"
import { findLosses } from "./losses.js"

/** How many commits are searched for a content, or for what went with them. */
const MAX_COMMITS = 30

const RESTORES = /^restore to operation/

const visibleAt = (operation: string): string => atOperation(operation, "::visible_heads()")

/** The revset of the commits that were visible after one operation, and are not after another. */
export const onlyAt = (operation: string, other: string): string => `(${visibleAt(operation)} ~ ${visibleAt(other)})`

/** The paths that were changed by the commits which a command abandoned. */
const abandonedPaths = ({ view }: Workspace, { id, description, parents: [parent = id] }: Operation, now: string) =>
  Effect.gen(function* () {
    const [hidden, added] = yield* Effect.all(
      [
        view.commits({ revset: `${onlyAt(parent, now)} ~ ${visibleAt(id)} ~ empty()` }),
        view.commits({ revset: onlyAt(id, parent) }),
      ],
      { concurrency: 2 },
    )
    // An earlier version of a change is no rewrite of it.
    const rewritten = new Set(RESTORES.test(description) ? [] : added.map(({ changeId }) => changeId))
    const gone = hidden.filter(({ changeId }) => !rewritten.has(changeId)).slice(0, MAX_COMMITS)
    const pathsOf = ({ id }: Commit) => view.files.changes({ from: `first_parent(${commitId(id)})`, to: commitId(id) })
    return touchedPaths((yield* Effect.forEach(gone, pathsOf)).flat()).map(toRaw)
  })

/** Whether only jj's part of some changes is left, once git's refs and index count as its mirror. */
const isAllInJj = (changes: Changes, hasCommand: boolean): boolean => {
  const head = { before: changes.head.after, after: changes.head.after }
  const mirrored = hasCommand ? { head, refs: [] } : {}
  return !changesAnything({ ...changes, ...mirrored, index: [], jj: undefined })
}

/** Finds what was lost, and whether jj's own log tells all about the changes. */
export const reviewOnJj =
  (workspace: Workspace, copies: Copies): Review =>
  (look, changes, label) =>
    Effect.gen(function* () {
      const { view, layout } = workspace
      if (changes.jj === undefined) return {}
      const [before, after] = [changes.jj.before.operation, changes.jj.after.operation]
      const [since, here] =
        before === after
          ? [[], null]
          : yield* Effect.all([operationsSince(workspace, before), workspaceName(workspace)], { concurrency: 2 })
      const operations = upTo(since ?? [], after)
      const commands = commandsIn(operations, here)
      // jj hides no commit when the head or a bookmark moves, and so only git's own moves count.
      const head = { before: { ...changes.head.before, ref: "@" }, after: changes.head.after }
      const byGit = commands.length > 0 || !layout.colocated ? { ...changes, head, refs: [], index: [] } : changes
      const suspects = yield* findLosses(look, copies, byGit)
      // The next snapshot replaces the working-copy commit, and takes a deletion on to its descendants.
      const passing = atOperation(after, commands.length === 0 ? "@::" : "@")
      const left = `(${workingCopyAt(before)} & ${visibleAt(after)})`
      const recent = since === null ? [] : [onlyAt(after, before), left]
      const others = `${union([...recent, atOperation(after, "visible_heads() | @-")])} ~ ${passing}`
      const keeping = suspects.length === 0 ? [] : yield* view.commits({ revset: others, limit: MAX_COMMITS })
      const kept = keeping.map(({ id }) => id)
      const still = new Set(kept.length === 0 ? suspects : yield* findLosses(look, copies, byGit, kept))
      const abandoning = commands.filter(({ description }) => description.startsWith("abandon commit"))
      const abandoned = yield* Effect.forEach(abandoning, (operation) => abandonedPaths(workspace, operation, after))
      const restoring = commands.filter(
        ({ description, transaction }) => transaction === null && RESTORES.test(description),
      )
      const written = new Set(changes.files.map(({ name }) => name))
      for (const operation of restoring) {
        abandoned.push((yield* abandonedPaths(workspace, operation, after)).filter((path) => written.has(path)))
      }
      // jj abandons a deleted branch's commits as soon as it sees that.
      const isLost = (name: string) => still.has(name) || name.startsWith("refs/heads/")
      const lost = [...new Set([...suspects.filter(isLost), ...abandoned.flat()])]

      const isTold = commands.length === 0 || label === undefined
      const unlisted = isChange(changes.jj) && isTold && lost.length === 0 && isAllInJj(changes, commands.length > 0)
      const standsForCommands = commands.length > 0 && (label !== undefined || lost.length > 0)
      const named = standsForCommands && {
        description:
          label ??
          firstLine(
            commands
              .map((it) => it.description)
              .reverse()
              .join("; "),
          ),
      }
      return { lost, unlisted, commands: commands.map(({ id }) => id), standsForCommands, ...named }
    })
