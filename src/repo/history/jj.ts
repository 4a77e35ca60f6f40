import * as Effect from "effect/Effect"
import { editTree } from "../../git/plumbing/treeObjects.js"
import { commitId, filesets, union } from "../../jj/quote.js"
import { insertEmptyParent, restoreInto } from "../../jj/rewrite.js"
import { commitSelection, selectChanges, treeWith, untrackInWorkingCopy } from "../commit/jj/select.js"
import { noticeStillInParent, requireInCommit } from "../commit/paths.js"
import type { RepoEffect } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { selectsNothing } from "../hunks/hunks.js"
import { requireReadable, uncommittedHunks } from "../hunks/jj.js"
import { chooseAll, editsFor, type FileHunk } from "../hunks/select.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { runCommitMsg, runPreCommit, setCommitTree } from "../jj/hooks.js"
import type { Position } from "../jj/position.js"
import { resolve } from "../jj/revisions.js"
import { requireIdentity, requireIdle } from "../jj/steps.js"
import { write, writeDrop } from "../jj/transaction/transaction.js"
import { importTree, readerOf } from "../jj/trees.js"
import { repoError } from "../RepoError.js"
import { commitAt, type Reader, treeOf } from "../reader.js"
import { requireNoConflicts } from "../refusals.js"
import { jjSource } from "../stack/jj/source.js"
import { assignHunks, basesOf, inFiles, reportFor } from "./absorb.js"
import type { AmendOptions, HistoryWrites } from "./history.js"
import { mergeableFiles } from "./jj/mergeable.js"
import { remoteTrunks, requireRewritable, rewrite, unchanged } from "./jj/rewrite.js"
import { changedByHook, wouldBeUndone } from "./refusals.js"
import { dropRequest, pathsBetween, reorderRequest, requireSameTrees, splitRequest, squashRequest } from "./requests.js"

/** Changes that went into the head's history must still be in the files. */
const requireSameFiles = ({ view }: JjContext, { status }: Position, reader: Reader): RepoEffect<void> =>
  Effect.gen(function* () {
    const [now] = yield* view.commits({ revset: "@" })
    const lost = yield* pathsBetween(
      reader,
      yield* treeOf(reader, status.workingCopy.id),
      yield* treeOf(reader, now?.id),
    )
    if (lost.length > 0) return yield* wouldBeUndone(lost)
  })

const amend = (writer: JjWriter, start: Position, reader: Reader, options: AmendOptions) =>
  Effect.gen(function* () {
    const { jj } = writer
    const { rev = "HEAD", untrack = [] } = options
    const target = yield* commitAt(reader, rev)
    yield* requireInCommit(reader, target.id, untrack)
    const selection = selectsNothing(options) ? null : yield* selectChanges(writer, start, reader, options)
    const selected = selection?.position ?? start
    const tree =
      selection === null ? null : yield* runPreCommit(writer, reader, selected, treeWith(reader, selected, selection))
    const message =
      options.message === undefined ? undefined : yield* runCommitMsg(writer, reader, selected, options.message)
    // A hook can have changed the files.
    const position = tree === null ? selected : yield* writer.locateAsGit
    let isOurs = false
    const result = yield* rewrite(writer, position, [target.id], ({ before, current }) =>
      Effect.gen(function* () {
        isOurs = before.some(({ id }) => id === position.head)
        const into = current(target.id)
        if (untrack.length > 0) {
          if (!isOurs)
            return yield* repoError("Unsupported", "jj untracks only in the current branch; check that one out.")
          // What later commits did to the files moves to the working copy, so that their removal meets no edit.
          const from = `${into}+::@- & files(${(yield* filesets(untrack)).join(" | ")})`
          yield* jj.squash({ from, into: "@", paths: untrack, keepEmptied: true })
        }
        if (selection !== null) {
          yield* Effect.zipRight(commitSelection(writer, reader, selection), setCommitTree(writer, reader, "@-", tree))
          yield* jj.squash({ from: "@-", into })
        }
        if (message !== undefined) yield* jj.describe(message, { revision: into })
        return {}
      }),
    )
    if (selection !== null && isOurs) yield* requireSameFiles(writer, position, reader)
    yield* Effect.zipRight(untrackInWorkingCopy(writer, untrack), noticeStillInParent(reader, target, untrack))
    return result
  })

const absorb = (
  writer: JjWriter,
  position: Position,
  reader: Reader,
  { paths, dryRun }: Parameters<HistoryWrites["absorb"]>[0] = {},
) =>
  Effect.gen(function* () {
    yield* requireNoConflicts(position.conflicts)
    const head = yield* reader.resolve("HEAD")
    const fileHunks = yield* uncommittedHunks(writer, position, paths)
    const [source, trunks, fixed] = yield* Effect.all(
      [
        jjSource(writer, position, {}),
        remoteTrunks(writer),
        writer.view.commits({ revset: "heads(::@- & immutable()) ~ root()" }),
      ],
      { concurrency: 3 },
    )
    const assigned = yield* assignHunks(reader, fileHunks, {
      head,
      bases: yield* basesOf(source, head, [...trunks, ...fixed]),
    })
    const files = yield* mergeableFiles(writer, reader, head, assigned.targets)
    const targets = inFiles(assigned.targets, files)
    const report = reportFor(assigned.report, files, "jj")
    if (targets.length === 0) return { ...unchanged(position), ...report }
    const ids = idsOf(targets)
    if (dryRun) return yield* Effect.as(requireRewritable(writer, position, ids), { ...unchanged(position), ...report })

    const headWith = (hunks: ReadonlyArray<FileHunk>) =>
      Effect.gen(function* () {
        return yield* editTree(
          reader.store,
          yield* treeOf(reader, head),
          yield* editsFor(reader.store, chooseAll(hunks)),
        )
      })
    const expected = yield* headWith(targets.flatMap(({ hunks }) => hunks))
    const checked = yield* runPreCommit(writer, reader, position, Effect.succeed(expected))
    if (checked !== null && checked !== expected) return yield* changedByHook()
    const here = checked === null ? position : yield* writer.locateAsGit
    const result = yield* rewrite(writer, here, ids, ({ current }) =>
      Effect.gen(function* () {
        const given: Array<FileHunk> = []
        for (const { id, hunks } of targets) {
          // The head has the earlier hunks by now, so the tree with these too differs from it by these alone.
          given.push(...hunks)
          const tree = yield* headWith(given)
          yield* commitSelection(writer, reader, { tree, paths: [], untrack: [] })
          yield* writer.jj.squash({ from: "@-", into: current(id) })
        }
        return {}
      }),
    )
    return yield* Effect.as(requireSameFiles(writer, here, reader), { ...result, ...report })
  })

/** Rewrites, on jj. */
export const jjHistory = (context: JjContext): HistoryWrites => {
  const inTransaction = <A>(
    body: (writer: JjWriter, position: Position, reader: Reader) => RepoEffect<A>,
    begin = write,
  ): RepoEffect<A> =>
    begin(context, (writer, position) =>
      Effect.all([requireIdle(position), requireIdentity(position)]).pipe(
        Effect.zipRight(readerOf(writer)),
        Effect.flatMap((reader) => body(writer, position, reader)),
      ),
    )
  return {
    amend: (options) => inTransaction((writer, position, reader) => amend(writer, position, reader, options)),
    absorb: (options) => inTransaction((writer, position, reader) => absorb(writer, position, reader, options)),

    squash: (rev, options = {}) =>
      inTransaction((writer, position, reader) =>
        Effect.gen(function* () {
          const { target, sources, joined } = yield* squashRequest(reader, rev, options.into)
          const message =
            options.message === undefined ? joined : yield* runCommitMsg(writer, reader, position, options.message)
          const ids = idsOf(sources)
          return yield* rewrite(
            writer,
            position,
            [target.id, ...ids],
            ({ current }) =>
              writer.jj
                .squash({ from: union(ids.map(commitId)), into: commitId(target.id) })
                .pipe(
                  Effect.zipRight(writer.jj.describe(message, { revision: current(target.id) })),
                  Effect.as({ into: current(target.id) }),
                ),
            requireSameTrees(reader, [target.id, ...ids]),
          )
        }),
      ),

    split: (rev, options) =>
      inTransaction((writer, position, reader) =>
        Effect.gen(function* () {
          const found = yield* resolve({ ...writer, jj: writer.view }, rev)
          yield* requireReadable(writer, found)
          const { commit, tree } = yield* splitRequest(reader, found.id, options)
          const message = yield* runCommitMsg(writer, reader, position, options.message)
          return yield* rewrite(writer, position, [commit.id], ({ current }) =>
            Effect.gen(function* () {
              const from = yield* importTree(writer, reader, tree)
              yield* insertEmptyParent(writer.jj, commitId(commit.id))
              const lower = `${current(commit.id)}-`
              yield* Effect.zipRight(
                restoreInto(writer.jj, { from, into: lower }),
                writer.jj.describe(message, { revision: lower }),
              )
              return { halves: { of: commit.id, revset: `${lower} | ${current(commit.id)}` } }
            }),
          )
        }),
      ),

    reorder: (rev, placement) =>
      inTransaction((writer, position, reader) =>
        Effect.gen(function* () {
          const request = yield* reorderRequest(reader, rev, placement)
          if (request === null) return unchanged(position)
          const { moved, oldest, newest, anchor, side } = request
          return yield* rewrite(
            writer,
            position,
            [...moved, anchor],
            ({ before, current }) =>
              Effect.gen(function* () {
                const move = (id: string, to: string) =>
                  Effect.forEach(before.find((commit) => commit.id === id)?.bookmarks ?? [], (name) =>
                    writer.jj.bookmarks.set(name, to, { allowBackwards: true }),
                  )
                // A bookmark would go with its commit, and leave behind the commits that were below it.
                for (const id of moved) yield* move(id, `${commitId(oldest)}-`)
                yield* writer.jj.rebase({ revisions: union(moved.map(commitId)), [side]: commitId(anchor) })
                if (side === "after") yield* move(anchor, current(newest))
                return {}
              }),
            requireSameTrees(reader, [...moved, anchor]),
          )
        }),
      ),

    drop: (rev, { keepChanges } = {}) =>
      inTransaction(
        (writer, position, reader) =>
          Effect.gen(function* () {
            const { jj } = writer
            const line = yield* dropRequest(reader, rev)
            const ids = line.map(({ commit }) => commit.id)
            return yield* rewrite(writer, position, ids, ({ current }) =>
              Effect.gen(function* () {
                // jj would give a merge's children all its parents, so it first becomes an ordinary commit.
                for (const { commit, parent = "" } of line.filter(({ commit }) => commit.parents.length > 1)) {
                  const onto = ids.includes(parent) ? current(parent) : commitId(parent)
                  yield* jj.rebase({ source: current(commit.id), onto })
                  if (keepChanges) yield* jj.restore({ from: commitId(commit.id), into: current(commit.id) })
                }
                const from = union(ids.map(current))
                yield* keepChanges ? jj.squash({ from, into: "@" }) : jj.abandon(from, { retainBookmarks: true })
                return {}
              }),
            )
          }),
        writeDrop,
      ),
  }
}
