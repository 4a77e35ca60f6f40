import * as Effect from "effect/Effect"
import { revision } from "../../git/arguments.js"
import { moveOtherBranch } from "../../git/branches.js"
import { moveCurrentBranch } from "../../git/checkout.js"
import { branchName } from "../../git/refName.js"
import * as Feedback from "../../process/Feedback.js"
import type { ProcessError } from "../../process/ProcessError.js"
import type { Answer } from "../common.js"
import { type Context, currentBranch, position, requireIdle } from "../git/context.js"
import { orTakeBack, removeHalfWritten, wasRefused } from "../git/edits.js"
import { explained } from "../git/errors.js"
import { prepareIndex, requireReady } from "../git/recover.js"
import { resolve } from "../git/revisions.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import { trackFetched } from "../remotes/git/tracking.js"
import { saveDifferences } from "../undo/recording.js"
import type { BranchReads, BranchWrites } from "./branches.js"
import { carryingEdits } from "./git/carry.js"
import { gitBranchLists } from "./git/list.js"
import { isSquashedInto } from "./squashed.js"

/** The commit of a branch, or null when there is no such branch. */
export const branchId = (context: Context, name: string) =>
  Effect.flatMap(branchName(name), () => context.client.resolveCommit(`refs/heads/${name}`))

/** The commit of a branch that must exist. */
export const existingBranch = (context: Context, name: string) =>
  Effect.gen(function* () {
    const id = yield* branchId(context, name)
    if (id !== null) return id
    return yield* name === (yield* context.client.currentBranch)
      ? repoError("NotFound", `The branch ${quoted(name)} has no commits yet; commit first.`)
      : repoError("NotFound", `There is no branch ${quoted(name)}; list the branches.`)
  })

/** Branches, on git. */
export const gitBranches = (context: Context): BranchReads & BranchWrites => {
  const { client } = context

  // The post-checkout hook runs after the switch, yet its exit code becomes git's.
  const switching = (target: { branch: string | null; head: string | null }, run: Effect.Effect<void, ProcessError>) =>
    Effect.catchTag(run, "ProcessExit", (error) =>
      Effect.flatMap(position(context), ({ branch, head }) =>
        error.exitCode === 1 && branch === target.branch && (target.head === null || head === target.head)
          ? Feedback.notice(`The switch was made, but the post-checkout hook failed: ${error.message}`)
          : Effect.fail(error),
      ),
    )

  /** A switch that a deadline or an interruption cuts short leaves some of the target's files on disk. */
  const orUnswitch = (target: string, run: Answer<void>) =>
    orTakeBack(run, (cause) =>
      Effect.gen(function* () {
        if (wasRefused(cause)) return
        const [head, id] = [yield* client.resolveCommit("HEAD"), yield* client.resolveCommit(target)]
        if (head !== null && id !== null) yield* removeHalfWritten(context, head, id, Effect.succeed(id))
      }),
    )

  const saveForRemote = (name: string, from: string | null) =>
    Effect.gen(function* () {
      for (const remote of yield* client.remotes) {
        const id = yield* client.resolveCommit(`refs/remotes/${remote.name}/${name}`)
        if (id !== null) yield* saveDifferences(context, from, id)
      }
    })

  const switchTo = (reference: string, from: string | null) =>
    Effect.gen(function* () {
      const name = reference.replace(/^refs\/heads\//, "")
      const toBranch = switching({ branch: name, head: null }, client.switchBranch(name))
      const couldBeBranch = yield* Effect.isSuccess(branchName(name))
      const id = couldBeBranch ? yield* branchId(context, name) : null
      if (id !== null) return yield* Effect.zipRight(saveDifferences(context, from, id), toBranch)
      return yield* Effect.matchEffect(resolve(client, reference), {
        onSuccess: (head) =>
          Effect.zipRight(saveDifferences(context, from, head), switching({ branch: null, head }, client.detach(head))),
        // It may be a remote's branch.
        onFailure: (error) =>
          couldBeBranch && error._tag === "RepoError"
            ? Effect.all([trackFetched(context, name), saveForRemote(name, from), toBranch], { discard: true })
            : Effect.fail(error),
      })
    })

  const checkout: BranchWrites["checkout"] = (reference) =>
    Effect.gen(function* () {
      yield* Effect.all([prepareIndex(context), revision(reference), requireIdle(context)])
      const before = yield* position(context)
      if (![before.branch, "HEAD", "@"].includes(reference))
        yield* orUnswitch(reference, switchTo(reference, before.head))
      return { ...(yield* position(context)), previousHead: before.head }
    })

  return {
    currentBranch: explained(currentBranch(context)),
    ...gitBranchLists(context),
    checkout,
    // git never rewrites a commit when a file is saved, so new work always starts as a child of what is checked out.
    newChild: checkout,
    createBranch: (name, { rev, checkout } = {}) =>
      Effect.gen(function* () {
        yield* branchName(name)
        const id = yield* checkout && rev === undefined ? client.resolveCommit("HEAD") : resolve(client, rev ?? "HEAD")
        if (checkout) yield* requireIdle(context)
        if (checkout && rev !== undefined && id !== null) {
          yield* saveDifferences(context, yield* client.resolveCommit("HEAD"), id)
        }
        const start = { rev: id ?? undefined }
        yield* checkout
          ? orUnswitch(id ?? "HEAD", switching({ branch: name, head: id }, client.switchToNewBranch(name, start)))
          : client.createBranch(name, start)
        return { name, id }
      }),
    deleteBranch: (name, { force } = {}) =>
      Effect.gen(function* () {
        const id = yield* existingBranch(context, name)
        // git alone would refuse a branch that is merged here but not into its upstream.
        const isIn = (rev: string) =>
          Effect.flatMap(client.resolveCommit(rev), (into) =>
            into === null
              ? Effect.succeed(false)
              : Effect.if(client.isAncestor(id, into), {
                  onTrue: () => Effect.succeed(true),
                  onFalse: () => isSquashedInto(context, id, into),
                }),
          )
        const merged = Effect.exists(["HEAD", "@{upstream}"], isIn)
        yield* client.deleteBranch(name, { force: force || (yield* merged) })
        return { name, id }
      }),
    moveBranch: (name, rev) =>
      Effect.gen(function* () {
        const [previousId, id] = [yield* existingBranch(context, name), yield* resolve(client, rev)]
        if (client.bare || name !== (yield* currentBranch(context))) yield* moveOtherBranch(context.git, name, id)
        else {
          yield* requireReady(context)
          const move = switching({ branch: name, head: id }, moveCurrentBranch(context.git, name, id))
          yield* carryingEdits(context, { name, from: previousId, to: id }, orUnswitch(id, move))
        }
        return { name, id, previousId }
      }),
    renameBranch: (oldName, name) =>
      Effect.gen(function* () {
        yield* Effect.zipRight(branchName(name), branchName(oldName))
        const id = yield* branchId(context, oldName)
        // The current branch can be renamed before its first commit, when it has no ref yet.
        if (id === null && oldName !== (yield* client.currentBranch)) yield* existingBranch(context, oldName)
        yield* Effect.uninterruptible(client.renameBranch(oldName, name))
        return { name, id }
      }),
  }
}
