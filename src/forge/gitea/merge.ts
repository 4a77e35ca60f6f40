// Merge, close, reopen and update the branch. Gitea holds every account to its rules unless the merge is forced.

import * as Effect from "effect/Effect"
import { type ForgeEffect, messageMatches, onStatus, pollSchedule, refuse } from "../ForgeEffect.js"
import type { MergeOptions } from "../model.js"
import type { MergeGate } from "../review/gate.js"
import { type MergeAdapter, type MergeOutcome, type PreparedMerge, scheduled } from "../review/merge.js"
import { requireDeletable, updateConflict } from "../review/pulls.js"
import { isBehind, readBranch, requiredChecks } from "./branches.js"
import { postedChecks } from "./checks.js"
import { headRef, Pull, readPull, toPullRequest } from "./pull.js"
import { reviews } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import { checkProtection, withDetails } from "./view.js"

const stillChecking = messageMatches(/try again later\)/i)

const mergeGate = (repo: GiteaRepo, pull: Pull, isBlocked: boolean): MergeGate => ({
  checks: postedChecks(repo, pull),
  reviews: reviews(repo, pull.number),
  isBlocked,
  survivesPush: true,
  autoMergeWaits: ({ checks }) =>
    Effect.map(readBranch(repo, pull.base.label ?? ""), (branch) => {
      // One that has not reported bears the name of its pattern.
      const required = requiredChecks(branch, checks).flatMap(([pattern, found]) => [
        pattern,
        ...found.map(({ name }) => name),
      ])
      return { forCheck: ({ name }) => required.includes(name), forStart: false, forOtherRule: isBlocked }
    }),
})

const send = (repo: GiteaRepo, pull: Pull, options: MergeOptions, waits: boolean): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    const { api, path } = repo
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
      Effect.catchIf(messageMatches(/not allowed to merge PR/i), () =>
        refuse("Forbidden", `This account may not merge #${number}; ask someone who may write to its target.`),
      ),
      Effect.catchIf(messageMatches(/behind the base branch/i), () =>
        refuse("Conflict", `#${number} must be up to date with its target; update its branch first.`),
      ),
      Effect.catchIf(messageMatches(/allowed merge style/i), () =>
        refuse("Conflict", `This repository does not allow the ${strategy} strategy; choose another.`),
      ),
    )
    if (status === 201) return scheduled
    const { mergeCommit, head } = yield* withDetails(repo, yield* readPull(repo, number))
    return { outcome: "merged", mergeCommit, head }
  })

const prepareMerge = (repo: GiteaRepo, number: number, options: MergeOptions): ForgeEffect<PreparedMerge<Pull>> =>
  Effect.gen(function* () {
    const { auto, deleteBranch, expectedHead } = options
    if (auto && expectedHead !== undefined) {
      yield* repo.requireFeature(
        "pulls.merge:auto+expectedHead",
        "merge with the expected head once the checks have passed",
      )
    }
    if (auto && deleteBranch)
      yield* repo.requireFeature("pulls.merge:auto+deleteBranch", "delete the branch after the merge")
    const pull = yield* readPull(repo, number)
    return {
      json: pull,
      defaultBranch: pull.base.repo?.default_branch ?? null,
      queue: Effect.succeed(null),
      // Reading the protection takes several requests, and only an auto-merge depends on it.
      gate: auto
        ? Effect.map(checkProtection(repo, pull), ({ mergeability }) =>
            mergeGate(repo, pull, mergeability !== "mergeable"),
          )
        : Effect.succeed(mergeGate(repo, pull, false)),
      send: (waits) => send(repo, pull, options, waits),
    }
  })

export const mergeAdapter = (repo: GiteaRepo): MergeAdapter<Pull> => {
  const { api, path } = repo
  return {
    prepareMerge: (number, options) => prepareMerge(repo, number, options),
    prepareUpdate: (number, rebase) =>
      Effect.map(readPull(repo, number), (pull) => ({
        json: pull,
        // Gitea answers 500 when there is nothing to do.
        isBehind: isBehind(repo, pull),
        send: api
          .send({
            method: "POST",
            path: path("pulls", number, "update"),
            query: { style: rebase ? "rebase" : "merge" },
          })
          .pipe(
            onStatus([409], () => updateConflict(toPullRequest(pull))),
            Effect.zipRight(readPull(repo, number)),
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
