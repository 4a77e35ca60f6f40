// What the groups of operations are written against: a server, and a project on it.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import { type Answer, orElseOn, refuse } from "../answer.js"
import { featureGuard } from "../common/host.js"
import type { Feature } from "../features.js"
import type { RepositoryName } from "../model.js"
import type { Capabilities } from "../service.js"
import { type Api, makeApi, type RepoApi } from "../transport/api.js"
import type { ForgeTransport } from "../transport/service.js"
import { unsupported } from "./capabilities.js"
import * as Wire from "./wire.js"

export interface ServerApi {
  readonly api: Api
  readonly capabilities: Answer<Capabilities>
  /** The user name that the token belongs to. */
  readonly viewer: Answer<string>
  /** Fails as Unsupported when the server's version lacks the feature. */
  readonly requireFeature: (feature: Feature, instead: string) => Answer<void>
}

export interface ProjectApi extends ServerApi, RepoApi {
  readonly details: Answer<Wire.Project>
  /** Notes and search results come without a URL, so theirs is built on this one. */
  readonly webUrl: Answer<string>
}

/** For what GitLab keeps from anonymous callers and narrow tokens, even in a public project. */
export const orNullIfDenied = <A>(answer: Answer<A>): Answer<A | null> =>
  answer.pipe(orElseOn(["Unauthenticated", "Forbidden"], null))

export const makeServerApi = (transport: ForgeTransport): ServerApi => {
  const api = makeApi(transport)
  const stated = orNullIfDenied(cachedSuccess(api.get(Schema.Struct({ version: Schema.String }), ["version"])))
  const capabilities = Effect.gen(function* () {
    const version = (yield* transport.credentialSource) === null ? null : ((yield* stated)?.version ?? null)
    return { version, unsupported: unsupported(version) }
  })
  return {
    api,
    capabilities,
    viewer: Effect.map(api.get(Wire.Person, ["user"]), ({ username }) => username),
    requireFeature: featureGuard(api, capabilities),
  }
}

export const makeProjectApi = (server: ServerApi, repository: RepositoryName): ProjectApi => {
  const path: ProjectApi["path"] = (...segments) => ["projects", `${repository.owner}/${repository.name}`, ...segments]
  const details = server.api.get(Wire.Project, path())
  return { ...server, repository, path, details, webUrl: cachedSuccess(Effect.map(details, ({ web_url }) => web_url)) }
}

export const defaultBranch = (project: Wire.Project): Answer<string> =>
  project.default_branch
    ? Effect.succeed(project.default_branch)
    : refuse("Conflict", "The project has no default branch; push one first.")
