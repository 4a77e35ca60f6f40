// The catalogue's reads over HTTP.
import * as HttpServerRequest from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { catalogue, offeredTools } from "../operations/catalogue.js"
import { execute } from "../operations/execute.js"
import type { Operation } from "../operations/Operation.js"
import { explain } from "../operations/OperationError.js"
import { parametersOf } from "../operations/parameters.js"
import type { Session } from "../operations/session.js"
import { budgetOf } from "../operations/settings.js"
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

export const listTools = (session: Session) =>
  Effect.map(offeredTools(session), (operations) => HttpServerResponse.unsafeJson(operations.map(toolOf)))

const CallBody = Schema.Struct({ name: Schema.String, arguments: Schema.optional(Schema.Unknown) })

export const callTool = (session: Session) =>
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
