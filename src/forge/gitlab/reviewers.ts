// GitLab has one list for those whose review is awaited and those who have reviewed. To leave it is to lose one's
// verdict, and to be put on it again is not to be asked again.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, refuse } from "../answer.js"
import { namesOf, type Reviewers, without } from "../review/reviewers.js"
import { quotable } from "../transport/status.js"
import { findAccount } from "./accounts.js"
import { awaitedReviewers } from "./reviews.js"
import type { Project } from "./server.js"
import * as Wire from "./wire.js"

/** Those who have reviewed. */
const done = (project: Project, request: Wire.MergeRequest): Answer<ReadonlyArray<string>> =>
  Effect.map(awaitedReviewers(project, request), (awaited) => without(Wire.usernames(request.reviewers), awaited))

/** The whole list after an edit. An id of 0 clears it. */
export const reviewerIds = (
  project: Project,
  request: Wire.MergeRequest,
  wanted: Reviewers,
): Answer<ReadonlyArray<number>> =>
  Effect.gen(function* () {
    const staying = wanted.replaces
      ? without(yield* done(project, request), namesOf(wanted))
      : Wire.usernames(request.reviewers)
    const kept = yield* Effect.forEach(
      (request.reviewers ?? []).filter(({ username }) => staying.includes(username)),
      ({ id, username }) =>
        id === null ? Effect.map(findAccount(project)(username), (found) => found.id) : Effect.succeed(id),
    )
    const asked = wanted.users.map(({ id }) => id)
    // An edition that allows one reviewer takes the first.
    const ids = new Set(wanted.replaces ? [...asked, ...kept] : [...kept, ...asked])
    return ids.size === 0 ? [0] : [...ids]
  })

const Asked = Schema.Struct({ mergeRequestReviewerRereview: Schema.Struct({ errors: Schema.Array(Wire.Text) }) })

/** Asks those of the wanted who have already reviewed, which only GraphQL can. */
export const askAgain = (project: Project, request: Wire.MergeRequest, wanted: Reviewers): Answer<void> =>
  Effect.gen(function* () {
    if (wanted.users.length === 0) return
    const reviewed = yield* done(project, request)
    const { owner, name } = project.repository
    for (const { id, username } of wanted.users.filter(({ username }) => reviewed.includes(username))) {
      const { mergeRequestReviewerRereview: asked } = yield* project.api.graphql(Asked, {
        graphql:
          "mutation($input: MergeRequestReviewerRereviewInput!) { mergeRequestReviewerRereview(input: $input) { errors } }",
        variables: {
          input: { projectPath: `${owner}/${name}`, iid: String(request.iid), userId: `gid://gitlab/User/${id}` },
        },
      })
      if (asked.errors.length > 0) {
        return yield* refuse(
          "Forbidden",
          `GitLab did not ask ${username} again (${quotable(asked.errors.join("; "))}); check the account's role.`,
        )
      }
    }
  })
