// Where a branch was before it was deleted. git deletes a branch's reflog with it, and jj keeps none.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { shellQuoted } from "../../hardened/findings.js"
import * as Feedback from "../../process/Feedback.js"
import type { ReflogEntry } from "../../repo/model.js"
import type { Failure } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import type { Session } from "../session.js"

const MOST_ENTRIES = 1000

/** A place of the branch. `asOf` is the last second at which it is known to have been there. */
interface Sighting extends ReflogEntry {
  readonly asOf: number
  /** The entry of the operation log that moved it away. */
  readonly operation?: string
}

const secondOf = (date: string | undefined): number => Math.floor(Date.parse(date ?? "") / 1000) || 0

const newest = <A>(entries: Stream.Stream<A, Failure>) =>
  Effect.map(Stream.runCollect(Stream.take(entries, MOST_ENTRIES)), (chunk) => [...chunk])

const onGit = (repo: Repo, name: string): Effect.Effect<ReadonlyArray<Sighting>, Failure> =>
  Effect.gen(function* () {
    const [log, moves] = [yield* newest(repo.opLog), yield* newest(repo.reflog())]
    const logged = log.flatMap(({ id: operation, date, description, outside, refs }, position) => {
      const id = refs.find((ref) => ref.name === `refs/heads/${name}`)?.before
      // A checkpoint compares with the one before, and the branch may have had commits in between.
      const asOf = outside ? secondOf(log[position + 1]?.date) - 0.5 : secondOf(date)
      return id ? [{ id, date, description: `before: ${description}`, asOf, operation }] : []
    })
    const left = moves.flatMap(({ date, description }, position) => {
      const id = description.startsWith(`checkout: moving from ${name} to `) ? moves[position + 1]?.id : undefined
      return id ? [{ id, date, description: `before: ${description}`, asOf: secondOf(date) }] : []
    })
    return [...logged, ...left].sort((a, b) => b.asOf - a.asOf)
  })

const sightingsOf = (repo: Repo, name: string): Effect.Effect<ReadonlyArray<Sighting>, Failure> =>
  repo.jj === null
    ? onGit(repo, name)
    : Effect.map(repo.jj.operations.bookmarkMoves({ limit: MOST_ENTRIES }), (moves) =>
        moves
          .filter((move) => move.name === name && move.remote === null)
          .map(({ id, time, description }) => ({
            id,
            date: new Date(time * 1000).toISOString(),
            description,
            asOf: time,
          })),
      )

/** The places of a deleted branch, newest first, with a notice of how to bring it back. None if it left no trace. */
export const deletedBranchLog = (
  repo: Repo,
  { kind }: Session,
  typed: string,
): Effect.Effect<ReadonlyArray<ReflogEntry>, Failure> =>
  Effect.gen(function* () {
    const name = typed.replace(/^refs\/heads\//, "")
    const sightings = Arr.dedupeAdjacentWith(yield* sightingsOf(repo, name), (a, b) => a.id === b.id)
    const [last] = sightings
    if (last === undefined) return []
    // A checkpoint keeps its own copy of commits that git has pruned.
    const undone = (yield* Effect.isSuccess(repo.resolve(last.id))) ? undefined : last.operation
    const id = last.id.slice(0, 12)
    const command = undone ? `\`vcs undo ${undone}\`` : `\`vcs branch create ${shellQuoted(name)} ${id}\``
    const tool = undone ? `repo_undo with operation ${undone}` : `repo_create_branch with name ${name} and rev ${id}`
    yield* Feedback.notice(
      `The branch ${name} is gone, and was last seen at ${id}; ${kind === "command" ? command : tool} brings it back.`,
    )
    return sightings.map(({ id, date, description }) => ({ id, date, description }))
  })
