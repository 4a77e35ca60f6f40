// What GitHub Actions offers beyond the portable CI operations.
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import type { CiRun } from "../model.js"
import type { RepoApi } from "../transport/api.js"
import { viewRun } from "./ci.js"
import { viewRepository } from "./repositories.js"
import { listWithTotal, numericId } from "./server.js"

/** A workflow. `state` is GitHub's own word, such as `active` or `disabled_manually`. */
export interface Workflow {
  readonly id: string
  readonly name: string
  readonly path: string
  readonly state: string
  readonly url: string
}

/** How to start a workflow. */
export interface DispatchOptions {
  /** A branch or tag. Default: the default branch. */
  readonly ref?: string | undefined
  readonly inputs?: Readonly<Record<string, string>> | undefined
}

/** The workflows of a repository, each named by its id, its file name or its path. */
export interface Workflows {
  readonly list: Listing<Workflow>
  readonly view: (workflow: string) => ForgeEffect<Workflow>
  /** Returns the id of the new run, which is null on GitHub Enterprise Server. */
  readonly dispatch: (workflow: string, options?: DispatchOptions) => ForgeEffect<{ readonly runId: string | null }>
}

/** The workflow runs of a repository. */
export interface Runs {
  readonly view: (runId: string) => ForgeEffect<CiRun>
  /** Reports progress until the run has finished, and returns it whatever its result. Default interval: 5 s. */
  readonly watch: (
    runId: string,
    options?: { readonly interval?: Duration.DurationInput | undefined },
  ) => ForgeEffect<CiRun>
  /** Asks the run to stop, which takes a while. */
  readonly cancel: (runId: string) => ForgeEffect<void>
}

const Wire = Schema.Struct({
  id: Schema.Int,
  name: Schema.String,
  path: Schema.String,
  state: Schema.String,
  html_url: Schema.String,
})
const Page = Schema.Struct({ total_count: Schema.Int, workflows: Schema.Array(Wire) })
const Dispatched = Schema.Struct({ workflow_run_id: Schema.Int })

const toWorkflow = ({ id, html_url, ...rest }: typeof Wire.Type): Workflow => ({
  id: String(id),
  ...rest,
  url: html_url,
})

export const workflows = (repo: RepoApi, version: ForgeEffect<string | null>): Workflows => {
  const { api, path } = repo
  const route = (workflow: string) =>
    path("actions", "workflows", workflow.trim().replace(/^\.github\/workflows\//, ""))
  return {
    list: listWithTotal(api, Page, { path: path("actions", "workflows") }, (page) =>
      Effect.succeed(page.workflows.map(toWorkflow)),
    ),
    view: (workflow) => Effect.map(api.get(Wire, route(workflow)), toWorkflow),
    dispatch: (workflow, { ref, inputs } = {}) =>
      Effect.gen(function* () {
        const body = {
          ref: ref ?? (yield* viewRepository(repo)).defaultBranch,
          inputs,
          // Older Enterprise Servers do not know this field.
          ...((yield* version) === null && { return_run_details: true }),
        }
        const response = yield* api.send({ method: "POST", path: [...route(workflow), "dispatches"], body })
        return {
          runId: response.status === 204 ? null : String((yield* api.decode(Dispatched, response)).workflow_run_id),
        }
      }),
  }
}

export const runs = (repo: RepoApi): Runs => ({
  view: (runId) => viewRun(repo, runId),
  watch: (runId, { interval = "5 seconds" } = {}) =>
    Effect.gen(function* () {
      for (;;) {
        const run = yield* viewRun(repo, runId)
        if (run.state !== "pending") return run
        yield* Feedback.progress({ message: `Waiting for run ${run.id}` })
        yield* Effect.sleep(interval)
      }
    }),
  cancel: (runId) =>
    numericId("run", runId).pipe(
      Effect.flatMap((id) => repo.api.send({ method: "POST", path: repo.path("actions", "runs", id, "cancel") })),
      Effect.asVoid,
    ),
})
