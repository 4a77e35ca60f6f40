/** How a forge server is reached: over HTTP, or through gh, glab or tea. */
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { ForgeError } from "../ForgeError.js"
import type { Platform } from "../model.js"
import { type AccessOptions, access } from "./access.js"
import { makeTransport, responseCap } from "./call.js"
import { yieldingToDoubles } from "./doubles.js"
import { ForgeTransport } from "./service.js"

export type { GraphqlRequest, Request, Response, RestRequest, Upload } from "./service.js"
export { ForgeTransport }

/** Which server to reach, as whom, and within what bounds. */
export interface Options extends AccessOptions {
  readonly platform: Platform
}

type Needs = CommandExecutor | FileSystem

/** A transport on the provided `HttpClient` or, without one, on connections of its own that close with the scope. */
export const http = (options: Options): Effect.Effect<ForgeTransport, ForgeError, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { runner, server, pinned } = yield* access(options.platform, options)
    const { httpAttempt } = yield* Effect.promise(() => import("./http.js"))
    const attempt = yield* httpAttempt(server, runner.environment, responseCap(options))
    return yield* yieldingToDoubles(makeTransport(server, pinned, options, attempt))
  })

/** A transport that runs `gh api`, `glab api` or `tea api` for each request. */
export const cli = (options: Options): Effect.Effect<ForgeTransport, ForgeError, Needs> =>
  Effect.promise(() => import("../clis/client.js")).pipe(
    Effect.flatMap(({ makeClient }) => makeClient(options.platform, options)),
    Effect.map(({ transport }) => transport),
  )

/** The HTTP transport as a layer. */
export const layerHttp = (options: Options): Layer.Layer<ForgeTransport, ForgeError, Needs> =>
  Layer.scoped(ForgeTransport, http(options))

/** The CLI transport as a layer. */
export const layerCli = (options: Options): Layer.Layer<ForgeTransport, ForgeError, Needs> =>
  Layer.effect(ForgeTransport, cli(options))
