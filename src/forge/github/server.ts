// What the operations on one repository share: its address, GitHub's ways of paging, and checks of their input.

import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import type { Feature } from "../features.js"
import * as Listing from "../listing.js"
import type { RepositoryName } from "../model.js"
import type { Api, RepoApi } from "../transport/api.js"
import type { Response, RestRequest } from "../transport/service.js"

const PAGE_SIZE = 100

export const makeRepoApi = (api: Api, repository: RepositoryName): RepoApi => ({
  api,
  repository,
  path: (...segments) => ["repos", repository.owner, repository.name, ...segments],
})

/** Reads follow a repository that has moved, and a mutation goes by id, so it would reach a name that nobody gave. */
export const requireUnmoved = ({ repository }: RepoApi, fullName: string | null | undefined): ForgeEffect<void> =>
  fullName && fullName.toLowerCase() !== `${repository.owner}/${repository.name}`.toLowerCase()
    ? refuse("Invalid", `The repository has moved to ${fullName}; use its new name.`)
    : Effect.void

/** The id of a comment, a run or a job. */
export const numericId = (what: string, id: string): ForgeEffect<string> =>
  /^\d+$/.test(id.trim())
    ? Effect.succeed(id.trim())
    : refuse("Invalid", `The id of a ${what} on GitHub is a number; take it from the list of ${what}s.`)

export const hasNextPage = ({ headers }: Response): boolean => headers.link?.includes('rel="next"') ?? false

/** Searches and filtered lists of runs end here, whatever total they state. */
export const RESULT_CAP = 1000

/** A list whose pages are objects that state a total. GitHub gives no more than `cap` of its items. */
export const listWithTotal = <Page extends { readonly total_count: number }, I, A>(
  api: Api,
  schema: Schema.Schema<Page, I>,
  request: Omit<RestRequest, "method">,
  read: (page: Page) => ForgeEffect<ReadonlyArray<A>>,
  cap = Number.POSITIVE_INFINITY,
): Listing.Listing<A> =>
  Listing.paged(PAGE_SIZE, (page) =>
    Effect.gen(function* () {
      const cut = Feedback.notice(`GitHub gives only the first ${cap} results; narrow the request to see the others.`)
      if ((page - 1) * PAGE_SIZE >= cap) return yield* Effect.as(cut, { items: [], total: null, more: false })
      const query = { ...request.query, per_page: PAGE_SIZE, page }
      const response = yield* api.send({ ...request, method: "GET", query })
      const body = yield* api.decode(schema, response)
      const total = body.total_count
      if (total > cap) yield* cut
      const items = yield* read(body)
      const seen = page * PAGE_SIZE
      return { items, total, more: seen < cap && (hasNextPage(response) || seen < total) }
    }),
  )

/**
 * What GitHub cannot do, the same on github.com (whose version is null) and on GitHub Enterprise Server.
 * Whether an auto-merge deletes the branch is a setting of the repository, which no request can choose.
 */
export const unsupported = (_version: string | null): ReadonlyArray<Feature> => ["pulls.merge:auto+deleteBranch"]
