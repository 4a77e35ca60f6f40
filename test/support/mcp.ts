import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
import { Effect } from "effect"

/** Connects a client to a server in this process. `call` gives a tool's JSON, or `{ error }` with its sentence. */
export const connectTo = (server, client = new Client({ name: "test", version: "0" })) =>
  Effect.gen(function* () {
    const [ours, theirs] = InMemoryTransport.createLinkedPair()
    yield* Effect.acquireRelease(
      Effect.promise(() => server.connect(theirs).then(() => client.connect(ours))),
      () => Effect.promise(() => client.close()),
    )
    const call = (name, args = {}) =>
      Effect.promise(async () => {
        const { content, isError } = await client.callTool({ name, arguments: args })
        return isError ? { error: content[0].text } : JSON.parse(content[0].text)
      })
    return { client, call }
  })
