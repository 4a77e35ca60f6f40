// What every host is built from.

import * as Effect from "effect/Effect"
import { type Failure, type ForgeEffect, hasReason, orElseOn } from "../ForgeEffect.js"
import type { Feature } from "../features.js"
import type { AuthStatus, RepositoryName } from "../model.js"
import type { Capabilities, Forge, ForgeHost } from "../service.js"
import { tracedForge } from "../spans.js"
import type { Api } from "../transport/api.js"
import type { ForgeTransport } from "../transport/service.js"

/** The token is valid but lacks a scope. Only the server's message, in the brackets, is searched. */
export const lacksScope = (error: Failure): boolean =>
  hasReason("Forbidden")(error) && /\(.*scope.*\);/.test(error.message)

/** Who a transport's requests go out as, given how to ask the server. */
export const authStatus = (transport: ForgeTransport, viewer: ForgeEffect<string>): ForgeEffect<AuthStatus> =>
  Effect.gen(function* () {
    const source = yield* transport.credentialSource
    const unknown = (authenticated: boolean): AuthStatus => ({ authenticated, username: null, source })
    if (source === null) return unknown(false)
    return yield* viewer.pipe(
      Effect.map((username): AuthStatus => ({ authenticated: true, username, source })),
      orElseOn(["Unauthenticated"], unknown(false)),
      Effect.catchIf(lacksScope, () => Effect.succeed(unknown(true))),
    )
  })

/** The operations that need a repository. */
type RepoOperations = Omit<Forge, keyof ForgeHost | "repository"> & Pick<Forge["repositories"], "view" | "fork">

/** What a platform supplies for one server. `viewer` is the user name that the token belongs to. */
interface HostAdapter extends Pick<ForgeHost, "capabilities" | "users" | "repositories"> {
  readonly viewer: ForgeEffect<string>
  readonly at: (repository: RepositoryName) => RepoOperations
}

export const makeHost = (transport: ForgeTransport, adapter: HostAdapter): ForgeHost => {
  const status = authStatus(transport, adapter.viewer)
  const capabilities = Effect.zipWith(adapter.capabilities, transport.lacks, (server, lacks) => ({
    ...server,
    unsupported: [...new Set([...server.unsupported, ...lacks])],
  }))
  const host: ForgeHost = {
    platform: transport.platform,
    capabilities,
    supports: (feature) => Effect.map(capabilities, ({ unsupported }) => !unsupported.includes(feature)),
    auth: {
      status,
      token: transport.gitToken,
      reload: Effect.zipRight(transport.forgetCredential, status),
    },
    users: adapter.users,
    repositories: adapter.repositories,
    at: (repository) => {
      const { view, fork, ...operations } = adapter.at(repository)
      return tracedForge({ ...host, repository, repositories: { ...host.repositories, view, fork }, ...operations })
    },
  }
  return tracedForge(host)
}

/** Fails as Unsupported when the server's version lacks the feature. */
export const featureGuard =
  (api: Api, capabilities: ForgeEffect<Capabilities>) =>
  (feature: Feature, instead: string): ForgeEffect<void> =>
    Effect.flatMap(capabilities, ({ unsupported }) =>
      unsupported.includes(feature) ? api.unsupported(feature, instead) : Effect.void,
    )
