// Brings a merge request's branch up to date, which GitLab does only by a rebase, in the background.
import * as Effect from "effect/Effect"
import { type Answer, refuse } from "../answer.js"
import type { PullRequest } from "../model.js"
import { poll } from "../poll.js"
import { alreadyCurrent, requireOpen, stillUpdating } from "../review/pulls.js"
import { quotable } from "../transport/status.js"
import { toPull } from "./pull.js"
import type { Project } from "./server.js"
import { completed } from "./view.js"
import * as Wire from "./wire.js"

export const updateBranch = (project: Project, number: number, rebase: boolean): Answer<PullRequest> =>
  Effect.gen(function* () {
    const { api } = project
    if (!rebase) return yield* api.unsupported("pulls.updateBranch:merge", "ask for a rebase")
    const path = project.path("merge_requests", number)
    const before = yield* api.get(Wire.MergeRequest, path, { include_diverged_commits_count: true })
    yield* requireOpen(toPull(before), "be updated")
    if (before.diverged_commits_count === 0) return yield* Effect.flatMap(completed(project, before), alreadyCurrent)
    yield* api.send({ method: "PUT", path: [...path, "rebase"] })
    // The merge request learns of its new head only after the rebase has ended.
    const unfinished = ({ rebase_in_progress, sha, merge_error }: Wire.MergeRequest) =>
      rebase_in_progress === true || (sha === before.sha && merge_error === null)
    const after = yield* poll(api.get(Wire.MergeRequest, path, { include_rebase_in_progress: true }), {
      while: unfinished,
      seconds: 30,
    })
    if (unfinished(after)) yield* stillUpdating
    else if (after.sha === before.sha) {
      const next = "check it out, merge or rebase there, and push"
      return yield* refuse(
        "Conflict",
        `GitLab did not rebase #${number} (${quotable(after.merge_error ?? "")}); ${next}.`,
      )
    }
    return yield* completed(project, after)
  })
