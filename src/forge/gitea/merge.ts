// Merge, close, reopen and update the branch. Gitea holds every account to its rules unless the merge is forced.

import * as Effect from "effect/Effect"
import { type Answer, onStatus, pollSchedule, refuse, said } from "../answer.js"
import type { MergeOptions } from "../model.js"
import { type MergeAdapter, type MergeOutcome, type PreparedMerge, scheduled } from "../review/merge.js"
import { cannotUpdate, requireDeletable } from "../review/pulls.js"
import type { Evidence } from "../review/verdict.js"
import { isBehind, readBranch, requiredChecks } from "./branches.js"
import { postedChecks } from "./checks.js"
import { headRef, Pull, readPull, toPullRequest } from "./pull.js"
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

const send = (target: Target, pull: Pull, options: MergeOptions, waits: boolean): Answer<MergeOutcome> =>
  Effect.gen(function* () {
    const { api, path } = target
    const { number } = pull
    const { strategy, bypass, deleteBranch } = options
    const body = {
      Do: strategy,
      MergeTitleField: options.title?.trim(),
      MergeMessageField: options.message,
      force_merge: bypass,
      merge_when_checks_succeed: waits || undefined,
      // Left out, the repository's default would decide, also for a branch in a fork.
      delete_branch_after_merge: (waits && deleteBranch) ?? false,
      head_commit_id: pull.head.sha || undefined,
    }

    const { status } = yield* api.send({ method: "POST", path: path("pulls", number, "merge"), body }).pipe(
      // This refusal says that nothing was done, so asking again cannot merge twice.
      Effect.retry({ schedule: pollSchedule(8), while: stillChecking }),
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
    if (status === 201) return scheduled
    const { mergeCommit, head } = yield* completed(target, yield* readPull(target, number))
    return { outcome: "merged", mergeCommit, head }
  })

const prepareMerge = (target: Target, number: number, options: MergeOptions): Answer<PreparedMerge<Pull>> =>
  Effect.gen(function* () {
    const { auto, deleteBranch, expectedHead } = options
    if (auto && expectedHead !== undefined) {
      yield* target.need("pulls.merge:auto+expectedHead", "merge with the expected head once the checks have passed")
    }
    if (auto && deleteBranch) yield* target.need("pulls.merge:auto+deleteBranch", "delete the branch after the merge")
    const pull = yield* readPull(target, number)
    return {
      json: pull,
      defaultBranch: pull.base.repo?.default_branch ?? null,
      queue: Effect.succeed(null),
      // Reading the protection takes several requests, and only an auto-merge depends on it.
      evidence: auto
        ? Effect.map(byTheRules(target, pull), ({ mergeability }) =>
            evidence(target, pull, mergeability !== "mergeable"),
          )
        : Effect.succeed(evidence(target, pull, false)),
      send: (waits) => send(target, pull, options, waits),
    }
  })

export const mergeAdapter = (target: Target): MergeAdapter<Pull> => {
  const { api, path } = target
  return {
    prepareMerge: (number, options) => prepareMerge(target, number, options),
    prepareUpdate: (number, rebase) =>
      Effect.map(readPull(target, number), (pull) => ({
        json: pull,
        // Gitea answers 500 when there is nothing to do.
        isBehind: isBehind(target, pull),
        send: api
          .send({
            method: "POST",
            path: path("pulls", number, "update"),
            query: { style: rebase ? "rebase" : "merge" },
          })
          .pipe(
            onStatus([409], () => cannotUpdate(toPullRequest(pull))),
            Effect.zipRight(readPull(target, number)),
          ),
      })),
    requireDeletable: (pull) => requireDeletable(toPullRequest(pull), pull.head.repo?.default_branch ?? null),
    // Only `head.ref` shows that a fork's branch was deleted.
    setState: ({ number, head }, state) =>
      state === "open" && head.ref === headRef(number)
        ? refuse("Conflict", `The branch ${head.label} of #${number} is gone; push it again first.`)
        : api.json(Pull, { method: "PATCH", path: path("pulls", number), body: { state } }),
  }
}
