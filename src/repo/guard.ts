// A backend's methods require a service that only a guard provides, so one that skips its guard does not compile.

import { randomUUID } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { TransactionId } from "../jj/transaction.js"
import type { Confinement } from "./confinement.js"
import type { Lock } from "./lock.js"
import { type Failure, quoted, type RepoError, repoError } from "./RepoError.js"

/** Proof that a call's paths were checked. */
export class PathsChecked extends Context.Tag("vcs-toolkit/PathsChecked")<PathsChecked, true>() {}

/** Proof that a call holds the repository lock, and that its paths were checked under it, with what it is for. */
export class LockHeld extends Context.Tag("vcs-toolkit/LockHeld")<LockHeld, Intent>() {}

type Requiring<Method, R> = Method extends (...args: infer Args) => infer Result
  ? (...args: Args) => Requiring<Result, R>
  : Method extends Effect.Effect<infer A, infer E>
    ? Effect.Effect<A, E, R>
    : Method extends Stream.Stream<infer A, infer E>
      ? Stream.Stream<A, E, R>
      : never

/** A backend's reads, which run only through `Guard.read` or `Guard.stream`. */
export type Unchecked<Reads> = { readonly [Name in keyof Reads]: Requiring<Reads[Name], PathsChecked> }

/** A backend's writes, which run only through `Guard.write`. */
export type Unlocked<Writes> = { readonly [Name in keyof Writes]: Requiring<Writes[Name], LockHeld> }

type Check<Input> = Effect.Effect<Input, RepoError>

/** The check of a method that takes no path. */
export const noPaths: Check<void> = Effect.void

/** What a write tells the operation log beforehand. */
export interface Intent {
  /** The entry's text, such as "delete branch topic". */
  readonly description: string
  /** Whether it changes a remote, which no undo takes back. */
  readonly remote?: boolean
  /** How long it waits for the lock, if that is less than usual. */
  readonly waitMillis?: number | undefined
  /** Whether it works on the operation log, and so takes its own checkpoints. */
  readonly isOnLog?: boolean
  /** Whether it does something else that no batch could take back, such as a fetch. */
  readonly standsAlone?: boolean
  /** For the rollback of a batch: how many entries of its group stay. */
  readonly rollsBackTo?: number
}

/** The batch that the current fiber's writes belong to: its worktree, and the commits that it has rewritten. */
export class Batching extends Context.Reference<Batching>()("vcs-toolkit/Batching", {
  defaultValue: (): { readonly root: string; readonly replaced: Set<string> } | null => null,
}) {}

const requireReversible = (root: string, { description, remote, isOnLog, standsAlone }: Intent): Check<void> =>
  Effect.flatMap(Batching, (batch) => {
    if (batch === null || (batch.root === root && !remote && !isOnLog && !standsAlone)) return Effect.void
    const why = batch.root === root ? "which could not take it back" : "which acts on one worktree"
    return repoError("Invalid", `${quoted(description)} cannot be part of a batch, ${why}; run it by itself.`)
  })

/** What a backend puts around each of its writes, under the lock. */
export type AroundWrite = <A, E extends { readonly _tag: string }>(
  intent: Intent,
  write: Effect.Effect<A, E>,
) => Effect.Effect<A, E | Failure>

/** The ways to call a backend. Each takes a path check, and hands the method what that check gave. */
export interface Guard {
  readonly check: Confinement
  readonly read: <Input, A, E>(
    check: Check<Input>,
    method: (input: Input) => Effect.Effect<A, E, PathsChecked>,
  ) => Effect.Effect<A, E | RepoError>
  readonly stream: <Input, A, E>(
    check: Check<Input>,
    method: (input: Input) => Stream.Stream<A, E, PathsChecked>,
  ) => Stream.Stream<A, E | RepoError>
  readonly write: <Input, A, E extends { readonly _tag: string }>(
    intent: Intent,
    check: Check<Input>,
    method: (input: Input) => Effect.Effect<A, E, LockHeld>,
  ) => Effect.Effect<A, E | Failure>
}

/** The guard of one worktree. */
export const makeGuard = (root: string, confinement: Confinement, lock: Lock, aroundWrite: AroundWrite): Guard => ({
  check: confinement,
  read: (check, method) => Effect.provideService(Effect.flatMap(check, method), PathsChecked, true),
  stream: (check, method) => Stream.provideService(Stream.unwrap(Effect.map(check, method)), PathsChecked, true),
  // Paths are checked under the lock, so that no other write can put a symlink in their way afterwards.
  write: (intent, check, method) =>
    Effect.zipRight(
      requireReversible(root, intent),
      lock(
        Effect.flatMap(check, (input) => aroundWrite(intent, Effect.provideService(method(input), LockHeld, intent))),
        { isWrite: true, waitMillis: intent.waitMillis },
      ),
    ),
})

/** Several writes that count as one. */
export interface Group {
  readonly id: string
  readonly description: string
  /** How many entries it has so far, by the root of their worktree. */
  readonly entries: Map<string, number>
}

/** The group that the current fiber's writes belong to. */
export class Grouping extends Context.Reference<Grouping>()("vcs-toolkit/Grouping", {
  defaultValue: (): Group | null => null,
}) {}

/** Makes an effect's writes one operation, on either backend. Inside another group, they join that one. */
export const grouped = <A, E, R>(
  description: string,
  writes: (group: Group) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R> =>
  Effect.flatMap(Grouping, (outer) => {
    const group = outer ?? { id: randomUUID().slice(0, 8), description, entries: new Map() }
    return writes(group).pipe(Effect.provideService(Grouping, group), Effect.provideService(TransactionId, group.id))
  })
