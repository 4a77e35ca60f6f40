// What every host is built from.
import * as Effect from "effect/Effect"
import type { Answer, Failure } from "../answer.js"
import { failedAs } from "../answer.js"
import type { Feature } from "../features.js"
import type { AuthStatus } from "../model.js"
import type { Capabilities, ForgeHost } from "../service.js"
import type { Api } from "../transport/api.js"
import type { ForgeTransport } from "../transport/service.js"

/** The server knows the token, which is not for this. Our own advice, which follows the brackets, does not count. */
export const lacksScope = (error: Failure): boolean =>
  failedAs("Forbidden")(error) && /\(.*scope.*\);/.test(error.message)

/** Who a transport's requests go out as, given how to ask the server. */
export const authStatus = (transport: ForgeTransport, viewer: Answer<string>): Answer<AuthStatus> =>
  Effect.gen(function* () {
    const source = yield* transport.credentialSource
    const unknown = (authenticated: boolean): AuthStatus => ({ authenticated, username: null, source })
    if (source === null) return unknown(false)
    return yield* viewer.pipe(
      Effect.map((username): AuthStatus => ({ authenticated: true, username, source })),
      Effect.catchIf(failedAs("Unauthenticated"), () => Effect.succeed(unknown(false))),
      Effect.catchIf(lacksScope, () => Effect.succeed(unknown(true))),
    )
  })

/** The parts of a host that follow from its transport, its server's capabilities and who the token belongs to. */
export const hostBasics = (
  transport: ForgeTransport,
  ofServer: Answer<Capabilities>,
  viewer: Answer<string>,
): Pick<ForgeHost, "platform" | "capabilities" | "supports" | "auth"> => {
  const status = authStatus(transport, viewer)
  const capabilities = Effect.zipWith(ofServer, transport.lacks ?? Effect.succeed([]), (server, lacks) => ({
    ...server,
    unsupported: [...new Set([...server.unsupported, ...lacks])],
  }))
  return {
    platform: transport.platform,
    capabilities,
    supports: (feature) => Effect.map(capabilities, ({ unsupported }) => !unsupported.includes(feature)),
    auth: {
      status,
      token: transport.gitToken ?? Effect.succeed(null),
      reload: Effect.zipRight(transport.forgetCredential, status),
    },
  }
}

/** Fails as Unsupported when the server's version lacks the feature. */
export const needing =
  (api: Api, capabilities: Answer<Capabilities>) =>
  (feature: Feature, instead: string): Answer<void> =>
    Effect.flatMap(capabilities, ({ unsupported }) =>
      unsupported.includes(feature) ? api.unsupported(feature, instead) : Effect.void,
    )
