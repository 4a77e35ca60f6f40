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
import { Batching, type LockHeld, PathsChecked, type Unchecked, type Unlocked } from "./guard.js"
import type { HistoryWrites } from "./history/history.js"
import type { Integration, IntegrationWrites } from "./integrate/integrate.js"
import { addRewrites, type Rewrites, type RewritesPlace, readRewrites } from "./journal/rewrites.js"
import type { LogReads } from "./log/log.js"
import type { PullWrites } from "./pull/pull.js"
import type { Failure } from "./RepoError.js"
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

/** A commit's later versions, newest first. */
const versionsOf = (rewrites: Rewrites, id: string): ReadonlyArray<string> => {
  const found = new Set([id])
  for (const [from, to] of rewrites) if (found.has(from)) found.add(to)
  return [...found].slice(1).reverse()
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
      const versions = [old, ...versionsOf(rewrites, old)]
      const head = yield* Effect.orElseSucceed(read(backend.resolve("HEAD")), () => null)
      const here = head === null ? undefined : yield* firstIn(versions, [head])
      const branches = here === undefined ? yield* read(backend.listBranches({ sort: "name" })) : []
      const now =
        here ??
        (yield* firstIn(
          versions,
          branches.flatMap(({ id }) => id ?? []),
        ))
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

  const follow = (rev: string, use: Use): RepoEffect<string> =>
    Effect.gen(function* () {
      const ids = new Set(rev.match(ID))
      const rewrites = ids.size === 0 ? [] : readRewrites(place)
      const found = yield* Effect.all(Record.fromIterableWith(ids, (id) => [id, successorOf(rewrites, id, use)]))
      return rev.replace(ID, (id) => found[id] ?? id)
    })
  const followIfGiven = (rev: string | undefined, use: Use) =>
    rev === undefined ? Effect.succeed(rev) : follow(rev, use)

  const recorded = <A extends Pick<Integration, "rewritten">, E>(write: Effect.Effect<A, E, LockHeld>) =>
    Effect.tap(write, ({ rewritten = [] }) =>
      Effect.flatMap(Batching, (batch) => {
        // Of a split's two halves, the rest comes last.
        const pairs = new Map(rewritten.flatMap(({ from, to }) => (to === null ? [] : [[from, to] as const])))
        for (const id of pairs.keys()) batch?.replaced.add(id)
        return addRewrites(place, [...pairs])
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
