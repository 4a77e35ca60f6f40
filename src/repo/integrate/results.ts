// The results, notices and refusals of a merge, rebase or pick, on both backends.
import * as Effect from "effect/Effect"
import type { Plumbing } from "../../git/command.js"
import { commitsOnlyIn, type Summary } from "../../git/plumbing/history.js"
import * as Feedback from "../../process/Feedback.js"
import type { Ref, RepoEffect } from "../common.js"
import { quotedSubject } from "../conflicts/sides.js"
import { quoted, repoError } from "../RepoError.js"
import type { Stash, Unstashed } from "../stash/stash.js"
import { isAutostash } from "../stashMessages.js"
import type { Integration, MergeOptions } from "./integrate.js"

/** The other branches that a rebase was to move, as they were, and every local branch now. */
export interface OtherBranches {
  readonly before: ReadonlyArray<Ref>
  readonly now: ReadonlyArray<Ref>
}

const MAX_NAMED = 20

/** A restack drops the parents' old commits by design, and has its own notice for one that a user may miss. */
export const OF_RESTACK: ReadonlySet<string> = new Set()

/** After a stop it is not known which commits the rebase was told to leave out, so the wording covers those too. */
const noticeDropped = (commits: ReadonlyArray<Summary>): Effect.Effect<void> => {
  const names = commits.slice(0, MAX_NAMED).map(({ id, subject }) => `${id.slice(0, 10)} ${quotedSubject(subject)}`)
  const more = commits.length > MAX_NAMED ? ` and ${commits.length - MAX_NAMED} more` : ""
  return names.length === 0
    ? Effect.void
    : Feedback.notice(`The rebase dropped what became empty or was left out: ${names.join(", ")}${more}.`)
}

/**
 * Adds to a finished rebase what became of each commit. A replay keeps their order, authors, dates and subjects.
 * A notice names the dropped ones among `replayed`, or all of them if that is not known.
 */
export const withRewritten = (
  git: Plumbing,
  result: Integration,
  { before: refs, now }: OtherBranches,
  replayed?: ReadonlySet<string>,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { branch, head, previousHead } = result
    if (head === null || previousHead === null) return result
    const others = refs.map(({ name, id }) => ({ name, from: id, to: now.find((it) => it.name === name)?.id ?? id }))
    const moved = [...others, { name: branch, from: previousHead, to: head }].filter(({ from, to }) => from !== to)
    if (moved.length === 0) return result
    const [before, after] = [moved.map(({ from }) => from), moved.map(({ to }) => to)]
    const old = yield* commitsOnlyIn(git, before, after)
    const made = old.length === 0 ? [] : yield* commitsOnlyIn(git, after, before, old.length)
    const unpaired = new Set(made)
    const rewritten = old.map(({ id, signature }) => {
      const copy = [...unpaired].find((commit) => commit.signature === signature)
      if (copy !== undefined) unpaired.delete(copy)
      return { from: id, to: copy?.id ?? null }
    })
    // What a restack leaves behind on another branch is not gone.
    const isAnyGone = now.length > 0 && rewritten.some(({ to }) => to === null)
    const gone = isAnyGone ? yield* commitsOnlyIn(git, before, [...after, ...now.map(({ id }) => id)]) : old
    const reported = rewritten.filter(({ from, to }) => to !== null || gone.some(({ id }) => id === from))
    const dropped = new Set(reported.flatMap(({ from, to }) => (to === null ? from : [])))
    yield* noticeDropped(
      old.filter(({ id, isMerge }) => dropped.has(id) && !isMerge && (replayed?.has(id) ?? true)).reverse(),
    )
    const branches = moved
      .flatMap(({ name, to }) => (name === null ? [] : { name, id: to }))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
    return old.length + others.length === 0 ? result : { ...result, rewritten: reported.reverse(), branches }
  })

/** The conflicts from popping stashed edits, and the stash that they are from. */
export type Popped = Pick<Integration, "conflicts" | "stash">

/** Pops the stashes with this message until one conflicts. */
export const popAutostashes = (
  stashes: ReadonlyArray<Stash>,
  message: string,
  pop: (stash: Stash) => RepoEffect<Unstashed>,
): Effect.Effect<Popped> =>
  Effect.gen(function* () {
    for (const stash of stashes.filter((it) => it.message === message)) {
      const kept = `stay in the stash as ${stash.id.slice(0, 12)}`
      const { conflicts } = yield* Effect.catchAll(pop(stash), ({ message }) =>
        Effect.as(Feedback.notice(`The uncommitted edits ${kept}: ${message}`), { conflicts: [] }),
      )
      if (conflicts.length === 0) continue
      yield* Feedback.notice(
        `It is over, but the uncommitted edits conflict with the result and also ${kept}; resolve each file, and discard that stash.`,
      )
      return { conflicts, stash: stash.id }
    }
    return { conflicts: [] }
  })

/** A finished operation, with the conflicts from popping its stashed edits. */
export const withConflicts = (result: Integration, popped: Popped): Integration =>
  popped.conflicts.length === 0 ? result : { ...result, outcome: "conflicts", ...popped }

export const editsForbidRebase = () =>
  repoError("Dirty", "There are uncommitted changes, and git's autoStash is set to false; commit or stash them first.")

export const noticeEditsStashed = Feedback.notice(
  "Uncommitted edits that are in the way wait in the stash until this is continued or aborted.",
)

/** Says so if a continue has ended with the edits from before the stop: out of the stash, or `carried` along by jj. */
export const noticingEditsBack = <E, R>(
  stashes: RepoEffect<ReadonlyArray<Stash>>,
  carried: boolean,
  continuing: Effect.Effect<Integration, E, R>,
) =>
  Effect.gen(function* () {
    const waiting = Effect.map(stashes, (all) => all.filter(isAutostash).length)
    const [before, result] = [yield* waiting, yield* continuing]
    const isBack = result.outcome === "completed" && (before === 0 ? carried : (yield* waiting) < before)
    if (isBack) yield* Feedback.notice("Your uncommitted edits are back in the working copy.")
    return result
  })

export const noticeSkipped = Feedback.notice("The commit had no changes left and was skipped.")

export const notFastForward = (source: string, { fastForward }: MergeOptions) => {
  const next =
    fastForward === "only"
      ? "merge or rebase"
      : "git's settings ask for one, so rebase, or merge with the fast-forward set to allow"
  return repoError("NotMerged", `The branch and ${quoted(source)} have diverged, so there is no fast-forward; ${next}.`)
}

export const notAnAncestor = (from: string) =>
  repoError("Invalid", `${quoted(from)} is not in this branch's history; name the commit that its own commits follow.`)
