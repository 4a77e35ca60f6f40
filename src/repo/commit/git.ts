// `git commit --only` needs new files staged first, takes quadratic time, and fails on a file that became a directory.
// So the commit is made from a scratch index, and the real one learns of it only once it exists.

import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { commitFlags, commitWithMessage } from "../../git/commit.js"
import { type Head, moveHead, readHead } from "../../git/head.js"
import { holdsHead } from "../../git/indexFile.js"
import { objectStore } from "../../git/objectStore.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changedEntries } from "../../git/treeChanges.js"
import type { TreeEntry } from "../../git/trees.js"
import { literals, messageText } from "../../git/write.js"
import { isNothingToCommit, type ProcessError } from "../../process/ProcessError.js"
import { type Context, position } from "../git/context.js"
import { hookRefusal } from "../git/hooks.js"
import { type LockedIndex, lockIndex } from "../git/indexLock.js"
import { prepareIndex } from "../git/recover.js"
import { adopt } from "../git/scratchIndex.js"
import { isEmpty } from "../hunks/hunks.js"
import { repoError } from "../RepoError.js"
import { startsHere } from "../undo/recording.js"
import type { CommitWrites } from "./commit.js"
import { nothingIn } from "./git/select.js"
import { stagedAfter, stageSelection } from "./git/stage.js"

/**
 * A git command that needs no index, or is past that step, can still move the head just before ours reads it. Our
 * commit then takes back that one's changes, so it is taken back itself. Commits that a hook added on top lose nothing.
 */
const requireNothingLost = ({ git }: Context, head: string | null, made: Head, changed: ReadonlyArray<TreeEntry>) =>
  Effect.gen(function* () {
    const [parent] = made.parents
    if (parent === undefined || parent === head) return
    const held = new Set(changed.map(({ path }) => path))
    if ((yield* changedEntries(git, head, parent)).every(({ path }) => held.has(path))) return
    yield* moveHead(git, { from: made.id, to: parent })
    return yield* repoError("Locked", "Another process moved the head during the commit; try again.")
  })

/** If the head has moved on from `head`, brings the real index up to date with it. */
const conclude = (context: Context, index: LockedIndex, head: string | null, staying: ReadonlyArray<TreeEntry>) =>
  Effect.gen(function* () {
    const made = yield* readHead(context.git)
    if (made === null || made.id === head) return null
    const changed = yield* changedEntries(context.git, head, made.id)
    yield* requireNothingLost(context, head, made, changed)
    yield* adopt(context, index, [...changed, ...staying])
    return { id: made.id, paths: changed.map(({ path }) => fromRaw(path)) }
  })

/** Commits, on git. */
export const gitCommit = (context: Context): CommitWrites => ({
  commit: (options) =>
    Effect.gen(function* () {
      const { paths = [], message } = options
      yield* Effect.all([prepareIndex(context), isEmpty(options) ? literals(paths) : Effect.void, messageText(message)])
      const [store, index] = [objectStore(context.client), yield* lockIndex(context)]
      yield* startsHere
      const where = yield* Effect.cached(position(context))
      const { env, onDisk } = yield* stageSelection(
        context,
        store,
        Effect.map(where, ({ head }) => head),
        options,
      )
      const { branch, head } = yield* where
      const staying = yield* stagedAfter(context, store, head, env, onDisk)
      const explain = (error: ProcessError) =>
        isNothingToCommit(error) ? nothingIn(paths) : hookRefusal("commit")(error)
      const record = Effect.catchAll(commitWithMessage(context.git, message, commitFlags(options), env), explain)
      // A commit that is stopped in its post-commit hook exists all the same.
      const made = yield* Effect.uninterruptibleMask((restore) =>
        Effect.gen(function* () {
          const exit = yield* Effect.exit(restore(record))
          // After a refusal, a new head is another program's.
          if (Exit.isFailure(exit) && !(yield* holdsHead(context.git, env))) return yield* Effect.failCause(exit.cause)
          return yield* Exit.as(exit, yield* conclude(context, index, head, staying))
        }),
      )
      if (made === null)
        return yield* repoError("Rejected", "A hook took the commit back; check the repository's hooks.")
      return { ...made, changeId: null, branch }
    }).pipe(Effect.scoped),
})
