// What Gh, Glab and Tea share: all of it but the dialect.

import { stripVTControlCharacters } from "node:util"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { currentFiles } from "../../files/Files.js"
import { cachedSuccess } from "../../process/cache.js"
import type { Invocation, Output } from "../../process/Runner.js"
import { parseVersion, type Version } from "../../process/version.js"
import { authStatus } from "../common/host.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { ForgeError } from "../ForgeError.js"
import type { Feature } from "../features.js"
import type { AuthStatus, Platform } from "../model.js"
import { type AccessOptions, access } from "../transport/access.js"
import { makeApi } from "../transport/api.js"
import { makeTransport, responseCap } from "../transport/call.js"
import { apiHelp, cliAttempt } from "../transport/cli.js"
import { yieldingToDoubles } from "../transport/doubles.js"
import type { ForgeTransport, Request, Response } from "../transport/service.js"
import { dialects, takesJson } from "./dialect.js"
import { cliNames, quietEnv, storedToken } from "./logins.js"

/** Settings of a client. */
export interface ClientOptions extends AccessOptions {
  /** Where `run` and `runRaw` run. Default: this process's directory. */
  readonly cwd?: string | undefined
}

/** What the installed program's `api` command can do. */
export interface CliCapabilities {
  readonly api: boolean
  /** Whether it can send any JSON, and not just flat fields. */
  readonly jsonBodies: boolean
}

/** A forge's own command-line program, for one server. */
export interface Client {
  /** Null for a build that does not state one. */
  readonly version: ForgeEffect<Version | null>
  readonly capabilities: ForgeEffect<CliCapabilities>
  /** Who calls go out as. A missing or rejected token is a result, not a failure. */
  readonly authStatus: ForgeEffect<AuthStatus>
  /** The token of the program's own login for the server, whatever the environment holds. */
  readonly storedToken: ForgeEffect<Redacted.Redacted | null>
  /** One API call. No status makes it fail. */
  readonly api: (request: Request) => ForgeEffect<Response>
  /** The transport that `api` sends through. */
  readonly transport: ForgeTransport
  /** Runs any command, unguarded, with the server and token in its environment, and gives its stdout. */
  readonly run: (args: ReadonlyArray<string>) => ForgeEffect<string>
  /** As `run`, but no exit code makes it fail. */
  readonly runRaw: (args: ReadonlyArray<string>) => ForgeEffect<Output>
}

const needLists: ReadonlyArray<Feature> = ["issues.addLabels", "pulls.addLabels"]

const Viewer = Schema.Union(Schema.Struct({ login: Schema.String }), Schema.Struct({ username: Schema.String }))

export const makeClient = (
  platform: Platform,
  options: ClientOptions = {},
): Effect.Effect<Client, ForgeError, CommandExecutor | FileSystem> =>
  Effect.gen(function* () {
    const { runner, server, pinned } = yield* access(platform, options)
    const program = cliNames[platform]
    const help = apiHelp(runner, server)
    const attempt = cliAttempt(server, { runner, help, fs: yield* currentFiles, limit: responseCap(options) })
    const transport = yield* yieldingToDoubles({
      ...makeTransport(server, pinned, options, attempt),
      ...(platform === "gitea" && {
        lacks: Effect.map(help, (text) => ["releases.upload", ...(takesJson(text) ? [] : needLists)]),
      }),
    })

    const command = (args: ReadonlyArray<string>, okExitCodes?: Invocation["okExitCodes"]) =>
      Effect.flatMap(pinned.get, (token) => {
        const env = { ...quietEnv, ...dialects[platform].env(server, token?.secret) }
        return runner.run({ program, args, env, okExitCodes, cwd: options.cwd, timeout: options.timeout })
      })

    const viewer = Effect.map(makeApi(transport).get(Viewer, ["user"]), (user) =>
      "login" in user ? user.login : user.username,
    )

    return {
      // tea colours its version and follows it with Go's, which must not stand in for a "development" one.
      version: cachedSuccess(
        Effect.map(runner.run({ program, args: ["--version"], env: quietEnv }), ({ stdout }) =>
          parseVersion(stripVTControlCharacters(stdout).split(/golang|\n/)[0] ?? ""),
        ),
      ),
      capabilities: Effect.map(help, (text) => ({ api: text.includes("--include"), jsonBodies: takesJson(text) })),
      authStatus: authStatus(transport, viewer),
      storedToken: storedToken(runner, server),
      api: transport.send,
      transport,
      run: (args) => Effect.map(command(args), ({ stdout }) => stdout),
      runRaw: (args) => command(args, "any"),
    }
  })
