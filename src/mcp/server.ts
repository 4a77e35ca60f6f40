// The handlers on the server of `@modelcontextprotocol/sdk`, which programs connect to their own transports.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { OperationError } from "../operations/OperationError.js"
import { type Backends, makeSession } from "../operations/session.js"
import type { Settings } from "../operations/settings.js"
import { elicitFrom } from "./elicitation.js"
import { type Handlers, identity, makeHandlers, serverOptions } from "./handlers.js"
import { makeRoots } from "./roots.js"

const serverOf = ({ needsRoots, listTools, callTool }: Handlers): Server => {
  const server = new Server(identity, serverOptions)
  const roots = makeRoots(server, needsRoots)
  server.setNotificationHandler(RootsListChangedNotificationSchema, roots.forget)
  server.setRequestHandler(ListToolsRequestSchema, async (_, { signal, sendNotification: notify }) =>
    listTools({ signal, notify, roots: await roots.get(signal) }),
  )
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
