// A test that provides a transport of its own must never reach a server, wherever that layer ends up.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { ForgeEffect } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import { ForgeTransport } from "./service.js"

/** A scripted transport under a tag of its own, which a real transport in the program's layers cannot hide. */
export class Scripted extends Context.Tag("vcs-toolkit/ScriptedForgeTransport")<Scripted, ForgeTransport>() {}

const providedDouble = Effect.contextWith((context: Context.Context<never>) =>
  Option.orElse(Context.getOption(context, Scripted), () =>
    Option.filter(Context.getOption(context, ForgeTransport), ({ baseUrl }) => baseUrl === undefined),
  ),
)

const doubleOr = (fallback: ForgeTransport): Effect.Effect<ForgeTransport, ForgeError> =>
  Effect.flatMap(providedDouble, (double) => {
    const transport = Option.getOrElse(double, () => fallback)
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
