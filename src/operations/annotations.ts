import type { Operation } from "./Operation.js"

/** What a host is told of a tool's effects, in the terms of MCP, which Pi shares. */
export type Annotations = {
  readonly readOnlyHint: boolean
  readonly destructiveHint?: boolean
  readonly idempotentHint?: boolean
  readonly openWorldHint?: boolean
}

/** Leaves out the protocol's defaults, an open world and a write that is not idempotent, since they cost context. */
export const annotationsOf = ({ subject, access, destructive, idempotent, network }: Operation): Annotations => ({
  readOnlyHint: access === "read",
  ...(access === "read" ? {} : { destructiveHint: destructive === true }),
  ...(idempotent ? { idempotentHint: true } : {}),
  ...(subject === "repo" && !network ? { openWorldHint: false } : {}),
})
