// What both transports and the CLI clients start from: a server, and the token for it.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import * as CredentialProvider from "../../credentials/CredentialProvider.js"
import * as Runner from "../../process/Runner.js"
import { findServer, type Server } from "../auth/server.js"
import { type PinnedToken, pinToken } from "../auth/tokens.js"
import type { ForgeError } from "../ForgeError.js"
import type { Platform } from "../model.js"
import type { Limits } from "./call.js"

/** Which server to reach, and as whom. */
export interface AccessOptions extends Limits {
  /** The server's root or its API root. Default: the one that the environment names, then its public host. */
  readonly baseUrl?: string | undefined
  /** Default: the `CredentialProvider`, then the environment's token for this server, then the CLI's login. */
  readonly token?: string | Redacted.Redacted | undefined
}

export interface Access {
  readonly runner: Runner.Runner
  readonly server: Server
  readonly pinned: PinnedToken
}

export const access = (
  platform: Platform,
  { baseUrl, token }: AccessOptions,
): Effect.Effect<Access, ForgeError, CommandExecutor> =>
  Effect.gen(function* () {
    const runner = yield* Runner.current
    const server = yield* findServer(platform, baseUrl, runner.environment)
    return { runner, server, pinned: pinToken(server, { token, runner, provider: yield* CredentialProvider.current }) }
  })
