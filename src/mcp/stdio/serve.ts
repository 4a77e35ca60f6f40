// The handlers on the server of `@modelcontextprotocol/server`, which speaks revision 2026-07-28 and the older ones.
// Only the bundled commands load this folder, so that package is no dependency of ours.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequests,
  inputRequired,
  inputResponse,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server"
import { serveStdio as serveEras } from "@modelcontextprotocol/server/stdio"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { OperationError } from "../../operations/OperationError.js"
import { makeSession } from "../../operations/session.js"
import type { Settings } from "../../operations/settings.js"
import { type Elicit, elicitFrom, makeRoots, type Root, showsForms } from "../client.js"
import { type Caller, type Handlers, identity, makeHandlers, serverOptions } from "../handlers.js"
import { lineTransport } from "./transport.js"

const callerOf = ({ mcpReq: { signal, notify } }: ServerContext, roots: ReadonlyArray<Root>): Caller => ({
  signal,
  notify,
  roots,
})

/** Before 2026-07-28: the client has said what it can do, and can be sent a request for its roots. */
const legacyServer = ({ needsRoots, listTools, callTool }: Handlers): Server => {
  const server = new Server(identity, serverOptions)
  const roots = makeRoots(server, needsRoots)
  const caller = async (context: ServerContext) => callerOf(context, await roots.get(context.mcpReq.signal))
  server.setNotificationHandler("notifications/roots/list_changed", roots.forget)
  server.setRequestHandler("tools/list", listTools)
  server.setRequestHandler("tools/call", async ({ params }, context) =>
    callTool(params, { ...(await caller(context)), elicit: elicitFrom(server, context.mcpReq.id) }),
  )
  return server
}

const capabilitiesOf = ({ mcpReq: { envelope } }: ServerContext): unknown =>
  Predicate.hasProperty(envelope, CLIENT_CAPABILITIES_META_KEY) ? envelope[CLIENT_CAPABILITIES_META_KEY] : {}

/** From 2026-07-28: each request stands alone, and a call that needs the roots or an answer is repeated with them. */
const modernServer = ({ needsRoots, listTools, callTool }: Handlers): Server => {
  const server = new Server(identity, serverOptions)
  server.setRequestHandler("tools/list", listTools)
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { signal, inputResponses } = context.mcpReq
    const capabilities = capabilitiesOf(context)
    const usesRoots = Predicate.hasProperty(capabilities, "roots") && (await needsRoots(signal))
    const inputRequests: InputRequests = usesRoots ? { roots: inputRequired.listRoots() } : {}
    if (usesRoots && inputResponses === undefined) return inputRequired({ inputRequests })

    const roots = inputResponse(inputResponses, "roots")
    const elicit: Elicit = async (form) => {
      const answer = inputResponse(inputResponses, "form")
      if (answer.kind === "elicit") return answer
      inputRequests.form = inputRequired.elicit(form)
      return { action: "cancel" }
    }
    const caller = callerOf(context, usesRoots && roots.kind === "roots" ? roots.roots : [])
    const result = await callTool(params, { ...caller, elicit: showsForms(capabilities) ? elicit : undefined })
    return "form" in inputRequests ? inputRequired({ inputRequests }) : result
  })
  return server
}

/** Serves until stdin closes, then ends the calls that still run. */
export const serveStdio = (settings: Settings): Effect.Effect<void, OperationError, CommandExecutor | FileSystem> =>
  Effect.gen(function* () {
    const handlers = yield* Effect.flatMap(makeSession(settings), makeHandlers)
    const transport = lineTransport(process.stdin, process.stdout)
    yield* Effect.acquireRelease(
      Effect.sync(() =>
        serveEras(({ era }) => (era === "modern" ? modernServer : legacyServer)(handlers), { transport }),
      ),
      (connection) => Effect.promise(connection.close),
    )
    yield* Effect.async<void>((resume) => {
      const end = () => resume(Effect.void)
      process.stdin.once("end", end).once("close", end)
    })
  }).pipe(Effect.scoped)
