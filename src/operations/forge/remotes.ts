import * as Effect from "effect/Effect"
import type { Location } from "../../forge/auth/locate.js"
import type { RepositoryName } from "../../forge/model.js"
import type { Repo } from "../../repo/service.js"
import type { Failure } from "../OperationError.js"
import { Forges } from "../services/Forges.js"

/** A remote of the served repository that is on a known forge. */
export interface ForgeRemote extends Location {
  readonly remote: string
  readonly fullName: string
}

export const fullName = ({ owner, name }: RepositoryName): string => `${owner}/${name}`

export const equalsIgnoreCase = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase()

/** The repository's remotes on known forges, `origin` first. */
export const servedForges = (repo: Repo): Effect.Effect<ReadonlyArray<ForgeRemote>, Failure, Forges> =>
  Effect.gen(function* () {
    const { locate } = yield* Forges
    const remotes = (yield* repo.remotes).toSorted((a, b) => Number(b.name === "origin") - Number(a.name === "origin"))
    const served = yield* Effect.forEach(remotes, ({ name, url }) =>
      Effect.gen(function* () {
        // `insteadOf` may lead from a short name to a forge, or from a forge to a proxy.
        const written = Effect.flatMap(repo.configuredUrl(name), (own) =>
          own === null || own === url ? Effect.succeed(null) : locate(own),
        )
        const location = (yield* locate(url)) ?? (yield* written)
        return location === null ? [] : [{ ...location, remote: name, fullName: fullName(location.repository) }]
      }),
    )
    return served.flat()
  })
