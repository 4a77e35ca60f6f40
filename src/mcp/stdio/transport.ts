// One message to a line. The SDK's own stdio transport ends the session at a long line and ignores a malformed one,
// so that the client waits for an answer in vain.

import type { Readable, Writable } from "node:stream"
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId, type Transport } from "@modelcontextprotocol/server"
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { checkMessage, idAtEdge, refusal } from "./messages.js"

const NEWLINE = 10
const EDGE = 256

/** Splits bytes into lines. Of one that is longer than `maxBytes`, only the two ends are held and passed on. */
const splitLines = (maxBytes: number, onLine: (line: string, isWhole: boolean) => void): ((bytes: Buffer) => void) => {
  let pieces: Array<Buffer> = []
  let size = 0
  const add = (piece: Buffer): void => {
    pieces.push(piece)
    size += piece.length
    if (size <= maxBytes) return
    const all = Buffer.concat(pieces)
    pieces = [Buffer.concat([all.subarray(0, EDGE), all.subarray(-EDGE)])]
  }
  const endLine = (): void => {
    const [line, isWhole] = [Buffer.concat(pieces).toString(), size <= maxBytes]
    pieces = []
    size = 0
    onLine(line, isWhole)
  }
  return (bytes) => {
    let start = 0
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      add(bytes.subarray(start, end))
      endLine()
      start = end + 1
    }
    add(bytes.subarray(start))
  }
}

/** The one revision that has batches: arrays of messages, whose responses go back as one array. */
const BATCH_REVISION = "2025-03-26"

interface Batch {
  readonly awaited: Set<unknown>
  readonly responses: Array<JSONRPCMessage>
}

/** Gathers the responses of each batch, and writes them when the last has come. */
const makeBatches = (write: (responses: ReadonlyArray<JSONRPCMessage>) => void) => {
  const open = new Set<Batch>()
  const flush = (batch: Batch): void => {
    if (batch.awaited.size > 0) return
    open.delete(batch)
    if (batch.responses.length > 0) write(batch.responses)
  }
  return {
    /** Starts a batch of these requests. `refusals` answer its malformed members. */
    begin: (ids: ReadonlyArray<RequestId>, refusals: ReadonlyArray<JSONRPCMessage>): void => {
      const batch = { awaited: new Set(ids), responses: [...refusals] }
      open.add(batch)
      flush(batch)
    },
    /** Ends the wait for a request, with its response or, if it was cancelled, without. False if no batch has it. */
    settle: (id: unknown, response?: JSONRPCMessage): boolean => {
      for (const batch of open) {
        if (!batch.awaited.delete(id)) continue
        if (response !== undefined) batch.responses.push(response)
        flush(batch)
        return true
      }
      return false
    },
  }
}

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
