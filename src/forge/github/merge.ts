// Merge, close, reopen and update the branch.

import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { MaybeText } from "../common/wire.js"
import { type ForgeEffect, hasReason, messageMatches, poll, refuse } from "../ForgeEffect.js"
import type { MergeOptions, PullRequest, QueueEntry } from "../model.js"
import {
  type MergeAdapter,
  type MergeOutcome,
  type PreparedMerge,
  type PreparedUpdate,
  scheduled,
} from "../review/merge.js"
import { noticeStillUpdating, requireDeletable, updateConflict } from "../review/pulls.js"
import { maybe, type RepoApi } from "../transport/api.js"
import { sanitize } from "../transport/status.js"
import { checks, requiredChecks } from "./checks.js"
import { type Pull, patchPull, readPull, readWithMergeability, toPullRequest } from "./pull.js"
import { reviews } from "./reviews.js"
import { requireUnmoved } from "./server.js"

const Queue = Schema.Struct({
  repository: Schema.Struct({
    pullRequest: Schema.Struct({
      isMergeQueueEnabled: Schema.Boolean,
      mergeQueueEntry: maybe(Schema.Struct({ state: Schema.String, position: Schema.Int })),
    }),
  }),
})

/** Whether the target branch has a merge queue, and the pull request's place in it. Only GraphQL has these. */
export const readQueue = (
  { api, repository: { owner, name } }: RepoApi,
  number: number,
): ForgeEffect<{ readonly enabled: boolean; readonly entry: QueueEntry | null }> =>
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

const enableAutoMerge = ({ api }: RepoApi, pull: Pull, options: MergeOptions): ForgeEffect<unknown> =>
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
const enqueue = (repo: RepoApi, pull: Pull, options: MergeOptions): ForgeEffect<unknown> =>
  repo.api
    .graphql(Schema.Unknown, {
      graphql: "mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { clientMutationId } }",
      variables: { input: { pullRequestId: pull.node_id, expectedHeadOid: pull.head.sha } },
    })
    .pipe(Effect.catchIf(hasReason("Invalid"), () => enableAutoMerge(repo, pull, options)))

const DirectMerge = Schema.Struct({ merged: Schema.Literal(true), sha: Schema.String })
const AsyncMerge = Schema.Struct({
  status: Schema.String,
  details: Schema.Struct({
    message: Schema.String,
    uuid: MaybeText,
    sha: MaybeText,
    merge_method: MaybeText,
    expected_head_sha: MaybeText,
  }),
})

const obstacles: Readonly<Record<Exclude<PullRequest["mergeability"], "mergeable">, string>> = {
  blocked: "is blocked by a rule of its target; see its overview",
  behind: "must be up to date with its target; update its branch first",
  conflicting: "conflicts with its target; check it out, merge or rebase there, and push",
  unknown: "is still being checked by GitHub; try again in a moment",
}

// GitHub lets an exempt account merge past its rules without being asked to, so they are checked here.
const requireUnblocked = ({ number, mergeability }: PullRequest, canWait: boolean): ForgeEffect<void> => {
  if (mergeability === "mergeable") return Effect.void
  const instead = canWait && mergeability === "blocked" ? ", or ask for an auto-merge" : ""
  return refuse("Conflict", `#${number} ${obstacles[mergeability]}${instead}.`)
}

// Always with the head, since the rules were checked for that commit alone.
const mergeBody = ({ head }: Pull, { strategy, title, message }: MergeOptions) => ({
  merge_method: strategy,
  sha: head.sha,
  commit_title: title?.trim(),
  commit_message: message,
})

/** Only the background route takes a stacked pull request. */
const mergeStacked = (
  { api, path }: RepoApi,
  pull: Pull,
  body: { readonly merge_method?: string; readonly [field: string]: unknown },
): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    const route = path("pulls", pull.number, "merge-async")
    const request = { method: "PUT", path: route, body } as const
    const response = yield* api.transport.send(request)
    // A 400 gives the cause in this same form, and a 409 the merge that is already under way.
    const first = yield* Effect.tapError(api.decode(AsyncMerge, response), () => api.requireSuccess(request, response))
    const { merge_method: method, expected_head_sha: head } = first.details
    const isAnother =
      (head ?? pull.head.sha) !== pull.head.sha || (method ?? body.merge_method) !== (body.merge_method ?? method)
    if (response.status === 409 && isAnother) {
      const message = `GitHub is already merging #${pull.number}, with another strategy or head; view the pull request later.`
      return yield* refuse("Conflict", message)
    }
    const { status, details } =
      first.status === "pending" && first.details.uuid !== null
        ? yield* poll(api.get(AsyncMerge, [...route, first.details.uuid]), {
            while: ({ status }) => status === "pending",
            seconds: 60,
          })
        : first
    if (status === "merged") return { outcome: "merged", mergeCommit: details.sha }
    if (status === "failed") {
      return yield* refuse("Conflict", `GitHub did not merge (${sanitize(details.message)}); look at the pull request.`)
    }
    if (status !== "enqueued") yield* Feedback.notice("GitHub has not finished the merge; view the pull request later.")
    return scheduled
  })

const mergeNow = (repo: RepoApi, pull: Pull, options: MergeOptions): ForgeEffect<MergeOutcome> => {
  const body = mergeBody(pull, options)
  if (pull.stack !== null) {
    return mergeStacked(repo, pull, { ...body, merge_action: "direct_merge", bypass_rules: options.bypass })
  }
  return Effect.map(
    repo.api.json(DirectMerge, { method: "PUT", path: repo.path("pulls", pull.number, "merge"), body }),
    ({ sha }) => ({ outcome: "merged", mergeCommit: sha }),
  )
}

const joinQueue = (repo: RepoApi, pull: Pull, options: MergeOptions): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    const outcome =
      pull.stack === null
        ? yield* Effect.as(enqueue(repo, pull, options), scheduled)
        : yield* mergeStacked(repo, pull, { merge_action: "merge_queue", sha: pull.head.sha })
    yield* Feedback.notice(
      `${pull.base.ref} has a merge queue, whose own strategy applies in place of ${options.strategy}.`,
    )
    return outcome
  })

const send = (repo: RepoApi, pull: Pull, options: MergeOptions, waits: boolean): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    if (!waits) {
      if (!options.bypass) yield* requireUnblocked(toPullRequest(pull), pull.stack === null)
      return yield* mergeNow(repo, pull, options)
    }
    if (pull.stack !== null) {
      const next = "merge it once its overview shows no blocker"
      return yield* refuse("Unsupported", `#${pull.number} is in a stack, where GitHub has no auto-merge; ${next}.`)
    }
    return yield* Effect.as(enableAutoMerge(repo, pull, options), scheduled)
  })

const prepareMerge = (repo: RepoApi, number: number, options: MergeOptions): ForgeEffect<PreparedMerge<Pull>> =>
  Effect.gen(function* () {
    if (options.auto && options.deleteBranch) {
      const instead = "leave the deletion out, or have the repository delete head branches automatically"
      return yield* repo.api.unsupported("pulls.merge:auto+deleteBranch", instead)
    }
    const pull = yield* readWithMergeability(repo, number)
    if (pull.state === "open" && pull.stack !== null && pull.stack.base.ref !== pull.base.ref) {
      return yield* refuse("Conflict", `Merging #${number} would merge those below it in its stack; merge them first.`)
    }
    if (options.auto) yield* requireUnmoved(repo, pull.base.repo?.full_name)
    const isBlocked = toPullRequest(pull).mergeability !== "mergeable"
    const join = () => joinQueue(repo, pull, options)
    return {
      json: pull,
      defaultBranch: pull.base.repo?.default_branch ?? null,
      queue: Effect.map(readQueue(repo, number), ({ enabled, entry }) =>
        enabled ? { name: "merge queue", alreadyJoined: entry !== null, join } : null,
      ),
      gate: Effect.succeed({
        checks: checks(repo, pull),
        reviews: reviews(repo, number),
        isBlocked,
        // One in a stack takes no auto-merge, and a push takes it out of the queue.
        survivesPush: pull.stack === null,
        autoMergeWaits: () =>
          Effect.map(requiredChecks(repo, pull), (required) => ({
            forCheck: ({ name }) => required.includes(name),
            forStart: false,
            forOtherRule: isBlocked,
          })),
      }),
      send: (waits) => send(repo, pull, options, waits),
    }
  })

const Comparison = Schema.Struct({ behind_by: Schema.Int })

const updateByMerge = ({ api, path }: RepoApi, { number, head }: Pull): ForgeEffect<unknown> =>
  api.send({ method: "PUT", path: path("pulls", number, "update-branch"), body: { expected_head_sha: head.sha } })

const updateByRebase = (repo: RepoApi, { node_id, head, base }: Pull): ForgeEffect<unknown> =>
  Effect.zipRight(
    requireUnmoved(repo, base.repo?.full_name),
    repo.api.graphql(Schema.Unknown, {
      graphql: `mutation($input: UpdatePullRequestBranchInput!) {
        updatePullRequestBranch(input: $input) { clientMutationId }
      }`,
      variables: { input: { pullRequestId: node_id, expectedHeadOid: head.sha, updateMethod: "REBASE" } },
    }),
  )

// Other refusals quote the repository's name, which may hold the word.
const isConflict = Predicate.and(hasReason("Invalid", "Conflict"), messageMatches(/conflict/i))

/** REST merges, only GraphQL rebases, and both work in the background. */
const prepareUpdate = (repo: RepoApi, number: number, rebase: boolean): ForgeEffect<PreparedUpdate<Pull>> =>
  Effect.map(readPull(repo, number), (pull) => {
    const comparison = repo.path("compare", `${pull.base.ref}...${pull.head.sha}`)
    const unmoved = ({ head }: Pull) => head.sha === pull.head.sha
    return {
      json: pull,
      isBehind: Effect.map(repo.api.get(Comparison, comparison, { per_page: 1 }), ({ behind_by }) => behind_by > 0),
      send: (rebase ? updateByRebase : updateByMerge)(repo, pull).pipe(
        Effect.catchIf(isConflict, () => updateConflict(toPullRequest(pull))),
        Effect.zipRight(poll(readPull(repo, number), { while: unmoved, seconds: 15 })),
        Effect.tap((after) => (unmoved(after) ? noticeStillUpdating : Effect.void)),
      ),
    }
  })

export const mergeAdapter = (repo: RepoApi): MergeAdapter<Pull> => ({
  prepareMerge: (number, options) => prepareMerge(repo, number, options),
  prepareUpdate: (number, rebase) => prepareUpdate(repo, number, rebase),
  requireDeletable: (pull) => requireDeletable(toPullRequest(pull), pull.head.repo?.default_branch ?? null),
  setState: (pull, state) => (pull.state === state ? Effect.succeed(pull) : patchPull(repo, pull.number, { state })),
})
