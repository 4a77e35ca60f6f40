// What is wrong with a message, in a sentence. The SDK would stay silent, or answer with its validator's report.
import {
  isSpecType,
  type JSONRPCErrorResponse,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  type RequestId,
  UnsupportedProtocolVersionError,
} from "@modelcontextprotocol/server"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"

/** An error response. Where the request's id cannot be read, MCP leaves it out and forbids JSON-RPC's null. */
export const refusal = (code: ProtocolErrorCode, message: string, id?: RequestId): JSONRPCErrorResponse => ({
  jsonrpc: "2.0",
  id,
  error: { code, message },
})

// Clients put the id first or last, where it can be told from a nested one without reading the rest.
const FIRST_ID = /^\s*\{\s*(?:"\w+"\s*:\s*"[^"\\]*"\s*,\s*)*"id"\s*:\s*(?:(\d+)|"([^"\\]*)")\s*,/
const LAST_ID = /,\s*"id"\s*:\s*(?:(\d+)|"([^"\\]*)")\s*\}\s*$/

/** The id of a request of which only the two ends were kept. */
export const idAtEdge = (edges: string): RequestId | undefined => {
  const [, digits, text] = FIRST_ID.exec(edges) ?? LAST_ID.exec(edges) ?? []
  return digits === undefined ? text : Number(digits)
}

const idOf = (json: unknown): RequestId | undefined =>
  Predicate.hasProperty(json, "id") && (typeof json.id === "string" || typeof json.id === "number")
    ? json.id
    : undefined

const isFirstPage = (request: unknown): boolean => isSpecType.ListToolsRequest(request) && !request.params?.cursor

const params = new Map<string, readonly [isValid: (request: unknown) => boolean, problem: string]>([
  ["initialize", [isSpecType.InitializeRequest, "initialize needs protocolVersion, capabilities and clientInfo."]],
  ["tools/list", [isFirstPage, "The list of tools has one page, and no cursor; leave it out."]],
  ["tools/call", [isSpecType.CallToolRequest, "A tool call needs a name, and its arguments as an object."]],
])

const isMessage = (json: unknown): json is JSONRPCMessage => isSpecType.JSONRPCMessage(json)

/** The revisions whose requests each name their revision. The SDK checks only a connection's first request. */
const NAMED_REVISIONS = ["2026-07-28"]

const unsupportedRevision = (message: JSONRPCMessage, id: RequestId | undefined): JSONRPCErrorResponse | undefined => {
  const meta = id !== undefined && "method" in message ? message.params?._meta : undefined
  const requested = Predicate.hasProperty(meta, PROTOCOL_VERSION_META_KEY) && meta[PROTOCOL_VERSION_META_KEY]
  if (typeof requested !== "string" || NAMED_REVISIONS.includes(requested)) return undefined
  const { code, message: text, data } = new UnsupportedProtocolVersionError({ supported: NAMED_REVISIONS, requested })
  return { jsonrpc: "2.0", id, error: { code, message: text, data } }
}

/** The message, or the response that refuses it. */
export const checkMessage = (json: unknown): Either.Either<JSONRPCMessage, JSONRPCErrorResponse> => {
  const id = idOf(json)
  if (!isMessage(json)) {
    return Either.left(refusal(ProtocolErrorCode.InvalidRequest, "The line is not one JSON-RPC 2.0 message.", id))
  }
  const unsupported = unsupportedRevision(json, id)
  if (unsupported !== undefined) return Either.left(unsupported)
  const [isValid, problem = ""] = (id !== undefined && "method" in json && params.get(json.method)) || []
  return isValid?.(json) === false
    ? Either.left(refusal(ProtocolErrorCode.InvalidParams, problem, id))
    : Either.right(json)
}
