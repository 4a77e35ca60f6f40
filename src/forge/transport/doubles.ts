// A test that provides a transport of its own must never reach a server, wherever that layer ends up.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { ForgeEffect } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import { ForgeTransport } from "./service.js"

const doubleOr = (fallback: ForgeTransport): Effect.Effect<ForgeTransport, ForgeError> =>
  Effect.flatMap(Effect.serviceOption(ForgeTransport), (provided) => {
    const transport = Option.getOrElse(
      Option.filter(provided, ({ baseUrl }) => baseUrl === undefined),
      () => fallback,
    )
    if (transport.platform === fallback.platform) return Effect.succeed(transport)
    const message = `The provided transport is for ${transport.platform}, but this forge is ${fallback.platform}.`
    return new ForgeError({ reason: "Invalid", message })
  })

/** The transport, which yields to a double that is provided now or when a request is sent. */
export const yieldingToDoubles = (real: ForgeTransport): Effect.Effect<ForgeTransport, ForgeError> =>
  Effect.map(doubleOr(real), (initial) => {
    const current = <A>(use: (transport: ForgeTransport) => ForgeEffect<A>): ForgeEffect<A> =>
      // A double may pass a request on to this transport, which must not hand it back.
      Effect.flatMap(doubleOr(initial), (transport) => Effect.provideService(use(transport), ForgeTransport, real))
    return {
      ...real,
      send: (request) => current((transport) => transport.send(request)),
      credentialSource: current((transport) => transport.credentialSource),
      forgetCredential: current((transport) => transport.forgetCredential),
      gitToken: current((transport) => transport.gitToken),
      lacks: current((transport) => transport.lacks),
    }
  })
