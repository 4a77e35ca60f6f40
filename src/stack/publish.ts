// The steps that make the forge show a stack as it is here. Each looks at the state and not at what came before, so
// a run that was cut off can be repeated.
import * as Effect from "effect/Effect"
import { hasReason } from "../forge/ForgeEffect.js"
import type { PullRequest } from "../forge/model.js"
import type { ForgeEffect } from "../forge/service.js"
import * as Feedback from "../process/Feedback.js"
import { repoError } from "../repo/RepoError.js"
import { withList } from "./list.js"
import {
  bottomsOf,
  chainOf,
  type Entry,
  reloadBranches,
  type StackContext,
  type StackEffect,
  type StackState,
  unmerged,
} from "./state.js"

/** A branch that has a pull request. */
export type EntryWithPull = Entry & { readonly pull: PullRequest }

export const hasPull = (entry: Entry): entry is EntryWithPull => entry.pull !== null

/** A pull request can target only a branch of the forge's repository, under the name that it has there. */
export const requireSameNameOnRemote = (
  { repo, remote }: StackContext,
  entries: ReadonlyArray<Entry>,
): StackEffect<void> =>
  Effect.forEach(
    entries.filter(({ pushed }) => !pushed),
    ({ name }) =>
      Effect.flatMap(repo.pushTarget({ branch: name }), (to) =>
        to.remote === remote && to.ref === `refs/heads/${name}`
          ? Effect.void
          : repoError(
              "Unsupported",
              `${name} is pushed to ${to.ref} of ${to.remote}, and a stack needs its branches in ${remote} under their own names; change where it goes, or open its pull request by itself.`,
            ),
      ),
    { discard: true },
  )

/** Whether a branch needs a restack for its pull request to show only its commits. A moved trunk does not count. */
export const mustRestack = (entries: ReadonlyArray<Entry>, { name }: Entry): boolean =>
  chainOf(entries, name).some((entry, index, chain) => (index === chain.length - 1 ? entry.stale : entry.needsRestack))

/** On jj, a fetch moves a bookmark and leaves the working copy where it was. */
const isWorkingCopyBehind = ({ repo }: StackContext, entries: ReadonlyArray<Entry>): StackEffect<boolean> =>
  Effect.gen(function* () {
    const current = repo.backend === "jj" ? yield* repo.currentBranch : null
    const entry = entries.find(({ name, pushed }) => name === current && pushed)
    return entry !== undefined && entry.id !== (yield* repo.resolve("HEAD"))
  })

/** Follows the remote's branches and restacks, or changes nothing if that would conflict. */
export const restack = (
  context: StackContext,
  stack: StackState,
  { keepBase }: { readonly keepBase: boolean },
): StackEffect<StackState> =>
  Effect.gen(function* () {
    const { branch, hints } = stack
    const entries = unmerged(stack)
    const isNeeded = !keepBase || entries.some((entry) => entry.behind || mustRestack(entries, entry))
    if (!isNeeded && !(yield* isWorkingCopyBehind(context, entries))) return stack
    yield* context.repo.restack({ branch, hints, keepBase, refuseConflicts: true })
    // Afterwards, a branch that has merged no longer leads to the others.
    const after = yield* Effect.forEach(bottomsOf(stack), (branch) => reloadBranches(context, { ...stack, branch }))
    return { ...stack, entries: [...stack.entries.filter(({ merged }) => merged), ...after.flatMap(unmerged)] }
  })

const linkStack = ({ forge }: StackContext, numbers: ReadonlyArray<number>): ForgeEffect<boolean> =>
  Effect.if(forge.supports("pulls.linkStack"), {
    onTrue: () => forge.pulls.linkStack(numbers),
    onFalse: () => Effect.succeed(false),
  })

/**
 * Pushes the branches together, and retargets each pull request to its branch's parent. A forge marks a pull request as
 * merged, for good, once its target holds its head. So one that leaves a branch of the stack first goes to the trunk.
 */
export const pushAndRetarget = (context: StackContext, entries: ReadonlyArray<Entry>): StackEffect<void> =>
  Effect.gen(function* () {
    const { repo, forge, remote } = context
    const movers = entries.filter(hasPull).filter(({ pull, parent }) => pull.targetBranch !== parent)
    const unpushed = entries.filter(({ pushed }) => !pushed).map(({ name }) => name)
    const targets = new Map(movers.map(({ pull }) => [pull.number, pull.targetBranch]))
    const retarget = (number: number, target: string) =>
      Effect.when(
        Effect.tap(forge.pulls.edit(number, { target }), () => void targets.set(number, target)),
        () => targets.get(number) !== target,
      )
    for (const { name, parent, pull } of movers) {
      yield* linkStack(context, [pull.number])
      const trunk = chainOf(entries, name).at(-1)?.parent ?? parent
      if (parent === trunk || unpushed.includes(pull.targetBranch ?? "")) yield* retarget(pull.number, trunk)
    }
    if (unpushed.length > 0) yield* repo.forcePushBranches(unpushed, { remote })
    for (const { parent, pull } of movers) yield* retarget(pull.number, parent)
  })

// The pull requests work without their links, and a second try would be refused again.
const unlessRefused = <A>(outcome: string, step: ForgeEffect<A>): ForgeEffect<A | null> =>
  Effect.catchIf(step, hasReason("Forbidden", "Invalid"), ({ message }) =>
    Effect.as(Feedback.notice(`${outcome}: ${message}`), null),
  )

/**
 * Brings each description's list up to date, and the forge's own stack, which cannot branch. Gives the pull requests
 * that are in that stack.
 */
export const linkPulls = (
  context: StackContext,
  entries: ReadonlyArray<EntryWithPull>,
): StackEffect<ReadonlyArray<EntryWithPull>> =>
  Effect.gen(function* () {
    const { pulls, platform } = context.forge
    const stack = entries.map(({ pull, parent }) => ({
      number: pull.number,
      below: entries.find(({ name }) => name === parent)?.pull.number,
    }))
    const listed = ({ body, number }: PullRequest) => withList(body, platform, stack, number)
    for (const { pull } of entries.filter(({ pull }) => listed(pull) !== pull.body)) {
      // Read again, so that an edit which its author has just made stays.
      const edit = Effect.flatMap(pulls.view(pull.number), (now) => pulls.edit(now.number, { body: listed(now) }))
      yield* unlessRefused(`The list in #${pull.number} was not updated`, edit)
    }
    const fork = stack.findIndex(({ below }, index) => below !== stack[index - 1]?.number)
    const line = entries.slice(0, fork === -1 ? undefined : fork)
    if (line.length < 2) return []
    const numbers = line.map(({ pull }) => pull.number)
    return (yield* unlessRefused("The forge did not link them as its own stack", linkStack(context, numbers)))
      ? line
      : []
  })
