// The part of Pi's and OMP's extension interfaces that is used here. Stating it spares users two large peers.
import type { Annotations } from "../operations/catalogue.js"
import type { ObjectSchema } from "../operations/parameters.js"

export interface Context {
  readonly cwd: string
  readonly hasUI: boolean
  readonly ui: {
    readonly confirm: (title: string, message: string, options: { readonly signal: AbortSignal }) => Promise<boolean>
  }
}

export interface Theme {
  readonly fg: (colour: string, text: string) => string
  readonly bold: (text: string) => string
}

export interface Component {
  readonly render: (width: number) => Array<string>
  readonly invalidate: () => void
}

export interface ToolResult {
  readonly content: ReadonlyArray<{ readonly type: string; readonly text?: string }>
  /** A host gives a failure no details of ours. */
  readonly details?: { readonly kind?: "answer" | "progress" } | undefined
}

export interface Display {
  readonly expanded?: boolean
}

export interface Tool {
  readonly name: string
  readonly label: string
  readonly description: string
  readonly parameters: ObjectSchema
  readonly execute: (
    callId: string,
    args: unknown,
    signal: AbortSignal | undefined,
    onUpdate: ((partial: ToolResult) => void) | undefined,
    context: Context,
  ) => Promise<ToolResult>
  /** Pi passes the theme first, and OMP passes it last. */
  readonly renderCall: (args: unknown, ...rest: [Theme, Display] | [Display, Theme]) => Component
  readonly renderResult: (result: ToolResult, display: Display, theme: Theme) => Component

  // Read by Pi.
  readonly annotations: Annotations
  readonly exposure: "direct" | "deferred"
  readonly executionMode: "parallel" | "sequential"
  readonly prepareArguments: (args: unknown) => unknown

  // Read by OMP.
  readonly loadMode: "essential" | "discoverable"
  readonly concurrency: "shared" | "exclusive"
  readonly lenientArgValidation: boolean
  readonly approval: { readonly tier: "read" | "write"; readonly policy?: "allow" }
  /** Without it, OMP's own dialog shows only the tool's name. */
  readonly formatApprovalDetails: (args: unknown) => string
}

/** Pi has named sections to change in place. OMP has a list, and takes back a new one. */
type Prompt =
  | { readonly systemPromptOptions: { readonly sections: Record<string, string> } }
  | { readonly systemPrompt: ReadonlyArray<string> }

interface ToolEvent {
  readonly toolName: string
  readonly input: unknown
  /** Pi: the call that made this one. */
  readonly parentToolCallId?: string
}

interface ResultContent extends Pick<ToolResult, "content"> {
  /** Pi drops it unless it comes back with the content. */
  readonly structuredContent?: unknown
}

interface Events {
  readonly session_start: (event: unknown, context: Context) => Promise<void>
  readonly session_shutdown: () => Promise<void>
  readonly before_agent_start: (prompt: Prompt) => Prompt | undefined
  /** OMP has asked the user about a call. */
  readonly tool_approval_resolved: (event: {
    readonly toolName: string
    readonly toolCallId: string
    readonly approved: boolean
  }) => void
  /** A rejection would block the call. */
  readonly tool_call: (event: ToolEvent, context: Context) => Promise<void>
  readonly tool_result: (event: ToolEvent & ResultContent, context: Context) => Promise<ResultContent | undefined>
  /** The user is about to run a command with `!`. */
  readonly user_bash: (event: { readonly command: string }, context: Context) => Promise<void>
  readonly turn_end: () => void
}

export interface Host {
  readonly registerTool: (tool: Tool) => void
  readonly on: <Name extends keyof Events>(event: Name, handler: Events[Name]) => void
  readonly getAllTools: () => ReadonlyArray<{ readonly name: string }>
  readonly getActiveTools: () => ReadonlyArray<string>
  readonly setActiveTools: (names: ReadonlyArray<string>) => void | Promise<void>
}
