// Rolls back what a transaction has changed.

import * as Effect from "effect/Effect"
import type { RepoEffect } from "../common.js"
import { isFileOrLink, tryDisk, writableFolder } from "../folder.js"
import { mapGitErrors } from "../git/errors.js"
import { loadContents } from "../journal/contents.js"
import { type Change, type Changes, type Head, isChange, noChanges } from "../journal/entry.js"
import { pendingDirectory } from "../journal/store.js"
import { hasReason } from "../RepoError.js"
import { applyPlan, type TransactionContext } from "./apply.js"
import { type Extent, isSameFile, observe, sectionOf } from "./observe.js"
import type { Plan } from "./plan.js"
import { loadWorktree } from "./worktrees.js"

const namesOf = (changes: ReadonlyArray<{ readonly name: string }>) => changes.map(({ name }) => name)

/** The values before some changes, by name. */
export const previousValues = <A>(changes: ReadonlyArray<Change<A>>): ReadonlyMap<string, A> =>
  new Map(changes.map(({ name, before }) => [name, before]))

/** Reverts changes that nothing has touched since. */
export const revertChanges = (tools: TransactionContext, changes: Changes): RepoEffect<void> =>
  Effect.gen(function* () {
    const { writer, workingCopy } = tools
    const dirs = [pendingDirectory(writer)]
    const plan: Plan = {
      reason: "vcs undo: a write that failed",
      refs: changes.refs.map(({ name, before, after }) => ({ name, from: after, to: before })),
      head: isChange(changes.head) ? { before: changes.head.after, after: changes.head.before } : undefined,
      files: yield* loadContents(writer, dirs, previousValues(changes.files)),
      directories: previousValues(changes.directories ?? []),
      index: previousValues(changes.index),
      hidden: previousValues(changes.hidden),
      operationFiles: yield* loadContents(writer, dirs, previousValues(changes.operationFiles)),
      stash: previousValues(changes.stash.toReversed()),
      config: previousValues(changes.config),
      worktrees: new Map(
        yield* Effect.forEach(changes.worktrees, ({ name, before }) =>
          Effect.map(
            before === null ? Effect.succeed(null) : loadWorktree(writer, dirs, before),
            (it) => [name, it] as const,
          ),
        ),
      ),
    }
    workingCopy.forgetFiles()
    yield* applyPlan(tools, plan)
  })

const tryRollBack = (
  tools: TransactionContext,
  changes: Changes,
  { freeSpace }: { readonly freeSpace: boolean },
): RepoEffect<Changes> =>
  Effect.gen(function* () {
    const extent: Extent = {
      head: false,
      operation: false,
      refs: namesOf(changes.refs),
      files: namesOf(changes.files),
      directories: [],
      index: namesOf(changes.index),
      stash: namesOf(changes.stash),
      config: namesOf(changes.config).map(sectionOf),
      worktrees: [],
    }
    const now = yield* observe(tools, extent, { into: null, afterStep: true })
    // An earlier attempt may have restored HEAD.
    const isAt = (head: Head) => !isChange({ before: head, after: now.head })
    const isHeadBack = isAt(changes.head.before)
    if (isChange(changes.head) && !isHeadBack && !isAt(changes.head.after)) return changes

    const split = <A>(
      some: ReadonlyArray<Change<A>>,
      values: Iterable<readonly [string, A]>,
      absent: A,
      isSame = (change: Omit<Change<A>, "name">) => !isChange(change),
    ) => {
      const current = new Map(values)
      const is = (name: string, value: A) => isSame({ before: value, after: current.get(name) ?? absent })
      return {
        own: some.filter(({ name, after }) => is(name, after)),
        left: some.filter(({ name, before, after }) => !is(name, after) && !is(name, before)),
      }
    }
    const refs = split(changes.refs, now.refs, null)
    const files = split(changes.files, now.files, null, (change) => change.after === null || isSameFile(change))
    const index = split(changes.index, now.index, [])
    const config = split(changes.config, now.config, [])
    const stash = split(changes.stash, now.stash, null)
    // Keep a new stash entry if a file cannot be restored, since it may hold that file's edits.
    const [dropped, stashed] = files.left.length === 0 ? [stash.own, []] : [[], stash.own]
    if (freeSpace) {
      const disk = writableFolder(tools.writer.fs, tools.writer.client.root)
      const written = namesOf(files.own)
      yield* tryDisk(() => {
        for (const path of written) if (isFileOrLink(disk.stat(path))) disk.unlink(path)
      })
    }
    yield* revertChanges(tools, {
      ...changes,
      head: isHeadBack ? noChanges(now).head : changes.head,
      refs: refs.own,
      files: files.own,
      index: index.own,
      config: config.own,
      stash: dropped,
    })
    return {
      ...noChanges(now),
      refs: refs.left,
      files: files.left,
      index: index.left,
      config: config.left,
      stash: stashed,
      ignored: changes.ignored,
    }
  })

/**
 * Reverts every change that no other program has touched since, and returns the rest. It tries twice. If the disk was
 * full, the second attempt first deletes the files that the write created.
 */
export const rollBack = (tools: TransactionContext, changes: Changes): RepoEffect<Changes> =>
  Effect.catchAll(mapGitErrors(tryRollBack(tools, changes, { freeSpace: false })), (error) =>
    tryRollBack(tools, changes, { freeSpace: hasReason("DiskFull")(error) }),
  )
