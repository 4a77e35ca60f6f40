/** One interface to a repository on GitHub, GitLab or Gitea. */
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { ProcessError } from "../process/ProcessError.js"
import { type LocateOptions, locate } from "./auth/locate.js"
import { ForgeError } from "./ForgeError.js"
import type { Platform, RepositoryName } from "./model.js"
import { Forge, type ForgeHost } from "./service.js"
import type { AccessOptions } from "./transport/access.js"
import type { ForgeTransport } from "./transport/service.js"

export * from "./auth/locate.js"
export * from "./ForgeError.js"
export * from "./features.js"
export type { Listing, Page } from "./listing.js"
export * from "./model.js"
export { CiFailure, ciFailures, waitForChecks } from "./review/ci.js"
export { Blocker, Overview, overview } from "./review/overview.js"
export * from "./service.js"

/** Which server to reach, how, and as whom. */
export interface Options extends AccessOptions {
  /** Default: `http`. `cli` runs gh, glab or tea for each request. */
  readonly transport?: "http" | "cli" | undefined
}

type Needs = CommandExecutor | FileSystem

const platforms: Readonly<
  Record<Platform, () => Promise<{ readonly host: (transport: ForgeTransport) => ForgeHost }>>
> = {
  github: () => import("./github/GitHub.js"),
  gitlab: () => import("./gitlab/GitLab.js"),
  gitea: () => import("./gitea/Gitea.js"),
}

/** A forge server, for the life of the scope. No request is sent and no token is looked for before one is needed. */
export const connect = (
  options: Options & { readonly platform: Platform },
): Effect.Effect<ForgeHost, ForgeError, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const [{ host }, transports] = yield* Effect.promise(() =>
      Promise.all([platforms[options.platform](), import("./transport/ForgeTransport.js")]),
    )
    return host(yield* transports[options.transport ?? "http"](options))
  })

const layerOn =
  (platform: Platform) =>
  ({ owner, name, ...options }: RepositoryName & Options): Layer.Layer<Forge, ForgeError, Needs> =>
    Layer.scoped(
      Forge,
      Effect.map(connect({ ...options, platform }), (host) => host.at({ owner, name })),
    )

/** A repository on GitHub or GitHub Enterprise. */
export const layerGitHub: (options: RepositoryName & Options) => Layer.Layer<Forge, ForgeError, Needs> =
  layerOn("github")

/** A project on GitLab. */
export const layerGitLab: typeof layerGitHub = layerOn("gitlab")

/** A repository on Gitea or Forgejo. */
export const layerGitea: typeof layerGitHub = layerOn("gitea")

/** The repository that a remote's URL names: see {@link locate}. */
export const layerFromRemote = (
  remoteUrl: string,
  options: Omit<Options, "baseUrl"> & LocateOptions = {},
): Layer.Layer<Forge, ForgeError | ProcessError, Needs> =>
  Layer.unwrapEffect(
    Effect.flatMap(locate(remoteUrl, options), (location) => {
      if (location !== null) {
        return Effect.succeed(
          layerOn(location.platform)({ ...options, ...location.repository, baseUrl: location.baseUrl }),
        )
      }
      const next = "log in to its host with gh, glab or tea, set FORGES_<PLATFORM>_BASE_URL, or name the platform"
      return new ForgeError({ reason: "Invalid", message: `The remote is not a repository on a known forge; ${next}.` })
    }),
  )
