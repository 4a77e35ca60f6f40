// What GitLab's JSON of a merge request leaves out.
import * as Effect from "effect/Effect"
import type { Answer } from "../answer.js"
import type { PullRequest } from "../model.js"
import { withTargetChecked } from "../review/branches.js"
import { branches, forkName } from "./branches.js"
import { isFromFork, readMergeRequest, toPull } from "./pull.js"
import { awaitedReviewers } from "./reviews.js"
import { orNullIfWithheld, type Project } from "./server.js"
import type * as Wire from "./wire.js"

/** A merge request with its fork's name and its awaited reviewers. */
export const completed = (project: Project, request: Wire.MergeRequest): Answer<PullRequest> =>
  Effect.zipWith(
    forkName(project, isFromFork(request) ? request.source_project_id : null),
    awaitedReviewers(project, request),
    (fork, requestedReviewers) => ({ ...toPull(request), fork, requestedReviewers }),
    { concurrent: true },
  )

export const view = (project: Project, number: number): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* completed(project, yield* readMergeRequest(project, number))
    // An account that may not read branches cannot merge either.
    return (yield* orNullIfWithheld(withTargetChecked(branches(project), pull, null))) ?? pull
  })
