/** A `Forge` that plays a script of calls. It looks for no token and reaches no server. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Platform, RepositoryName } from "../forge/model.js"
import { Forge } from "../forge/service.js"
import { makeDouble } from "./double.js"
import type { Call, Recorded, Steps } from "./steps.js"

/** One expected call, such as `pulls.create`, and its answer. */
export type Step = Steps<Forge>

/** What the forge says of itself. */
export interface Options {
  /** Default: GitHub. */
  readonly platform?: Platform | undefined
  /** Default: `owner/project`. */
  readonly repository?: RepositoryName | undefined
}

/** A forge, and the record of its script's run. */
export interface ScriptedForge extends Forge, Recorded {}

/** The tag of the record. */
export const ScriptedForge: Context.Tag<ScriptedForge, ScriptedForge> = Context.GenericTag("vcs-toolkit/ScriptedForge")

/** Plays its script as `ScriptedRepo.make` does. */
export const make = (
  script: ReadonlyArray<Step>,
  { platform = "github", repository = { owner: "owner", name: "project" } }: Options = {},
): Effect.Effect<ScriptedForge, never, Scope.Scope> => makeDouble("Forge", script, { Forge: { platform, repository } })

/** A scripted forge and its record, in place of a layer such as `Forge.layerGitHub`. */
export const layer = (script: ReadonlyArray<Step>, options?: Options): Layer.Layer<Forge | ScriptedForge> =>
  Layer.scopedContext(
    Effect.map(make(script, options), (forge) => Context.add(Context.make(Forge, forge), ScriptedForge, forge)),
  )

/** The calls made so far, in order. */
export const calls: Effect.Effect<ReadonlyArray<Call>, never, ScriptedForge> = Effect.flatMap(
  ScriptedForge,
  (record) => record.calls,
)
