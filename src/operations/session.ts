// What the calls of one server, command or agent share: the settings, and the services that operations ask for.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { currentFiles, type Files } from "../files/Files.js"
import type { Forge } from "../forge/service.js"
import { makeProfile, type Profile } from "../hardened/profile.js"
import { harden } from "../hardened/runner.js"
import { type Limiter, makeLimiter } from "../process/concurrency.js"
import * as Runner from "../process/Runner.js"
import type { Failure } from "../repo/RepoError.js"
import type { Repo } from "../repo/service.js"
import * as Forges from "./services/Forges.js"
import * as Repositories from "./services/Repositories.js"
import type { Settings } from "./settings.js"
import { type Approvals, makeApprovals } from "./trust/approvals.js"

/** What operations ask their context for. */
export type Services = Repositories.Repositories | Forges.Forges

export interface Session {
  /** Which reads take a checkpoint depends on it. A `custom` server has a program's own `Repo`, and takes none. */
  readonly kind: "server" | "custom" | "command"
  readonly settings: Settings
  readonly files: Files
  readonly services: Context.Context<Services>
  /** The served repository, for a surface that needs it outside an operation. */
  readonly repo: Effect.Effect<Repo, Failure, Scope.Scope>
  /** Bounds the repository reads that run at once, and with them the child processes. */
  readonly limitReads: Limiter
  /** The hardened profile under these settings, whether or not they turn it off. */
  readonly profile: Profile
  readonly approvals: Approvals
  /** Held while the user is asked something: a host shows one dialog at a time. */
  readonly questions: Effect.Semaphore
}

/** A program's own backends, in place of those that the settings would find. */
export interface Backends<RepoE = never, RepoR = never, ForgeE = never, ForgeR = never> {
  readonly repo?: Layer.Layer<Repo, RepoE, RepoR> | undefined
  readonly forge?: Layer.Layer<Forge, ForgeE, ForgeR> | undefined
}

type Platform = CommandExecutor | FileSystem

/** Builds the services. Without `backends` it opens nothing and starts no process before a call needs it. */
export const makeSession = <RepoE = never, RepoR = never, ForgeE = never, ForgeR = never>(
  settings: Settings,
  { repo, forge }: Backends<RepoE, RepoR, ForgeE, ForgeR> = {},
): Effect.Effect<Session, NoInfer<RepoE | ForgeE>, NoInfer<RepoR | ForgeR> | Platform | Scope.Scope> =>
  Effect.gen(function* () {
    const plain = yield* Runner.current
    const approvals = yield* makeApprovals(plain)
    const chosen = (repository: string) => Effect.map(approvals.effective(repository), ({ hooks }) => hooks)
    const files = yield* currentFiles
    const profile = makeProfile(plain, files, { config: settings.trustConfig, hooks: settings.hooks }, chosen)
    const runner = Layer.succeed(Runner.Runner, settings.trustRepo === true ? plain : harden(profile))
    const repositories: Layer.Layer<Repositories.Repositories, RepoE, RepoR | Platform> =
      repo === undefined
        ? Layer.provide(Repositories.layer(settings), runner)
        : Layer.provide(Repositories.layerFromRepo, repo)
    const forges: Layer.Layer<Forges.Forges, ForgeE, ForgeR | Platform> =
      forge === undefined ? Layer.provide(Forges.layer(settings), runner) : Layer.provide(Forges.layerFromForge, forge)

    const services = yield* Layer.build(Layer.merge(repositories, forges))
    return {
      kind: repo === undefined ? "server" : "custom",
      settings,
      files,
      services,
      repo: Context.get(services, Repositories.Repositories).open(),
      limitReads: makeLimiter(16),
      profile,
      approvals,
      questions: yield* Effect.makeSemaphore(1),
    }
  })
