// Checkpoints around every tool call of the host, and before the user's own commands.
import * as Effect from "effect/Effect"
import { type AgentEvent, checkpointAtEvent, type Loss, lossLine } from "../operations/checkpoints.js"
import { isEnabled, undoTool } from "../operations/gate.js"
import { openRepo } from "../operations/services/Repositories.js"
import type { Session } from "../operations/session.js"
import { directoriesOf } from "../operations/settings.js"
import { toolCallOf } from "../operations/toolCall.js"
import { harmless } from "../render/text.js"
import type { Context, Host } from "./host.js"
import type { Shared } from "./tool.js"

// A slower checkpoint goes on beside the call. OMP refuses a call whose handler takes 30 s.
const PATIENCE_MILLIS = 10_000

/** Names the tool where that reaches the worktree, and else the command. */
const lineOf = (session: Session, loss: Loss): Effect.Effect<string> =>
  Effect.gen(function* () {
    if (!isEnabled({ ...session.settings, allowWrite: true }, undoTool)) return lossLine(loss)
    const isFirst = (yield* Effect.orElseSucceed(openRepo(), () => null))?.root === loss.root
    if (!isFirst && (yield* Effect.isFailure(openRepo(loss.root)))) return lossLine(loss)
    const where = isFirst ? "" : " and that path as worktree"
    return lossLine(loss, `call ${undoTool.name} with operation "${loss.entry.id}"${where}`)
  }).pipe(Effect.scoped, Effect.provide(session.services))

export const takeCheckpoints = (host: Host, { settings, sessions }: Shared): void => {
  const author = "arktype" in host ? "omp" : "pi"
  // Only a result reaches the model, so what is found before a call waits for the next one.
  const untold: Array<string> = []

  const take = ({ cwd }: Context, call: () => Pick<AgentEvent, "before" | "after">) =>
    new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MILLIS)
      const taking = (session: Session) =>
        Effect.gen(function* () {
          const directories = [cwd, ...directoriesOf(settings, cwd)]
          const { losses, notices } = yield* checkpointAtEvent(session, { author, directories, ...call() })
          untold.push(...(yield* Effect.forEach(losses, (loss) => lineOf(session, loss))), ...notices.map(harmless))
        })
      const done = () => resolve(clearTimeout(timer))
      sessions.run(cwd, taking).then(done, done)
    })

  host.on("tool_call", ({ toolName, input }, context) =>
    take(context, () => ({ before: toolCallOf(toolName, input, context.cwd) })),
  )

  host.on("user_bash", ({ command }, context) =>
    take(context, () => ({ before: toolCallOf("bash", { command: `! ${command}` }, context.cwd) })),
  )

  host.on("tool_result", async ({ toolName, input, content, structuredContent, parentToolCallId }, context) => {
    await take(context, () => ({ after: toolCallOf(toolName, input, context.cwd) }))
    // A nested call's result goes to the script that made it.
    if (untold.length === 0 || parentToolCallId !== undefined) return undefined
    return { content: [...content, { type: "text", text: untold.splice(0).join("\n") }], structuredContent }
  })
}
