// Hands a provider's secrets to git through the environment alone.
import * as querystring from "node:querystring"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import {
  type Credential,
  CredentialError,
  CredentialProvider,
  type CredentialRequest,
  current,
} from "../../credentials/CredentialProvider.js"
import * as Feedback from "../../process/Feedback.js"
import type { Environment } from "../../process/Runner.js"
import { settingsEnvironment } from "../command.js"

// Forges accept any user name beside a token.
const TOKEN_USER = "x-access-token"

/** Gives a credential for a remote's URL where the provider has none. */
export class SpareCredential extends Context.Reference<SpareCredential>()("vcs-toolkit/SpareCredential", {
  defaultValue: (): ((url: string) => Effect.Effect<Credential | null>) => () => Effect.succeed(null),
}) {}

const requestFor = (address: string): ReadonlyArray<CredentialRequest> => {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return []
  const { protocol, host } = new URL(address)
  // git reads "*" in the host of a setting as a wildcard.
  if (host.includes("*")) return []
  return [{ service: "git", protocol: protocol === "https:" ? "https" : "http", host }]
}

const helper = (user: string, secret: string): string =>
  `!f() { cat >/dev/null; test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$${user}" "$${secret}"; }; f`

/**
 * The variables that make git answer each HTTP(S) URL's protocol, host and port, and nothing else, with the provider's
 * credential. Empty when the provider has none. `inherited` is the runner's environment, whose settings are kept.
 */
export const credentialEnvironment = (
  provider: CredentialProvider,
  urls: ReadonlyArray<string>,
  inherited: Readonly<Record<string, string>>,
  otherSettings: ReadonlyArray<readonly [key: string, value: string]> = [],
): Effect.Effect<Environment, CredentialError> =>
  Effect.gen(function* () {
    const requests = urls.flatMap((url) => requestFor(url).map((request) => ({ url, request })))
    const origins = Arr.groupBy(requests, ({ request }) => `${request.protocol}://${request.host}`)
    const spare = yield* SpareCredential
    const env: Record<string, Environment[string]> = {}
    const settings = [...otherSettings]
    for (const [origin, here] of Object.entries(origins)) {
      // git would send it to each of the origin's URLs, so each must have it.
      const fallback = Effect.map(
        Effect.forEach(here, ({ url }) => spare(url)),
        (all) => (all.includes(null) ? null : all[0]),
      )
      const credential = (yield* provider.resolve(here[0].request)) ?? (yield* fallback)
      if (credential === null) continue
      const username = credential.username ?? TOKEN_USER
      if (/[\r\n\0]/.test(username + Redacted.value(credential.secret))) {
        return yield* new CredentialError({
          message: `The credential for ${origin} holds a line break or a NUL character; remove it.`,
        })
      }
      const [user, secret] = [`VCS_GIT_USER_${settings.length}`, `VCS_GIT_SECRET_${settings.length}`]
      env[user] = username
      env[secret] = credential.secret
      // The empty entry keeps the user's helpers from being asked for this origin, and from storing the secret.
      settings.push([`credential.${origin}.helper`, ""], [`credential.${origin}.helper`, helper(user, secret)])
      // With this off, an inherited GIT_TRACE_CURL prints the Authorization header.
      env.GIT_TRACE_REDACT = "1"
    }
    return { ...env, ...settingsEnvironment(inherited, settings) }
  })

/** An HTTP(S) URL without its password, and a way to put that before a provider's own. Null if it has none. */
export const splitPassword = (address: string) => {
  const [own] = requestFor(address)
  const url = own === undefined ? undefined : new URL(address)
  // `URL` does not tell an empty password, as in `TOKEN:@host`, from none. git does, and has its helpers store it.
  if (own === undefined || url === undefined || !(url.password || /^[^/]*\/\/[^/?#:]+:@/.test(address))) return null
  const secret = Redacted.make(querystring.unescape(url.password))
  const credential = { username: querystring.unescape(url.username), secret }
  url.username = ""
  url.password = ""
  const before = (outer: CredentialProvider): CredentialProvider => ({
    resolve: (request) =>
      request.protocol === own.protocol && request.host === own.host
        ? Effect.succeed(credential)
        : outer.resolve(request),
  })
  return { url: url.href, before }
}

/** Moves the password of an HTTP(S) URL to the provider, so that it reaches neither argv nor the repository's config. */
export const withoutPassword = <A, E, R>(address: string, use: (address: string) => Effect.Effect<A, E, R>) =>
  Effect.gen(function* () {
    const split = splitPassword(address)
    if (split === null) return yield* use(address)
    yield* Feedback.notice(
      "The password in the URL was used but not stored; set up a credential helper to fetch and push.",
    )
    return yield* Effect.provideService(use(split.url), CredentialProvider, split.before(yield* current))
  })
