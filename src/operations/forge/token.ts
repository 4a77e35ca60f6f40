// A push that git has no credential for borrows the token of the forge at the same address.
import * as Effect from "effect/Effect"
import type { Credential } from "../../credentials/CredentialProvider.js"
import { SpareCredential } from "../../git/client/credentials.js"
import { lackedCredential } from "../../repo/RepoError.js"
import type { Failure } from "../OperationError.js"
import { Forges } from "../services/Forges.js"
import type { Settings } from "../settings.js"
import { fullName } from "./remotes.js"
import { isAllowed } from "./target.js"

const tokenFor = (forges: Forges, settings: Settings, url: string): Effect.Effect<Credential | null> =>
  Effect.gen(function* () {
    const location = yield* forges.locate(url)
    // A server is also found under its aliases, and over plain HTTP.
    if (location === null || !`${location.baseUrl}/`.startsWith(`${new URL(url).origin}/`)) return null
    if (isAllowed(settings, fullName(location.repository)) === false) return null
    const secret = yield* (yield* forges.connect(location)).auth.token
    // GitLab takes an OAuth token under this name alone.
    return secret === null ? null : { username: location.platform === "gitlab" ? "oauth2" : undefined, secret }
  }).pipe(
    Effect.scoped,
    Effect.orElseSucceed(() => null),
  )

/** Runs a push, and once more with the forge's token if git had no credential at all. */
export const withForgeToken = <A, E extends Failure, R>(
  settings: Settings,
  push: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R | Forges> =>
  Effect.catchIf(push, lackedCredential, () =>
    Effect.flatMap(Forges, (forges) =>
      Effect.provideService(push, SpareCredential, (url) => tokenFor(forges, settings, url)),
    ),
  )
