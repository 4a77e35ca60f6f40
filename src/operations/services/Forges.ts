// Where an operation gets its `Forge`.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Location } from "../../forge/auth/locate.js"
import type { Platform, RepositoryName } from "../../forge/model.js"
import { Forge, type ForgeHost } from "../../forge/service.js"
import * as Runner from "../../process/Runner.js"
import { type Failure, invalid } from "../OperationError.js"
import type { Settings } from "../settings.js"
import { makeResourceMap } from "./resourceMap.js"

/** A forge server. */
export type Endpoint = Pick<Location, "platform" | "baseUrl">

/** The forges that calls can reach. */
export interface Forges {
  /** The forge repository that a remote's URL names, or null. */
  readonly locate: (url: string) => Effect.Effect<Location | null, Failure>
  /** Whether a URL's host is a forge by its name, a login or the environment, without the help of `--forge`. */
  readonly knows: (url: string) => Effect.Effect<boolean, Failure>
  /** The server of a call that no remote gives one; null if not even its platform is known. */
  readonly defaultEndpoint: (platform: Platform | undefined) => Effect.Effect<Endpoint | null, Failure>
  /** One connection, and so one pinned credential, for each server. */
  readonly connect: (endpoint: Endpoint) => Effect.Effect<ForgeHost, Failure, Scope.Scope>
  /** The repository of a call that names none, where that does not follow from the remotes. */
  readonly repository?: RepositoryName
}

/** The tag of the forges. */
export const Forges: Context.Tag<Forges, Forges> = Context.GenericTag("vcs-toolkit/Forges")

const pathOf = ({ owner, name }: RepositoryName): string => `${owner}/${name}`.toLowerCase()

/** Serves the provided `Forge`, and through it the other repositories of its server. */
export const layerFromForge: Layer.Layer<Forges, never, Forge> = Layer.effect(
  Forges,
  Effect.map(Forge, (forge): Forges => {
    const { platform, repository } = forge
    // A `Forge` does not say where its server is, so a remote is known by its path alone.
    const endpoint = { platform, baseUrl: "" }
    const isOurs = (url: string) =>
      [":", "/"].some((before) =>
        url
          .toLowerCase()
          .replace(/(\.git)?\/?$/, "")
          .endsWith(before + pathOf(repository)),
      )
    return {
      repository,
      locate: (url) => Effect.succeed(isOurs(url) ? { ...endpoint, repository } : null),
      knows: () => Effect.succeed(false),
      defaultEndpoint: (wanted = platform) =>
        wanted === platform
          ? Effect.succeed(endpoint)
          : invalid(`Only ${platform} is served here; leave out platform.`),
      connect: () =>
        Effect.succeed({ ...forge, at: (other) => (pathOf(other) === pathOf(repository) ? forge : forge.at(other)) }),
    }
  }),
)

// Loaded on demand, so that a repository command does not pay for them at start-up.
const loadForge = Effect.promise(() => import("../../forge/Forge.js"))
const loadServer = Effect.promise(() => import("../../forge/auth/server.js"))

/** The platform whose base URL the environment gives, if it gives only one. */
const configuredPlatform = ({ environment }: Runner.Runner): Effect.Effect<Platform | undefined> =>
  Effect.zipWith(loadForge, loadServer, ({ Platform }, { baseUrlVariable }) => {
    const configured = Platform.literals.filter((name) => environment[baseUrlVariable(name)])
    return configured.length === 1 ? configured[0] : undefined
  })

/** Serves the forges that remotes, logins and the environment name. Nothing is looked up before a call needs it. */
export const layer = (settings: Settings): Layer.Layer<Forges, never, Runner.Runner | CommandExecutor | FileSystem> =>
  Layer.scoped(
    Forges,
    Effect.gen(function* () {
      const runner = yield* Runner.Runner
      const cached = <K, A, E, R>(
        lookup: (module: Effect.Effect.Success<typeof loadForge>, key: K) => Effect.Effect<A, E, R>,
      ) =>
        makeResourceMap((key: K) =>
          Effect.flatMap(loadForge, (module) => Effect.provideService(lookup(module, key), Runner.Runner, runner)),
        )
      // An unknown host counts as a failure, which is not kept, since the user may log in to it at any time.
      const locations = yield* cached(({ locate }, url: string) =>
        Effect.flatMap(locate(url, { platform: settings.forge }), Effect.fromNullable),
      )
      const known = yield* cached(({ locate }, url: string) => Effect.flatMap(locate(url), Effect.fromNullable))
      const baseUrls = yield* cached(({ defaultBaseUrl }, platform: Platform) => defaultBaseUrl(platform))
      const hosts = yield* cached(({ connect }, endpoint: Endpoint) =>
        connect({ ...endpoint, transport: settings.transport }),
      )
      return {
        locate: (url) =>
          Effect.catchTag(Effect.scoped(locations(url)), "NoSuchElementException", () => Effect.succeed(null)),
        knows: (url) => Effect.isSuccess(Effect.scoped(known(url))),
        defaultEndpoint: (wanted) =>
          Effect.gen(function* () {
            const platform = wanted ?? settings.forge ?? (yield* configuredPlatform(runner))
            return platform === undefined ? null : { platform, baseUrl: yield* Effect.scoped(baseUrls(platform)) }
          }),
        connect: ({ platform, baseUrl }) => hosts(Data.struct({ platform, baseUrl })),
      }
    }),
  )
