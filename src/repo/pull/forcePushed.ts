// A rebasing pull after the upstream was force-pushed. Replaying a commit that was removed there brings back what
// someone took out on purpose. git drops all such commits, and so loses the user's own pushed work to anyone's careless
// push.
import * as Effect from "effect/Effect"
import {
  commitsOnlyIn,
  commitsUnmatchedIn,
  type LoggedMove,
  pastTips,
  refMoves,
  type Summary,
} from "../../git/compare.js"
import { forkPoint, signaturesMadeHere } from "../../git/forkPoint.js"
import { REWRITE_REASON, shortName } from "../../git/refs.js"
import { readRef } from "../../git/refUpdates.js"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../common.js"
import { idSet, listCommits, makeGraph } from "../compare/commits.js"
import { makeComparer } from "../compare/comparer.js"
import { isSquashedInto } from "../compare/squashed.js"
import { versionsOf } from "../compare/versions.js"
import type { Context } from "../git/context.js"
import { repoError } from "../RepoError.js"
import type { Lineage } from "../remotes/lineage.js"
import { amendmentsUndone, losesAmendment, rewrittenHere } from "./rewritten.js"

interface Pulled {
  readonly remote: string
  readonly ref: string
  readonly id: string
  readonly previousId: string | null
  readonly branch: string | null
  readonly head: string
  /** The commits that the head has and the upstream lacks, newest first. */
  readonly ahead: ReadonlyArray<Summary>
}

const MOST_MOVES = 100
const MOST_SQUASHED = 20
const WAYS_OUT = "to keep yours, cherry-pick what is new there and force-push, or else move the branch to"

const withoutSubject = (signature: string): string => signature.slice(0, signature.lastIndexOf("\0"))

/** The signatures of the commits that were made or rewritten here. Our own rewrites log only the branch's new tip. */
const ownSignatures = ({ git }: Context, moves: ReadonlyArray<LoggedMove>) =>
  Effect.gen(function* () {
    const logged = yield* signaturesMadeHere(git)
    const [made, rewritten] = [new Set(logged.map(({ signature }) => signature)), new Set<string>()]
    const begun = new Set(logged.flatMap(({ signature, isNew }) => (isNew ? withoutSubject(signature) : [])))
    for (const { from, to, message } of moves) {
      if (!message.startsWith(REWRITE_REASON) || message.includes(": rebase")) continue
      const old = new Set((yield* commitsOnlyIn(git, [from], [to])).map(({ signature }) => signature))
      for (const { signature } of yield* commitsOnlyIn(git, [to], [from])) {
        const into = old.has(signature) ? rewritten : made
        into.add(signature)
      }
    }
    return {
      made,
      rewritten,
      isBegun: (signature: string) => made.has(signature) && begun.has(withoutSubject(signature)),
    }
  })

/** The commits for the rebase to omit, and notices of what became of each commit that the upstream has lost. */
export const sortForcedOff = (
  context: Context,
  lineage: Lineage,
  pulled: Pulled,
): Answer<{ readonly omit: ReadonlySet<string>; readonly report: Effect.Effect<void> }> =>
  Effect.gen(function* () {
    const { git } = context
    const { remote, ref, id, previousId, branch, head, ahead } = pulled
    const [remembered, reflog, fork] = yield* Effect.all(
      [
        lineage.opLogTips(remote, shortName(ref).slice(remote.length + 1)),
        pastTips(git, ref, MOST_MOVES),
        forkPoint(git, ref, head),
      ],
      { concurrency: 3 },
    )
    const isKnown = (tip: string) => Effect.map(context.client.objectInfo(tip), (info) => info !== null)
    const formerTips = yield* Effect.filter(
      new Set([fork, previousId, ...remembered].flatMap((tip) => tip ?? [])),
      isKnown,
    )
    const [fresh, lost, arrived] = yield* Effect.all(
      [
        commitsOnlyIn(git, [head], [id, ...formerTips]),
        commitsOnlyIn(git, [...formerTips, ...reflog], [id, head]),
        commitsOnlyIn(git, [id], [head]),
      ],
      { concurrency: 3 },
    )
    const contents = makeComparer(context)
    const remade = yield* rewrittenHere(contents, lineage, { ...pulled, fresh, lost, arrived })
    const rewritten = remade.filter(({ original }) => lost.some((commit) => commit.id === original.id))
    const isUntouched = fresh.length === ahead.length && rewritten.length === 0
    if (isUntouched && remade.every(({ isExact }) => isExact)) return { omit: new Set<string>(), report: Effect.void }
    const freshIds = idSet(fresh)
    const originals = new Map(rewritten.flatMap((it) => (it.isExact ? [[it.commit.id, it.original] as const] : [])))
    const forcedOff = ahead.filter((commit) => !freshIds.has(commit.id) || originals.has(commit.id))

    const [name, local] = [shortName(ref), `refs/heads/${branch}`]
    const moves =
      branch === null || (yield* readRef(context, local)) === null ? [] : yield* refMoves(git, local, MOST_MOVES)
    const own = yield* ownSignatures(context, moves)
    // A clone logs the first tip only for the local branch.
    const logged = [...moves.slice(-1).map(({ to }) => to), ...reflog]
    const logs = [logged, remembered.filter((tip) => formerTips.includes(tip))]
    const pushed = forcedOff.map((commit) => originals.get(commit.id) ?? commit)
    const undone = yield* Effect.filter(yield* amendmentsUndone(contents, { id, head, logs }, pushed), (commit) =>
      own.made.has(commit.signature) || own.rewritten.has(commit.signature)
        ? Effect.succeed(true)
        : Effect.map(lineage.versionsMadeHere(commit.id), ({ any }) => any),
    )
    if (undone.length > 0) {
      return yield* repoError(
        "NotMerged",
        `${name} was forced to versions that lack what you amended in ${listCommits(undone)}; ${WAYS_OUT} ${name}.`,
      )
    }

    const unmatched = idSet(yield* commitsUnmatchedIn(git, head, id))
    const replaced = yield* versionsOf(contents, ahead.toReversed(), arrived.toReversed())
    const dropped = yield* Effect.filter(remade, (amended) => {
      const version = arrived.find((commit) => commit.id === replaced.get(amended.commit.id))
      const isSkipped = !unmatched.has(amended.commit.id)
      return version === undefined
        ? Effect.succeed(false)
        : losesAmendment(contents, amended, { id, version, isSkipped })
    })
    if (dropped.length > 0) {
      return yield* repoError(
        "NotMerged",
        `${name} lacks what you amended in ${listCommits(dropped.map(({ commit }) => commit))}, and a rebase would lose it; ${WAYS_OUT} ${name}.`,
      )
    }

    const isGone = (commit: Summary) => unmatched.has(commit.id) && !replaced.has(commit.id)
    const isAllLocal = ({ id }: Summary) => Effect.map(lineage.versionsMadeHere(id), ({ all }) => all)
    const isMine = (commit: Summary) => (own.made.has(commit.signature) ? Effect.succeed(true) : isAllLocal(commit))
    const isBegunHere = (commit: Summary) => (own.isBegun(commit.signature) ? Effect.succeed(true) : isAllLocal(commit))

    // Someone else's commit is still theirs after a rebase here. One that was changed or picked here holds work of both.
    const shared = yield* Effect.filter(rewritten, ({ commit, original, isExact }) =>
      Effect.gen(function* () {
        return isGone(commit) && !(yield* isBegunHere(original)) && (!isExact || (yield* isMine(commit)))
      }),
    )
    if (shared.length > 0) {
      return yield* repoError(
        "NotMerged",
        `Commits that you have changed or copied were forced off ${name}: ${listCommits(shared.map(({ commit }) => commit))}; drop them and pull again, or rebase onto ${name} to keep them.`,
      )
    }

    const gone = forcedOff.filter((commit) => unmatched.has(commit.id))
    const madeHere = yield* Effect.filter(gone.filter(isGone), (commit) => isMine(originals.get(commit.id) ?? commit))
    // Someone may have squashed them, perhaps with commits above them.
    const graph = makeGraph(ahead)
    const above = gone.filter((tip) => madeHere.every((commit) => graph.reach(tip.id).has(commit.id)))
    const isSquashed = Effect.exists(above.slice(-MOST_SQUASHED), (tip) => isSquashedInto(context, tip.id, id))
    const mine = madeHere.length > 0 && (yield* isSquashed) ? [] : madeHere
    const omit = new Set(forcedOff.filter((commit) => !mine.includes(commit)).map((commit) => commit.id))
    // A merge stays if it joins a kept commit to the branch.
    const aboveKept = new Set<string>()
    for (const { id, parents } of ahead.toReversed()) {
      if (parents.slice(1).some((parent) => aboveKept.has(parent))) omit.delete(id)
      if (!omit.has(id) || parents.some((parent) => aboveKept.has(parent))) aboveKept.add(id)
    }

    const tell = (commits: ReadonlyArray<Summary>, what: string) =>
      commits.length === 0 ? Effect.void : Feedback.notice(`${what}: ${listCommits(commits)}.`)
    const report = Effect.zipRight(
      tell(mine, `Commits of yours were forced off ${name}, and stay on this branch`),
      tell(
        gone.filter((commit) => omit.has(commit.id)),
        `Commits that were forced off ${name}, or replaced there, have left this branch too`,
      ),
    )
    return { omit, report }
  })
