// The files of some commits with their line counts. They are worked out here wherever git's answer is certain, and one
// process answers for the rest.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { countLines } from "../../diff/lineCounts.js"
import type { ChangeKind, FileStat } from "../../diff/model.js"
import { BINARY_PROBE } from "../../diff/text.js"
import { commitStats } from "../../git/client/diff.js"
import type { DatedCommit } from "../../git/plumbing/history.js"
import { fromRaw, rawText } from "../../git/plumbing/rawPaths.js"
import {
  type Difference,
  differencesOfEach,
  type Entry,
  isRegularFile,
  SUBMODULE,
} from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { ObjectContext } from "../git/context.js"
import { isConflictData, treeOf } from "../reader.js"
import { attributesText, type UserContext } from "./attributes.js"
import type { BranchCommit, CommittedFile } from "./overview.js"

/** A changed file. Its paths are raw. */
interface Change extends Difference {
  readonly oldPath?: string
}

const LARGEST_FILE = 256 * 1024
const BYTES_IN_ALL = 2 * 1024 * 1024

const contentOf = (entry: Entry | null): string => `${entry?.mode} ${entry?.id}`

/** Pairs the files that only moved. Null if git could find a further rename, or pair them in another way. */
const withRenames = (changes: ReadonlyArray<Difference>): ReadonlyArray<Change> | null => {
  const [deleted, added] = [
    changes.filter(({ after }) => after === null),
    changes.filter(({ before }) => before === null),
  ]
  if (deleted.length === 0 || added.length === 0) return changes
  const sources = Arr.groupBy(deleted, ({ before }) => contentOf(before))
  const moved = new Map<Difference, Difference>()
  for (const [content, [target, twin]] of Object.entries(Arr.groupBy(added, ({ after }) => contentOf(after)))) {
    const [source, other] = sources[content] ?? []
    if (source !== undefined && (twin ?? other) === undefined) moved.set(target, source)
  }
  if (moved.size < Math.max(deleted.length, added.length)) return null
  return changes.flatMap((change): ReadonlyArray<Change> => {
    const source = moved.get(change)
    if (source !== undefined) return [{ ...change, before: source.before, oldPath: source.path }]
    return change.after === null ? [] : [change]
  })
}

const kindOf = ({ before, after, oldPath }: Change): ChangeKind => {
  if (before === null || after === null) return before === null ? "added" : "deleted"
  if (oldPath !== undefined) return "renamed"
  return before.mode === after.mode || (isRegularFile(before) && isRegularFile(after)) ? "modified" : "typeChanged"
}

const pathsOf = ({ path, oldPath }: Change): ReadonlyArray<string> => (oldPath === undefined ? [path] : [oldPath, path])

/** The contents of those of the files that are small enough to compare here, by id. */
const smallContents = ({ client, store }: ObjectContext, changes: ReadonlyArray<Change>) =>
  Effect.gen(function* () {
    const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    const blobs = [...new Set(entries.flatMap(({ mode, id }) => (mode === SUBMODULE ? [] : id)))]
    const ids: Array<string> = []
    let room = BYTES_IN_ALL
    for (const [id, size] of Arr.zip(blobs, yield* client.objectSizes(blobs))) {
      if (size === null || size > Math.min(room, LARGEST_FILE)) continue
      ids.push(id)
      room -= size
    }
    yield* store.preload(ids)
    return new Map(yield* Effect.forEach(ids, (id) => Effect.map(store.read(id), (it) => [id, rawText(it)] as const)))
  })

const counted = (change: Change, contents: ReadonlyMap<string, string>): CommittedFile | null => {
  const textOf = (entry: Entry | null) => (entry === null ? "" : contents.get(entry.id))
  const [before, after] = [textOf(change.before), textOf(change.after)]
  if (before === undefined || after === undefined) return null
  const isBinary = [before, after].some((text) => text.slice(0, BINARY_PROBE).includes("\0"))
  const counts = isBinary ? { additions: null, deletions: null } : countLines(before, after)
  const renamed = change.oldPath === undefined ? {} : { oldPath: fromRaw(change.oldPath) }
  return counts && { path: fromRaw(change.path), ...renamed, kind: kindOf(change), ...counts }
}

const fromGit = ({ path, oldPath, kind, additions, deletions }: FileStat): CommittedFile => ({
  path,
  ...(oldPath === null ? {} : { oldPath }),
  kind,
  additions,
  deletions,
})

/** For each commit, its first `limit` files, and how many more it has. */
export const commitFiles = (
  context: UserContext,
  commits: ReadonlyArray<DatedCommit>,
  limit: number,
): RepoEffect<ReadonlyArray<Pick<BranchCommit, "files" | "moreFiles">>> =>
  Effect.gen(function* () {
    const trees = yield* Effect.forEach(commits, ({ id, parents }) =>
      Effect.all([treeOf(context, parents[0]), treeOf(context, id)]),
    )
    const found = Arr.zipWith(commits, yield* differencesOfEach(context.store, trees), (commit, differences) => {
      const all = differences.filter(({ path }) => !isConflictData(path))
      const paired = withRenames(all)
      return { commit, total: paired?.length, wanted: paired?.slice(0, limit) ?? all }
    })
    const shown = found.flatMap(({ total, wanted }) => (total === undefined ? [] : wanted))
    const attributes = yield* tryDisk(() => attributesText(context, shown.flatMap(pathsOf)))
    // These can make a text file count as binary, and the other way round.
    const contents = /\s[-!]?(diff|binary)\b/.test(attributes)
      ? new Map<string, string>()
      : yield* smallContents(context, shown)
    const tried = found.map((it) => {
      const files = it.total === undefined ? [null] : it.wanted.map((change) => counted(change, contents))
      return { ...it, files: files.every((file) => file !== null) ? files : null }
    })

    const open = tried.filter(({ files }) => files === null)
    const stats = yield* commitStats(
      context.git,
      open.map(({ commit }) => commit),
      open.flatMap(({ wanted }) => wanted.flatMap(pathsOf)),
    )
    return tried.map(({ commit, total, wanted, files }) => {
      const paths = new Set(wanted.map(({ path }) => fromRaw(path)))
      const known = files ?? (stats.get(commit.id) ?? []).filter(({ path }) => paths.has(path)).map(fromGit)
      const moreFiles = (total ?? known.length) - limit
      return { files: known.slice(0, limit), ...(moreFiles > 0 ? { moreFiles } : {}) }
    })
  })
