// One message to a line. The SDK's own stdio transport ends the session at a long line and ignores a malformed one,
// so that the client waits for an answer in vain.
import type { Readable, Writable } from "node:stream"
import { type JSONRPCMessage, ProtocolErrorCode, type Transport } from "@modelcontextprotocol/server"
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { BATCH_REVISION, makeBatches } from "./batches.js"
import { splitLines } from "./lines.js"
import { checkMessage, idAtEdge, refusal } from "./messages.js"

const MAX_MEBIBYTES = 64

/** A transport that answers every line, whatever it holds. */
export const lineTransport = (input: Readable, output: Writable): Transport => {
  const write = (json: unknown) =>
    new Promise<void>((resolve) => output.write(`${JSON.stringify(json)}\n`, () => resolve()))
  const batches = makeBatches(write)
  let revision: string | undefined

  const deliver = (message: JSONRPCMessage): void => {
    if ("method" in message && message.method === "notifications/cancelled") batches.settle(message.params?.requestId)
    transport.onmessage?.(message)
  }

  const receive = (json: unknown): void => {
    if (revision !== BATCH_REVISION || !Array.isArray(json) || json.length === 0) {
      Either.match(checkMessage(json), { onLeft: write, onRight: deliver })
      return
    }
    const [refusals, messages] = Arr.separate(json.map(checkMessage))
    batches.begin(
      messages.flatMap((message) => ("method" in message && "id" in message ? [message.id] : [])),
      refusals,
    )
    messages.forEach(deliver)
  }

  const onData = splitLines(MAX_MEBIBYTES * 1024 * 1024, (line, isWhole) => {
    if (!isWhole) {
      const problem = `The request is longer than ${MAX_MEBIBYTES} MiB; split it into smaller ones.`
      write(refusal(ProtocolErrorCode.InvalidRequest, problem, idAtEdge(line)))
    } else if (line.trim() !== "") {
      Either.match(
        Either.try((): unknown => JSON.parse(line)),
        {
          onLeft: () => write(refusal(ProtocolErrorCode.ParseError, "The line is not JSON; send one message a line.")),
          onRight: receive,
        },
      )
    }
  })

  const transport: Transport = {
    send: async (message) => {
      if ("method" in message || !batches.settle(message.id, message)) await write(message)
    },
    setProtocolVersion: (version) => {
      revision = version
    },
    start: async () => void input.on("data", onData).on("error", (error) => transport.onerror?.(error)),
    close: async () => {
      input.off("data", onData).pause()
      transport.onclose?.()
    },
  }
  return transport
}
