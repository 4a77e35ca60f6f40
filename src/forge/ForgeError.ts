import * as Data from "effect/Data"

/** Why a forge operation failed. */
export type ForgeErrorReason =
  | "NotFound"
  | "Unauthenticated"
  | "Forbidden"
  | "RateLimited"
  /** The request cannot be right, such as one with an unknown label. */
  | "Invalid"
  /** The request is at odds with the present state, such as a merge whose head has moved. */
  | "Conflict"
  /** The platform, its version or the transport cannot do this. Nothing was changed. */
  | "Unsupported"
  /** No response, or a server error. A write may or may not have happened. */
  | "Unavailable"
  | "Undecodable"

/** A forge operation failed. The message gives the cause and the next step, and never a token or the endpoint. */
export class ForgeError extends Data.TaggedError("ForgeError")<{
  readonly reason: ForgeErrorReason
  readonly message: string
  /** The HTTP status, when there was a response. */
  readonly status?: number | undefined
  /** How long a rate limit lasts, when the forge says. */
  readonly retryAfterSeconds?: number | undefined
}> {}
