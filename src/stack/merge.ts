import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { poll, refuse } from "../forge/ForgeEffect.js"
import { Merged, type MergeOptions as PullMergeOptions } from "../forge/model.js"
import { acceptableBlockers, unaccepted } from "../forge/review/gate.js"
import { Blocker, type Overview, overview } from "../forge/review/overview.js"
import type { Forge } from "../forge/service.js"
import { named } from "../named.js"
import * as Feedback from "../process/Feedback.js"
import { inSpanOf } from "../process/spans.js"
import { repoError } from "../repo/RepoError.js"
import type { Repo } from "../repo/service.js"
import { listedIn } from "./list.js"
import { type EntryWithPull, hasPull, linkPulls, pushAndRetarget, requireSameNameOnRemote, restack } from "./publish.js"
import {
  bottomsOf,
  chainOf,
  loadForWrite,
  loadStack,
  makeContext,
  type Options,
  type StackContext,
  type StackEffect,
  type StackState,
  unmerged,
} from "./state.js"

/** A branch of a stack, and the merge of its pull request. */
export const MergedBranch = Schema.Struct({ branch: Schema.String, ...Merged.omit("outcome").fields })
export interface MergedBranch extends Schema.Schema.Type<typeof MergedBranch> {}

/** A branch of a stack, and what keeps its pull request from merging. */
export const BlockedBranch = Schema.Struct({
  branch: Schema.String,
  number: Schema.NullOr(Schema.Int),
  blockers: Schema.Array(named<Blocker>(Blocker)),
})
export interface BlockedBranch extends Schema.Schema.Type<typeof BlockedBranch> {}

/** The pull requests that this call merged, bottom first, and the one at which it stopped short. */
export const StackMerged = Schema.Struct({
  merged: Schema.Array(named<MergedBranch>(MergedBranch)),
  stopped: Schema.NullOr(named<BlockedBranch>(BlockedBranch)),
})
export interface StackMerged extends Schema.Schema.Type<typeof StackMerged> {}

/** How to merge a stack. */
export interface MergeOptions extends Options, Pick<PullMergeOptions, "strategy" | "accept"> {
  /** Merges only this pull request and those below it. Default: all. */
  readonly upTo?: number | undefined
}

/** After an earlier run, only the list in its pull request leads from a merged branch to the rest. */
const remaining = (context: StackContext, first: StackState): StackEffect<ReadonlyArray<StackState>> =>
  Effect.gen(function* () {
    const stacks = unmerged(first).length > 0 ? [first] : []
    const locals = yield* context.repo.listBranches({ sort: "name" })
    const covers = (number: number) => stacks.some(({ entries }) => entries.some(({ pull }) => pull?.number === number))
    for (const number of first.entries.flatMap(({ merged, pull }) => (merged && pull ? listedIn(pull.body) : []))) {
      if (covers(number)) continue
      const { state, fromFork, sourceBranch } = yield* context.forge.pulls.view(number)
      const local = locals.find(({ name }) => name === sourceBranch)
      if (state === "open" && !fromFork && local !== undefined) stacks.push(yield* loadStack(context, local.name))
    }
    return stacks
  })

/** The branches whose pull requests, and all of those below, are open. */
const submitted = (stack: StackState): ReadonlyArray<EntryWithPull> =>
  unmerged(stack)
    .filter(hasPull)
    .filter(({ name }) => chainOf(unmerged(stack), name).every(hasPull))

/** Refuses local changes and targets that the pull requests do not show yet. */
const requireSubmitted = (context: StackContext, stack: StackState): StackEffect<void> =>
  Effect.gen(function* () {
    const entries = submitted(stack)
    const changed = entries.find(({ edited, parent, pull: { targetBranch } }) => {
      const isLive = stack.pulls.get(targetBranch ?? "")?.state !== "merged"
      return edited || (targetBranch !== parent && isLive)
    })
    if (changed !== undefined) {
      const cause = changed.edited ? "has changes that" : `is on ${changed.parent}, a target that`
      return yield* repoError(
        "Dirty",
        `${changed.name} ${cause} #${changed.pull.number} lacks; submit the stack first.`,
      )
    }
    yield* requireSameNameOnRemote(context, entries)
  })

/** A stack that the forge shows as it is here. `linked` are its pull requests in a stack of the forge's own. */
interface SyncedStack extends StackState {
  readonly linked: ReadonlyArray<EntryWithPull>
}

/** Takes merged work out of the branches, and makes the forge show the rest on the trunk. */
const syncStack = (
  context: StackContext,
  stack: StackState,
  options: { readonly keepBase: boolean },
): StackEffect<SyncedStack> =>
  Effect.gen(function* () {
    const after = yield* restack(context, stack, options)
    yield* pushAndRetarget(context, submitted(after))
    return { ...after, linked: yield* linkPulls(context, submitted(after)) }
  })

/**
 * After a merge, GitHub rebases the rest of its own stack, from the bottom. A push of ours would race with that, and
 * start the checks again. False if it has not happened in time.
 */
const awaitRebase = ({ forge }: StackContext, { id, pull }: EntryWithPull): StackEffect<boolean> =>
  Effect.map(
    poll(forge.pulls.view(pull.number), { while: ({ head }) => head === id, seconds: 10 }),
    ({ head }) => head !== id,
  )

/** The forge takes a moment to see a push, and another to compute mergeability. */
const awaitOverview = ({ forge }: StackContext, { id, pull }: EntryWithPull): StackEffect<Overview> =>
  Effect.gen(function* () {
    if (pull.head !== id) yield* poll(forge.pulls.view(pull.number), { while: ({ head }) => head !== id, seconds: 15 })
    const judged = poll(overview(forge, pull.number), {
      while: ({ state, mergeability }) => state === "open" && mergeability === "unknown",
      seconds: 10,
    })
    // While it is still checking, Gitea reports a conflict.
    return yield* poll(judged, { while: ({ mergeability }) => mergeability === "conflicting", seconds: 1 })
  })

/** The names of the branches to merge. */
const scopeOf = ({ forge }: StackContext, stacks: ReadonlyArray<StackState>, upTo: number | undefined) =>
  Effect.gen(function* () {
    const entries = stacks.flatMap(unmerged).filter(({ commits, pull }) => commits > 0 || pull !== null)
    if (upTo === undefined) return entries.map(({ name }) => name)
    const top = entries.find(({ pull }) => pull?.number === upTo)
    if (top !== undefined)
      return chainOf(entries, top.name)
        .map(({ name }) => name)
        .reverse()
    if ((yield* forge.pulls.view(upTo)).state === "merged") return []
    return yield* refuse("Invalid", `#${upTo} is no open pull request of this stack; look at the stack.`)
  })

/** A restack starts a pull request's checks again. Where pending ones are accepted, that would hide a failure. */
const firstFailing = (
  { forge }: StackContext,
  entries: ReadonlyArray<EntryWithPull>,
  accept: MergeOptions["accept"] = [],
) =>
  Effect.gen(function* () {
    if (!accept.includes("pendingCheck") || accept.includes("failingCheck")) return null
    for (const { name, pull } of entries) {
      const blockers = unaccepted(acceptableBlockers(yield* forge.pulls.checks(pull.number), null), accept)
      if (blockers.length > 0) return { branch: name, number: pull.number, blockers }
    }
    return null
  })

const blocked = (kind: Blocker["kind"], message: string) => Either.left([{ kind, message }])

/** Merges the pull request of a bottom branch. Gives the top of the forge's own stack, if that goes on above it. */
const mergeBottom = (context: StackContext, settled: SyncedStack, name: string, { strategy, accept }: MergeOptions) =>
  Effect.gen(function* () {
    const find = (stack: StackState) => submitted(stack).find((entry) => entry.name === name)
    let [stack, entry] = [settled, find(settled)]
    if (entry === undefined) return blocked("unknown", "It has no open pull request; submit the stack.")
    let blockers = unaccepted((yield* awaitOverview(context, entry)).blockers, accept)
    if (blockers.length > 0 && blockers.every(({ kind }) => kind === "behind")) {
      stack = yield* syncStack(context, yield* loadStack(context, name), { keepBase: false })
      entry = find(stack) ?? entry
      blockers = unaccepted((yield* awaitOverview(context, entry)).blockers, accept)
    }
    if (blockers.length > 0) return Either.left(blockers)
    const options = { strategy, accept, expectedHead: entry.id }
    const { outcome, ...merged } = yield* context.forge.pulls.merge(entry.pull.number, options)
    const top = stack.linked[0]?.name === name ? stack.linked.at(-1) : undefined
    return outcome === "merged"
      ? Either.right({ merged: { branch: name, ...merged }, top })
      : blocked("unknown", "The forge has not finished merging it.")
  })

/**
 * Merges a stack from the bottom, and stops at the first pull request with a blocker. After each merge it restacks,
 * retargets and pushes the rest. It holds the repository lock, deletes no branch, and can be repeated.
 */
export const merge = (repo: Repo, forge: Forge, options: MergeOptions): StackEffect<StackMerged> =>
  Effect.gen(function* () {
    const context = yield* makeContext(repo, forge, options)
    const found = yield* remaining(context, yield* loadForWrite(context, options.branch))
    const scope = yield* scopeOf(context, found, options.upTo)
    yield* Effect.forEach(found, (stack) => requireSubmitted(context, stack))
    const inScope = found.flatMap(submitted).filter(({ name }) => scope.includes(name))
    const red = yield* firstFailing(context, inScope, options.accept)
    if (red !== null) return { merged: [], stopped: red }
    const merged: Array<StackMerged["merged"][number]> = []
    // The stack of each branch that is now at a bottom.
    const stacks = new Map<string, SyncedStack>()
    let [current, forgeRebases] = [found.flatMap(bottomsOf)[0] ?? "", true]
    const advance = (stack: StackState) =>
      Effect.map(syncStack(context, stack, { keepBase: true }), (after) => {
        for (const name of bottomsOf(after)) stacks.set(name, after)
      })

    const run = Effect.gen(function* () {
      yield* Effect.forEach(found, advance)
      for (const name of scope) {
        current = name
        const stack = stacks.get(name) ?? { ...(yield* loadStack(context, name)), linked: [] }
        const result = yield* mergeBottom(context, stack, name, options)
        if (Either.isLeft(result)) return result.left
        merged.push(result.right.merged)
        yield* Feedback.progress({ message: `Merged ${name}`, current: merged.length, total: scope.length })
        if (forgeRebases && result.right.top !== undefined) forgeRebases = yield* awaitRebase(context, result.right.top)
        yield* repo.fetch({ remote: context.remote, everyBranch: true })
        for (const child of unmerged(stack).filter(({ parent }) => parent === name)) {
          current = child.name
          yield* advance(yield* loadStack(context, child.name))
        }
      }
      return null
    })
    // A failure must not hide the merges before it.
    const blockers = yield* Effect.catchAll(run, (error) => {
      const reason = "reason" in error ? error.reason : null
      const kind = reason === "Conflicted" ? "conflicts" : reason === "Conflict" ? "forgeRule" : "unknown"
      return kind === "unknown" && merged.length === 0
        ? Effect.fail(error)
        : Effect.succeed([Blocker.make({ kind, message: error.message })])
    })
    const number = found.flatMap(unmerged).find(({ name }) => name === current)?.pull?.number ?? null
    return { merged, stopped: blockers && { branch: current, number, blockers } }
  }).pipe(repo.exclusive, inSpanOf("Stack.merge", options))
