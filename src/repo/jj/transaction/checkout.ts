// Wraps each jj command that can change the files on disk. Which files those are is known only afterwards, so the disk
// is repaired before the next command can snapshot it.

import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { covering, parentsOf } from "../../../files/relativePaths.js"
import { readBlob } from "../../../git/plumbing/catFile.js"
import { foldedRaw, fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { SUBMODULE, SYMLINK } from "../../../git/plumbing/treeObjects.js"
import { didAddFiles, didChangeFiles, didSkipUpdates, failedToCheckOut } from "../../../jj/checkout.js"
import { type CommandWrapper, withoutCheckoutWrapper } from "../../../jj/command.js"
import { atOperation, commitId } from "../../../jj/quote.js"
import { recordWorkingCopy } from "../../../jj/rewrite.js"
import { parseRestoreNote, retryOnce, runToCompletion } from "../../../jj/transaction.js"
import { ArgumentRefused, type ProcessError } from "../../../process/ProcessError.js"
import type { Output } from "../../../process/Runner.js"
import type { RepoEffect } from "../../common.js"
import { type Content, folderAt, tryDisk, writableFolder } from "../../folder.js"
import { type Failure, listedRaw, repoError } from "../../RepoError.js"
import { savePrivateModes } from "../../transaction/privateModes.js"
import type { JjWriter } from "../context.js"
import { ignoredInTheWay } from "../errors.js"
import { type Position, touchedPaths } from "../position.js"
import { makeStateDirectory, stateDirectory } from "../savedPosition.js"
import { contentAt } from "../workspace.js"
import { displaced, isNested, moveAside, restoreMovedAside } from "./aside.js"
import { preserveIgnoreRules } from "./ignores.js"
import type { WrittenFiles } from "./lineEndings.js"

const BEFORE_COMMAND = atOperation("@-", "@")

/** Writes what a commit has at some paths, as jj would. */
const writeFiles = (writer: JjWriter, revset: string, paths: ReadonlyArray<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    const [commit] = paths.length === 0 ? [] : yield* writer.view.commits({ revset })
    if (commit === undefined) return
    const { client, git } = yield* writer.store
    const entries = new Map((yield* client.listTree({ rev: commit.id, paths })).map((entry) => [entry.path, entry]))
    const conflicts = commit.conflict ? yield* writer.view.files.conflicts({ revision: commitId(commit.id) }) : []
    const disk = writableFolder(writer.fs, writer.jj.root)
    const put = (path: string, content: Content) => tryDisk(() => disk.write(toRaw(path), content))
    for (const path of paths) {
      const entry = entries.get(path)
      const mode = entry?.mode === "100755" || entry?.mode === SUBMODULE ? 0o777 : 0o666
      if (conflicts.some((conflict) => conflict.path === path)) {
        yield* put(path, { kind: "checkout", mode, bytes: yield* contentAt(writer, commit.id, path) })
      } else if (entry?.mode === SUBMODULE) yield* put(path, { kind: "directory", mode, bytes: new Uint8Array() })
      else if (entry !== undefined) {
        yield* put(path, {
          kind: entry.mode === SYMLINK ? "link" : "checkout",
          mode,
          bytes: yield* readBlob(git, entry.id),
        })
      }
    }
  })

/** jj stops in the middle of a checkout that fails, as on a full disk, and is then stale and cannot go back. */
const revertFiles = (writer: JjWriter, since: number): RepoEffect<void> =>
  Effect.gen(function* () {
    const paths = touchedPaths(yield* writer.view.files.changes({ from: BEFORE_COMMAND, to: "@" }))
    const gone = yield* tryDisk(() => {
      const disk = writableFolder(writer.fs, writer.jj.root)
      for (const path of paths.map(toRaw)) {
        const found = disk.stat(path)
        if (found !== undefined && !found.isDirectory() && found.ctimeMs >= since) disk.remove(path)
      }
      return paths.filter((path) => disk.stat(toRaw(path)) === undefined)
    })
    yield* writeFiles(writer, BEFORE_COMMAND, gone)
    yield* recordWorkingCopy(writer.jj, BEFORE_COMMAND)
  })

/** The disk before the transaction first changes it. Paths are raw. */
const observe = (writer: JjWriter, start: Position, since: number, written: WrittenFiles) =>
  Effect.gen(function* () {
    const files = (yield* writer.view.files.list()).map(toRaw)
    yield* written.observe(files)
    const directories = [...parentsOf(files)]
    const place = {
      fs: writer.fs,
      root: writer.jj.root,
      file: join(stateDirectory(writer), "modes.json"),
      prepare: makeStateDirectory(writer),
    }
    return {
      tracked: new Set(files.map(foldedRaw)),
      restoreModes: yield* savePrivateModes(place, [...directories, ...files]),
      ignores: yield* preserveIgnoreRules(writer, { directories, declined: start.status.untracked.map(toRaw), since }),
    }
  })

/** The guard of one transaction's commands. */
export interface CheckoutGuard {
  readonly around: CommandWrapper
  /**
   * Fails a body with the guard's own error, which a command can only pass on as a `ProcessError`, or its final check.
   */
  readonly explain: <A, E>(body: Effect.Effect<A, E>) => Effect.Effect<A, E | Failure>
  /** Runs last, after any rollback. */
  readonly finish: RepoEffect<void>
}

/** A guard that costs nothing until a command can change a file. */
export const guardCheckouts = (
  writer: JjWriter,
  start: Position,
  note: string,
  written: WrittenFiles,
): CheckoutGuard => {
  const { view, fs } = writer
  // What has changed on the disk from now on is taken for jj's work.
  const since = Date.now()
  let observed: Effect.Effect.Success<ReturnType<typeof observe>> | undefined
  let failure: Failure | undefined
  // The paths that were moved aside, and the files that were written in their place.
  const movedAside: Array<string> = []
  const replacements = new Set<string>()

  /** An undo may track a file again that has stayed on the disk as it was. */
  const isTrackedAgain = (path: string): RepoEffect<boolean> =>
    Effect.gen(function* () {
      const found =
        parseRestoreNote(note) === undefined ? null : yield* tryDisk(() => folderAt(fs, view.root).read(path))
      const [commit] = found?.kind === "file" ? yield* view.commits({ revset: "@" }) : []
      if (found === null || commit === undefined) return false
      return (yield* contentAt(writer, commit.id, fromRaw(path))).equals(found.bytes)
    })

  /** The paths at which the working copy has a new file since any of some commits. */
  const addedSince = (sources: ReadonlyArray<string>): RepoEffect<ReadonlyArray<string>> =>
    Effect.gen(function* () {
      const changes = yield* Effect.forEach(sources, (from) => view.files.changes({ from, to: "@" }))
      const added = changes.flat().filter(({ kind }) => kind !== "deleted" && kind !== "modified")
      return [...new Set(added.map(({ path }) => toRaw(path)))]
    })

  /** The untracked paths that kept jj from writing some new files. */
  const obstaclesTo = (paths: ReadonlyArray<string>, tracked: ReadonlySet<string>): RepoEffect<ReadonlyArray<string>> =>
    Effect.gen(function* () {
      const disk = folderAt(fs, view.root)
      const isTaken = (path: string): boolean => {
        const found = disk.stat(path)
        if (found === undefined) return false
        // jj makes an empty directory for a submodule.
        if (found.isDirectory()) return found.ctimeMs < since || disk.leaves(path)[0] !== path
        return found.ctimeMs < since && !tracked.has(foldedRaw(path))
      }
      const taken = yield* tryDisk(() => paths.filter(isTaken))
      const above = yield* tryDisk(() => disk.filesAbove(paths))
      return [...above, ...(yield* Effect.filter(taken, isTrackedAgain, { negate: true }))]
    })

  /**
   * jj skips a file whose place is taken, and its next snapshot would track what is there, for a rollback to delete.
   * A file that it writes into a nested repository would count as deleted, and stay there. So what is in the way goes
   * aside and the checkout is completed. A later command of the write may free the place again.
   */
  const clearObstacles = (paths: ReadonlyArray<string>, tracked: ReadonlySet<string>, mayHaveSkipped: boolean) =>
    Effect.gen(function* () {
      const skipped = mayHaveSkipped ? yield* obstaclesTo(paths, tracked) : []
      const obstacles = yield* tryDisk(() => {
        const disk = writableFolder(fs, view.root)
        const present = paths.filter((path) => disk.stat(path) !== undefined)
        const nested = [...parentsOf([...present, ...skipped])].filter((dir) => isNested(disk, dir))
        for (const path of present.filter(covering(nested))) {
          if (!skipped.includes(path) && (disk.stat(path)?.ctimeMs ?? 0) >= since) disk.remove(path)
        }
        const isInside = covering([...nested, ...skipped])
        return [...nested, ...skipped].filter((path) => !isInside(posix.dirname(path)))
      })
      if (obstacles.length > 0) yield* moveAside(writer, obstacles)
      movedAside.push(...obstacles)
      const disk = folderAt(fs, view.root)
      const unwritten = yield* tryDisk(() => paths.filter(covering(movedAside)).filter((path) => !disk.stat(path)))
      for (const path of unwritten) replacements.add(path)
      yield* writeFiles(writer, "@", unwritten.map(fromRaw))
    })

  /** jj loses track of a file whose directory replaces a file in a conflicted commit, and then never removes it. */
  const removeReplacements = Effect.gen(function* () {
    if (replacements.size === 0) return
    const tracked = new Set((yield* view.files.list()).map(toRaw))
    const disk = writableFolder(fs, view.root)
    yield* tryDisk(() => {
      for (const path of replacements) if (!tracked.has(path) && !disk.stat(path)?.isDirectory()) disk.remove(path)
    })
    replacements.clear()
  })

  const refuseDisplaced = Effect.flatMap(displaced(writer, movedAside), (paths) =>
    paths.length === 0 ? Effect.void : ignoredInTheWay(paths.map(fromRaw)),
  )

  const refuseExposed = (paths: ReadonlyArray<string>): RepoEffect<void> =>
    paths.length === 0
      ? Effect.void
      : Effect.zipRight(
          moveAside(writer, paths),
          repoError(
            "Dirty",
            `This would stop ignoring ${listedRaw(paths)}, which jj would then track; move that aside first.`,
          ),
        )

  const check = (
    before: NonNullable<typeof observed>,
    exit: Exit.Exit<Output, ProcessError>,
    began: number,
  ): RepoEffect<void> =>
    Effect.gen(function* () {
      yield* before.restoreModes
      const error = Exit.isFailure(exit) && exit.cause._tag === "Fail" ? exit.cause.error : null
      if (error !== null && (yield* failedToCheckOut(error, writer.jj.operations.current))) {
        return yield* Effect.zipRight(retryOnce(revertFiles(writer, since)), written.collect([], began))
      }
      // A command that was interrupted or has failed may have run to its end, but its warnings are lost.
      const mayHaveSkipped = Exit.isFailure(exit) || didSkipUpdates(exit.value)
      const sources = [commitId(start.status.workingCopy.id), ...(mayHaveSkipped && !error ? [BEFORE_COMMAND] : [])]
      const added = mayHaveSkipped || didAddFiles(exit.value) ? yield* retryOnce(addedSince(sources)) : []
      yield* retryOnce(clearObstacles(added, before.tracked, mayHaveSkipped))
      if (mayHaveSkipped || didChangeFiles(exit.value)) yield* written.collect(added, began)
      yield* Effect.flatMap(retryOnce(before.ignores.exposed(added)), refuseExposed)
    })

  const stop = (error: Failure) => {
    failure ??= error
    return new ArgumentRefused({ label: "write", value: "", problem: "cannot go on" })
  }
  const own = <A>(step: RepoEffect<A>) => Effect.mapError(runToCompletion(withoutCheckoutWrapper(step)), stop)

  return {
    around: (command) =>
      Effect.uninterruptibleMask((interruptible) =>
        Effect.gen(function* () {
          if (failure !== undefined) return yield* stop(failure)
          observed ??= yield* own(observe(writer, start, since, written))
          const began = Date.now()
          const exit = yield* Effect.exit(interruptible(command))
          yield* own(check(observed, exit, began))
          return yield* exit
        }),
      ),
    explain: (body) =>
      Effect.gen(function* () {
        const result = yield* Effect.either(body)
        return yield* failure === undefined ? Effect.zipLeft(result, refuseDisplaced) : Effect.fail(failure)
      }),
    finish: Effect.suspend(() =>
      observed === undefined
        ? Effect.void
        : Effect.all([removeReplacements, restoreMovedAside(writer), observed.restoreModes, observed.ignores.release], {
            discard: true,
          }),
    ),
  }
}
