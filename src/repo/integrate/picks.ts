// Which commits a cherry-pick or a revert applies, on both backends.
import * as Effect from "effect/Effect"
import { parseRange, withoutText } from "../../git/revisionSyntax.js"
import type { Answer } from "../common.js"
import { repoError } from "../RepoError.js"
import type { Commit } from "./replay.js"

/** One commit to pick or revert, and the parent that it is compared with. */
export interface Step<C> {
  readonly commit: C
  readonly parent: string | null
}

const MOST_PICKS = 1000

const stepOf = <C extends Commit>(commit: C, mainline: number | undefined, use: string): Answer<Step<C>> => {
  const { id, parents } = commit
  const short = id.slice(0, 12)
  if (mainline === undefined && parents.length > 1) {
    return repoError("Invalid", `${short} is a merge; give mainline 1 to ${use} the branch that was merged into.`)
  }
  // git ignores the mainline for a root commit.
  const parent = parents[(mainline ?? 1) - 1] ?? null
  return parent === null && parents.length > 0
    ? repoError("Invalid", `${short} has no parent ${mainline}; it has ${parents.length}.`)
    : Effect.succeed({ commit, parent })
}

/** How a backend finds the commits to pick. */
export interface Lookup<C> {
  readonly one: (rev: string) => Answer<ReadonlyArray<C>>
  /** The commits that a log of these would list, oldest first. */
  readonly range: (revs: ReadonlyArray<string>, limit: number) => Answer<ReadonlyArray<C>>
}

/**
 * The steps of a cherry-pick, or of a revert, which takes the newest commit first. As in git, `^REV` makes one range of
 * all the revisions.
 */
export const pickSteps = <C extends Commit>(
  kind: "cherryPick" | "revert",
  revs: ReadonlyArray<string>,
  mainline: number | undefined,
  lookup: Lookup<C>,
): Answer<ReadonlyArray<Step<C>>> =>
  Effect.gen(function* () {
    const isRevert = kind === "revert"
    const commits = new Map<string, C>()
    const expand = (text: string) => {
      const { kind, rev } = parseRange(text)
      const isRange = kind === "after" || kind === "either" || withoutText(text).includes("::")
      return isRange ? lookup.range([text], MOST_PICKS + 1) : lookup.one(kind === "alone" ? rev : text)
    }
    const isOneRange = revs.some((rev) => parseRange(rev).kind === "without")
    for (const lookUp of isOneRange ? [lookup.range(revs, MOST_PICKS + 1)] : revs.map(expand)) {
      const found = yield* lookUp
      for (const commit of isRevert ? found.toReversed() : found) commits.set(commit.id, commit)
      if (commits.size > MOST_PICKS) {
        return yield* repoError("Invalid", `That is over ${MOST_PICKS} commits; name a shorter range.`)
      }
    }
    if (commits.size === 0) {
      return yield* repoError("Invalid", `There is no commit to ${isRevert ? "revert" : "pick"}; name one.`)
    }
    const use = isRevert ? "go back to" : "pick what it changed in"
    return yield* Effect.forEach(commits.values(), (commit) => stepOf(commit, mainline, use))
  })
