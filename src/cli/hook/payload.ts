// What a host writes to its hook's stdin, and the answer that it takes.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import type { AgentEvent } from "../../operations/checkpoints.js"
import { textsAt, toolCallOf } from "../../operations/toolCall.js"
import { field } from "../../process/values.js"
import type { HostName } from "../setup/hosts.js"
import { Process } from "../terminal.js"

const MAX_BYTES = 64 * 1024 * 1024
const PAUSE_MILLIS = 50
const DEADLINE_MILLIS = 2000

// `trim` also removes the byte-order mark with which Cursor starts on Windows.
const parseJson = (text: string): unknown => Option.getOrUndefined(Option.liftThrowable(JSON.parse)(text.trim()))

/** The JSON object on stdin, if there is one. A host need not close stdin, so a pause after a whole object ends it too. */
export const readPayload: Effect.Effect<object | undefined> = Effect.flatMap(Process, ({ stdin }) =>
  Effect.async<object | undefined>((resume) => {
    const pieces: Array<Buffer> = []
    let size = 0
    const finish = (isLast: boolean) => {
      const payload = size > MAX_BYTES ? undefined : parseJson(Buffer.concat(pieces).toString())
      if (payload === undefined && !isLast) return
      clearTimeout(pause)
      clearTimeout(deadline)
      resume(Effect.succeed(Predicate.isRecord(payload) ? payload : undefined))
    }
    const pause = setTimeout(finish, PAUSE_MILLIS, false)
    // On a busy machine the timer can come due before what has arrived is read.
    const deadline = setTimeout(() => setImmediate(finish, true), DEADLINE_MILLIS)
    // Past the limit it still reads, or the host's write would fail.
    stdin.on("data", (piece: Buffer) => {
      size += piece.length
      if (size <= MAX_BYTES) pieces.push(piece)
      pause.refresh()
    })
    for (const event of ["end", "error"]) stdin.on(event, () => finish(true))
  }),
)

const BEFORE_TOOL = /^(?:PreToolUse|BeforeTool|before(?:Shell|MCP)Execution)$/i
const AFTER_TOOL = /^(?:PostToolUse(?:Failure)?|AfterTool|after(?:Shell|MCP)Execution|afterFileEdit)$/i

/** The events whose answer reaches the model. */
const HEARD: Readonly<Record<HostName, ReadonlyArray<string>>> = {
  claude: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
  codex: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
  cursor: ["sessionStart", "postToolUse"],
  gemini: ["SessionStart", "BeforeAgent", "AfterTool"],
  vscode: ["SessionStart", "PreToolUse", "PostToolUse"],
}

export interface HookEvent extends AgentEvent {
  readonly author: HostName
  readonly name: string
}

/** The event in a payload. `cwd` counts only if the payload names no directory: Cursor runs a user's hooks elsewhere. */
export const eventOf = (host: HostName, payload: object, cwd: string): HookEvent => {
  const [name = ""] = textsAt(payload, ["hook_event_name", "hookEventName"])
  // Cursor writes a Windows path as a URL's, "/c:/…".
  const named = textsAt(payload, ["cwd", "workspace_roots"]).map((dir) => resolve(dir.replace(/^\/(?=[a-z]:\/)/i, "")))
  const [first = cwd, ...others] = named
  const [tool = "Edit"] = textsAt(payload, ["tool_name"])
  // Cursor's older events have the arguments at the top, or as JSON in a string.
  const given = field(payload, "tool_input") ?? payload
  const call = toolCallOf(tool, Predicate.isString(given) ? (parseJson(given) ?? given) : given, first)
  // Cursor also runs the hooks in Claude Code's settings.
  const author = "cursor_version" in payload ? "cursor" : host
  return {
    name,
    author,
    isUnheard: author === "cursor" && !HEARD.cursor.includes(name),
    directories: [first, ...others],
    before: BEFORE_TOOL.test(name) ? call : undefined,
    after: AFTER_TOOL.test(name) ? call : undefined,
  }
}

/** The answer to an event, which never holds a decision. The user is told of losses where the model cannot be. */
export const answerTo = ({ author, name }: HookEvent, losses: string, notices: ReadonlyArray<string>): object => {
  const isHeard = losses !== "" && HEARD[author].includes(name)
  if (author === "cursor") return isHeard ? { additional_context: losses } : {}
  const systemMessage = [isHeard ? "" : losses, ...notices].join(" ").trim()
  return {
    ...(isHeard && { hookSpecificOutput: { hookEventName: name, additionalContext: losses } }),
    ...(systemMessage !== "" && { systemMessage }),
  }
}
