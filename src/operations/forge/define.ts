import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { Listing } from "../../forge/listing.js"
import { integer, optional, shared, usual } from "../arguments.js"
import { family, type Items, type Window } from "../Operation.js"
import type { Failure } from "../OperationError.js"
import { takingLinks } from "./links.js"
import { resolveForge, resolveHost } from "./target.js"

const target = Schema.Struct(shared.forge)
const window = Schema.Struct(shared.window)

/** Defines an operation on a forge server. */
export const onHost = family(target, window, (_, chosen) => resolveHost(chosen))

const onRepository = family(target, window, (session, chosen, { access }) =>
  resolveForge(session, chosen, access === "remoteWrite"),
)

/** Defines an operation on a forge repository. A write reaches only the repositories that are allowed. */
export const onForge: typeof onRepository = (definition) => takingLinks(onRepository(definition))

export const none = Schema.Struct({})
export const number = integer(1)
export const numbered = Schema.Struct({ number })
/** The arguments that pick a pull request which is only read. `findPull` supplies the default. */
export const currentPull = { number: optional(integer(1, usual.number)), ...shared.repo }

/** The default length of a list that has no natural end, such as a repository's issues. */
export const SCREENFUL = 30
// Bounds the requests of one call; `nextOffset` leads on from there.
const MOST_ITEMS = 1000

export const pageOf = <A>(
  listing: Listing<A>,
  { offset, limit }: Window,
  defaultLimit = MOST_ITEMS,
): Effect.Effect<Items<A>, Failure> =>
  Effect.map(listing.page({ offset, limit: Math.min(limit ?? defaultLimit, MOST_ITEMS) }), (page) => ({
    items: Stream.fromIterable(page.items),
    total: page.total,
    more: page.nextOffset !== null,
  }))
