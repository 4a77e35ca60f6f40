// What the groups of operations are written against: one server, and one repository on it.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import { atLeast, parseVersion } from "../../process/version.js"
import { featureGuard } from "../common/host.js"
import { type ForgeEffect, hasReason } from "../ForgeEffect.js"
import { type Feature, features } from "../features.js"
import * as Listing from "../listing.js"
import type { RepositoryName } from "../model.js"
import type { Capabilities } from "../service.js"
import { type Api, makeApi, type RepoApi } from "../transport/api.js"
import type { ForgeTransport, RestRequest } from "../transport/service.js"
import * as Wire from "./wire.js"

type Since = readonly [major: number, minor: number] | "never"

/** The first release with each feature that some release lacks. */
const since: Partial<Record<Feature, { readonly gitea: Since; readonly forgejo: Since }>> = {
  "code.search": { gitea: "never", forgejo: "never" },
  "commits.compare": { gitea: [1, 22], forgejo: [8, 0] },
  "commits.compare:patches": { gitea: "never", forgejo: "never" },
  "pulls.review:startLine": { gitea: "never", forgejo: "never" },
  "pulls.linkStack": { gitea: "never", forgejo: "never" },
  // A scheduled merge accepts the expected head, and then ignores it.
  "pulls.merge:auto+expectedHead": { gitea: "never", forgejo: "never" },
  "pulls.merge:auto+deleteBranch": { gitea: [1, 24], forgejo: [10, 0] },
  "threads.reply": { gitea: [1, 27], forgejo: [7, 0] },
  "threads.resolve": { gitea: [1, 26], forgejo: "never" },
  "threads.unresolve": { gitea: [1, 26], forgejo: "never" },
  "ci.runs": { gitea: [1, 25], forgejo: [12, 0] },
  "ci.jobs": { gitea: [1, 25], forgejo: [16, 0] },
  "ci.log": { gitea: [1, 24], forgejo: [16, 0] },
  "ci.rerun": { gitea: [1, 26], forgejo: [17, 0] },
  "ci.rerun:all": { gitea: [1, 26], forgejo: [17, 0] },
  "ci.rerun:failedOnly": { gitea: [1, 26], forgejo: "never" },
  "releases.upload": { gitea: [1, 22], forgejo: [7, 0] },
}

/** Forgejo has its own numbers, and appends the Gitea that it is compatible with: `15.0.2+gitea-1.22.0`. */
export const isForgejo = (version: string | null): boolean => version?.includes("+gitea-") ?? false

/** What a server of this version cannot do. An unknown version counts as the latest. */
export const unsupported = (version: string | null): ReadonlyArray<Feature> => {
  const parsed = parseVersion(version ?? "")
  const product = isForgejo(version) ? "forgejo" : "gitea"
  return features.filter((feature) => {
    const first = since[feature]?.[product]
    return first === "never" || (first !== undefined && parsed !== null && !atLeast(parsed, ...first))
  })
}

type Path = RestRequest["path"]

export interface ServerApi {
  readonly api: Api
  readonly capabilities: ForgeEffect<Capabilities>
  readonly forgejo: ForgeEffect<boolean>
  readonly viewer: ForgeEffect<{ readonly id: number; readonly login: string }>
  /** Fails as Unsupported when this version lacks the feature. */
  readonly requireFeature: (feature: Feature, instead: string) => ForgeEffect<void>
  /** A paged list that has a total and no `Link` header. `open` takes the items, and any total, from a body. */
  readonly listWithTotal: <A, I, Item>(
    schema: Schema.Schema<A, I>,
    open: (body: A) => { readonly items: ReadonlyArray<Item>; readonly total?: number | undefined },
    path: Path,
    query?: RestRequest["query"],
  ) => Listing.Listing<Item>
}

export interface GiteaRepo extends ServerApi, RepoApi {
  readonly details: ForgeEffect<Wire.Repository>
}

const Settings = Schema.Struct({ max_response_items: Schema.Int.pipe(Schema.positive()) })

export const makeServerApi = (transport: ForgeTransport): ServerApi => {
  // A larger page than the server's maximum is silently cut, which would make offsets skip items.
  const size: ForgeEffect<number> = cachedSuccess(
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
