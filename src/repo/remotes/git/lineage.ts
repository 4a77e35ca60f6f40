// A branch's reflog tells how it was rewritten. Unlike the journal, it is shared by all worktrees and plain git.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { commitsOnlyIn, type LoggedMove, refMoves } from "../../../git/compare.js"
import { REWRITE_REASON } from "../../../git/refs.js"
import type { Answer } from "../../common.js"
import type { Context } from "../../git/context.js"
import type { Lineage } from "../discarded.js"

const MOST_MOVES = 200
const MOST_HEAD_MOVES = 2000

const byUs = ({ message }: LoggedMove): boolean => message.startsWith(REWRITE_REASON)
const isAmend = ({ message }: LoggedMove): boolean => message.startsWith("commit (amend)")
const isBesideRebase = ({ message }: LoggedMove): boolean => message === "rewritten during rebase"
const byGit = (move: LoggedMove): boolean =>
  /^(rebase|pull)\b.*\(finish\)/.test(move.message) || isAmend(move) || isBesideRebase(move)

/** The moves that are not undone: the branch has not come back since and left in another way. */
const standing = (moves: ReadonlyArray<LoggedMove>): ReadonlyArray<LoggedMove> =>
  moves.filter((move) => {
    const latest = moves.find(({ from }) => from === move.from)
    return latest === move || (latest?.to === move.to && latest.message.startsWith("vcs redo"))
  })

/** A rebase gives its reason only to the current branch. For the others, the head's reflog tells who made their tips. */
const withReasons = ({ git }: Context, moves: ReadonlyArray<LoggedMove>): Answer<ReadonlyArray<LoggedMove>> =>
  Effect.map(moves.some(isBesideRebase) ? refMoves(git, "HEAD", MOST_HEAD_MOVES) : Effect.succeed([]), (head) =>
    moves.map((move) => {
      const made = isBesideRebase(move) ? head.findLast(({ to }) => to === move.to) : undefined
      return made !== undefined && byUs(made) ? { ...move, message: made.message } : move
    }),
  )

const standingMoves = (context: Context, branch: string) =>
  Effect.flatMap(refMoves(context.git, `refs/heads/${branch}`, MOST_MOVES), (moves) =>
    withReasons(context, standing(moves)),
  )

/** How a branch was rewritten, on git. */
export const gitLineage = (context: Context, branch: string): Answer<Lineage> =>
  Effect.map(standingMoves(context, branch), (moves) => ({
    // A plain rebase may have dropped a commit by mistake, unless the content is the same after it.
    rewrites: Stream.fromIterable(
      moves.filter((move) => byUs(move) || isAmend(move) || (byGit(move) && move.sameTree)),
    ),
    // A commit that plain git replayed through a conflict, or amended, is known by its signature. Someone else's
    // amendment has the same one, so the commit must have been on the branch when git rewrote that.
    superseded: (commits, tip, kept) =>
      Effect.gen(function* () {
        const before = moves.filter(byGit).map(({ from }) => from)
        if (before.length === 0) return new Set()
        const foreign = new Set((yield* commitsOnlyIn(context.git, [tip], [...kept, ...before])).map(({ id }) => id))
        const signatures = new Set((yield* commitsOnlyIn(context.git, kept, [tip])).map(({ signature }) => signature))
        const replayed = commits.filter(({ isMerge, signature }) => isMerge || signatures.has(signature))
        return new Set(replayed.map(({ id }) => id).filter((id) => !foreign.has(id)))
      }),
  }))
