// What both backends say about a merge, rebase or pick.
import * as Effect from "effect/Effect"
import type { Plumbing } from "../../git/command.js"
import { commitsOnlyIn } from "../../git/compare.js"
import * as Feedback from "../../process/Feedback.js"
import type { Answer, Ref } from "../common.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import type { Stash, Unstashed } from "../stash/stash.js"
import type { Integration } from "./integrate.js"

/** The other branches that a rebase was to move, as they were, and every local branch now. */
export interface OtherBranches {
  readonly before: ReadonlyArray<Ref>
  readonly now: ReadonlyArray<Ref>
}

/** Adds to a finished rebase what became of each commit. A replay keeps their order, authors, dates and subjects. */
export const withRewritten = (
  git: Plumbing,
  result: Integration,
  { before: were, now }: OtherBranches = { before: [], now: [] },
): Answer<Integration> =>
  Effect.gen(function* () {
    const { branch, head, previousHead } = result
    if (head === null || previousHead === null) return result
    const others = were.map(({ name, id }) => ({ name, from: id, to: now.find((it) => it.name === name)?.id ?? id }))
    const moved = [...others, { name: branch, from: previousHead, to: head }].filter(({ from, to }) => from !== to)
    if (moved.length === 0) return result
    const [before, after] = [moved.map(({ from }) => from), moved.map(({ to }) => to)]
    const old = yield* commitsOnlyIn(git, before, after)
    const made = old.length === 0 ? [] : yield* commitsOnlyIn(git, after, before, old.length)
    const unpaired = new Set(made)
    const rewritten = old.map(({ id, signature }) => {
      const twin = [...unpaired].find((commit) => commit.signature === signature)
      if (twin !== undefined) unpaired.delete(twin)
      return { from: id, to: twin?.id ?? null }
    })
    // What a restack leaves behind on another branch is not gone.
    const isAnyGone = now.length > 0 && rewritten.some(({ to }) => to === null)
    const gone = isAnyGone ? yield* commitsOnlyIn(git, before, [...after, ...now.map(({ id }) => id)]) : old
    const told = rewritten.filter(({ from, to }) => to !== null || gone.some(({ id }) => id === from))
    const branches = moved
      .flatMap(({ name, to }) => (name === null ? [] : { name, id: to }))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
    return old.length + others.length === 0 ? result : { ...result, rewritten: told.reverse(), branches }
  })

const returnStash = (stash: Stash, bringBack: Answer<Unstashed>): Effect.Effect<Integration["conflicts"]> => {
  const kept = `stay in the stash as ${stash.id.slice(0, 12)}`
  return Effect.matchEffect(bringBack, {
    onFailure: ({ message }) => Effect.as(Feedback.notice(`The uncommitted edits ${kept}: ${message}`), []),
    onSuccess: ({ conflicts }) =>
      conflicts.length === 0
        ? Effect.succeed([])
        : Effect.as(
            Feedback.notice(
              `The rebase is over, but the uncommitted edits conflict with it and also ${kept}; resolve each file, and discard that stash.`,
            ),
            conflicts,
          ),
  })
}

/** Brings back the stashes that a rebase made with this message, up to one that conflicts, and gives its conflicts. */
export const returnEdits = (
  stashes: ReadonlyArray<Stash>,
  message: string,
  bringBack: (stash: Stash) => Answer<Unstashed>,
): Effect.Effect<Integration["conflicts"]> =>
  Effect.gen(function* () {
    for (const stash of stashes.filter((it) => it.message === message)) {
      const conflicts = yield* returnStash(stash, bringBack(stash))
      if (conflicts.length > 0) return conflicts
    }
    return []
  })

export const noticeEditsAside = Feedback.notice("Uncommitted edits wait in the stash until the rebase ends.")

export const noticeSkipped = Feedback.notice("The commit had no changes left and was skipped.")

export const notFastForward = (source: string) =>
  repoError(
    "NotMerged",
    `The branch and ${quoted(source)} have diverged, so there is no fast-forward; merge or rebase.`,
  )

export const notAnAncestor = (from: string) =>
  repoError("Invalid", `${quoted(from)} is not in this branch's history; name the commit that its own commits follow.`)

/** One commit to apply or take back, and the parent that it is compared with. */
export interface Step {
  readonly id: string
  readonly parent: string | null
}

interface Commit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

const MOST_PICKS = 1000

/** The steps of a cherry-pick. `expand` gives the commits of a revision or a range, oldest first, at most `limit`. */
export const pickSteps = (
  revs: ReadonlyArray<string>,
  expand: (rev: string, limit: number) => Answer<ReadonlyArray<Commit>>,
): Answer<ReadonlyArray<Step>> =>
  Effect.gen(function* () {
    const steps = new Map<string, Step>()
    for (const rev of revs) {
      for (const { id, parents } of yield* expand(rev, MOST_PICKS + 1)) {
        if (parents.length > 1) {
          return yield* repoError(
            "Invalid",
            `${id.slice(0, 12)} is a merge; cherry-pick the commits that it brought in.`,
          )
        }
        steps.set(id, { id, parent: parents[0] ?? null })
      }
      if (steps.size > MOST_PICKS)
        return yield* repoError("Invalid", `That is over ${MOST_PICKS} commits; merge or rebase.`)
    }
    return steps.size > 0 ? [...steps.values()] : yield* repoError("Invalid", "There is no commit to pick; name one.")
  })

/** The step of a revert. */
export const revertStep = ({ id, parents }: Commit, mainline: number | undefined): Answer<Step> => {
  const short = id.slice(0, 12)
  if (mainline === undefined && parents.length > 1) {
    return repoError("Invalid", `${short} is a merge; give mainline 1 to go back to the branch that was merged into.`)
  }
  const parent = parents[(mainline ?? 1) - 1] ?? null
  return parent === null && mainline !== undefined
    ? repoError("Invalid", `${short} has no parent ${mainline}; it has ${parents.length}.`)
    : Effect.succeed({ id, parent })
}
