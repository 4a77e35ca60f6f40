// jj records each commit's predecessors. Only the operation log tells of a commit that was dropped, or copied by a
// rebase, and only git's reflog of what plain git did in between.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../../jj/Jj.js"
import { atOperation, commitId, exact, remoteBookmark, union } from "../../../jj/quote.js"
import { restoreOf } from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import { idSet, idsOf } from "../../compare/commits.js"
import type { JjContext } from "../../jj/context.js"
import type { Position } from "../../jj/position.js"
import { localSide, presentCommits } from "../../jj/revisions.js"
import { parseSavedPosition } from "../../jj/savedPosition.js"
import { rewriteOfNote } from "../../jj/transaction/transaction.js"
import { gitLineage } from "../git/lineage.js"
import type { BranchMove, Lineage } from "../lineage.js"

const MAX_OPERATIONS = 1000
const MAX_SPANS = 200
const MAX_FETCHES_AND_PUSHES = 50

/** An operation, or all those of one transaction. */
interface OperationSpan {
  readonly before: string
  readonly last: Operation
}

const kindOf = (operation: Operation): BranchMove["kind"] => {
  const { description, transaction } = operation
  if (restoreOf(operation)?.kind === "redo" || description.startsWith("redo: ")) return "redo"
  if (transaction !== null) return rewriteOfNote(transaction.note) ?? "other"
  if (description.startsWith("abandon commit ")) return "drop"
  return description.startsWith("rebase ") ? "rebase" : "other"
}

/** The first version of a commit that came through git belongs to no operation, or to the one that imported it. */
const isLocal = ({ description }: { readonly description: string }) => !/^($|fetch from|import git)/.test(description)

/** Oldest first. */
const spansIn = (log: Iterable<Operation>): ReadonlyArray<OperationSpan> => {
  const spans = new Map<string, OperationSpan>()
  for (const operation of log) {
    const [before] = operation.parents
    if (before === undefined || (operation.snapshot && operation.transaction === null)) continue
    const key = operation.transaction?.id ?? operation.id
    spans.set(key, { before, last: spans.get(key)?.last ?? operation })
  }
  return [...spans.values()].slice(0, MAX_SPANS).reverse()
}

/** Splits a move that jj only imported into the steps in git's reflog, if that has them. */
const splitByReflog = (logged: ReadonlyArray<BranchMove>, move: BranchMove): ReadonlyArray<BranchMove> => {
  const end = logged.findLastIndex(({ to }) => to === move.to) + 1
  const start = logged.slice(0, end).findLastIndex(({ from }) => from === move.from)
  return move.kind !== "other" || start === -1 ? [move] : logged.slice(start, end)
}

/** Revsets for the former tips of a remote branch, oldest first. The operation log stands in for a reflog. */
const remoteTipRevsets = ({ view }: JjContext, remote: string, name: string): RepoEffect<ReadonlyArray<string>> =>
  view.operations.log({ limit: MAX_OPERATIONS }).pipe(
    Stream.filter(({ description }) => /^(fetch from|push|import git refs)\b/.test(description)),
    Stream.take(MAX_FETCHES_AND_PUSHES),
    Stream.map(({ id }) => atOperation(id.slice(0, 20), remoteBookmark(name, remote))),
    Stream.runCollect,
    Effect.map((revsets) => [...revsets].reverse()),
  )

export const jjLineage = (context: JjContext, { status }: Position, branch: string): RepoEffect<Lineage> =>
  Effect.gen(function* () {
    const { view, layout, firstOfEach } = context
    const inGit = layout.colocated ? yield* gitLineage(yield* context.store, branch) : null
    const at = (operation: string, revset: string) => atOperation(operation.slice(0, 20), revset)
    const idsIn = (revset: string) => Effect.map(view.commits({ revset }), idsOf)

    /** A rebase's new base is whatever was under a bookmark or tag before it, or under a remote bookmark after it. */
    const baseOf = ({ before, last }: OperationSpan, to: string) =>
      Effect.gen(function* () {
        const named = `${at(before, "bookmarks() | tags()")} | ${at(last.id, "remote_bookmarks()")}`
        const onto = yield* idsIn(`heads(::${commitId(to)} & ::(${named})) ~ root()`)
        const theirs = yield* idsIn(at(last.id, `remote_bookmarks(${exact(branch)})`))
        return { onto, isRemote: theirs.some((id) => onto.includes(id)) }
      })

    const moves = Effect.gen(function* () {
      const spans = spansIn(yield* Stream.runCollect(view.operations.log({ limit: MAX_OPERATIONS })))
      const operations = [...new Set(spans.flatMap(({ before, last }) => [before, last.id]))]
      const found = yield* firstOfEach(operations.map((operation) => at(operation, localSide(branch))))
      const tipAt = (operation: string) => found[operations.indexOf(operation)]
      const all: Array<BranchMove> = []
      let latest: string | undefined
      for (const span of spans) {
        const kind = kindOf(span.last)
        // A fetch moves the bookmark and leaves the head, which is where our own rebase starts.
        const saved = kind === "rebase" ? parseSavedPosition(span.last.transaction?.note ?? "") : null
        const from = (saved?.branch === branch && saved.head) || tipAt(span.before)
        if (latest !== undefined && from !== undefined) all.push({ kind: "other", from: latest, to: from })
        latest = from ?? latest
        // `jj abandon` deletes the bookmark at a commit, which the user then sets again below it.
        const below = (id: string) => idsIn(`heads(::${commitId(id)} & ::${at(span.last.id, "visible_heads()")})`)
        const [to] = kind === "drop" && from && !tipAt(span.last.id) ? yield* below(from) : [tipAt(span.last.id)]
        if (to === undefined || /^0+$/.test(to)) continue
        const ends = { from: latest ?? to, to }
        const isOurs = span.last.transaction !== null
        all.push(kind === "rebase" ? { kind, ...ends, isOurs, base: baseOf(span, to) } : { kind, ...ends })
        latest = to
      }
      const logged = inGit === null ? [] : yield* inGit.moves
      const beforeJj = logged.slice(0, logged.findIndex(({ to }) => to === all[0]?.from) + 1)
      return [...beforeJj, ...all.filter(({ from, to }) => from !== to).flatMap((move) => splitByReflog(logged, move))]
    })

    return {
      moves,
      // jj does not know the commits that git has fetched behind its back, such as the remote's latest.
      predecessors: (from, to) =>
        Effect.map(view.evolog(`(${presentCommits(from)} | trunk())..${presentCommits(to)}`), idSet),
      isMadeHere: (id) =>
        Effect.gen(function* () {
          const [version] = yield* Stream.runCollect(Stream.take(view.versions(presentCommits([id])), 1))
          if (version !== undefined && isLocal(version)) return true
          return inGit !== null && (yield* inGit.isMadeHere(id))
        }),
      isPickedCleanly: (id) => inGit?.isPickedCleanly(id) ?? Effect.succeed(false),
      remoteTips: (remote, name) =>
        Effect.gen(function* () {
          const seen = (yield* firstOfEach(yield* remoteTipRevsets(context, remote, name))).flatMap((id) => id ?? [])
          // git's reflog also has the fetches and pushes of plain git, but it may be off, or have expired.
          const logged = inGit === null ? [] : yield* inGit.remoteTips(remote, name)
          return seen.every((id) => logged.includes(id)) ? logged : seen
        }),
      opLogTips: (remote, name) =>
        Effect.flatMap(remoteTipRevsets(context, remote, name), (revsets) =>
          Effect.map(view.commits({ revset: union(revsets), reversed: true }), idsOf),
        ),
      versionsMadeHere: (id) =>
        Effect.map(Stream.runCollect(view.versions(commitId(id))), (versions) => ({
          all: [...versions].every(isLocal),
          any: [...versions].some(isLocal),
        })),
      email: Effect.succeed(status.user.email.toLowerCase()),
    }
  })
