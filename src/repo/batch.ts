// Several writes as one: all of them happen or none does, and one undo takes them back.

import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { HookSettings } from "../git/command.js"
import { settingsWithoutHooks } from "../git/plumbing/hooks.js"
import { runToCompletion } from "../jj/transaction.js"
import * as Feedback from "../process/Feedback.js"
import type { RepoEffect } from "./common.js"
import type { GitContext } from "./git/context.js"
import { mapGitErrors } from "./git/errors.js"
import { Batching, type Group, grouped } from "./guard.js"
import type { Lock } from "./lock.js"
import { type Failure, repoError } from "./RepoError.js"

/** What to call a batch, and whether to keep it. */
export interface BatchOptions {
  /** Its entry in the operation log. Default: "batch". */
  readonly description?: string | undefined
  /** Runs the writes without hooks, and takes them back at the end. */
  readonly dryRun?: boolean | undefined
}

/** Runs an effect whose writes are all taken back if it fails. */
export type Batch = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  options?: BatchOptions,
) => Effect.Effect<A, E | Failure, R>

/** What a backend supplies for batches. */
export interface BatchBackend {
  readonly root: string
  readonly store: RepoEffect<GitContext>
  /** Gives the effect that takes back a group's writes from now on. Both run under the lock. */
  readonly savepoint: (group: Group) => RepoEffect<RepoEffect<void>>
}

const stays = (message: string) =>
  `The batch's writes so far stay, and a rewind or a restore can go back to before their entry in the operation log. ${message}`

export const makeBatch =
  ({ root, store, savepoint }: BatchBackend, lock: Lock): Batch =>
  (effect, { description = "batch", dryRun = false } = {}) => {
    const allOrNone = (group: Group) =>
      Effect.uninterruptibleMask((restore) =>
        Effect.gen(function* () {
          const rollBack = runToCompletion(yield* savepoint(group))
          const batch = (yield* Batching) ?? { root, replaced: new Set<string>() }
          const exit = yield* Effect.exit(restore(Effect.provideService(effect, Batching, batch)))
          if (Exit.isFailure(exit)) yield* Effect.catchAll(rollBack, ({ message }) => Feedback.notice(stays(message)))
          else if (dryRun) yield* Effect.mapError(rollBack, ({ message }) => repoError("Dirty", stays(message)))
          return yield* exit
        }),
      )
    const writes = grouped(description, allOrNone)
    // What a hook does, such as a push, no rollback takes back.
    const withoutHooks = Effect.flatMap(store, ({ git }) => mapGitErrors(settingsWithoutHooks(git)))
    return lock(dryRun ? Effect.provideServiceEffect(writes, HookSettings, withoutHooks) : writes, { isWrite: true })
  }
