// Requests to the server.
import { signal } from "@preact/signals"
import type { Call, CallResponse, Tool } from "../protocol.js"

const headers = { authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` }

/** Why the server gives this page nothing, while that is so. */
export const outage = signal<string | null>(null)

const GONE = "The server does not answer. Run `vcs explore` again, and open its new link."

/** The reads that the server offers. */
export const tools = signal<ReadonlyArray<Tool>>([])

export const toolNamed = (name: string): Tool | undefined => tools.value.find((tool) => tool.name === name)

const request = async <A>(path: string, init: RequestInit = {}): Promise<A | undefined> => {
  try {
    const response = await fetch(path, { ...init, headers })
    const body = await response.json()
    outage.value = response.status === 401 ? body.text : null
    return response.status === 401 ? undefined : body
  } catch {
    if (!init.signal?.aborted) outage.value = GONE
    return undefined
  }
}

export const loadTools = async (): Promise<void> => {
  tools.value = (await request<ReadonlyArray<Tool>>("/api/tools")) ?? []
}

/** Undefined in an outage, and once aborted. */
export const send = (call: Call, signal: AbortSignal): Promise<CallResponse | undefined> =>
  request("/api/call", { method: "POST", body: JSON.stringify(call), signal })
