// Finds a forge repository, and puts on it what the library offers as functions of one.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Forge from "../forge/Forge.js"
import { servedForges } from "../operations/forge/remotes.js"
import type { NodeEffect } from "../operations/node.js"
import * as Forges from "../operations/services/Forges.js"
import * as Runner from "../process/Runner.js"
import * as Repo from "../repo/Repo.js"

type OnForge<F> = F extends (forge: Forge.Forge, ...args: infer Args) => infer Given ? (...args: Args) => Given : never

/** A forge, with the reads that gather several of its answers. */
export interface ReviewedForge extends Forge.Forge {
  readonly at: (repository: Forge.RepositoryName) => ReviewedForge
  /** A pull request's state, reviews, checks and unresolved threads, and what blocks its merge. */
  readonly overview: OnForge<typeof Forge.overview>
  /** Asks for a pull request's checks until they pass or one fails, or the time is up. */
  readonly waitForChecks: OnForge<typeof Forge.waitForChecks>
  /** The failures of a pull request or a run, with the part of each log that tells why. */
  readonly ciFailures: OnForge<typeof Forge.ciFailures>
}

export const reviewed = (forge: Forge.Forge): ReviewedForge => ({
  ...forge,
  at: (repository) => reviewed(forge.at(repository)),
  overview: (...args) => Forge.overview(forge, ...args),
  waitForChecks: (...args) => Forge.waitForChecks(forge, ...args),
  ciFailures: (...args) => Forge.ciFailures(forge, ...args),
})

/** A forge repository by its name. Without `baseUrl`, on the server that the environment names, or the public one. */
export interface NamedForge extends Forge.RepositoryName {
  readonly platform: Forge.Platform
  readonly baseUrl?: string | undefined
}

/** How to reach a forge, and as whom. */
export type ForgeAccess = Omit<Forge.Options, "baseUrl" | "timeout"> & Forge.LocateOptions

// As git tells them apart: a colon before any slash, unless it follows a drive letter.
const isUrl = (place: string): boolean => /^[^/\\:]{2,}:/.test(place)

const locate = (place: string, { platform }: ForgeAccess): NodeEffect<NamedForge> =>
  Effect.gen(function* () {
    const location = isUrl(place)
      ? yield* Forge.locate(place, { platform })
      : (yield* Effect.scoped(Effect.flatMap(Repo.make(place), servedForges)))[0]
    if (location) return { ...location.repository, platform: location.platform, baseUrl: location.baseUrl }
    const message = `${isUrl(place) ? "The URL is not" : "No remote is"} on a known forge; for a self-hosted one, give the option platform.`
    return yield* new Forge.ForgeError({ reason: "Invalid", message })
  }).pipe(Effect.provide(Layer.provide(Forges.layer({ forge: platform }), Layer.effect(Runner.Runner, Runner.current))))

/** The forge of a clone's directory, of a URL, or by name. */
export const makeForge = (place: string | NamedForge, access: ForgeAccess): NodeEffect<ReviewedForge> =>
  Effect.gen(function* () {
    const { owner, name, ...server } = typeof place === "string" ? yield* locate(place, access) : place
    return reviewed((yield* Forge.connect({ ...access, ...server })).at({ owner, name }))
  })
