// Every write on jj. jj's own transaction covers commits, bookmarks and tracked files. This adds what jj does not see:
// ignored files, files that it declines to snapshot, permissions and the current branch.

import { randomUUID } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { settingsEnvironment } from "../../../git/command.js"
import { CheckoutWrapper, gitMarkersByDefault, MarkerStyle } from "../../../jj/command.js"
import { SNAPSHOT_NOTE } from "../../../jj/operations.js"
import { firstOfEach, untrack } from "../../../jj/rewrite.js"
import {
  PUSH_NOTE,
  parseRestoreNote,
  RollbackRefused,
  retryOnce,
  runToCompletion,
  TransactionName,
} from "../../../jj/transaction.js"
import { cachedSuccess } from "../../../process/cache.js"
import * as Feedback from "../../../process/Feedback.js"
import { withoutCredentials } from "../../../process/invocation.js"
import type { Runner } from "../../../process/Runner.js"
import { mapDiskErrors } from "../../folder.js"
import { firstLine } from "../../journal/entry.js"
import { type Failure, repoError } from "../../RepoError.js"
import type { JjContext, JjWriter } from "../context.js"
import type { Position } from "../position.js"
import { positionFile, type SavedPosition, savePosition } from "../savedPosition.js"
import type { WritableWorkspace } from "../workspace.js"
import { restoreMovedAside } from "./aside.js"
import { guardCheckouts } from "./checkout.js"
import { findHooks } from "./gitWorktree.js"
import { locateAsGit, type WrittenFiles, writtenFiles } from "./lineEndings.js"

/** A failed write may have tracked files that jj had declined to snapshot. */
const untrackAgain = ({ jj, view }: JjWriter, { status: { untracked } }: Position) =>
  Effect.gen(function* () {
    const paths = untracked.length === 0 ? [] : yield* view.files.list({ paths: untracked })
    if (paths.length > 0) yield* jj.transaction(untrack(jj, paths), { note: SNAPSHOT_NOTE })
  })

const transact = <A, E extends { readonly _tag: string }>(
  writer: JjWriter,
  start: Position,
  note: string,
  written: WrittenFiles,
  body: Effect.Effect<A, E>,
): Effect.Effect<A, E | Failure> =>
  Effect.uninterruptibleMask((interruptible) =>
    Effect.gen(function* () {
      const positionText = Effect.orElseSucceed(writer.fs.readFileString(positionFile(writer)), () => null)
      const textBefore = yield* positionText
      // A write that was killed may have left files there.
      yield* restoreMovedAside(writer)
      const guard = guardCheckouts(writer, start, note, written)
      const guarded = guard.explain(Effect.provideService(body, CheckoutWrapper, guard.around))
      // A stop shows its regions between git's markers, and an edit goes by what it shows.
      const style = cachedSuccess(gitMarkersByDefault(writer.jj.run))
      const styled = Effect.provideService(writer.jj.transaction(guarded, { note }), MarkerStyle, style)
      const exit = yield* Effect.exit(interruptible(styled))

      const isRolledBack =
        Exit.isFailure(exit) && !(exit.cause._tag === "Fail" && exit.cause.error instanceof RollbackRefused)
      const finishRollback = Effect.gen(function* () {
        if ((yield* positionText) !== textBefore) yield* savePosition(writer, start.saved)
        yield* untrackAgain(writer, start)
      })
      // The outcome is decided by now, so a failure here is only a notice.
      const steps: ReadonlyArray<Effect.Effect<void, Error>> = isRolledBack
        ? [guard.finish, finishRollback, written.finish]
        : [guard.finish, written.finish]
      for (const step of steps) {
        yield* Effect.catchAll(runToCompletion(retryOnce(step)), ({ message }) => Feedback.notice(message))
      }
      return yield* Effect.mapError(exit, (error) =>
        error instanceof RollbackRefused ? repoError("Locked", error.message) : error,
      )
    }),
  )

/** The read-only context of a workspace. It hands a `Writer` to its transactions alone. */
export const makeContext = (
  workspace: WritableWorkspace,
  store: JjWriter["store"],
  environment: Runner["environment"],
): JjContext => {
  const { fs } = workspace
  const context: JjContext & Pick<JjWriter, "jj" | "store"> = {
    ...workspace,
    store,
    locateAsGit: Effect.suspend(() => locateAsGit(context)),
    firstOfEach: (revsets) => firstOfEach(workspace.jj, revsets),
    transact: (start, note, body) =>
      Effect.gen(function* () {
        const later: Array<Effect.Effect<void>> = []
        const hooks = yield* Effect.cached(findHooks(context, start))
        const written = writtenFiles(context, start.status.workingCopy.id, parseRestoreNote(note) !== undefined)
        const writer: JjWriter = {
          ...context,
          ...files,
          hasHook: (event) => Effect.flatMap(hooks, ({ has }) => has(event)),
          // Unlike `-c`, these variables yield to the pins of the hardened profile.
          hookEnvironment: Effect.map(hooks, ({ path }) =>
            settingsEnvironment(environment, path === null ? [] : [["core.hooksPath", path]]),
          ),
          keepEndings: written.keepEndings,
          afterwards: (step) => void later.push(step),
        }
        const result = yield* transact(
          writer,
          start,
          note,
          written,
          Effect.suspend(() => body(writer)),
        )
        return yield* Effect.as(Effect.all(later), result)
      }),
  }
  const files: Pick<JjWriter, "requireSpace" | "makeDirectory" | "removeDirectory"> = {
    requireSpace: (bytes) => {
      const trial = join(workspace.jj.root, ".jj", `vcs-${randomUUID()}`)
      return mapDiskErrors(Effect.ensuring(fs.writeFile(trial, bytes), Effect.ignore(fs.remove(trial))))
    },
    makeDirectory: (path) => mapDiskErrors(fs.makeDirectory(path, { recursive: true })),
    removeDirectory: (path) => mapDiskErrors(fs.remove(path, { recursive: true })),
  }
  return context
}

/** Runs a write as one transaction, whose note is made from the saved position. */
export const writeWithNote =
  (note: (saved: SavedPosition) => string) =>
  <A, E extends { readonly _tag: string }>(
    context: JjContext,
    body: (writer: JjWriter, position: Position) => Effect.Effect<A, E>,
  ): Effect.Effect<A, E | Failure> =>
    Effect.flatMap(context.locateAsGit, (position) =>
      context.transact(position, note(position.saved), (writer) => body(writer, position)),
    )

/** Runs a write as one transaction. Its note is the saved position, which an undo restores. */
export const write = writeWithNote((saved) => JSON.stringify(saved))

/** The same for a write that replaces or drops commits, which a forced push may then discard. */
export const rewrite = writeWithNote((saved) => JSON.stringify({ ...saved, rewrites: true }))

/** The same for a write that drops the commits which the user has named. */
export const writeDrop = writeWithNote((saved) => JSON.stringify({ ...saved, drops: true }))

/** The same for a push, whose note tells an undo that a remote has changed. */
export const writeRemote = writeWithNote(() => PUSH_NOTE)

/** Whether a transaction was begun by `rewrite`, by `dropping`, or by neither. */
export const rewriteOfNote = (note: string): "rebase" | "drop" | undefined =>
  note.includes('"drops":true') ? "drop" : note.includes('"rewrites":true') ? "rebase" : undefined

/** Gives an effect's transactions a name in the operation log. It reaches jj's command line. */
export const namedInLog = (description: string) =>
  Effect.provideService(TransactionName, firstLine(withoutCredentials(description)))
