// Where Effects become Promises and async iterables, and a caller's async function becomes an Effect.
import { AsyncLocalStorage } from "node:async_hooks"
import { setMaxListeners } from "node:events"
import * as Cause from "effect/Cause"
import * as Chunk from "effect/Chunk"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import { identity } from "effect/Function"
import * as Mailbox from "effect/Mailbox"
import * as Runtime from "effect/Runtime"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { invalid, OperationError } from "../operations/OperationError.js"
import * as Feedback from "../process/Feedback.js"
import type { CallOptions, Items } from "./types.js"

/** What the calls of one handle run with. */
export interface Caller extends Omit<CallOptions, "signal"> {
  readonly context: Context.Context<unknown>
  /** Closing it ends the calls. */
  readonly scope: Scope.Scope
  readonly signals: ReadonlyArray<AbortSignal>
}

type AnyEffect<A> = Effect.Effect<A, unknown, unknown>

/** The `exclusive`, `batch` or `transaction` whose task is running. A call from there must be part of it, or would wait for it. */
const enclosing = new AsyncLocalStorage<{ readonly runtime: Runtime.Runtime<never>; readonly scope: Scope.Scope }>()

const interruptedWith =
  (scope: Scope.Scope) =>
  <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.acquireUseRelease(Effect.forkIn(Effect.interruptible(effect), scope), Fiber.join, Fiber.interrupt)

/** A listener that throws must not stop a write halfway, so its error is uncaught, as an event listener's is. */
export const listener =
  <A>(listen: (value: A) => void) =>
  (value: A) =>
    Effect.sync(() => queueMicrotask(() => listen(value)))

const prepared = <A>(caller: Caller, name: string, effect: AnyEffect<A>): Effect.Effect<A, unknown> => {
  const { timeout, onProgress, onNotice = console.warn } = caller
  const message = `${name} was stopped after ${timeout} ms; if it writes, check whether it took effect.`
  const onTimeout = () => new OperationError({ reason: "Timeout", message })
  return effect.pipe(
    Feedback.onNotice(listener(onNotice)),
    onProgress === undefined ? identity : Feedback.onProgress(listener(onProgress)),
    Effect.provide(caller.context),
    timeout ? Effect.timeoutFail({ duration: timeout, onTimeout }) : identity,
    interruptedWith(caller.scope),
  )
}

/** Settles once the effect and its processes have ended, with the error itself and not Effect's wrapper. */
export const run = async <A>(caller: Caller, name: string, effect: AnyEffect<A>): Promise<A> => {
  const { signals } = caller
  const throwIfAborted = () => signals.forEach((signal) => signal.throwIfAborted())
  throwIfAborted()
  const outer = enclosing.getStore()
  const call = prepared(caller, name, effect)
  const fiber =
    outer === undefined ? Effect.runFork(call) : Runtime.runFork(outer.runtime, interruptedWith(outer.scope)(call))
  const interrupt = () => fiber.unsafeInterruptAsFork(FiberId.none)
  for (const signal of signals) {
    // Each running call listens, and Node would warn of a leak at the eleventh.
    setMaxListeners(0, signal)
    signal.addEventListener("abort", interrupt)
  }
  const exit = await new Promise<Exit.Exit<A, unknown>>((resolve) => fiber.addObserver(resolve))
  for (const signal of signals) signal.removeEventListener("abort", interrupt)

  if (Exit.isSuccess(exit)) return exit.value
  if (!Cause.isInterruptedOnly(exit.cause)) {
    const error = Cause.originalError(Cause.squash(exit.cause))
    // Its own stack shows only Effect's run loop. From here it leads to the line that awaits.
    if (error instanceof Cause.YieldableError) Error.captureStackTrace(error)
    throw error
  }
  throwIfAborted()
  throw invalid(`${name} was stopped, because its handle is closed or the task around it was stopped.`)
}

const READ_AHEAD = 16

async function* iterate<A>(caller: Caller, name: string, stream: Stream.Stream<A, unknown, unknown>) {
  const scope = await run(caller, name, Scope.fork(caller.scope, ExecutionStrategy.sequential))
  try {
    const mailbox = await run(caller, name, Scope.extend(Mailbox.fromStream(stream, { capacity: READ_AHEAD }), scope))
    for (;;) {
      const [items, isDone] = await run(caller, name, mailbox.takeAll)
      for (const item of items) {
        for (const signal of caller.signals) signal.throwIfAborted()
        yield item
      }
      if (isDone) return
    }
  } finally {
    await Effect.runPromise(Scope.close(scope, Exit.void))
  }
}

/** Nothing runs before the items are awaited or iterated. */
export const itemsOf = <A>(caller: Caller, name: string, stream: Stream.Stream<A, unknown, unknown>): Items<A> => {
  let collected: Promise<ReadonlyArray<A>> | undefined
  const all = () => {
    collected ??= run(caller, name, Effect.map(Stream.runCollect(stream), Chunk.toReadonlyArray))
    return collected
  }
  return {
    // biome-ignore lint/suspicious/noThenProperty: awaiting the items is what collects them
    then: (onItems, onError) => all().then(onItems, onError),
    catch: (onError) => all().catch(onError),
    finally: (onEnd) => all().finally(onEnd),
    [Symbol.asyncIterator]: () => iterate(caller, name, stream),
    [Symbol.toStringTag]: "Items",
  }
}

/** An async function as an effect. Interrupting that ends the function's calls, and refuses its later ones. */
export const fromTask = (task: () => unknown): Effect.Effect<unknown, unknown> =>
  Effect.flatMap(Effect.all({ runtime: Effect.runtime<never>(), scope: Scope.make() }), (inside) =>
    Effect.onInterrupt(Effect.tryPromise({ try: async () => enclosing.run(inside, task), catch: identity }), () =>
      Scope.close(inside.scope, Exit.void),
    ),
  )
