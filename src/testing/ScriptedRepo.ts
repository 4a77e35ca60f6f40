/** A `Repo` that plays a script of calls. It starts no process and touches no disk. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Git } from "../git/service.js"
import type { Jj } from "../jj/Jj.js"
import type { Backend } from "../repo/common.js"
import { Repo } from "../repo/service.js"
import { makeDouble } from "./double.js"
import type { Call, Recorded, Steps } from "./steps.js"

/** One expected call, such as `commit` or `git.add`, and its answer. `exclusive` and `batch` need none. */
export type Step = Steps<Omit<Repo, "git" | "jj">> | Steps<Git, "git."> | Steps<Omit<Jj, "readOnly">, "jj.">

/** What the repository says of itself. */
export interface Options {
  /** Default: git. */
  readonly backend?: Backend | undefined
  /** Default: `/repo`. */
  readonly root?: string | undefined
}

/** A repository, and the record of its script's run. */
export interface ScriptedRepo extends Repo, Recorded {}

/** The tag of the record. */
export const ScriptedRepo: Context.Tag<ScriptedRepo, ScriptedRepo> = Context.GenericTag("vcs-toolkit/ScriptedRepo")

/**
 * Each call takes the first unused step that matches it. A call without a step is a defect, and so is a step that is
 * still unused when the scope closes. Only `branchState` and `position`, in a script without them, fail as
 * `Unsupported` instead.
 */
export const make = (
  script: ReadonlyArray<Step>,
  { backend = "git", root = "/repo" }: Options = {},
): Effect.Effect<ScriptedRepo, never, Scope.Scope> =>
  makeDouble("Repo", script, {
    Repo: { backend, root, [backend === "git" ? "jj" : "git"]: null },
    Git: { root },
    Jj: { root },
  })

/** A scripted repository and its record, in place of `Repo.layer`. */
export const layer = (script: ReadonlyArray<Step>, options?: Options): Layer.Layer<Repo | ScriptedRepo> =>
  Layer.scopedContext(
    Effect.map(make(script, options), (repo) => Context.add(Context.make(Repo, repo), ScriptedRepo, repo)),
  )

/** The calls made so far, in order. */
export const calls: Effect.Effect<ReadonlyArray<Call>, never, ScriptedRepo> = Effect.flatMap(
  ScriptedRepo,
  (record) => record.calls,
)
