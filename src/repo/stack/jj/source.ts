import * as Effect from "effect/Effect"
import type { BookmarkMove } from "../../../jj/Jj.js"
import { localTips } from "../../branches/jj/list.js"
import type { RepoEffect } from "../../common.js"
import type { JjContext } from "../../jj/context.js"
import type { Position } from "../../jj/position.js"
import { presentCommits } from "../../jj/revisions.js"
import { jjDefaultBranch } from "../../status/jj.js"
import type { TipUpdate } from "../branchLog.js"
import { readReflogs } from "../git/source.js"
import { type StackSource, stackRemote } from "../source.js"
import type { StackOptions } from "../stack.js"

const MAX_OPERATIONS = 500
const MAX_FOLDED = 20

/** jj makes commits without a branch, so a change counts as made on the first bookmark that was put there. */
const toLogEntries = (moves: ReadonlyArray<BookmarkMove>): ReadonlyArray<TipUpdate> => {
  const makers = new Map<string, string | null>()
  const fetchedOver = new Map<string, string | undefined>()
  const tips = new Map<string, string>()
  return moves.map(({ name: branch, remote, id, changeId, description, time }) => {
    const isPointed = remote === null && /^(point|create) bookmark /.test(description)
    if (!makers.has(changeId)) makers.set(changeId, isPointed ? branch : null)
    const entry = { branch, remote: remote !== null, id, time }
    // Our fetch restores a bookmark that jj moved along with a force-pushed branch.
    const isPutBack = isPointed && fetchedOver.get(branch) === id
    if (remote === null) {
      fetchedOver.set(branch, description.startsWith("fetch from") ? tips.get(branch) : undefined)
      tips.set(branch, id)
    }
    if (isPutBack || /^(undo|redo|restore to operation|revert operation)/.test(description))
      return { ...entry, kind: "undo" }
    if (remote !== null && description.startsWith("push ")) return { ...entry, kind: "push" }
    return { ...entry, kind: remote === null && makers.get(changeId) === branch ? "commit" : "pointing" }
  })
}

/** jj's operation log, and git's reflogs for what was done with plain git. */
const readLogs = (context: JjContext, remote: string | undefined) =>
  Effect.all(
    {
      byGit: Effect.flatMap(context.store, (store) => readReflogs(store, remote)),
      moves: Effect.map(context.view.operations.bookmarkMoves({ limit: MAX_OPERATIONS }), (moves) =>
        moves.filter((move) => move.remote === null || move.remote === remote).reverse(),
      ),
    },
    { concurrency: 2 },
  )

/**
 * When a bookmark's former tip is squashed or abandoned, its children move to the commit below. This maps each such tip
 * to that commit, unless a bookmark has been there itself. `present` maps change ids to their current commits.
 */
const foldedInto = (
  view: JjContext["view"],
  moves: ReadonlyArray<BookmarkMove>,
  present: ReadonlyMap<string, string>,
) =>
  Effect.gen(function* () {
    const visited = new Set(moves.map(({ changeId }) => changeId))
    const stacked = new Set(moves.filter(({ changeId }) => present.has(changeId)).map(({ name }) => name))
    const gone = moves.filter(({ name, changeId }) => stacked.has(name) && !present.has(changeId)).map(({ id }) => id)
    const revset = `first_ancestors(${presentCommits(gone)}, ${MAX_FOLDED})`
    const below = new Map((gone.length === 0 ? [] : yield* view.commits({ revset })).map((it) => [it.id, it]))
    const successorOf = (id: string | undefined): ReadonlyArray<string> => {
      const commit = below.get(id ?? "")
      if (commit === undefined) return []
      const now = present.get(commit.changeId)
      return now === undefined ? successorOf(commit.parents[0]) : visited.has(commit.changeId) ? [] : [now]
    }
    return new Map(gone.flatMap((id) => successorOf(id).map((now) => [id, now] as const)))
  })

/** Descendants follow a rewrite on jj, so a past tip also means the present version of its change. */
const history =
  ({ view }: JjContext, logs: ReturnType<typeof readLogs>): StackSource["history"] =>
  (commits) =>
    Effect.gen(function* () {
      const ids = new Set(commits.map(({ id }) => id))
      const parents = new Set(commits.flatMap(({ parents }) => parents))
      const [below, tops] = [[...parents].filter((id) => !ids.has(id)), [...ids].filter((id) => !parents.has(id))]
      const [{ byGit, moves }, found] = yield* Effect.all(
        [
          logs,
          ids.size === 0
            ? Effect.succeed([])
            : view.commits({ revset: `${presentCommits(below)}..${presentCommits(tops)}` }),
        ],
        { concurrency: 2 },
      )
      const changeOf = new Map(moves.map(({ id, changeId }) => [id, changeId]))
      const present = new Map(found.map(({ id, changeId }) => [changeId, id]))
      // It takes two branches on one commit for a former tip to matter.
      const isForked =
        commits.flatMap(({ parents }) => parents).filter((id) => ids.has(id)).length > ids.size - tops.length
      const folded = isForked ? yield* foldedInto(view, moves, present) : new Map<string, string>()
      const withSuccessor = (entry: TipUpdate): TipUpdate => ({
        ...entry,
        successor: ids.has(entry.id) ? undefined : (present.get(changeOf.get(entry.id) ?? "") ?? folded.get(entry.id)),
      })
      const byJj = toLogEntries(moves)
      // What jj exports shows in git's reflog too, where nothing tells that it was undone.
      const putBack = new Set(byJj.flatMap(({ branch, remote, kind }) => (kind === "undo" && !remote ? branch : [])))
      const isExport = ({ branch, remote, id, kind }: TipUpdate) =>
        kind === "pointing" &&
        !remote &&
        putBack.has(branch) &&
        byJj.some((it) => it.branch === branch && !it.remote && it.id === id)
      return {
        logs: [byGit.filter((entry) => !isExport(entry)).map(withSuccessor), byJj.map(withSuccessor)],
        conflicted: new Set(found.filter(({ conflict }) => conflict).map(({ id }) => id)),
      }
    })

/** What jj knows of its bookmarks. */
export const jjSource = (context: JjContext, position: Position, options: StackOptions): RepoEffect<StackSource> =>
  Effect.gen(function* () {
    const [store, refs] = yield* Effect.all([context.store, context.view.bookmarks.list], { concurrency: 2 })
    const remote = stackRemote([...new Set(refs.flatMap(({ remote }) => remote ?? []))], options)
    const locals = localTips(refs)
    const remoteBranches = refs.flatMap(({ name, remote: on, targets: [id] }) =>
      on === remote && id !== undefined ? [{ name, id }] : [],
    )
    return {
      ...{ store, current: position.branch, locals, remote, remoteBranches },
      defaultBranch: options.hints?.trunk ?? (yield* jjDefaultBranch(context)),
      history: history(context, yield* Effect.cached(readLogs(context, remote))),
    }
  })
