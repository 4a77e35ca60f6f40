// Merge trains. The merge call would pass a train by, and on older servers so would its auto-merge.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, onStatus } from "../answer.js"
import type { QueueEntry } from "../model.js"
import type { Project } from "./server.js"
import type * as Wire from "./wire.js"

/** The setting for trains stays on, without effect, when merged-results pipelines are turned off. */
export const hasTrain = (settings: Wire.Project): boolean =>
  settings.merge_trains_enabled === true && settings.merge_pipelines_enabled !== false

/** One that has nothing to wait for is refused if it asks to wait. */
export const joinTrain = (
  { api, path }: Project,
  request: Wire.MergeRequest,
  { squash, waits }: { readonly squash: boolean; readonly waits: boolean },
): Answer<unknown> =>
  api.send({
    method: "POST",
    path: path("merge_trains", "merge_requests", request.iid),
    // Renamed in 17.11.
    body: { sha: request.sha ?? undefined, squash, ...(waits && { auto_merge: true, when_pipeline_succeeds: true }) },
  })

const Car = Schema.Struct({ status: Schema.String })

export const queueEntry = ({ api, path }: Project, number: number): Answer<QueueEntry | null> =>
  api.get(Car, path("merge_trains", "merge_requests", number)).pipe(
    Effect.map(({ status }) => (status.endsWith("merged") ? null : { state: status, position: null })),
    // 403 is the answer of an edition without trains.
    onStatus([403, 404], () => Effect.succeed(null)),
  )
