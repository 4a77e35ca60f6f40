// One session for each directory that the host works in, and the bridge from its effects to the host's promises.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Scope from "effect/Scope"
import { nodeLayer } from "../operations/node.js"
import { explain, type Failure } from "../operations/OperationError.js"
import { makeSession, type Session } from "../operations/session.js"
import { budgetOf, directoriesOf } from "../operations/settings.js"
import * as Runner from "../process/Runner.js"
import type { ExtensionSettings } from "./variables.js"

export interface Sessions {
  /** Rejects with the sentence that MCP would answer. After an abort, it settles once the processes have ended. */
  readonly run: <A>(
    cwd: string,
    use: (session: Session) => Effect.Effect<A, Failure>,
    signal?: AbortSignal | undefined,
  ) => Promise<A>
  /** Ends every call, process and connection. A later call opens a new session. */
  readonly close: () => Promise<void>
}

export const makeSessions = (settings: ExtensionSettings, environment: Runner.Environment): Sessions => {
  const open = (cwd: string) => {
    const [repo, ...otherRepos] = directoriesOf(settings, cwd)
    const scope = Effect.runSync(Scope.make())
    return Effect.all({
      session: makeSession({ ...settings, repo, otherRepos }),
      fork: FiberSet.makeRuntime<never>(),
    }).pipe(
      Effect.map(({ session, fork }) => ({ session, fork, close: Scope.close(scope, Exit.void) })),
      Effect.provide(Layer.provideMerge(Runner.layer({ env: environment }), nodeLayer)),
      Logger.withMinimumLogLevel(settings.logCommands ? LogLevel.Debug : LogLevel.Info),
      Scope.extend(scope),
      Effect.runSync,
    )
  }
  const opened = new Map<string, ReturnType<typeof open>>()

  return {
    run: async (cwd, use, signal) => {
      const entry = opened.get(cwd) ?? open(cwd)
      opened.set(cwd, entry)
      const fiber = entry.fork(signal?.aborted ? Effect.interrupt : use(entry.session))
      const abort = () => void Effect.runFork(Fiber.interrupt(fiber))
      signal?.addEventListener("abort", abort)
      const exit = await Effect.runPromise(Fiber.await(fiber))
      signal?.removeEventListener("abort", abort)
      if (Exit.isSuccess(exit)) return exit.value
      throw new Error(explain(exit.cause, budgetOf(settings)))
    },
    close: () => {
      const closing = [...opened.values()].map(({ close }) => close)
      opened.clear()
      return Effect.runPromise(Effect.all(closing, { concurrency: "unbounded", discard: true }))
    },
  }
}
