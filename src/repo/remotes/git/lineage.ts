// A branch's reflog tells how it was rewritten. Unlike the journal, it is shared by all worktrees and plain git.
import * as Effect from "effect/Effect"
import { currentCommitter } from "../../../git/plumbing/commitObjects.js"
import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import { type LoggedMove, pastRemoteTips, pastTips, refMoves } from "../../../git/plumbing/reflogs.js"
import { REWRITE_REASON } from "../../../git/plumbing/refs.js"
import type { RepoEffect } from "../../common.js"
import { parseIdent } from "../../compare/comparer.js"
import type { GitContext } from "../../git/context.js"
import type { BranchMove, Lineage } from "../lineage.js"

const MAX_MOVES = 500
const MAX_HEAD_MOVES = 2000

const FINISH = /\(finish\): .* onto ([0-9a-f]{40,64})$/
const UPDATED_BY_REBASE = "rewritten during rebase"
const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b|\((pick|reword|edit|squash|fixup|continue)\): |: Merge made by /

/** Leaves out `moveBranch`, which logs a whole id. */
const RESET = /^reset: moving to |^branch: Reset to (?![0-9a-f]{40,64}$)/

const isOurs = (message: string): boolean => message.startsWith(REWRITE_REASON)

const kindOf = (message: string) => {
  if (message.startsWith(`${REWRITE_REASON}: drop`)) return "drop"
  if (isOurs(message) || message.startsWith("commit (amend)")) return "edit"
  if (RESET.test(message)) return "reset"
  return message.startsWith("vcs redo") ? "redo" : "other"
}

export const gitLineage = ({ git, client }: GitContext, branch: string): RepoEffect<Lineage> =>
  Effect.gen(function* () {
    const logOf = (ref: string, limit: number) =>
      Effect.cached(
        Effect.flatMap(client.revParse(ref), (id) => (id === null ? Effect.succeed([]) : refMoves(git, ref, limit))),
      )
    const [own, head] = [yield* logOf(`refs/heads/${branch}`, MAX_MOVES), yield* logOf("HEAD", MAX_HEAD_MOVES)]
    const remoteTips = yield* Effect.cached(pastRemoteTips(git, branch))

    /**
     * The start of the rebase that made a tip. A branch moved by `--update-refs` logs no base, but HEAD's reflog does.
     */
    const startOf = (tip: string) =>
      Effect.map(head, (all) => {
        const made = all.findLastIndex(({ to }) => to === tip)
        return made === -1 ? undefined : all.slice(made).find(({ message }) => message.includes("(start): "))
      })

    const toMove = ({ from, to, message }: LoggedMove): RepoEffect<BranchMove> =>
      Effect.gen(function* () {
        const [, named] = FINISH.exec(message) ?? []
        if (named === undefined && message !== UPDATED_BY_REBASE) return { kind: kindOf(message), from, to }
        const start = named === undefined ? yield* startOf(to) : { to: named, message }
        const base =
          start === undefined
            ? Effect.succeed(null)
            : Effect.map(remoteTips, (tips) => ({ onto: [start.to], isRemote: tips.has(start.to) }))
        return { kind: "rebase", from, to, isOurs: isOurs(start?.message ?? ""), base }
      })

    return {
      moves: Effect.flatMap(own, (moves) =>
        Effect.forEach(moves.filter(({ from, to }) => from !== to).reverse(), toMove),
      ),
      predecessors: () => Effect.succeed(new Set()),
      isMadeHere: (id) =>
        Effect.exists([own, head], (log) =>
          Effect.map(log, (moves) => moves.some(({ to, message }) => to === id && MAKES_COMMIT.test(message))),
        ),
      isPickedCleanly: (id) =>
        Effect.map(head, (moves) => moves.some(({ to, message }) => to === id && /^[^:]*\(pick\): /.test(message))),
      remoteTips: (remote, name) => pastTips(git, `refs/remotes/${remote}/${name}`, MAX_MOVES),
      opLogTips: () => Effect.succeed([]),
      versionsMadeHere: () => Effect.succeed({ all: false, any: false }),
      email: yield* Effect.cached(
        currentCommitter(git).pipe(
          Effect.map((ident) => parseIdent(fromRaw(ident)).email),
          Effect.catchTag("ProcessExit", () => Effect.succeed("")),
        ),
      ),
    }
  })
