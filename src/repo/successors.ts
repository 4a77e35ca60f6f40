// Lets a write take the id of a commit that we have since rewritten. The record is only a list of candidates: the
// branches decide which version counts, so an undo needs to change nothing in it.

import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { commitsBetween } from "../git/plumbing/history.js"
import * as Feedback from "../process/Feedback.js"
import type { BranchReads, BranchWrites } from "./branches/branches.js"
import type { RepoEffect } from "./common.js"
import { shortId } from "./compare/commits.js"
import type { GitContext } from "./git/context.js"
import { mapGitErrors } from "./git/errors.js"
import { rangeEnds } from "./git/revisions.js"
import { Batching, type LockHeld, PathsChecked, type Unchecked, type Unlocked } from "./guard.js"
import type { HistoryWrites } from "./history/history.js"
import type { Integration, IntegrationWrites } from "./integrate/integrate.js"
import { addRewrites, type Rewrites, type RewritesPlace, readRewrites } from "./journal/rewrites.js"
import type { LogReads } from "./log/log.js"
import type { PullWrites } from "./pull/pull.js"
import { type Failure, quoted, repoError } from "./RepoError.js"
import type { StackWrites } from "./stack/stack.js"
import type { TagWrites } from "./tags/tags.js"

type Writes = Unlocked<
  HistoryWrites &
    PullWrites &
    Pick<StackWrites, "restack"> &
    Pick<IntegrationWrites, "merge" | "rebase" | "cherryPick" | "revert" | "continueInProgress"> &
    Pick<BranchWrites, "checkout" | "newChild" | "createBranch" | "moveBranch"> &
    Pick<TagWrites, "createTag">
>
type Reads = Unchecked<Pick<LogReads, "resolve"> & Pick<BranchReads, "listBranches">>

/**
 * What a write does with a commit. One that `copies` a commit whose successor is here already can only want the old
 * version. One that `goesTo` a commit is the way back to an old version, except after a rewrite in the same batch.
 */
type Use = "changes" | "copies" | "goesTo"

// An id at either end of a range, with any `^` or `~2` after it. `ID^0` and `ID^{commit}` mean that very commit.
const ID = /(?<=^\s*\^?|\.\.)[0-9a-f]{4,64}(?=\s*$|\.\.|~|\^(?![0{]))/gi

/** A commit and its later versions, oldest first. */
const versionsOf = (rewrites: Rewrites, id: string, { withHalves = false } = {}): ReadonlyArray<string> => {
  const found = new Set([id])
  for (const [from, to, half] of rewrites) if (found.has(from) && to !== null && (withHalves || !half)) found.add(to)
  return [...found]
}

const isDropped = (rewrites: Rewrites, versions: ReadonlyArray<string>): boolean =>
  rewrites.some(([from, to]) => to === null && versions.includes(from))

/** Whether some commits are all that earlier ones have become, and nothing else. */
const areSuccessors = (rewrites: Rewrites, earlier: Iterable<string>, now: ReadonlyArray<string>): boolean => {
  const lines = Array.from(earlier, (id) => versionsOf(rewrites, id, { withHalves: true }))
  const [own, present] = [new Set(lines.flat()), new Set(now)]
  return (
    now.every((id) => own.has(id)) &&
    lines.every((line) => line.some((id) => present.has(id)) || isDropped(rewrites, line))
  )
}

/** A backend's writes that name commits or replace them, which then follow and record what was rewritten. */
export const followingRewrites = (
  backend: Writes & Reads,
  place: RewritesPlace & { readonly store: RepoEffect<GitContext> },
): Writes => {
  const read = <A>(effect: Effect.Effect<A, Failure, PathsChecked>) => Effect.provideService(effect, PathsChecked, true)

  /** The first of some commits that is in the history of these tips. */
  const firstIn = (ids: ReadonlyArray<string>, tips: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const { client, git } = yield* place.store
      const outside = yield* commitsBetween(git, tips, ids)
      const inside = ids.filter((id) => !outside.has(id))
      // git gc may have deleted one.
      const found = yield* Effect.findFirst(inside, (id) => Effect.map(client.objectInfo(id), (it) => it !== null))
      return found._tag === "Some" ? found.value : undefined
    }).pipe(mapGitErrors)

  const successorOf = (rewrites: Rewrites, typed: string, use: Use): RepoEffect<string> =>
    Effect.gen(function* () {
      const [old, other] = new Set(rewrites.flatMap(([from]) => (from.startsWith(typed.toLowerCase()) ? from : [])))
      if (old === undefined || other !== undefined) return typed
      // A branch can have such a name.
      const named = yield* Effect.orElseSucceed(read(backend.resolve(typed)), () => old)
      if (named !== old) return typed
      const versions = [old, ...versionsOf(rewrites, old).slice(1).reverse()]
      const head = yield* Effect.orElseSucceed(read(backend.resolve("HEAD")), () => null)
      const here = head === null ? undefined : yield* firstIn(versions, [head])
      const branches = here === undefined ? yield* read(backend.listBranches({ sort: "name" })) : []
      const now =
        here ??
        (yield* firstIn(
          versions,
          branches.flatMap(({ id }) => id ?? []),
        ))
      // Otherwise a repeated drop would go on to the copy that a backup branch holds.
      if (use === "changes" && here === undefined && now !== undefined && isDropped(rewrites, versions)) {
        return yield* repoError(
          "Invalid",
          `${typed} has been dropped; for its version on another branch, write ${shortId(now)}^0.`,
        )
      }
      if (now === undefined || now === old) return typed
      const isInBatch = (yield* Batching)?.replaced.has(old) === true
      if (use === "changes" || (use === "copies" ? here === undefined : isInBatch)) {
        // Within a batch, the successor is seldom a commit that anyone will see.
        const how = isInBatch
          ? "by an earlier step, so the later ones used its successor"
          : `since, so this used ${shortId(now)}`
        return yield* Effect.as(Feedback.notice(`${typed} was rewritten ${how}.`), now)
      }
      return yield* Effect.as(
        Feedback.notice(`${typed} is an old version of ${shortId(now)}, and was used as given.`),
        typed,
      )
    })

  /** The same two ends hold other commits once some have been moved in or out between them. */
  const requireSameRange = (rewrites: Rewrites, typed: string, followed: string): RepoEffect<void> =>
    Effect.gen(function* () {
      const { client, git } = yield* place.store
      const endsOf = (range: string) => Effect.forEach(rangeEnds(range), (end) => read(backend.resolve(end)))
      const [from, to] = yield* Effect.orElseSucceed(endsOf(typed), () => [])
      // Ends from before and after a rewrite never were one range.
      if (from === undefined || to === undefined || !(yield* client.isAncestor(from, to))) return
      const [start = from, end = to] = yield* Effect.orElseSucceed(endsOf(followed), () => [])
      const [earlier, now] = [yield* commitsBetween(git, [from], [to]), yield* commitsBetween(git, [start], [end])]
      if (areSuccessors(rewrites, earlier.keys(), [...now.keys()])) return
      return yield* repoError(
        "Invalid",
        `Commits have moved into or out of the range ${quoted(typed)} since; name it by its present ids, or before the move.`,
      )
    }).pipe(mapGitErrors)

  const follow = (rev: string, use: Use): RepoEffect<string> =>
    Effect.gen(function* () {
      const ids = new Set(rev.match(ID))
      const rewrites = ids.size === 0 ? [] : readRewrites(place)
      const found = yield* Effect.all(Record.fromIterableWith(ids, (id) => [id, successorOf(rewrites, id, use)]))
      const followed = rev.replace(ID, (id) => found[id] ?? id)
      if (followed !== rev && rev.includes("..")) yield* requireSameRange(rewrites, rev.trim(), followed.trim())
      return followed
    })
  const followIfGiven = (rev: string | undefined, use: Use) =>
    rev === undefined ? Effect.succeed(rev) : follow(rev, use)

  const recorded = <A extends Pick<Integration, "rewritten">, E>(write: Effect.Effect<A, E, LockHeld>) =>
    Effect.tap(write, ({ rewritten = [] }) =>
      Effect.flatMap(Batching, (batch) => {
        for (const { from } of rewritten) batch?.replaced.add(from)
        // A split commit is listed twice, with its lower half first.
        const pairs: Rewrites = rewritten.map(({ from, to }, at) =>
          rewritten[at + 1]?.from === from ? [from, to, "lower"] : [from, to],
        )
        return addRewrites(place, pairs)
      }),
    )

  /** A write whose first argument is a revision. */
  const on =
    <Rest extends ReadonlyArray<unknown>, A>(
      use: Use,
      write: (rev: string, ...rest: Rest) => Effect.Effect<A, Failure, LockHeld>,
    ) =>
    (rev: string, ...rest: Rest) =>
      Effect.flatMap(follow(rev, use), (current) => write(current, ...rest))

  return {
    amend: (options) =>
      Effect.flatMap(followIfGiven(options.rev, "changes"), (rev) => recorded(backend.amend({ ...options, rev }))),
    absorb: (options) => recorded(backend.absorb(options)),
    squash: on("changes", (rev, options) =>
      Effect.flatMap(followIfGiven(options?.into, "changes"), (into) =>
        recorded(backend.squash(rev, { ...options, into })),
      ),
    ),
    split: on("changes", (rev, options) => recorded(backend.split(rev, options))),
    reorder: on("changes", (rev, { before, after }) =>
      Effect.flatMap(
        Effect.all({ before: followIfGiven(before, "changes"), after: followIfGiven(after, "changes") }),
        (placement) => recorded(backend.reorder(rev, placement)),
      ),
    ),
    drop: on("changes", (rev, options) => recorded(backend.drop(rev, options))),
    revert: on("changes", backend.revert),
    rebase: on("changes", (onto, options) =>
      Effect.flatMap(followIfGiven(options?.from, "changes"), (from) =>
        recorded(backend.rebase(onto, { ...options, from })),
      ),
    ),
    continueInProgress: recorded(backend.continueInProgress),
    pull: (options) => recorded(backend.pull(options)),
    restack: (options) => recorded(backend.restack(options)),
    merge: on("copies", backend.merge),
    cherryPick: (revs, options) =>
      Effect.flatMap(
        Effect.forEach(revs, (rev) => follow(rev, "copies")),
        (current) => backend.cherryPick(current, options),
      ),
    checkout: on("goesTo", backend.checkout),
    newChild: on("goesTo", backend.newChild),
    moveBranch: (name, rev) => Effect.flatMap(follow(rev, "goesTo"), (current) => backend.moveBranch(name, current)),
    createBranch: (name, options) =>
      Effect.flatMap(followIfGiven(options?.rev, "goesTo"), (rev) => backend.createBranch(name, { ...options, rev })),
    createTag: (name, options) =>
      Effect.flatMap(followIfGiven(options?.rev, "goesTo"), (rev) => backend.createTag(name, { ...options, rev })),
  }
}
