import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { Listing } from "../../forge/listing.js"
import { commonDescriptions, integer, optional, shared } from "../arguments.js"
import { type Items, type Metadata, operationsOn, type Paging } from "../Operation.js"
import type { Failure } from "../OperationError.js"
import { acceptLinks, resolveForge, resolveHost } from "./target.js"

const target = Schema.Struct(shared.forge)

/** Defines an operation on a forge server. */
export const onHost = operationsOn("forge", target, (_, chosen) => resolveHost(chosen))

const onRepository = operationsOn("forge", target, (session, chosen, { access }) =>
  resolveForge(session, chosen, access === "remoteWrite"),
)

/** Defines one toolset's operations on a forge repository. A write reaches only the repositories that are allowed. */
export const forgeToolset =
  (toolset: Metadata["toolset"]): typeof onRepository =>
  (definition) =>
    acceptLinks(onRepository({ ...definition, toolset }))

export const none = Schema.Struct({})
export const number = integer(1)
export const numbered = Schema.Struct({ number })
/** The arguments that pick a pull request. `findPull` supplies the default of a read, and `pullToChange` of a write. */
export const currentPull = { number: optional(integer(1, commonDescriptions.number)), ...shared.repo }

/** The default length of a list that has no natural end, such as a repository's issues. */
export const DEFAULT_PAGE_SIZE = 30
// Bounds the requests of one call; `nextOffset` leads on from there.
const MAX_PAGE_SIZE = 1000

export const pageOf = <A>(
  listing: Listing<A>,
  { offset, limit }: Paging,
  defaultLimit = MAX_PAGE_SIZE,
): Effect.Effect<Items<A>, Failure> =>
  Effect.map(listing.page({ offset, limit: Math.min(limit ?? defaultLimit, MAX_PAGE_SIZE) }), (page) => ({
    items: Stream.fromIterable(page.items),
    total: page.total,
    more: page.nextOffset !== null,
  }))
