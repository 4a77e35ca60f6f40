// Merge, close and reopen. GitHub lets an exempt account merge past its rules unasked, so they are checked here.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type Answer, refuse } from "../answer.js"
import type { Merged, MergeOptions, PullRequest, Pulls } from "../model.js"
import { poll } from "../poll.js"
import { deleteSource, keptUntilMerged, requireLiveTarget, requireReopenable } from "../review/branches.js"
import {
  requireClosable,
  requireCoherent,
  requireDeletable,
  requireHead,
  requireNoMessage,
  requireOpen,
} from "../review/pulls.js"
import { type Evidence, requireGreen } from "../review/verdict.js"
import { quotable } from "../transport/status.js"
import { branches, toChecked } from "./branches.js"
import { checks, requiredOf } from "./checks.js"
import { type Pull, patchPull, readJudged, readPull, toPullRequest } from "./pull.js"
import { enableAutoMerge, enqueue, readQueue } from "./queue.js"
import { reviews } from "./reviews.js"
import { requireUnmoved, type Target } from "./server.js"
import { MaybeText } from "./wire.js"

type Outcome = Pick<Merged, "outcome" | "mergeCommit">

const scheduled: Outcome = { outcome: "scheduled", mergeCommit: null }

const Direct = Schema.Struct({ merged: Schema.Literal(true), sha: Schema.String })
const Background = Schema.Struct({
  status: Schema.String,
  details: Schema.Struct({
    message: Schema.String,
    uuid: MaybeText,
    sha: MaybeText,
    merge_method: MaybeText,
    expected_head_sha: MaybeText,
  }),
})

const requireOwnBranch = (pull: Pull): Answer<void> =>
  requireDeletable(toPullRequest(pull), pull.head.repo?.default_branch ?? null)

const obstacles: Readonly<Record<Exclude<PullRequest["mergeability"], "mergeable">, string>> = {
  blocked: "is blocked by a rule of its target; see its overview",
  behind: "must be up to date with its target; update its branch first",
  conflicting: "conflicts with its target; check it out, merge or rebase there, and push",
  unknown: "is still being checked by GitHub; try again in a moment",
}

const requireUnblocked = ({ number, mergeability }: PullRequest, canWait: boolean): Answer<void> => {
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
  { api, path }: Target,
  pull: Pull,
  body: { readonly merge_method?: string; readonly [field: string]: unknown },
): Answer<Outcome> =>
  Effect.gen(function* () {
    const route = path("pulls", pull.number, "merge-async")
    const request = { method: "PUT", path: route, body } as const
    const response = yield* api.transport.send(request)
    // A 400 gives the cause in this same form, and a 409 the merge that is already under way.
    const first = yield* Effect.tapError(api.decode(Background, response), () => api.requireSuccess(request, response))
    const { merge_method: method, expected_head_sha: head } = first.details
    const isAnother =
      (head ?? pull.head.sha) !== pull.head.sha || (method ?? body.merge_method) !== (body.merge_method ?? method)
    if (response.status === 409 && isAnother) {
      const message = `GitHub is already merging #${pull.number}, with another strategy or head; view the pull request later.`
      return yield* refuse("Conflict", message)
    }
    const { status, details } =
      first.status === "pending" && first.details.uuid !== null
        ? yield* poll(api.get(Background, [...route, first.details.uuid]), {
            while: ({ status }) => status === "pending",
            seconds: 60,
          })
        : first
    if (status === "merged") return { outcome: "merged", mergeCommit: details.sha }
    if (status === "failed") {
      return yield* refuse("Conflict", `GitHub did not merge (${quotable(details.message)}); look at the pull request.`)
    }
    if (status !== "enqueued") yield* Feedback.notice("GitHub has not finished the merge; view the pull request later.")
    return scheduled
  })

const mergeNow = (target: Target, pull: Pull, options: MergeOptions): Answer<Outcome> => {
  const body = mergeBody(pull, options)
  if (pull.stack !== null) {
    return mergeStacked(target, pull, { ...body, merge_action: "direct_merge", bypass_rules: options.bypass })
  }
  return Effect.map(
    target.api.json(Direct, { method: "PUT", path: target.path("pulls", pull.number, "merge"), body }),
    ({ sha }) => ({ outcome: "merged", mergeCommit: sha }),
  )
}

const joinQueue = (target: Target, pull: Pull, options: MergeOptions): Answer<Outcome> =>
  Effect.gen(function* () {
    yield* requireNoMessage(options)
    const outcome =
      pull.stack === null
        ? yield* Effect.as(enqueue(target, pull, options), scheduled)
        : yield* mergeStacked(target, pull, { merge_action: "merge_queue", sha: pull.head.sha })
    yield* Feedback.notice(
      `${pull.base.ref} has a merge queue, whose own strategy applies in place of ${options.strategy}.`,
    )
    return outcome
  })

const evidence = (target: Target, pull: Pull, isQueued: boolean): Evidence => ({
  checks: checks(target, pull),
  reviews: reviews(target, pull.number),
  isBlocked: toPullRequest(pull).mergeability !== "mergeable",
  // One in a stack takes no auto-merge, and a push takes it out of the queue.
  outlivesPush: pull.stack === null,
  awaited: () =>
    Effect.map(requiredOf(target, pull), (required) => ({
      check: ({ name }) => required.includes(name),
      start: false,
      otherwise: isQueued || toPullRequest(pull).mergeability !== "mergeable",
    })),
})

const mergeByTheRules = (target: Target, pull: Pull, options: MergeOptions): Answer<Outcome> =>
  Effect.gen(function* () {
    const judged = yield* toChecked(target, pull)
    yield* requireLiveTarget(judged)
    if (options.auto) yield* requireUnmoved(target, pull.base.repo?.full_name)
    const queue = yield* readQueue(target, pull.number)
    if (queue.enabled && !options.auto) {
      const message = `${pull.base.ref} takes changes only through its merge queue; ask for an auto-merge to join it.`
      return yield* refuse("Conflict", message)
    }
    if (queue.entry !== null) return yield* Effect.as(Feedback.notice("It was already in the merge queue."), scheduled)
    const { pending } = yield* requireGreen(pull.number, evidence(target, pull, queue.enabled), options)
    if (queue.enabled) return yield* joinQueue(target, pull, options)
    if (!options.auto || (judged.mergeability === "mergeable" && !pending)) {
      return yield* Effect.zipRight(requireUnblocked(judged, pull.stack === null), mergeNow(target, pull, options))
    }
    if (pull.stack !== null) {
      const next = "merge it once its overview shows no blocker"
      return yield* refuse("Unsupported", `#${pull.number} is in a stack, where GitHub has no auto-merge; ${next}.`)
    }
    return yield* Effect.as(enableAutoMerge(target, pull, options), scheduled)
  })

export const merging = (target: Target): Pick<Pulls, "merge" | "close" | "reopen"> => ({
  merge: (number, options) =>
    Effect.gen(function* () {
      const { auto, bypass, deleteBranch, expectedHead } = options
      yield* requireCoherent(options)
      if (auto && deleteBranch) {
        const instead = "leave the deletion out, or have the repository delete head branches automatically"
        return yield* target.api.unsupported("pulls.merge:auto+deleteBranch", instead)
      }
      const pull = yield* readJudged(target, number)
      const before = toPullRequest(pull)
      yield* requireOpen(before, "merge")
      if (before.draft) return yield* refuse("Conflict", `#${number} is a draft; mark it as ready first.`)
      if (expectedHead !== undefined) yield* requireHead(pull.head.sha, expectedHead)
      if (deleteBranch) yield* requireOwnBranch(pull)
      if (pull.stack !== null && pull.stack.base.ref !== pull.base.ref) {
        return yield* refuse(
          "Conflict",
          `Merging #${number} would merge those below it in its stack; merge them first.`,
        )
      }
      const result = yield* (bypass ? mergeNow : mergeByTheRules)(target, pull, options)
      if (deleteBranch) {
        yield* result.outcome === "merged"
          ? deleteSource(branches(target), { ...before, state: "merged" })
          : keptUntilMerged(before)
      }
      return { number, ...result, head: pull.head.sha, url: pull.html_url }
    }),
  close: (number, { deleteBranch } = {}) =>
    Effect.gen(function* () {
      const pull = yield* readPull(target, number)
      yield* requireClosable(toPullRequest(pull))
      if (deleteBranch) yield* requireOwnBranch(pull)
      const closed = toPullRequest(pull.state === "open" ? yield* patchPull(target, number, { state: "closed" }) : pull)
      if (deleteBranch) yield* deleteSource(branches(target), closed)
      return closed
    }),
  reopen: (number) =>
    Effect.gen(function* () {
      const pull = toPullRequest(yield* readPull(target, number))
      if (pull.state === "open") return pull
      yield* requireReopenable(branches(target), pull)
      return toPullRequest(yield* patchPull(target, number, { state: "open" }))
    }),
})
