// The token chain: an explicit token, the CredentialProvider, the environment, then the CLI's login.
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { CredentialProvider } from "../../credentials/CredentialProvider.js"
import { makeLimiter } from "../../process/concurrency.js"
import type { Runner } from "../../process/Runner.js"
import { cliNames, storedLogin, tokenVariables } from "../clis/logins.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import {
  baseUrlVariable,
  configuredServers,
  isGitHubCloud,
  jobServer,
  publicHosts,
  readServer,
  type Server,
  type Variables,
} from "./server.js"

export interface Token {
  readonly secret: Redacted.Redacted
  readonly source: string
  /** Whose it is. Known only for a login's token that expires, and so can be renewed. */
  readonly account?: string | undefined
  /** The only routes that take it. The others are called anonymously. */
  readonly routes?: RegExp | undefined
}

/** A token that is looked for when first needed, and then kept. */
export interface PinnedToken {
  readonly get: ForgeEffect<Token | null>
  readonly forget: Effect.Effect<void>
  /** After a 401: pins the same login's newer token if `isSameAccount` accepts it. Null when there is none to try. */
  readonly renew: (stale: Token, isSameAccount: (fresh: Token) => ForgeEffect<boolean>) => ForgeEffect<Token | null>
}

export interface TokenSources {
  readonly token: string | Redacted.Redacted | undefined
  readonly provider: CredentialProvider
  readonly runner: Runner
}

/** The variables that are meant for a server: those that beat the CLI's login, and those that yield to it. */
const variablesFor = (
  server: Server,
  environment: Variables,
): readonly [ReadonlyArray<string>, ReadonlyArray<string>] => {
  const { platform, host } = server
  const isIt = (other: Server | null | undefined) => other?.host === host && other.protocol === server.protocol
  const configured = configuredServers(platform, environment)
  const isPublic = isIt(readServer(platform, publicHosts[platform]))
  const names = tokenVariables[platform]
  // GitLab and Gitea have one set of variables, which can be right for one server only.
  if (platform !== "github") return [(configured.length === 0 ? isPublic : isIt(configured[0])) ? names : [], []]
  const enterprise = names.filter((name) => name.includes("ENTERPRISE"))
  const cloud = names.filter((name) => !enterprise.includes(name))
  if (!isPublic && !configured.some(isIt)) return [[], []]
  if (isGitHubCloud(host)) return [cloud, []]
  // Actions on Enterprise Server sets GITHUB_TOKEN; on a desktop, that is more likely a token for github.com. Whoever
  // set GH_HOST alone did so for gh, which never sends that token there.
  return [enterprise, isIt(readServer(platform, environment[baseUrlVariable(platform)] ?? "")) ? cloud : []]
}

type Found = Omit<Token, "secret" | "source"> & { readonly secret: string | Redacted.Redacted | undefined }

const JOB_ROUTES = /^projects\/[^/]+\/(releases|packages)\b/

const toToken = (source: string, { secret: found = "", ...rest }: Found): ForgeEffect<Token | null> => {
  const secret = (typeof found === "string" ? found : Redacted.value(found)).trim()
  if (secret === "") return Effect.succeed(null)
  if (/^[!-~]+$/.test(secret)) return Effect.succeed({ ...rest, secret: Redacted.make(secret), source })
  const message = `The token (${source}) holds a space or a character that no token has; copy it again.`
  return new ForgeError({ reason: "Unauthenticated", message })
}

const findToken = (server: Server, { token, provider, runner }: TokenSources): ForgeEffect<Token | null> =>
  Effect.gen(function* () {
    const { platform, protocol, host } = server
    const { environment } = runner
    const fromVariable = (name: string) => [name, Effect.succeed({ secret: environment[name] })] as const
    const [before, after] = variablesFor(server, environment)
    const provided = Effect.suspend(() => provider.resolve({ service: platform, protocol, host }))
    const jobToken = jobServer(environment)?.rest === server.rest ? environment.CI_JOB_TOKEN : undefined
    const chain: ReadonlyArray<readonly [string, ForgeEffect<Found>]> = [
      ["token option", Effect.succeed({ secret: token })],
      ["credential provider", Effect.map(provided, (credential) => ({ secret: credential?.secret }))],
      ...before.map(fromVariable),
      [`${cliNames[platform]} login`, storedLogin(runner, server)],
      ...after.map(fromVariable),
      ["CI_JOB_TOKEN", Effect.succeed({ secret: jobToken, routes: JOB_ROUTES })],
    ]
    for (const [source, look] of chain) {
      const found = yield* toToken(source, yield* look)
      if (found !== null) return found
    }
    return null
  })

export const pinToken = (server: Server, sources: TokenSources): PinnedToken => {
  const alone = makeLimiter(1)
  let pinned: ForgeEffect<Token | null> | undefined
  const look = Effect.tap(findToken(server, sources), (token) => {
    pinned = Effect.succeed(token)
  })
  return {
    get: Effect.suspend(() => pinned ?? alone(Effect.suspend(() => pinned ?? look))),
    renew: (stale, isSameAccount) =>
      Effect.gen(function* () {
        if (!stale.account) return null
        // Another request may have renewed it meanwhile, or a reload have changed the account.
        const current = yield* pinned ?? Effect.succeed(null)
        if (current !== stale) return current?.account === stale.account ? current : null
        const { secret } = yield* storedLogin(sources.runner, server)
        const fresh = yield* toToken(stale.source, { secret, account: stale.account })
        if (fresh === null || secret === Redacted.value(stale.secret) || !(yield* isSameAccount(fresh))) return null
        pinned = Effect.succeed(fresh)
        return fresh
      }).pipe(alone),
    forget: alone(
      Effect.sync(() => {
        pinned = undefined
      }),
    ),
  }
}
