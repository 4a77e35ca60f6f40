// A write that a hook could veto waits for the user to say whether hooks may run.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { type HookChoice, printable } from "../../hardened/findings.js"
import { HooksUnchosen, requireChoice } from "../../hardened/hookPlan.js"
import type { Hook } from "../../hardened/hooks.js"
import { verdictOn } from "../../hardened/permit.js"
import type { Repo } from "../../repo/service.js"
import type { Failure } from "../OperationError.js"
import { Repositories } from "../services/Repositories.js"
import type { Session } from "../session.js"

/**
 * Refuses a write that would meet one of these hooks before the user has chosen. The profile refuses each such command
 * by itself, so this is for a write that first does something which no transaction takes back.
 */
export const requireHookChoice = (
  { profile, services }: Session,
  repo: Repo,
  write: string,
  events: ReadonlyArray<string>,
): Effect.Effect<void, Failure> =>
  Context.get(services, Repositories).hardened
    ? Effect.flatMap(verdictOn(profile, repo), (verdict) =>
        Effect.asVoid(requireChoice(profile, verdict, write, events)),
      )
    : Effect.void

/** Puts a question to the user. It gives undefined if they do not answer. */
export type Ask = (question: string) => Effect.Effect<HookChoice | undefined>

/** What the user should know before they choose for a repository, or with a null root for all. */
export const hookQuestion = (root: string | null, hooks: ReadonlyArray<Hook>): string =>
  [
    `May the git hooks of ${printable(root ?? "any repository")} run when an agent writes there?`,
    ...hooks.map(({ event, source }) => `  ${event}: ${printable(source)}`),
    "Hooks run as you, and so does whatever an agent or a checkout puts into them. If they are skipped, their checks are too.",
    "The answer holds for every hook, in every worktree, until `vcs trust` changes it.",
  ].join("\n")

/** Runs a call, and again once the user has chosen. A call that is refused in this way has changed nothing. */
export const withHookQuestion =
  ({ approvals, questions }: Session, ask: Ask) =>
  <A>(call: Effect.Effect<A, Failure>): Effect.Effect<A, Failure> =>
    Effect.catchIf(
      call,
      (error) => error instanceof HooksUnchosen,
      (refusal) =>
        Effect.gen(function* () {
          const { repository, root, hooks } = refusal
          // Another call may have asked while this one waited.
          if ((yield* approvals.effective(repository)).hooks !== undefined) return
          const choice = yield* ask(hookQuestion(root, hooks))
          yield* choice === undefined ? refusal : approvals.save(repository, { hooks: choice })
        }).pipe(questions.withPermits(1), Effect.zipRight(call)),
    )
