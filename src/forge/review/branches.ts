// The rules that tie pull requests to their branches, and so to each other.
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, orNotice, refuse } from "../ForgeEffect.js"
import type { PullRequest, Pulls } from "../model.js"
import { alreadyOpen, requireOpen } from "./pulls.js"

/** What these rules need from a platform. */
export interface Branches {
  /** Null for a branch that does not exist. */
  readonly read: (name: string) => ForgeEffect<{ readonly tip: string; readonly isProtected: boolean } | null>
  readonly delete: (name: string) => ForgeEffect<unknown>
  readonly pullsFrom: Pulls["forBranch"]
  /** The numbers of the open pull requests that target a branch. */
  readonly openInto: (name: string) => ForgeEffect<ReadonlyArray<number>>
  readonly headOf: (number: number) => ForgeEffect<string | null>
  readonly retarget: (number: number, name: string) => ForgeEffect<unknown>
}

/** How a platform reads one pull request. `Json` is the platform's own form of it. */
export interface PullReader<Json> {
  readonly branches: Branches
  readonly read: (number: number) => ForgeEffect<Json>
  /** What the JSON alone shows. */
  readonly toPullRequest: (json: Json) => PullRequest
  /** The same, with the fields that take further requests. */
  readonly withDetails: (json: Json) => ForgeEffect<PullRequest>
}

const formatNumbers = (numbers: ReadonlyArray<number>): string => numbers.map((number) => `#${number}`).join(", ")

/**
 * Where a branch was merged, if its only pull request has merged and it has had no commit since.
 * A branch such as `develop` merges again and again, and lives on.
 */
const mergedInto = (branches: Branches, name: string): ForgeEffect<string | null> =>
  Effect.gen(function* () {
    const branch = yield* branches.read(name)
    if (branch === null || branch.isProtected) return null
    const [only, ...others] = (yield* branches.pullsFrom(name)).filter(({ state }) => state !== "closed")
    if (only?.state !== "merged" || others.length > 0) return null
    return (yield* branches.headOf(only.number)) === branch.tip ? only.targetBranch : null
  })

/** Blocks a pull request whose target has itself merged. No forge checks that. */
export const blockIfTargetMerged = (
  branches: Branches,
  pull: PullRequest,
  defaultBranch: string | null,
): ForgeEffect<PullRequest> =>
  pull.state !== "open" || pull.targetBranch === null || pull.targetBranch === defaultBranch
    ? Effect.succeed(pull)
    : Effect.map(mergedInto(branches, pull.targetBranch), (retargetTo) =>
        retargetTo === null ? pull : { ...pull, retargetTo, mergeability: "blocked", mergeDetail: "target merged" },
      )

export const requireUnmergedTarget = ({ number, targetBranch, retargetTo }: PullRequest): ForgeEffect<void> =>
  retargetTo === null
    ? Effect.void
    : refuse(
        "Conflict",
        `#${number} targets ${targetBranch}, which has already merged; retarget it to ${retargetTo} first.`,
      )

/** Checked beforehand, since a forge may apply the rest of an edit and then refuse or ignore its target. */
export const requireRetargetable = (branches: Branches, pull: PullRequest, target: string): ForgeEffect<void> =>
  Effect.gen(function* () {
    if (target === pull.targetBranch) return
    yield* requireOpen(pull, "be retargeted")
    if (!pull.fromFork && target === pull.sourceBranch) {
      return yield* refuse("Invalid", `${target} is the source of #${pull.number}; choose another target.`)
    }
    if (target.trim() === "" || (yield* branches.read(target)) === null) {
      return yield* refuse("NotFound", `The forge has no branch ${JSON.stringify(target)}; push it first.`)
    }
  })

export const requireRetargeted = (pull: PullRequest, target: string | undefined): ForgeEffect<void> =>
  target === undefined || pull.targetBranch === target
    ? Effect.void
    : refuse(
        "Forbidden",
        `The forge left the target of #${pull.number} at ${pull.targetBranch}; check the account's role.`,
      )

/** Gitea would reopen a pull request that has no branch, or beside another from the same branch. */
export const requireReopenable = (branches: Branches, pull: PullRequest): ForgeEffect<void> =>
  Effect.gen(function* () {
    const { number, state, sourceBranch, targetBranch, fromFork, fork } = pull
    if (state === "merged") return yield* refuse("Conflict", `#${number} is already merged; open a new pull request.`)
    if (sourceBranch === null || targetBranch === null) return
    for (const name of fromFork ? [targetBranch] : [sourceBranch, targetBranch]) {
      if ((yield* branches.read(name)) === null) {
        return yield* refuse("Conflict", `The branch ${name} of #${number} is gone; push it again first.`)
      }
    }
    const source = fork === null ? sourceBranch : `${fork}:${sourceBranch}`
    const open = fromFork && fork === null ? [] : yield* branches.pullsFrom(source, { state: "open" })
    if (open.some((other) => other.targetBranch === targetBranch)) yield* alreadyOpen(source, targetBranch)
  })

const otherOpenFrom = (branches: Branches, name: string, number: number) =>
  Effect.map(branches.pullsFrom(name, { state: "open" }), (open) =>
    open.map((pull) => pull.number).filter((other) => other !== number),
  )

/**
 * Deletes the branch of a merged or closed pull request, or says why it stays. Left to the forge, the pull requests
 * on top of it would be closed (GitHub) or retargeted to the default branch (Gitea), so they are retargeted first.
 */
export const deleteSourceBranch = (branches: Branches, pull: PullRequest): Effect.Effect<void> =>
  Effect.gen(function* () {
    const { number, state, sourceBranch: name, targetBranch, head } = pull
    // The repository may have deleted a merged branch by itself.
    const branch = name === null ? null : yield* branches.read(name)
    if (name === null || branch === null) return
    if (branch.tip !== head) return yield* refuse("Conflict", "It has other commits now; look at them first.")
    const siblings = yield* otherOpenFrom(branches, name, number)
    if (siblings.length > 0) return yield* refuse("Conflict", `It is also the source of ${formatNumbers(siblings)}.`)
    const dependents = yield* branches.openInto(name)
    if (dependents.length > 0 && state !== "merged") {
      return yield* refuse(
        "Conflict",
        `It is the target of ${formatNumbers(dependents)}; retarget or close that first.`,
      )
    }
    for (const dependent of dependents) {
      yield* branches.retarget(dependent, targetBranch ?? "")
      yield* Feedback.notice(`#${dependent} targeted ${name}, and now targets ${targetBranch}.`)
    }
    yield* branches.delete(name)
  }).pipe(
    orNotice<void>(`#${pull.number} is ${pull.state}, but its branch ${pull.sourceBranch} was not deleted`, undefined),
  )

/** The forge deletes the branch after an auto-merge, when this code can no longer retarget its dependents. */
export const requireNoDependents = (
  branches: Branches,
  { number, sourceBranch: name }: PullRequest,
): ForgeEffect<void> =>
  Effect.gen(function* () {
    if (name === null) return
    const others = [...(yield* otherOpenFrom(branches, name, number)), ...(yield* branches.openInto(name))]
    if (others.length === 0) return
    const next = "merge without auto, or without deleting the branch"
    return yield* refuse("Conflict", `The branch ${name} is still needed by ${formatNumbers(others)}; ${next}.`)
  })
