// Merge, close, reopen and update the branch. The checks are here, and each platform adds its requests.
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import type { Merged, MergeOptions, PullRequest, Pulls } from "../model.js"
import {
  blockIfTargetMerged,
  deleteSourceBranch,
  type PullReader,
  requireNoDependents,
  requireReopenable,
  requireUnmergedTarget,
} from "./branches.js"
import { requireState } from "./edit.js"
import { type MergeGate, requireGreen } from "./gate.js"
import { requireHead, requireOpen } from "./pulls.js"

/** What a merge request to the forge did. `head` is given where the platform reads it back. */
export type MergeOutcome = Pick<Merged, "outcome" | "mergeCommit"> & Partial<Pick<Merged, "head">>

export const scheduled: MergeOutcome = { outcome: "scheduled", mergeCommit: null }

/** The merge queue or train of a target branch. */
export interface MergeQueue {
  readonly name: string
  readonly alreadyJoined: boolean
  readonly join: (waits: boolean) => ForgeEffect<MergeOutcome>
}

/** A platform's requests for one merge. */
export interface PreparedMerge<Json> {
  readonly json: Json
  readonly defaultBranch: string | null
  readonly queue: ForgeEffect<MergeQueue | null>
  readonly gate: ForgeEffect<MergeGate>
  /** Merges the head of `json` and no other: at once or, with `waits`, as an auto-merge. */
  readonly send: (waits: boolean) => ForgeEffect<MergeOutcome>
}

/** A platform's requests for one update of a source branch. */
export interface PreparedUpdate<Json> {
  readonly json: Json
  readonly isBehind: ForgeEffect<boolean>
  readonly send: ForgeEffect<Json>
}

/** What a platform supplies. Each `prepare` reads the pull request, and refuses what only this platform cannot do. */
export interface MergeAdapter<Json> {
  readonly prepareMerge: (number: number, options: MergeOptions) => ForgeEffect<PreparedMerge<Json>>
  readonly prepareUpdate: (number: number, rebase: boolean) => ForgeEffect<PreparedUpdate<Json>>
  /** Refuses beforehand to delete a source branch that must stay. */
  readonly requireDeletable: (json: Json) => ForgeEffect<void>
  readonly setState: (json: Json, state: "open" | "closed") => ForgeEffect<Json>
}

/** Refuses options of which a forge would ignore one. */
const validateMergeOptions = ({ strategy, auto, bypass, title, message }: MergeOptions): ForgeEffect<void> => {
  if (auto && bypass) return refuse("Invalid", "An auto-merge waits for the rules that a bypass skips; choose one.")
  if (strategy === "rebase" && (title ?? message) !== undefined) {
    return refuse("Invalid", "A rebase makes no commit of its own; leave the title and the message out.")
  }
  return title !== undefined && (title.trim() === "" || title.trim().includes("\n"))
    ? refuse("Invalid", "A commit's title is one line of text; put the rest in the message.")
    : Effect.void
}

const joinQueue = (queue: MergeQueue, { title, message }: MergeOptions, waits: boolean): ForgeEffect<MergeOutcome> =>
  (title ?? message) === undefined
    ? queue.join(waits)
    : refuse("Invalid", "A merge queue or train writes its own commit message; leave the title and the message out.")

export const pullMerges = <Json>(
  { branches, read, toPullRequest, withDetails }: PullReader<Json>,
  adapter: MergeAdapter<Json>,
): Pick<Pulls, "merge" | "close" | "reopen" | "updateBranch"> => {
  // A merge that waits is finished by the forge, which then deletes the branch too.
  const mergeNow = (pull: PullRequest, { send }: PreparedMerge<Json>, { deleteBranch }: MergeOptions) =>
    Effect.tap(send(false), ({ outcome, head }) => {
      if (!deleteBranch) return Effect.void
      return outcome === "merged"
        ? deleteSourceBranch(branches, { ...pull, state: "merged", head: head ?? pull.head })
        : Feedback.notice(`The branch ${pull.sourceBranch} was not deleted, since the merge is still to come.`)
    })

  const mergeIfAllowed = (pull: PullRequest, prepared: PreparedMerge<Json>, options: MergeOptions) =>
    Effect.gen(function* () {
      yield* requireUnmergedTarget(yield* blockIfTargetMerged(branches, pull, prepared.defaultBranch))
      const queue = yield* prepared.queue
      if (queue !== null && !options.auto) {
        const message = `${pull.targetBranch} takes changes only through its ${queue.name}; ask for an auto-merge to join it.`
        return yield* refuse("Conflict", message)
      }
      if (queue?.alreadyJoined)
        return yield* Effect.as(Feedback.notice(`It was already in the ${queue.name}.`), scheduled)
      const gate = yield* prepared.gate
      const pending = yield* requireGreen(pull.number, gate, { ...options, isQueued: queue !== null })
      // One with nothing to wait for is merged at once: only then does Gitea enforce the head.
      const waits = options.auto === true && (pending || gate.isBlocked)
      if (queue !== null) return yield* joinQueue(queue, options, waits)
      return yield* waits ? prepared.send(true) : mergeNow(pull, prepared, options)
    })

  const setState = (json: Json, state: "open" | "closed") =>
    Effect.flatMap(adapter.setState(json, state), (after) =>
      Effect.zipRight(requireState(toPullRequest(after), state), withDetails(after)),
    )

  return {
    merge: (number, options) =>
      Effect.gen(function* () {
        const { auto, bypass, deleteBranch, expectedHead } = options
        yield* validateMergeOptions(options)
        const prepared = yield* adapter.prepareMerge(number, options)
        const pull = toPullRequest(prepared.json)
        yield* requireOpen(pull, "merge")
        if (pull.draft) return yield* refuse("Conflict", `#${number} is a draft; mark it as ready first.`)
        if (expectedHead !== undefined) yield* requireHead(pull.head, expectedHead)
        if (deleteBranch) yield* adapter.requireDeletable(prepared.json)
        if (deleteBranch && auto) yield* requireNoDependents(branches, pull)
        const { outcome, mergeCommit, head } = yield* (bypass ? mergeNow : mergeIfAllowed)(pull, prepared, options)
        return { number, outcome, mergeCommit, head: head ?? pull.head, url: pull.url }
      }),

    close: (number, { deleteBranch } = {}) =>
      Effect.gen(function* () {
        const json = yield* read(number)
        if (toPullRequest(json).state === "merged") {
          return yield* refuse("Conflict", `#${number} is already merged; revert it instead of closing it.`)
        }
        if (deleteBranch) yield* adapter.requireDeletable(json)
        const closed = yield* setState(json, "closed")
        if (deleteBranch) yield* deleteSourceBranch(branches, closed)
        return closed
      }),

    reopen: (number) =>
      Effect.gen(function* () {
        const json = yield* read(number)
        const pull = toPullRequest(json)
        if (pull.state === "open") return yield* withDetails(json)
        // The check needs the fork's name, which GitLab's JSON lacks.
        yield* requireReopenable(branches, pull.fromFork && pull.fork === null ? yield* withDetails(json) : pull)
        return yield* setState(json, "open")
      }),

    updateBranch: (number, { rebase = false } = {}) =>
      Effect.gen(function* () {
        const { json, isBehind, send } = yield* adapter.prepareUpdate(number, rebase)
        const pull = toPullRequest(json)
        yield* requireOpen(pull, "be updated")
        if (yield* isBehind) return yield* withDetails(yield* send)
        yield* Feedback.notice(`#${number} already holds all of ${pull.targetBranch}; nothing was changed.`)
        return yield* withDetails(json)
      }),
  }
}
