// The repository lock. Between processes it is a directory in which each contender keeps files under its own name.
// Nobody ever takes over another's file, so two waiters cannot both inherit a dead holder's lock, and since a name
// holds a process id, a holder's death is seen at once and needs no exit hook.

import { createHash, randomUUID } from "node:crypto"
import { join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Random from "effect/Random"
import * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import { type Limiter, makeLimiter } from "../process/concurrency.js"
import { HeldLocks, inheritedLocks } from "../process/heldLocks.js"
import { machineName } from "../process/platform.js"
import { makeSharedDirectory } from "./folder.js"
import { diskError, type RepoError, repoError } from "./RepoError.js"

/**
 * Runs an effect while holding the lock. In a hook of a write that holds it, the effect runs under that one's, unless
 * it `isWrite`: two transactions cannot overlap.
 */
export type Lock = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  options?: { readonly isWrite: boolean; readonly waitMillis?: number | undefined },
) => Effect.Effect<A, E | RepoError, R>

/** The lock's directory, in the repository's shared metadata. */
export const LOCK_DIRECTORY = "vcs-toolkit-lock"

const HEARTBEAT = "2 seconds"
// A holder whose process id proves nothing (it is on another machine, or the id was reused) expires after this long.
const STALE_MILLIS = 20_000
const TIMEOUT_MILLIS = 60_000
// The write that started a hook is waiting for it, unless the hook has left this process in the background.
const IN_HOOK_MILLIS = 2_000

const BUSY = "Another write holds the repository; try again when it has finished."

const IN_HOOK =
  "This runs in a hook of another vcs-toolkit write, which holds the repository until the hook ends; write with `repo.git` or plain git here."

/** The lock that the current fiber runs under. Its `turn` keeps writes inside it from overlapping. */
interface Hold {
  readonly turn: Limiter
  released: boolean
}

class Holds extends Context.Reference<Holds>()("vcs-toolkit/Holds", {
  defaultValue: (): ReadonlyMap<string, Hold> => new Map(),
}) {}

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return !(error instanceof Error && "code" in error && error.code === "ESRCH")
  }
}

// Containers and sandboxes can share a host name and still number their processes apart.
const pidNamespace = (fs: Files): Effect.Effect<string> =>
  Effect.map(
    Effect.orElseSucceed(fs.readLink("/proc/self/ns/pid"), () => ""),
    (namespace) => createHash("sha256").update(`${machineName()} ${namespace}`).digest("hex").slice(0, 12),
  )

const TICKET_NAME = /^\d+-(\d+)-(\w+)-\w+\.(held|waiting)$/

const isHeldByAncestor = (fs: Files, dir: string): boolean =>
  inheritedLocks().some((name) => TICKET_NAME.test(name) && fs.existsSync(join(dir, name)))

/** Holds the lock against other processes until the scope closes, and gives its file. The longest waiter goes first. */
const acquire = (
  fs: Files,
  dir: string,
  namespace: string,
  deadline: number,
): Effect.Effect<string, RepoError | PlatformError, Scope.Scope> =>
  Effect.gen(function* () {
    const ticket = `${Date.now()}-${process.pid}-${namespace}-${randomUUID().slice(0, 8)}`
    const [held, waiting] = [`${ticket}.held`, `${ticket}.waiting`]
    const touch = (name: string) => Effect.uninterruptible(fs.writeFileString(join(dir, name), "\n"))
    const remove = (name: string) => Effect.ignore(fs.remove(join(dir, name)))

    const isAlive = (name: string) => {
      const [, pid, theirNamespace] = TICKET_NAME.exec(name) ?? []
      if (theirNamespace === namespace && !isRunning(Number(pid))) return Effect.succeed(false)
      return Effect.match(fs.stat(join(dir, name)), {
        onSuccess: ({ mtime }) => Option.exists(mtime, (time) => Date.now() - time.getTime() < STALE_MILLIS),
        onFailure: (error) => error._tag !== "SystemError" || error.reason !== "NotFound",
      })
    }
    const blocker = Effect.gen(function* () {
      const others = (yield* fs.readDirectory(dir)).filter((name) => TICKET_NAME.test(name) && !name.startsWith(ticket))
      for (const name of others.filter((name) => name.endsWith(".held") || name < ticket).sort()) {
        if (yield* isAlive(name)) return name
        yield* remove(name)
      }
      return null
    })
    // Each contender writes before it reads, so of two that claim at once, at least one sees the other and backs off.
    const claim = Effect.zipRight(touch(held), blocker).pipe(
      Effect.tap((name) => (name === null ? Effect.void : remove(held))),
    )

    // It is usually there already.
    const makeDirectory = makeSharedDirectory(fs, dir)
    yield* Effect.ignore(makeDirectory)
    // Another user's directory that we cannot write can be removed only while it is empty, when nobody holds the lock.
    if (yield* Effect.isFailure(fs.access(dir, { writable: true }))) {
      yield* Effect.ignore(fs.remove(dir, { recursive: true }))
      // Without the directory a claim would say only that it is missing, and not why.
      yield* Effect.catchAll(makeDirectory, (error) =>
        Effect.unlessEffect(Effect.fail(error), Effect.isSuccess(fs.access(dir))),
      )
    }
    yield* Effect.addFinalizer(() => remove(held))
    const start = yield* Clock.currentTimeMillis
    const wait = Effect.gen(function* () {
      for (;;) {
        yield* touch(waiting)
        yield* Effect.sleep(yield* Random.nextIntBetween(5, 25))
        const name = (yield* blocker) ?? (yield* claim)
        if (name === null) return
        if (Date.now() > deadline) return yield* repoError("Locked", BUSY)
        const waited = (yield* Clock.currentTimeMillis) - start
        if (waited > IN_HOOK_MILLIS && isHeldByAncestor(fs, dir)) return yield* repoError("Locked", IN_HOOK)
        if (waited > TIMEOUT_MILLIS) {
          const message = `The repository stayed locked for a minute, now by process ${TICKET_NAME.exec(name)?.[1]}; try again when it has finished.`
          return yield* repoError("Locked", message)
        }
      }
    })
    if ((yield* claim) !== null) yield* Effect.ensuring(wait, remove(waiting))
    yield* touch(held).pipe(
      Effect.ignore,
      Effect.delay(HEARTBEAT),
      Effect.forever,
      Effect.interruptible,
      Effect.forkScoped,
    )
    return held
  })

/** The lock of the repository whose shared metadata is in `storeDir`. Making it touches nothing. */
export const makeLock = (fs: Files, storeDir: string): Effect.Effect<Lock> =>
  Effect.gen(function* () {
    const dir = join(storeDir, LOCK_DIRECTORY)
    const fibers = makeLimiter(1)
    const namespace = yield* Effect.cached(Effect.uninterruptible(pidNamespace(fs)))
    const processes = (deadline: number) =>
      Effect.flatMap(namespace, (namespace) => acquire(fs, dir, namespace, deadline)).pipe(
        Effect.mapError((error) => {
          if (error._tag === "RepoError") return error
          const message = `The repository lock in ${dir} cannot be written; check that it is a directory.`
          return diskError(error, repoError("Locked", message))
        }),
      )

    const patiently = <A, E, R>(
      effect: Effect.Effect<A, E, R>,
      options: Parameters<Lock>[1],
      onTurn: Effect.Effect<void>,
      deadline: number,
    ) =>
      Effect.flatMap(Holds, (holds): Effect.Effect<A, E | RepoError, R> => {
        if (!options?.isWrite && isHeldByAncestor(fs, dir)) return effect
        const outer = holds.get(dir)
        const hold: Hold = { turn: makeLimiter(1), released: false }
        const release = Effect.sync(() => {
          hold.released = true
        })
        // A fiber forked under the lock finishes its current write first. Its later writes take the lock again.
        const holding = Effect.provideService(effect, Holds, new Map(holds).set(dir, hold)).pipe(
          Effect.exit,
          Effect.zipLeft(hold.turn(release)),
          Effect.ensuring(release),
          Effect.flatten,
        )
        const under = (name: string) =>
          Effect.flatMap(HeldLocks, (held) => Effect.provideService(holding, HeldLocks, [...held, name]))
        const acquired = Effect.zipRight(onTurn, processes(deadline))
        const fresh = fibers(Effect.scopedWith((scope) => Effect.flatMap(Scope.extend(acquired, scope), under)))
        return outer === undefined ? fresh : outer.turn(Effect.suspend(() => (outer.released ? fresh : holding)))
      })

    const lock: Lock = (effect, options) =>
      Effect.suspend(() => {
        const wait = options?.waitMillis
        if (wait === undefined) return patiently(effect, options, Effect.void, Number.POSITIVE_INFINITY)
        // The timer is only for the queue in this process. On a busy machine, taking a free lock could outlast it.
        let hasTurn = false
        const onTurn = Effect.sync(() => {
          hasTurn = true
        })
        const giveUp = Effect.suspend(() => (hasTurn ? Effect.never : repoError("Locked", BUSY)))
        const waiting = patiently(Effect.zipRight(onTurn, effect), options, onTurn, Date.now() + wait)
        return Effect.raceFirst(waiting, Effect.delay(giveUp, Math.max(wait, 50)))
      })
    return lock
  })
