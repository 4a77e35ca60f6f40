/** The library for `async` and `await`. It needs no import of Effect. */
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Hardened from "../hardened/Hardened.js"
import type { NodeEffect } from "../operations/node.js"
import * as Runner from "../process/Runner.js"
import * as Repos from "../repo/Repo.js"
import type * as ScriptedForge from "../testing/ScriptedForge.js"
import type * as ScriptedRepo from "../testing/ScriptedRepo.js"
import type { ForgeAccess, NamedForge } from "./forge.js"
import { open } from "./handle.js"
import type { SandboxContents } from "./sandbox.js"
import type { CallOptions, Closable, Forge, Repo, Sandbox } from "./types.js"

export { CredentialError } from "../credentials/CredentialProvider.js"
export { ForgeError, type ForgeErrorReason } from "../forge/ForgeError.js"
export type * as ForgeModel from "../forge/model.js"
export { isValidBranchName, isValidTagName } from "../git/refName.js"
export { OperationError } from "../operations/OperationError.js"
export type { Progress } from "../process/Feedback.js"
export {
  ArgumentRefused,
  OutputTooLarge,
  ProcessExit,
  ProcessTimeout,
  ProgramMissing,
  UnparsableOutput,
  UnsupportedVersion,
  Untrusted,
} from "../process/ProcessError.js"
export type * as RepoModel from "../repo/model.js"
export { RepoError, type RepoErrorReason } from "../repo/RepoError.js"
export type { CallOptions, Closable, Forge, Git, Items, Jj, Pages, Repo, Sandbox } from "./types.js"
export type { NamedForge }

/** How a repository is opened. */
export interface RepoOptions extends CallOptions {
  /** Changes to the environment of git and jj. `undefined` removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
  /** What to start in place of the `git` and `jj` on PATH. */
  readonly programs?: Runner.Programs | undefined
  /** Keeps the repository's own settings and hooks from starting programs, except the settings listed in `config`. */
  readonly hardened?: boolean | Hardened.Trust | undefined
}

/** How a forge is opened. `env` changes the variables that tokens and servers are looked up in. */
export interface ForgeOptions extends RepoOptions, ForgeAccess {}

const inEnvironment = <A>(opening: NodeEffect<A>, { env, programs, hardened = false }: RepoOptions): NodeEffect<A> =>
  Effect.provideServiceEffect(
    opening,
    Runner.Runner,
    Effect.flatMap(Runner.make({ env, programs }), (runner) =>
      hardened === false ? Effect.succeed(runner) : Hardened.wrap(runner, hardened === true ? {} : hardened),
    ),
  )

/** Opens the nearest git or jj repository at or above `dir`. */
export const openRepo = (dir = ".", options: RepoOptions = {}): Promise<Repo & Closable> =>
  open("Repo", "openRepo", [dir, options], () => inEnvironment(Repos.make(resolve(dir)), options))

/** Starts a repository in `dir`, which is made if need be, and opens it. */
export const initRepo = (dir: string, options: RepoOptions & Repos.InitOptions = {}): Promise<Repo & Closable> =>
  open("Repo", "initRepo", [dir, options], () =>
    inEnvironment(Effect.zipRight(Repos.init(dir, options), Repos.make(resolve(dir))), options),
  )

/** Clones into a new or empty directory, and opens the clone. */
export const cloneRepo = (
  url: string,
  dir: string,
  options: RepoOptions & Repos.CloneOptions = {},
): Promise<Repo & Closable> =>
  open("Repo", "cloneRepo", [url, dir, options], () =>
    inEnvironment(Effect.zipRight(Repos.clone(url, dir, options), Repos.make(resolve(dir))), options),
  )

// Loaded on demand, so that a script about a repository does not pay for them at start-up.
const loadForge = Effect.promise(() => import("./forge.js"))
const loadScripted = Effect.promise(() => import("./scripted.js"))
const loadSandbox = Effect.promise(() => import("./sandbox.js"))

/** Opens the forge repository of a clone's directory, of a remote's URL, or by name. No request is sent yet. */
export const openForge = (place: string | NamedForge = ".", options: ForgeOptions = {}): Promise<Forge & Closable> =>
  open("Forge", "openForge", [place, options], () => {
    // Ours is the deadline of a call, where the forge's own is that of one request.
    const { timeout: _, ...access } = options
    return inEnvironment(
      Effect.flatMap(loadForge, ({ makeForge }) => makeForge(place, access)),
      options,
    )
  })

/** Makes a throwaway repository for a test. Closing it deletes it. */
export const openSandbox = (options: SandboxContents & CallOptions = {}): Promise<Sandbox & Closable> =>
  open("Sandbox", "openSandbox", [options], () =>
    Effect.flatMap(loadSandbox, ({ makeSandbox }) => makeSandbox(options)),
  )

/** A repository that plays a script, for a test. Closing it fails if a call had no step, or a step no call. */
export const openScriptedRepo = (
  script: ReadonlyArray<ScriptedRepo.Step>,
  options: ScriptedRepo.Options & CallOptions = {},
): Promise<Repo & Closable> =>
  open("Repo", "openScriptedRepo", [script, options], () =>
    Effect.flatMap(loadScripted, ({ makeScriptedRepo }) => makeScriptedRepo(script, options)),
  )

/** The same for a forge. */
export const openScriptedForge = (
  script: ReadonlyArray<ScriptedForge.Step>,
  options: ScriptedForge.Options & CallOptions = {},
): Promise<Forge & Closable> =>
  open("Forge", "openScriptedForge", [script, options], () =>
    Effect.flatMap(loadScripted, ({ makeScriptedForge }) => makeScriptedForge(script, options)),
  )
