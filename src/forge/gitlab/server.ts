// What the groups of operations are written against: a server, and a project on it.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cachedSuccess } from "../../process/cache.js"
import { atLeast, parseVersion } from "../../process/version.js"
import { featureGuard } from "../common/host.js"
import { type ForgeEffect, orElseOn, refuse } from "../ForgeEffect.js"
import type { Feature } from "../features.js"
import type { RepositoryName } from "../model.js"
import type { Capabilities } from "../service.js"
import { type Api, makeApi, type RepoApi } from "../transport/api.js"
import type { ForgeTransport } from "../transport/service.js"
import * as Wire from "./wire.js"

// Reviewers are users. A branch is updated only by a rebase, a pipeline can only have its failed jobs retried, and a
// release is published or does not exist.
const lacking: ReadonlyArray<Feature> = [
  "pulls.edit:teamReviewers",
  "pulls.updateBranch:merge",
  "pulls.linkStack",
  "ci.rerun:all",
  "releases.create:draft",
  "releases.create:prerelease",
]

const introduced: ReadonlyArray<readonly [Feature, number, number]> = [
  ["pulls.files", 15, 7],
  ["pulls.diff", 15, 7],
  ["pulls.review:requestChanges", 17, 0],
]

/** What a version of GitLab cannot do. An unknown version is taken to be current. */
export const unsupported = (version: string | null): ReadonlyArray<Feature> => {
  const known = parseVersion(version ?? "")
  const tooNew = introduced.filter(([, major, minor]) => known !== null && !atLeast(known, major, minor))
  return [...tooNew.map(([feature]) => feature), ...lacking]
}

export interface ServerApi {
  readonly api: Api
  readonly capabilities: ForgeEffect<Capabilities>
  /** The user name that the token belongs to. */
  readonly viewer: ForgeEffect<string>
  /** Fails as Unsupported when the server's version lacks the feature. */
  readonly requireFeature: (feature: Feature, instead: string) => ForgeEffect<void>
}

export interface ProjectApi extends ServerApi, RepoApi {
  readonly details: ForgeEffect<Wire.Project>
  /** Notes and search results come without a URL, so theirs is built on this one. */
  readonly webUrl: ForgeEffect<string>
}

/** For what GitLab keeps from anonymous callers and narrow tokens, even in a public project. */
export const orNullIfDenied = <A>(answer: ForgeEffect<A>): ForgeEffect<A | null> =>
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

export const defaultBranch = (project: Wire.Project): ForgeEffect<string> =>
  project.default_branch
    ? Effect.succeed(project.default_branch)
    : refuse("Conflict", "The project has no default branch; push one first.")
