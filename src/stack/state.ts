// A stack as the repository and the forge know it together.
import * as Effect from "effect/Effect"
import { hasReason, orNullIfMissing } from "../forge/ForgeEffect.js"
import type { PullRequest } from "../forge/model.js"
import type { Forge, Failure as ForgeFailure } from "../forge/service.js"
import { isTrunk } from "../repo/branches/trunks.js"
import type { StackBranch, StackHints } from "../repo/model.js"
import { type Failure as RepoFailure, repoError } from "../repo/RepoError.js"
import { requireNoOperation } from "../repo/refusals.js"
import type { Repo } from "../repo/service.js"
import { listedIn } from "./list.js"

/** How an operation on a stack can fail. */
export type Failure = RepoFailure | ForgeFailure
export type StackEffect<A> = Effect.Effect<A, Failure>

/** Picks a stack. */
export interface Options {
  /** One of its branches. Default: the current one. */
  readonly branch?: string | undefined
  /** The repository's remote for the forge. Default: `origin`. */
  readonly remote?: string | undefined
}

/** The repository and the forge of a stack. */
export interface StackContext {
  readonly repo: Repo
  readonly forge: Forge
  readonly remote: string
  /** The forge's default branch. */
  readonly trunk: string | null
}

export const makeContext = (repo: Repo, forge: Forge, { remote = "origin" }: Options): StackEffect<StackContext> =>
  Effect.map(forge.repositories.view, ({ defaultBranch }) => ({ repo, forge, remote, trunk: defaultBranch }))

/** A branch with its open pull request or, once it has merged, that one. */
export interface Entry extends StackBranch {
  readonly pull: PullRequest | null
}

/** A stack's branches and pull requests at one moment. */
export interface StackState {
  readonly branch: string
  readonly hints: StackHints
  readonly pulls: ReadonlyMap<string, PullRequest>
  /** Bottom first. */
  readonly entries: ReadonlyArray<Entry>
}

/** The same pull requests, with the branches as they are now. */
export const reloadBranches = (
  { repo }: StackContext,
  { branch, hints, pulls }: Omit<StackState, "entries">,
): StackEffect<StackState> =>
  Effect.map(repo.stack({ branch, hints }), (stack) => ({
    ...{ branch, hints, pulls },
    entries: stack.map((entry) => {
      const pull = pulls.get(entry.name)
      return { ...entry, pull: pull?.state === (entry.merged ? "merged" : "open") ? pull : null }
    }),
  }))

/** Follows pull requests down by their targets, and up as far as they are the same author's or have a branch here. */
export const loadStack = (context: StackContext, branch: string): StackEffect<StackState> =>
  Effect.gen(function* () {
    const { repo, forge, remote, trunk } = context
    const [locals, byAncestry] = yield* Effect.all([repo.listBranches({ sort: "name" }), repo.stack({ branch })])
    const pulls = new Map<string, PullRequest>()
    const views = new Map<number, PullRequest>()
    const view = (number: number) =>
      Effect.orElse(Effect.fromNullable(views.get(number)), () =>
        Effect.tap(forge.pulls.view(number), (pull) => void views.set(number, pull)),
      )

    const neighboursOf = (name: string) =>
      Effect.gen(function* () {
        const [open] = yield* forge.pulls.forBranch(name, { state: "open" })
        // Gitea answers this only by listing every pull request that there has been.
        const isNew =
          locals.some((it) => it.name === name && it.upstream === null) &&
          !byAncestry.some((it) => it.name === name && it.pushed)
        const found =
          open ?? (isNew ? undefined : (yield* forge.pulls.forBranch(name)).find((it) => it.state === "merged"))
        if (found === undefined) return []
        const pull = yield* view(found.number)
        pulls.set(name, pull)
        const above = (yield* Effect.forEach(yield* forge.pulls.intoBranch(name), view)).filter(
          ({ fromFork, author, sourceBranch }) =>
            !fromFork && (author === pull.author || locals.some(({ name }) => name === sourceBranch)),
        )
        return [open?.targetBranch, ...above.map(({ sourceBranch }) => sourceBranch)].flatMap((it) => it ?? [])
      })

    const seen = new Set<string>()
    let names = byAncestry.map(({ name }) => name)
    while (names.length > 0) {
      for (const name of names) seen.add(name)
      const found = yield* Effect.forEach(names, neighboursOf, { concurrency: 4 })
      names = [...new Set(found.flat())].filter((name) => !seen.has(name) && !isTrunk(name, trunk))
    }

    // A forge may have deleted a merged branch and retargeted the next. Then only that one's list still names it.
    for (const number of new Set([...pulls.values()].flatMap(({ body }) => listedIn(body)))) {
      yield* Effect.catchIf(view(number), hasReason("NotFound"), () => Effect.void)
    }

    const open = [...pulls].filter(([, { state }]) => state === "open")
    const parents = new Map(open.map(([name, { targetBranch }]) => [name, targetBranch ?? ""]))
    // One that went into the branch below it has not reached the trunk.
    const landed = [...views.values()].filter((it) => it.state === "merged" && isTrunk(it.targetBranch ?? "", trunk))
    const merged = new Set(landed.flatMap(({ head }) => head ?? []))
    // Someone may have added to a branch before it merged. Then only the forge has its last commits.
    for (const { name, id } of byAncestry.filter(({ id, merged: isFound }) => !isFound && !merged.has(id))) {
      const head = landed.find(({ number }) => number === pulls.get(name)?.number)?.head
      const last = head == null ? null : yield* orNullIfMissing(forge.commits.list({ rev: head }).page({ limit: 50 }))
      if (last?.items.some((commit) => commit.id === id)) merged.add(id)
    }
    return yield* reloadBranches(context, { branch, pulls, hints: { remote, trunk, parents, merged } })
  })

/** Fetches, and loads the stack that a write is meant for. */
export const loadForWrite = (context: StackContext, given: string | undefined): StackEffect<StackState> =>
  Effect.gen(function* () {
    const { repo, remote } = context
    const snapshot = yield* repo.snapshot
    yield* requireNoOperation(snapshot)
    const branch = given ?? snapshot.branch
    if (branch === null || isTrunk(branch, context.trunk)) {
      return yield* repoError("NoBranch", "There is no stack here; check out or name a branch that is not a trunk.")
    }
    yield* repo.fetch({ remote, everyBranch: true })
    return yield* loadStack(context, branch)
  })

/** The branches that have not merged. */
export const unmerged = ({ entries }: StackState): ReadonlyArray<Entry> => entries.filter(({ merged }) => !merged)

/** An entry and those below it, top first. */
export const chainOf = (entries: ReadonlyArray<Entry>, name: string): ReadonlyArray<Entry> =>
  entries.flatMap((entry) => (entry.name === name ? [entry, ...chainOf(entries, entry.parent)] : []))

/** The names of the branches that stand on a trunk and have not merged. */
export const bottomsOf = (stack: StackState): ReadonlyArray<string> =>
  unmerged(stack).flatMap(({ name }) => (chainOf(unmerged(stack), name).length === 1 ? name : []))
