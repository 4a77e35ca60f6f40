// Merge queues and auto-merge, which only GraphQL has.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, failedAs } from "../answer.js"
import type { MergeOptions, QueueEntry } from "../model.js"
import { maybe } from "../transport/wire.js"
import type { Pull } from "./pull.js"
import type { Target } from "./server.js"

const Queue = Schema.Struct({
  repository: Schema.Struct({
    pullRequest: Schema.Struct({
      isMergeQueueEnabled: Schema.Boolean,
      mergeQueueEntry: maybe(Schema.Struct({ state: Schema.String, position: Schema.Int })),
    }),
  }),
})

/** Whether the target branch has a merge queue, and the pull request's place in it. */
export const readQueue = (
  { api, repository: { owner, name } }: Target,
  number: number,
): Answer<{ readonly enabled: boolean; readonly entry: QueueEntry | null }> =>
  api
    .graphql(Queue, {
      graphql: `query($owner: String!, $name: String!, $number: Int!) {
        repository(owner: $owner, name: $name) { pullRequest(number: $number) {
          isMergeQueueEnabled mergeQueueEntry { state position }
        } }
      }`,
      variables: { owner, name, number },
    })
    .pipe(
      Effect.map(({ repository: { pullRequest } }) => {
        const { isMergeQueueEnabled: enabled, mergeQueueEntry: entry } = pullRequest
        return { enabled, entry: entry && { state: entry.state.toLowerCase(), position: entry.position } }
      }),
      // A server from before merge queues lacks these fields, and a proxy of the REST API lacks the route.
      Effect.catchIf(
        (error) => error._tag === "ForgeError" && (error.status === 404 || /doesn't exist on type/.test(error.message)),
        () => Effect.succeed({ enabled: false, entry: null }),
      ),
    )

export const enableAutoMerge = ({ api }: Target, pull: Pull, options: MergeOptions): Answer<unknown> =>
  api.graphql(Schema.Unknown, {
    graphql: `mutation($input: EnablePullRequestAutoMergeInput!) {
      enablePullRequestAutoMerge(input: $input) { clientMutationId }
    }`,
    variables: {
      input: {
        pullRequestId: pull.node_id,
        mergeMethod: options.strategy.toUpperCase(),
        expectedHeadOid: pull.head.sha,
        commitHeadline: options.title?.trim(),
        commitBody: options.message,
      },
    },
  })

/** Joining works even where auto-merge is turned off. One that is not ready yet is refused, and joins by auto-merge. */
export const enqueue = (target: Target, pull: Pull, options: MergeOptions): Answer<unknown> =>
  target.api
    .graphql(Schema.Unknown, {
      graphql: "mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { clientMutationId } }",
      variables: { input: { pullRequestId: pull.node_id, expectedHeadOid: pull.head.sha } },
    })
    .pipe(Effect.catchIf(failedAs("Invalid"), () => enableAutoMerge(target, pull, options)))
