/** The MCP server, for hosts that bring their own transport. */
import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { nodeLayer } from "../operations/node.js"
import type { Settings } from "../operations/settings.js"
import { makeMcpServerWith } from "./server.js"

export { OperationError } from "../operations/OperationError.js"
export type { Backends } from "../operations/session.js"
export { makeMcpServerWith, type Settings }

/**
 * The server that `vcs-mcp` runs, ready for `connect`. Closing it ends its calls and their processes.
 * Throws if the settings name a tool or toolset that does not exist.
 */
export const createMcpServer = (settings: Settings = {}): Server => {
  const scope = Effect.runSync(Scope.make())
  const made = makeMcpServerWith({}, settings).pipe(Effect.provide(nodeLayer), Scope.extend(scope), Effect.either)
  const server = Either.getOrThrowWith(Effect.runSync(made), (error) => error)
  server.onclose = () => void Effect.runFork(Scope.close(scope, Exit.void))
  return server
}
