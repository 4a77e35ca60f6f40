// Revision 2025-03-26, and no other, has batches: an array of messages, whose responses go back as one array.
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/server"

/** The revision that has batches. */
export const BATCH_REVISION = "2025-03-26"

interface Batch {
  readonly awaited: Set<unknown>
  readonly responses: Array<JSONRPCMessage>
}

/** Gathers the responses of each batch, and writes them when the last has come. */
export const makeBatches = (write: (responses: ReadonlyArray<JSONRPCMessage>) => void) => {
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
