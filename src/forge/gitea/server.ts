// What the groups of operations are written against: one server, and one repository on it.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import { type Answer, hasReason } from "../answer.js"
import { featureGuard } from "../common/host.js"
import type { Feature } from "../features.js"
import * as Listing from "../listing.js"
import type { RepositoryName } from "../model.js"
import type { Capabilities } from "../service.js"
import { type Api, makeApi, type RepoApi } from "../transport/api.js"
import type { ForgeTransport, RestRequest } from "../transport/service.js"
import { isForgejo, unsupported } from "./capabilities.js"
import * as Wire from "./wire.js"

type Path = RestRequest["path"]

export interface ServerApi {
  readonly api: Api
  readonly capabilities: Answer<Capabilities>
  readonly forgejo: Answer<boolean>
  readonly viewer: Answer<{ readonly id: number; readonly login: string }>
  /** Fails as Unsupported when this version lacks the feature. */
  readonly requireFeature: (feature: Feature, instead: string) => Answer<void>
  /** A paged list that has a total and no `Link` header. `open` takes the items, and any total, from a body. */
  readonly listWithTotal: <A, I, Item>(
    schema: Schema.Schema<A, I>,
    open: (body: A) => { readonly items: ReadonlyArray<Item>; readonly total?: number | undefined },
    path: Path,
    query?: RestRequest["query"],
  ) => Listing.Listing<Item>
}

export interface GiteaRepo extends ServerApi, RepoApi {
  readonly details: Answer<Wire.Repository>
}

const Settings = Schema.Struct({ max_response_items: Schema.Int.pipe(Schema.positive()) })

export const makeServerApi = (transport: ForgeTransport): ServerApi => {
  // A larger page than the server's maximum is silently cut, which would make offsets skip items.
  const size: Answer<number> = cachedSuccess(
    Effect.suspend(() => api.get(Settings, ["settings", "api"])).pipe(
      Effect.map(({ max_response_items }) => Math.min(max_response_items, 100)),
    ),
  )
  const api = makeApi(transport, { parameter: "limit", size })
  const capabilities = cachedSuccess(
    Effect.map(api.get(Schema.Struct({ version: Wire.MaybeText }), ["version"]), ({ version }) => ({
      version,
      unsupported: unsupported(version),
    })),
  )
  return {
    api,
    capabilities,
    forgejo: Effect.map(capabilities, ({ version }) => isForgejo(version)),
    viewer: api.get(Schema.Struct({ id: Schema.Int, login: Schema.String }), ["user"]),
    requireFeature: featureGuard(api, capabilities),
    listWithTotal: (schema, open, path, query) =>
      Listing.unwrap(
        Effect.map(size, (limit) =>
          Listing.paged(
            limit,
            (page) =>
              Effect.gen(function* () {
                const response = yield* api.send({ method: "GET", path, query: { ...query, limit, page } })
                const header = Number.parseInt(response.headers["x-total-count"] ?? "", 10)
                const { items, total = Number.isNaN(header) ? null : header } = open(
                  yield* api.decode(schema, response),
                )
                return { items, total, more: total === null ? items.length >= limit : page * limit < total }
              }),
            api.bookmarks([path, query]),
          ),
        ),
      ),
  }
}

export const makeRepoApi = (server: ServerApi, repository: RepositoryName): GiteaRepo => {
  const path = (...segments: Path): Path => ["repos", repository.owner, repository.name, ...segments]
  return { ...server, repository, path, details: server.api.get(Wire.Repository, path()) }
}

/** A repository without commits answers 404 for its files and its pull requests. */
export const emptyWithoutCommits = <A>({ details }: GiteaRepo, listing: Listing.Listing<A>): Listing.Listing<A> =>
  Listing.emptyWhen(listing, (error) =>
    hasReason("NotFound")(error) ? Effect.map(details, ({ empty }) => empty === true) : Effect.succeed(false),
  )
