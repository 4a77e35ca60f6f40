// A rebasing pull after a forced push. Replaying a commit that the upstream lost brings back what someone removed on
// purpose. git drops all such commits, and so loses the user's own pushed work to anyone's careless push.

import * as Effect from "effect/Effect"
import { commitsOnlyIn, commitsUnmatchedIn, type Summary } from "../../git/plumbing/history.js"
import { forkPoint, type LoggedMove, pastTips, refMoves, signaturesMadeHere } from "../../git/plumbing/reflogs.js"
import { REWRITE_REASON, readRef, shortName } from "../../git/plumbing/refs.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { idSet, listCommits, makeGraph, signatureSet } from "../compare/commits.js"
import { makeComparer } from "../compare/comparer.js"
import { isSquashedInto } from "../compare/squashed.js"
import { versionsOf } from "../compare/versions.js"
import type { GitContext } from "../git/context.js"
import { repoError } from "../RepoError.js"
import type { Lineage } from "../remotes/lineage.js"
import { amendmentsUndone, localRewrites, losesAmendment, type PullState } from "./rewritten.js"

const MAX_MOVES = 100
const MAX_SQUASHED = 20
const ADVICE = "to keep yours, cherry-pick what is new there and force-push, or else move the branch to"

const withoutSubject = (signature: string): string => signature.slice(0, signature.lastIndexOf("\0"))

/** The signatures of the commits that were made or rewritten here. Our own rewrites log only the branch's new tip. */
const ownSignatures = ({ git }: GitContext, moves: ReadonlyArray<LoggedMove>) =>
  Effect.gen(function* () {
    const logged = yield* signaturesMadeHere(git)
    const [made, rewritten] = [signatureSet(logged), new Set<string>()]
    const authored = new Set(logged.flatMap(({ signature, isNew }) => (isNew ? withoutSubject(signature) : [])))
    for (const { from, to, message } of moves) {
      if (!message.startsWith(REWRITE_REASON) || message.includes(": rebase")) continue
      const old = signatureSet(yield* commitsOnlyIn(git, [from], [to]))
      for (const { signature } of yield* commitsOnlyIn(git, [to], [from])) {
        const into = old.has(signature) ? rewritten : made
        into.add(signature)
      }
    }
    return {
      made,
      rewritten,
      isAuthored: (signature: string) => made.has(signature) && authored.has(withoutSubject(signature)),
    }
  })

/** The commits for the rebase to omit, and notices of what became of each commit that the upstream has lost. */
export const planOmissions = (
  context: GitContext,
  lineage: Lineage,
  pulled: PullState,
): RepoEffect<{ readonly omit: ReadonlySet<string>; readonly report: Effect.Effect<void> }> =>
  Effect.gen(function* () {
    const { git } = context
    const { remote, ref, id, previousId, branch, head, ahead } = pulled
    const name = shortName(ref)
    const [fromOpLog, reflog, fork] = yield* Effect.all(
      [
        lineage.opLogTips(remote, name.slice(remote.length + 1)),
        pastTips(git, ref, MAX_MOVES),
        forkPoint(git, ref, head),
      ],
      { concurrency: 3 },
    )
    const isKnown = (tip: string) => Effect.map(context.client.objectInfo(tip), (info) => info !== null)
    const formerTips = yield* Effect.filter(
      new Set([fork, previousId, ...fromOpLog].flatMap((tip) => tip ?? [])),
      isKnown,
    )
    const [unpushed, removed, incoming] = yield* Effect.all(
      [
        commitsOnlyIn(git, [head], [id, ...formerTips]),
        commitsOnlyIn(git, [...formerTips, ...reflog], [id, head]),
        commitsOnlyIn(git, [id], [head]),
      ],
      { concurrency: 3 },
    )
    const comparer = makeComparer(context)
    const rewrites = yield* localRewrites(comparer, lineage, { ...pulled, unpushed, removed, incoming })
    const rewritten = rewrites.filter(({ original }) => removed.some((commit) => commit.id === original.id))
    const isUntouched = unpushed.length === ahead.length && rewritten.length === 0
    if (isUntouched && rewrites.every(({ isOnlyRebased }) => isOnlyRebased))
      return { omit: new Set<string>(), report: Effect.void }
    const unpushedIds = idSet(unpushed)
    const originals = new Map(
      rewritten.flatMap((it) => (it.isOnlyRebased ? [[it.commit.id, it.original] as const] : [])),
    )
    const onceUpstream = ahead.filter((commit) => !unpushedIds.has(commit.id) || originals.has(commit.id))

    const local = `refs/heads/${branch}`
    const moves =
      branch === null || (yield* readRef(context, local)) === null ? [] : yield* refMoves(git, local, MAX_MOVES)
    const own = yield* ownSignatures(context, moves)
    // A clone logs the first tip only for the local branch.
    const logged = [...moves.slice(-1).map(({ to }) => to), ...reflog]
    const logs = [logged, fromOpLog.filter((tip) => formerTips.includes(tip))]
    const pushed = onceUpstream.map((commit) => originals.get(commit.id) ?? commit)
    const undone = yield* Effect.filter(yield* amendmentsUndone(comparer, { id, head, logs }, pushed), (commit) =>
      own.made.has(commit.signature) || own.rewritten.has(commit.signature)
        ? Effect.succeed(true)
        : Effect.map(lineage.versionsMadeHere(commit.id), ({ any }) => any),
    )
    if (undone.length > 0) {
      return yield* repoError(
        "NotMerged",
        `${name} was forced to versions that lack what you amended in ${listCommits(undone)}; ${ADVICE} ${name}.`,
      )
    }

    const unmatched = idSet(yield* commitsUnmatchedIn(git, head, id))
    const replaced = yield* versionsOf(comparer, ahead.toReversed(), incoming.toReversed())
    const dropped = yield* Effect.filter(rewrites, (amended) => {
      const version = incoming.find((commit) => commit.id === replaced.get(amended.commit.id))
      const isSkipped = !unmatched.has(amended.commit.id)
      return version === undefined
        ? Effect.succeed(false)
        : losesAmendment(comparer, amended, { id, version, isSkipped })
    })
    if (dropped.length > 0) {
      return yield* repoError(
        "NotMerged",
        `${name} lacks what you amended in ${listCommits(dropped.map(({ commit }) => commit))}, and a rebase would lose it; ${ADVICE} ${name}.`,
      )
    }

    const isGone = (commit: Summary) => unmatched.has(commit.id) && !replaced.has(commit.id)
    const isAllLocal = ({ id }: Summary) => Effect.map(lineage.versionsMadeHere(id), ({ all }) => all)
    const isMine = (commit: Summary) => (own.made.has(commit.signature) ? Effect.succeed(true) : isAllLocal(commit))
    const isAuthoredHere = (commit: Summary) =>
      own.isAuthored(commit.signature) ? Effect.succeed(true) : isAllLocal(commit)

    // Someone else's commit is still theirs after a rebase here. One that was changed or picked here is joint work.
    const shared = yield* Effect.filter(rewritten, ({ commit, original, isOnlyRebased }) =>
      Effect.gen(function* () {
        return isGone(commit) && !(yield* isAuthoredHere(original)) && (!isOnlyRebased || (yield* isMine(commit)))
      }),
    )
    if (shared.length > 0) {
      return yield* repoError(
        "NotMerged",
        `Commits that you have changed or copied were forced off ${name}: ${listCommits(shared.map(({ commit }) => commit))}; drop them and pull again, or rebase onto ${name} to keep them.`,
      )
    }

    const gone = onceUpstream.filter((commit) => unmatched.has(commit.id))
    const madeHere = yield* Effect.filter(gone.filter(isGone), (commit) => isMine(originals.get(commit.id) ?? commit))
    // Someone may have squashed them, perhaps with commits above them.
    const graph = makeGraph(ahead)
    const above = gone.filter((tip) => madeHere.every((commit) => graph.reaches(tip.id, commit.id)))
    const isSquashed = Effect.exists(above.slice(-MAX_SQUASHED), (tip) => isSquashedInto(context, tip.id, id))
    const mine = madeHere.length > 0 && (yield* isSquashed) ? [] : madeHere
    const omit = new Set(onceUpstream.filter((commit) => !mine.includes(commit)).map((commit) => commit.id))
    // A merge stays if it joins a kept commit to the branch.
    const aboveKept = new Set<string>()
    for (const { id, parents } of ahead.toReversed()) {
      if (parents.slice(1).some((parent) => aboveKept.has(parent))) omit.delete(id)
      if (!omit.has(id) || parents.some((parent) => aboveKept.has(parent))) aboveKept.add(id)
    }

    const notice = (commits: ReadonlyArray<Summary>, what: string) =>
      commits.length === 0 ? Effect.void : Feedback.notice(`${what}: ${listCommits(commits)}.`)
    const report = Effect.zipRight(
      notice(mine, `Commits of yours were forced off ${name}, and stay on this branch`),
      notice(
        gone.filter((commit) => omit.has(commit.id)),
        `Commits that were forced off ${name}, or replaced there, have left this branch too`,
      ),
    )
    return { omit, report }
  })
