// What the server answers, whichever SDK and revision of the protocol carries it.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import { annotationsOf, catalogue, instructions, offeredTools } from "../operations/catalogue.js"
import { execute } from "../operations/execute.js"
import { checkNames, gate } from "../operations/gate.js"
import type { Operation } from "../operations/Operation.js"
import { explain, type OperationError } from "../operations/OperationError.js"
import { jsonSchema, parametersOf } from "../operations/parameters.js"
import { ClientRoots, openRepoIfAny } from "../operations/services/Repositories.js"
import type { Session } from "../operations/session.js"
import { budgetOf } from "../operations/settings.js"
import { withHookQuestion } from "../operations/trust/question.js"
import { noSuchTool } from "../operations/unknownTool.js"
import * as Feedback from "../process/Feedback.js"
import { version } from "../version.js"
import { askThrough, directoriesIn, type Elicit, type Root } from "./client.js"

/** An operation's entry in `tools/list`. */
export const toolOf = (operation: Operation) => ({
  name: operation.name,
  description: operation.description,
  inputSchema: jsonSchema(parametersOf(operation.input.ast)),
  annotations: annotationsOf(operation),
})

/** Who the server is, as both SDKs' constructors take it. */
export const identity = { name: "vcs-toolkit", version }

/** What it offers, likewise. */
export const serverOptions = { capabilities: { tools: {} }, instructions }

type ProgressToken = string | number

type Progress = {
  readonly method: "notifications/progress"
  readonly params: { readonly progressToken: ProgressToken; readonly progress: number; readonly message: string }
}

/** The client's side of one request. */
export interface Caller {
  readonly signal: AbortSignal
  readonly notify: (progress: Progress) => Promise<void>
  /** Empty unless `needsRoots` said so. */
  readonly roots: ReadonlyArray<Root>
  /** Absent where the client cannot put a form to its user. */
  readonly elicit?: Elicit | undefined
}

interface Call {
  readonly name: string
  readonly arguments?: unknown
  readonly _meta?: { readonly progressToken?: ProgressToken | undefined } | undefined
}

type CallResult = { content: Array<{ type: "text"; text: string }>; isError?: true }

/** The requests of a server. */
export interface Handlers {
  /** Whether the server has no repository of its own, and so would serve the client's roots. */
  readonly needsRoots: (signal: AbortSignal) => Promise<boolean>
  readonly listTools: () => { tools: Array<ReturnType<typeof toolOf>> }
  readonly callTool: (call: Call, caller: Caller) => Promise<CallResult>
}

// Both SDKs send any thrown value's `code` and `message`; their own errors would put a prefix in the message.
const invalidParams = (message: string): Promise<never> =>
  Promise.reject(Object.assign(new Error(message), { code: -32602 }))

// The protocol wants a number that only grows, which the phases of a fetch do not give.
const reportTo = (progressToken: ProgressToken, { notify }: Caller) => {
  let progress = 0
  return Feedback.onProgress(({ message }) =>
    Effect.ignore(
      Effect.tryPromise(() =>
        notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }),
      ),
    ),
  )
}

/** Serves a session. Closing the scope ends the calls that still run. */
export const makeHandlers = (session: Session): Effect.Effect<Handlers, OperationError, Scope.Scope> =>
  Effect.gen(function* () {
    const { settings } = session
    yield* checkNames(settings, catalogue)
    const fork = yield* FiberSet.makeRuntime<never>()
    const run = <A>(effect: Effect.Effect<A>, signal: AbortSignal): Promise<A> =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted()
        const fiber = fork(effect)
        signal.addEventListener("abort", () => fiber.unsafeInterruptAsFork(FiberId.none))
        fiber.addObserver(
          Exit.match({
            onSuccess: resolve,
            onFailure: (cause) => reject(new Error(explain(cause, budgetOf(settings)))),
          }),
        )
      })
    const answer = <A>(effect: Effect.Effect<A>, { roots, signal }: Caller): Promise<A> =>
      run(roots.length === 0 ? effect : Effect.provideService(effect, ClientRoots, directoriesIn(roots)), signal)

    const isOutside = openRepoIfAny().pipe(
      Effect.match({ onSuccess: (repo) => repo === null, onFailure: () => false }),
      Effect.scoped,
      Effect.provide(session.services),
    )
    const namesRepo = settings.repo !== undefined || (settings.otherRepos?.length ?? 0) > 0

    return {
      needsRoots: async (signal) => !namesRepo && (await run(isOutside, signal)),
      listTools: () => ({ tools: offeredTools(settings).map(toolOf) }),
      callTool: (call, caller) => {
        const operation = catalogue.find(({ name }) => name === call.name)
        if (operation === undefined) return invalidParams(noSuchTool(settings, call.name))
        const allowed = Effect.runSync(Effect.either(gate(settings, operation)))
        if (Either.isLeft(allowed)) return invalidParams(allowed.left.message)

        const running = execute(session, operation, call.arguments).pipe(
          withHookQuestion(session, askThrough(caller.elicit)),
        )
        const result = Effect.matchCause(running, {
          onSuccess: ({ text }): CallResult => ({ content: [{ type: "text", text }] }),
          onFailure: (cause): CallResult => ({
            content: [{ type: "text", text: explain(cause, budgetOf(settings)) }],
            isError: true,
          }),
        })
        const token = call._meta?.progressToken
        return answer(token === undefined ? result : result.pipe(reportTo(token, caller)), caller)
      },
    }
  })
