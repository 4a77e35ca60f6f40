// Whether a write may run, and its hooks: the settings allow it, or the user says yes.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { shared } from "../operations/arguments.js"
import { decodeArguments } from "../operations/decode.js"
import { fullName } from "../operations/forge/remotes.js"
import { LinkedRepository, parseLink, resolveForge, resolveHost, type Target } from "../operations/forge/target.js"
import { isEnabled } from "../operations/gate.js"
import type { Operation, Run } from "../operations/Operation.js"
import { type Failure, OperationError } from "../operations/OperationError.js"
import { openRepo } from "../operations/services/Repositories.js"
import type { Session } from "../operations/session.js"
import type { Ask } from "../operations/trust/question.js"
import { harmless, inline, joined } from "../render/text.js"
import type { Repo } from "../repo/service.js"
import type { Context, Host } from "./host.js"

const where = Schema.decodeUnknownSync(Schema.Struct({ ...shared.repo, ...shared.forge }))

// Every line of a long text is marked, so that none can pass for another argument.
const argumentLines = (name: string, value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string" && value.includes("\n")) {
    return [`${name}:`, ...value.split(/\r?\n/).map((line) => `  | ${line}`)]
  }
  if (Array.isArray(value) && value.some(Predicate.isRecord)) {
    return [`${name}:`, ...value.map((item) => `  - ${JSON.stringify(item)}`)]
  }
  return [`${name}: ${JSON.stringify(value)}`]
}

/** Every argument in full, each starting a line. */
export const argumentsText = (args: unknown): string =>
  harmless(
    Object.entries(Predicate.isRecord(args) ? args : {})
      .flatMap(([name, value]) => argumentLines(inline(name), value))
      .join("\n"),
  )

// The branch is the default of several arguments. A repository that will not name it says why when the write runs.
const repositoryLine = (repo: Repo): Effect.Effect<string> =>
  Effect.map(
    Effect.orElseSucceed(repo.currentBranch, () => null),
    (branch) => inline(joined(", on the branch ", `Repository: ${repo.root}`, branch)),
  )

const forgeLines = (session: Session, target: Target): Run<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { host, baseUrl, local } = yield* resolveHost(target)
    // Some operations need a server alone.
    const context = Either.getOrNull(yield* Effect.either(resolveForge(session, target, false)))
    const forge = joined(" on ", context && fullName(context.forge.repository), `${host.platform} (${baseUrl})`)
    return [`Forge: ${forge}`, ...(local === null ? [] : [yield* repositoryLine(local)])]
  })

/** Shows the arguments as they were decoded, and fails for a call that has nowhere to run. */
export const question = (session: Session, operation: Operation, typed: unknown): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const { args, repository } = yield* parseLink(operation, typed)
    const decoded: object = yield* decodeArguments(operation.input, args)
    const target = where(decoded)
    const place =
      operation.subject === "forge"
        ? yield* Effect.provideService(forgeLines(session, target), LinkedRepository, repository)
        : [yield* repositoryLine(yield* openRepo(target.worktree))]
    return joined("\n\n", harmless([operation.description, ...place].join("\n")), argumentsText(decoded))
  }).pipe(Effect.scoped, Effect.provide(session.services))

export interface Request {
  readonly operation: Operation
  readonly callId: string
  readonly args: unknown
  readonly context: Context
}

/** Gives the session to run a call in, or fails if the call may not run. */
export type Consent = (session: Session, request: Request) => Effect.Effect<Session, Failure>

const refusal = (message: string): OperationError => new OperationError({ reason: "Disabled", message })

/** A call that the user may be asked about. */
interface Asked extends Pick<Request, "operation" | "args"> {
  /** Where it stands in a batch. */
  readonly place?: string
}

/** The call itself or, for a batch, each of its steps. */
const callsOf = (operation: Operation, args: unknown): Effect.Effect<ReadonlyArray<Asked>, OperationError> =>
  operation.steps === undefined
    ? Effect.succeed([{ operation, args }])
    : Effect.map(operation.steps(args), (steps) =>
        steps.map((step, index) => ({ ...step, place: `, step ${index + 1} of ${steps.length}` })),
      )

export const makeConsent = (host: Host): Consent => {
  // OMP reaches a tool outside its prompt through its `write` tool, under the same id, and may have asked about that.
  const approved = new Set<string>()
  host.on("tool_approval_resolved", (event) => {
    if (event.approved && event.toolName === "write") approved.add(event.toolCallId)
  })
  // Some models use an id again.
  host.on("turn_end", () => approved.clear())

  const ask = (session: Session, { context }: Request, { operation, args, place = "" }: Asked) =>
    Effect.gen(function* () {
      const title = `Run ${operation.name}${place}?${operation.destructive ? " It can destroy work." : ""}`
      const message = yield* question(session, operation, args)
      if (yield* Effect.promise((signal) => context.ui.confirm(title, message, { signal }))) return
      return yield* refusal(`The user declined ${operation.name}, so nothing was changed; ask them how to go on.`)
    }).pipe(session.questions.withPermits(1))

  return (session, request) =>
    Effect.gen(function* () {
      const { operation, args, callId, context } = request
      const isRefused = ({ operation }: Asked) => !isEnabled(session.settings, operation)
      const calls = (yield* callsOf(operation, args)).filter(isRefused)
      if (!context.hasUI) {
        const { name } = [request, ...calls].find(isRefused)?.operation ?? {}
        if (name === undefined) return session
        return yield* refusal(
          `${name} is a write and there is no user to ask; set VCS_ALLOW_WRITE=1 or VCS_ALLOW_TOOLS=${name}.`,
        )
      }
      if (calls.length > 0 && !approved.delete(callId)) for (const call of calls) yield* ask(session, request, call)
      // With a user to ask, every write is within reach, and `repo_info` should say so.
      return { ...session, settings: { ...session.settings, allowWrite: true } }
    })
}

/** A dialog that is dismissed answers no as well, so a no is not saved as a choice to skip the hooks. */
export const askAboutHooks =
  ({ hasUI, ui }: Context): Ask =>
  (question) =>
    Effect.promise(async (signal) =>
      hasUI && (await ui.confirm("Run git hooks?", question, { signal })) ? "run" : undefined,
    )
