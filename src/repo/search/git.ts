import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Context, requireWorkingTree } from "../git/context.js"
import { toRepoError } from "../git/errors.js"
import { resolve } from "../git/revisions.js"
import type { SearchReads } from "./search.js"

/** Searches, on git. */
export const gitSearch = (context: Context): SearchReads => ({
  search: (options) =>
    Effect.gen(function* () {
      if (options.rev === undefined) yield* requireWorkingTree(context)
      const rev = options.rev === undefined ? undefined : yield* resolve(context.client, options.rev)
      return Stream.mapError(context.client.search({ ...options, rev }), toRepoError<never>)
    }).pipe(Stream.unwrap),
})
