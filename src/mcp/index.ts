/** The MCP server, for hosts that bring their own transport. */

import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { nodeLayer } from "../operations/node.js"
import type { OperationError } from "../operations/OperationError.js"
import { type Backends, makeSession } from "../operations/session.js"
import type { Settings } from "../operations/settings.js"
import { elicitFrom, makeRoots } from "./client.js"
import { type Handlers, identity, makeHandlers, serverOptions } from "./handlers.js"

const serverOf = ({ needsRoots, listTools, callTool }: Handlers): Server => {
  const server = new Server(identity, serverOptions)
  const roots = makeRoots(server, needsRoots)
  server.setNotificationHandler(RootsListChangedNotificationSchema, roots.forget)
  server.setRequestHandler(ListToolsRequestSchema, listTools)
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification: notify, requestId }) =>
    callTool(params, { signal, notify, roots: await roots.get(signal), elicit: elicitFrom(server, requestId) }),
  )
  return server
}

/** An MCP server, over any `Repo` and `Forge` Layers that a program gives it. Closing the scope ends its calls. */
export const makeMcpServerWith = <RepoE = never, RepoR = never, ForgeE = never, ForgeR = never>(
  backends: Backends<RepoE, RepoR, ForgeE, ForgeR>,
  settings: Settings = {},
): Effect.Effect<
  Server,
  OperationError | NoInfer<RepoE | ForgeE>,
  CommandExecutor | FileSystem | Scope.Scope | NoInfer<RepoR | ForgeR>
> => makeSession(settings, backends).pipe(Effect.flatMap(makeHandlers), Effect.map(serverOf))

export { OperationError } from "../operations/OperationError.js"
export type { Backends } from "../operations/session.js"
export type { Settings }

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
