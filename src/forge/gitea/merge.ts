// Merge, close and reopen. Gitea holds every account to its rules unless the merge is forced.

import * as Effect from "effect/Effect"
import type { Answer } from "../answer.js"
import { refuse, said } from "../answer.js"
import type { Merged, MergeOptions, PullRequest } from "../model.js"
import { patiently } from "../poll.js"
import {
  deleteSource,
  requireLiveTarget,
  requireReopenable,
  requireUnneeded,
  withTargetChecked,
} from "../review/branches.js"
import { requireClosable, requireCoherent, requireHead, requireOpen } from "../review/pulls.js"
import { type Evidence, requireGreen } from "../review/verdict.js"
import { branches, readBranch, requiredChecks } from "./branches.js"
import { postedChecks } from "./checks.js"
import { headRef, Pull, readPull, requireOwnBranch, toPullRequest } from "./pull.js"
import { reviews } from "./reviews.js"
import type { Target } from "./server.js"
import { byTheRules, completed } from "./view.js"

const stillChecking = said(/try again later\)/i)

const evidence = (target: Target, pull: Pull, isBlocked: boolean): Evidence => ({
  checks: postedChecks(target, pull),
  reviews: reviews(target, pull.number),
  isBlocked,
  outlivesPush: true,
  awaited: ({ checks }) =>
    Effect.map(readBranch(target, pull.base.label ?? ""), (branch) => {
      // One that has not reported bears the name of its pattern.
      const required = requiredChecks(branch, checks).flatMap(([pattern, found]) => [
        pattern,
        ...found.map(({ name }) => name),
      ])
      return { check: ({ name }) => required.includes(name), start: false, otherwise: isBlocked }
    }),
})

/** Whether the merge has to wait. One that need not is made at once, since only then does Gitea keep to the head. */
const judge = (target: Target, pull: Pull, options: MergeOptions): Answer<boolean> =>
  Effect.gen(function* () {
    yield* requireLiveTarget(
      yield* withTargetChecked(branches(target), toPullRequest(pull), pull.base.repo?.default_branch ?? null),
    )
    const isBlocked = options.auto === true && (yield* byTheRules(target, pull)).mergeability !== "mergeable"
    const { pending } = yield* requireGreen(pull.number, evidence(target, pull, isBlocked), options)
    return pending || isBlocked
  })

export const merge = (target: Target, number: number, options: MergeOptions): Answer<Merged> =>
  Effect.gen(function* () {
    const { api, need, path } = target
    const { strategy, auto, bypass, deleteBranch, expectedHead } = options
    yield* requireCoherent(options)
    if (auto && expectedHead !== undefined) {
      yield* need("pulls.merge:auto+expectedHead", "merge with the expected head once the checks have passed")
    }
    if (auto && deleteBranch) yield* need("pulls.merge:auto+deleteBranch", "delete the branch after the merge")

    const pull = yield* readPull(target, number)
    const before = toPullRequest(pull)
    yield* requireOpen(before, "merge")
    if (before.draft) return yield* refuse("Conflict", `#${number} is a draft; mark it as ready first.`)
    if (deleteBranch) yield* requireOwnBranch(pull)
    if (auto && deleteBranch) yield* requireUnneeded(branches(target), before)
    if (expectedHead !== undefined) yield* requireHead(before.head, expectedHead)
    const waits = !bypass && (yield* judge(target, pull, options))
    const body = {
      Do: strategy,
      MergeTitleField: options.title?.trim(),
      MergeMessageField: options.message,
      force_merge: bypass,
      merge_when_checks_succeed: waits || undefined,
      // Left out, the repository's default would decide, also for a branch in a fork.
      delete_branch_after_merge: (waits && deleteBranch) ?? false,
      head_commit_id: before.head ?? undefined,
    }

    const { status } = yield* api.send({ method: "POST", path: path("pulls", number, "merge"), body }).pipe(
      // This refusal says that nothing was done, so asking again cannot merge twice.
      Effect.retry({ schedule: patiently(8), while: stillChecking }),
      Effect.catchIf(stillChecking, () =>
        refuse("Conflict", `#${number} conflicts with its target or adds nothing to it; update its branch.`),
      ),
      Effect.catchIf(said(/not allowed to merge PR/i), () =>
        refuse("Forbidden", `This account may not merge #${number}; ask someone who may write to its target.`),
      ),
      Effect.catchIf(said(/behind the base branch/i), () =>
        refuse("Conflict", `#${number} must be up to date with its target; update its branch first.`),
      ),
      Effect.catchIf(said(/allowed merge style/i), () =>
        refuse("Conflict", `This repository does not allow the ${strategy} strategy; choose another.`),
      ),
    )
    const { head, url } = before
    if (status === 201) return { number, outcome: "scheduled", mergeCommit: null, head, url }

    const after = yield* completed(target, yield* readPull(target, number))
    if (deleteBranch) yield* deleteSource(branches(target), after)
    return { number, outcome: "merged", mergeCommit: after.mergeCommit, head: after.head ?? head, url }
  })

const setState = (target: Target, number: number, state: "open" | "closed"): Answer<PullRequest> =>
  Effect.flatMap(
    target.api.json(Pull, { method: "PATCH", path: target.path("pulls", number), body: { state } }),
    (pull) => completed(target, pull),
  )

export const close = (target: Target, number: number, deleteBranch: boolean): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* readPull(target, number)
    yield* requireClosable(toPullRequest(pull))
    if (deleteBranch) yield* requireOwnBranch(pull)
    const closed = yield* setState(target, number, "closed")
    if (deleteBranch) yield* deleteSource(branches(target), closed)
    return closed
  })

export const reopen = (target: Target, number: number): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* readPull(target, number)
    if (pull.state === "open") return yield* completed(target, pull)
    yield* requireReopenable(branches(target), toPullRequest(pull))
    if (pull.head.ref === headRef(number)) {
      return yield* refuse("Conflict", `The branch ${pull.head.label} of #${number} is gone; push it again first.`)
    }
    return yield* setState(target, number, "open")
  })
