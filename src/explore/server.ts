// The server of `vcs explore`: the page's files for anyone on this machine, and the reads only for the token.
import { createServer } from "node:http"
import { join } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import { FileSystem } from "@effect/platform/FileSystem"
import * as HttpServerRequest from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Ref from "effect/Ref"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { catalogue, offeredTools } from "../operations/catalogue.js"
import { execute } from "../operations/execute.js"
import type { Operation } from "../operations/Operation.js"
import { explain, invalid, type OperationError } from "../operations/OperationError.js"
import { parametersOf } from "../operations/parameters.js"
import { makeSession, type Session } from "../operations/session.js"
import { budgetOf, type Settings } from "../operations/settings.js"
import { isSameOrigin, isSecret, newSecret, securityHeaders } from "./access.js"
import type { CallResponse, Tool } from "./protocol.js"

export const refusal = (status: number, text: string): HttpServerResponse.HttpServerResponse =>
  HttpServerResponse.unsafeJson({ text, isError: true } satisfies CallResponse, { status })

const toolOf = ({ name, description, toolset, output, command, input }: Operation): Tool => ({
  name,
  description,
  toolset,
  form: output.form,
  command,
  parameters: parametersOf(input.ast),
})

const CallBody = Schema.Struct({ name: Schema.String, arguments: Schema.optional(Schema.Unknown) })

const callTool = (session: Session) =>
  HttpServerRequest.schemaBodyJson(CallBody).pipe(
    Effect.matchEffect({
      onFailure: () => Effect.succeed(refusal(400, 'Send a tool call as JSON: {"name": …, "arguments": {…}}.')),
      onSuccess: (call) =>
        Effect.gen(function* () {
          const operation = catalogue.find(({ name }) => name === call.name)
          if (operation === undefined) {
            return refusal(404, `There is no tool ${JSON.stringify(call.name.slice(0, 100))}.`)
          }
          if (operation.access !== "read") {
            const command = `vcs ${operation.command[0]}`
            return refusal(403, `${operation.name} writes, and this page only reads; run \`${command}\` in a terminal.`)
          }
          const answer = yield* Effect.matchCause(execute(session, operation, call.arguments), {
            onSuccess: ({ text }): CallResponse => ({ text, isError: false }),
            onFailure: (cause): CallResponse => ({ text: explain(cause, budgetOf(session.settings)), isError: true }),
          })
          return HttpServerResponse.unsafeJson(answer)
        }),
    }),
  )

const files = [
  ["/", "index.html", "text/html; charset=utf-8"],
  ["/main.js", "main.js", "text/javascript; charset=utf-8"],
  ["/main.css", "main.css", "text/css; charset=utf-8"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const

const readPage = (directory: string) =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const responses = new Map<string, HttpServerResponse.HttpServerResponse>()
    for (const [path, name, contentType] of files) {
      responses.set(path, HttpServerResponse.uint8Array(yield* fs.readFile(join(directory, name)), { contentType }))
    }
    return responses
  }).pipe(Effect.mapError(() => invalid(`The page is missing from ${directory}; install the package again.`)))

const listen = (port: number) =>
  Effect.gen(function* () {
    const node = createServer()
    const server = yield* Effect.mapError(
      NodeHttpServer.make(() => node, { host: "127.0.0.1", port }),
      ({ cause }) => {
        const code = Predicate.hasProperty(cause, "code") ? cause.code : cause
        return invalid(`Port ${port} ${code === "EADDRINUSE" ? "is in use" : `is refused (${code})`}; give another.`)
      },
    )
    // Closing waits for every connection, and a browser keeps spare ones open.
    yield* Effect.addFinalizer(() => Effect.sync(() => node.closeAllConnections()))
    return { serve: server.serve, port: server.address._tag === "TcpAddress" ? server.address.port : port }
  })

export interface Links {
  readonly url: string
  /** Leads to `url` once. It is for a browser's command line, which other users of the machine can read. */
  readonly singleUseUrl: string
}

/** Serves the built page in `directory` until the scope closes. Whatever the settings say, it is hardened and reads. */
export const serve = (
  settings: Settings,
  options: { readonly directory: string; readonly port: number },
): Effect.Effect<Links, OperationError, CommandExecutor | FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const session = yield* makeSession({ ...settings, allowWrite: false, allowTools: [], trustRepo: false })
    const page = yield* readPage(options.directory)
    const { serve, port } = yield* listen(options.port)
    const [token, ticket] = [newSecret(), newSecret()]
    const ticketUsed = yield* Ref.make(false)
    const origin = `http://127.0.0.1:${port}`
    const url = `${origin}/?token=${token}`

    const respond = Effect.gen(function* () {
      const { method, headers, url: target } = yield* HttpServerRequest.HttpServerRequest
      if (!isSameOrigin(headers, port)) return refusal(403, `This server answers only its own page, at ${origin}.`)
      const [path = "", query] = target.split("?", 2)
      const route = `${method} ${path}`
      if (route === "GET /open") {
        const isFresh = isSecret(ticket, query) && !(yield* Ref.getAndSet(ticketUsed, true))
        return HttpServerResponse.redirect(isFresh ? url : "/")
      }
      const file = method === "GET" ? page.get(path) : undefined
      if (file !== undefined) return file
      if (!isSecret(`Bearer ${token}`, headers.authorization)) {
        return refusal(401, "This link has no valid token; open the one that `vcs explore` printed.")
      }
      if (route === "GET /api/tools") return HttpServerResponse.unsafeJson(offeredTools(session.settings).map(toolOf))
      if (route === "POST /api/call") return yield* callTool(session)
      return refusal(404, "There is nothing here.")
    })
    // The server runs handlers uninterruptibly, and a call must end when its page leaves.
    yield* serve(Effect.map(Effect.interruptible(respond), HttpServerResponse.setHeaders(securityHeaders)))
    return { url, singleUseUrl: `${origin}/open?${ticket}` }
  })
