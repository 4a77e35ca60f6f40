// `vcs hook`, which an agent's host runs around each tool call. It must never stand in the agent's way.
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { choice, flag } from "../../operations/arguments.js"
import { checkpointAtEvent, lossLine } from "../../operations/checkpoints.js"
import { explain, type Failure, OperationError } from "../../operations/OperationError.js"
import { makeSession } from "../../operations/session.js"
import { harmless } from "../../render/text.js"
import { absolute, GlobalFlags, sessionSettings } from "../flags.js"
import { answerTo, eventOf, readPayload } from "../hook/payload.js"
import { type Program, subcommand } from "../Subcommand.js"
import { hostNames } from "../setup/hosts.js"
import { print, printError } from "../terminal.js"

// A host's own deadline can be ten minutes.
const DEADLINE_SECONDS = 20

const UNREADABLE = "The host's JSON object is missing from stdin, or too large, so only the current directory counts."

const complain = (cause: Cause.Cause<Failure>) => printError(`vcs: No checkpoint was taken. ${explain(cause, 1000)}`)

/** Hosts take exit code 2 for a refusal of the tool call, and Cursor may take anything but JSON for one. */
export const neverFailing = (program: Program): Program =>
  Effect.catchAllCause(program, (cause) => Effect.as(Effect.zipRight(complain(cause), print("{}")), 0))

const { trust_config, log_commands, help } = GlobalFlags.fields

export const hook = subcommand({
  words: "hook",
  description: "Take a checkpoint for an agent's hook, from the JSON on stdin. `vcs setup` installs it.",
  example: "claude",
  positionals: ["host"],
  input: Schema.Struct({
    host: choice(hostNames, "The agent's host"),
    trust_config,
    trust_repo: flag("Turn the hardened profile off"),
    log_commands,
    help,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const payload = yield* readPayload
      if (payload === undefined) yield* printError(`note: ${UNREADABLE}`)
      const event = eventOf(flags.host, payload ?? {}, yield* Effect.orElseSucceed(absolute(), () => "/"))
      const settings = { ...(yield* sessionSettings(flags)), repo: event.directories[0], trustRepo: flags.trust_repo }
      const { losses, notices, failures } = yield* checkpointAtEvent(yield* makeSession(settings), event).pipe(
        Effect.timeoutFail({
          duration: DEADLINE_SECONDS * 1000,
          onTimeout: () => new OperationError({ reason: "Timeout", message: `It took over ${DEADLINE_SECONDS} s.` }),
        }),
      )
      yield* Effect.forEach(failures, complain)
      yield* Effect.forEach(notices, (notice) => printError(`note: ${notice}`))
      const lines = losses.map((loss) => lossLine(loss)).join(" ")
      yield* print(JSON.stringify(answerTo(event, lines, notices.map(harmless))))
      return 0
    }),
})
