// Diffs of the operation log's moments, on both backends. Each side becomes a tree outside the repository, so that git
// compares them as it does two commits.

import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { uncounted } from "../../diff/model.js"
import { toBuffer } from "../../diff/text.js"
import { covering, overlapping } from "../../files/relativePaths.js"
import { parseGlobs, selects } from "../../git/globs.js"
import { indexPack, type ObjectStore, objectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import { type Difference, type Entry, editTree, readEntries, SYMLINK } from "../../git/plumbing/treeObjects.js"
import { ScratchObjects, scratchDirectory, scratchObjectsEnv, withVariables } from "../../git/scratch.js"
import * as Feedback from "../../process/Feedback.js"
import { EXECUTABLE_BIT } from "../../process/platform.js"
import type { Environment } from "../../process/Runner.js"
import type { Content } from "../folder.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import type { PathsChecked, Unchecked } from "../guard.js"
import type { Change } from "../journal/entry.js"
import type { FileChange } from "../journal/timeline.js"
import { parseWhen } from "../journal/when.js"
import { describeGaps, type IgnoreReads, ignoredAmong, type Past, requireAlone } from "../past.js"
import { type Failure, listed } from "../RepoError.js"
import { changedBetween, isConflictData, treeOf } from "../reader.js"
import { operationId, type UndoReads } from "../undo/undo.js"
import type { DiffOptions, DiffReads } from "./diff.js"

type Diffs = Unchecked<Pick<DiffReads, "diff" | "diffStat">>
type Backend = Diffs & IgnoreReads & Unchecked<Pick<UndoReads, "operation">>
type Commits = Omit<Change<string | null>, "name">

const NO_COMMITS: Commits = { before: null, after: null }

/** What differs: files on disk, the working-copy commit on jj, and for every other path the head commit. */
interface Sides {
  readonly files: ReadonlyArray<FileChange>
  readonly workingCopy?: Commits
  readonly head?: Commits
}

const GAPS_NAMED = 5

const sidesOf = (backend: Backend, past: Past, options: DiffOptions): Effect.Effect<Sides, Failure, PathsChecked> =>
  Effect.gen(function* () {
    const { at, operation = "", from, to, staged, mergeBase, paths = [] } = options
    const others = { from, to, staged, "merge base": mergeBase }
    yield* at === undefined
      ? requireAlone("operation", others)
      : requireAlone("at", { operation: options.operation, ...others })
    const [covers, globs] = [covering(paths.length === 0 ? ["."] : paths.map(toRaw)), yield* parseGlobs(options.globs)]
    const wanted = (path: string) => covers(path) && selects(globs, fromRaw(path))
    if (at !== undefined) {
      const when = yield* parseWhen(at)
      const files = yield* past.timeline.filesSince(when, wanted)
      const isChanged = overlapping(files.map(({ name }) => name))
      const unchanged = paths.filter((path) => path !== "." && !isChanged(toRaw(path)))
      yield* Effect.forEach((yield* describeGaps(past, when, unchanged)).slice(0, GAPS_NAMED), Feedback.notice)
      return { files }
    }
    const id = yield* operationId(operation)
    const recorded = yield* past.timeline.filesOf(id, wanted)
    if (recorded !== null) return recorded
    const { refs } = yield* backend.operation(id)
    const moved = (name: string) => refs.find((ref) => ref.name === name) ?? NO_COMMITS
    return { files: [], workingCopy: moved("@"), head: moved("HEAD") }
  })

const entryOf = (store: ObjectStore, content: Content | null): Entry | null => {
  if (content === null || content.kind === "directory") return null
  const mode = content.kind === "link" ? SYMLINK : content.mode & EXECUTABLE_BIT ? "100755" : "100644"
  return { mode, id: store.add("blob", toBuffer(content.bytes)) }
}

// git lists such a file in its place and with its kind, and never sees its content.
const standIn = (content: Content | null): Content | null => content && { ...content, bytes: Buffer.from(randomUUID()) }

// jj's root commit is no object of git's.
const inGit = (id: string | null): string | null => (id === null || /^0+$/.test(id) ? null : id)

/** Two revisions, who compares them, and the files whose content is left out. */
interface Comparison {
  readonly source: Diffs
  readonly ends: Pick<DiffOptions, "from" | "to">
  readonly env: Environment
  readonly hidden: ReadonlySet<string>
}

/** A comparison that lasts for the scope. */
const prepare = (
  backend: Backend,
  past: Past,
  options: DiffOptions,
): Effect.Effect<Comparison, Failure, PathsChecked | Scope.Scope> =>
  Effect.gen(function* () {
    const { files, workingCopy = NO_COMMITS, head = NO_COMMITS } = yield* sidesOf(backend, past, options)
    const named = new Set(options.hideIgnored ? [] : options.paths?.map(toRaw))
    const ignored = yield* ignoredAmong(backend, past, files)
    const isHidden = ({ name }: FileChange) => ignored.has(name) && !named.has(name)
    const hidden = new Set(files.filter(isHidden).map(({ name }) => fromRaw(name)))
    if (hidden.size > 0) {
      const next = options.hideIgnored ? "they can be restored but not shown" : "name one by its path to see it"
      yield* Feedback.notice(`The content of ignored files is left out (${listed([...hidden])}); ${next}.`)
    }

    const { client, git, fs } = yield* past.store
    const env = scratchObjectsEnv(yield* scratchDirectory(fs), client.commonDir)
    const store = objectStore({ client, git: withVariables(git, env) }, indexPack)
    const conflictData = (tree: string) =>
      Effect.map(readEntries(store, tree), (entries) => [...entries.keys()].filter(isConflictData))
    const isConflicted = (id: string | null) =>
      Effect.map(Effect.flatMap(treeOf({ store }, id), conflictData), (names) => names.length > 0)
    const { before: from, after: to } = workingCopy
    // Only jj can show the files of a commit with conflicts.
    if (from !== null && to !== null && (yield* Effect.exists([from, to], isConflicted))) {
      return { source: backend, ends: { from, to }, env: {}, hidden }
    }
    const differences: ReadonlyArray<Difference> = [
      ...(yield* changedBetween({ store }, from, to)),
      ...files.map((file) => {
        const entry = (content: Content | null) => entryOf(store, isHidden(file) ? standIn(content) : content)
        return { path: file.name, before: entry(file.before), after: entry(file.after) }
      }),
    ]
    const treeAt = (side: keyof Commits) =>
      Effect.gen(function* () {
        const committed = yield* treeOf({ store }, inGit(head[side]))
        const tree = yield* editTree(store, committed, new Map(differences.map((it) => [it.path, it[side]])))
        return yield* editTree(store, tree, new Map((yield* conflictData(tree)).map((name) => [name, null])))
      })
    const ends = { from: yield* treeAt("before"), to: yield* treeAt("after") }
    yield* store.flush
    return { source: client, ends, env, hidden }
  }).pipe(mapGitErrors)

const isPast = ({ at, operation }: DiffOptions): boolean => at !== undefined || operation !== undefined

/** A backend's diffs, which then also take `at` and `operation`. */
export const withPastDiffs = (backend: Backend, past: Past): Diffs => ({
  diff: (options = {}) =>
    isPast(options)
      ? Effect.map(prepare(backend, past, options), ({ source, ends, env, hidden }) =>
          source.diff({ ...options, ...ends }).pipe(
            Stream.map((file) =>
              hidden.has(file.path) ? { ...uncounted(file), patch: "", fullPatchBytes: null } : file,
            ),
            Stream.provideService(ScratchObjects, env),
            Stream.mapError(toRepoError<Failure>),
          ),
        ).pipe(Stream.unwrapScoped)
      : backend.diff(options),
  diffStat: (options = {}) =>
    isPast(options)
      ? Effect.flatMap(prepare(backend, past, options), ({ source, ends, env, hidden }) =>
          source.diffStat({ ...options, ...ends }).pipe(
            Effect.map((files) => files.map((file) => (hidden.has(file.path) ? uncounted(file) : file))),
            Effect.provideService(ScratchObjects, env),
          ),
        ).pipe(mapGitErrors, Effect.scoped)
      : backend.diffStat(options),
})
