import * as Effect from "effect/Effect"
import type { Commit } from "../../../jj/Jj.js"
import { commitId, union } from "../../../jj/quote.js"
import { remoteTips } from "../../branches/jj/list.js"
import { isTrunk, requireUnpushed } from "../../branches/trunks.js"
import type { Ref, RepoEffect } from "../../common.js"
import { refuseDroppingMergeChanges } from "../../git/mergeChanges.js"
import type { JjWriter } from "../../jj/context.js"
import { afterRewrite, runPreRebase } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { isAncestor, orRoot, resolve } from "../../jj/revisions.js"
import type { Follower } from "../../jj/savedPosition.js"
import { rebaseWorkingCopy, refuseOverwritingEdits, requireIdentity, requireNotCheckedOut } from "../../jj/steps.js"
import { jjDefaultBranch } from "../../status/jj.js"
import type { Integration, RebaseRequest } from "../integrate.js"
import { editsForbidRebase, notAnAncestor, noticeEditsStashed, withConflicts, withRewritten } from "../results.js"
import { rebaseRules } from "../settings.js"
import { planReplay, type Replay } from "../todo.js"
import { popEdits, stashEdits } from "./autostash.js"
import { begin, fastForward, orphans, parentChange, stopOrFinish, upToDate } from "./steps.js"

/** Once a rebase from this position is over, pops its stashed edits and reports what it rewrote. */
export const finishRebase = (
  writer: JjWriter,
  { saved }: Position,
  result: Integration,
  before: ReadonlyArray<Follower> = [],
  replayed?: ReadonlySet<string>,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    if (result.outcome === "conflicts") return result
    const popped = yield* popEdits(writer, saved)
    const refs = before.length === 0 ? [] : yield* writer.view.bookmarks.list
    const now = refs.flatMap(({ name, remote, targets: [id] }) => (remote === null && id ? { name, id } : []))
    const done = yield* withRewritten((yield* writer.store).git, result, { before, now }, replayed)
    yield* afterRewrite(writer, "rebase", done)
    return withConflicts(done, popped)
  })

/** The new commits, by the ids of the old. */
type NewCommits = ReadonlyMap<string, Commit>

const madeInLine = ({ view }: JjWriter, commits: ReadonlyArray<Commit>, onto: string): RepoEffect<NewCommits> =>
  Effect.map(
    view.commits({ revset: `${commitId(onto)}..@-`, reversed: true }),
    (made) => new Map(made.map((copy, index) => [commits[index]?.id ?? "", copy])),
  )

/** Copies commits onto new parents, and puts the working copy on top. A copy of a merge keeps its own changes. */
const copyWithMerges = (writer: JjWriter, from: Position, { steps, tip }: Replay): RepoEffect<NewCommits> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const made = new Map<string, Commit>()
    const placeOf = (id: string) => commitId(made.get(id)?.id ?? id)
    for (const { id, parents } of steps) {
      const children = view.commits({ revset: `children(${union(parents.map(placeOf))})` })
      const known = new Set((yield* children).map((child) => child.id))
      yield* jj.duplicate(commitId(id), { onto: parents.map(placeOf) })
      const copy = (yield* children).find((child) => !known.has(child.id))
      if (copy === undefined) return yield* Effect.dieMessage("jj made no copy of the commit.")
      made.set(id, copy)
    }
    yield* rebaseWorkingCopy(writer, from, placeOf(tip))
    return made
  })

/** The other branches that `rebase.updateRefs` moves. Trunks stay, as do branches that are checked out elsewhere. */
const followersOf = (writer: JjWriter, { branch }: Position, commits: ReadonlyArray<Commit>, made: NewCommits) =>
  Effect.filter(
    commits.flatMap(({ id, bookmarks }): ReadonlyArray<Follower> => {
      const to = made.get(id)?.changeId
      return to === undefined
        ? []
        : bookmarks.filter((name) => name !== branch && !isTrunk(name, null)).map((name) => ({ name, id, to }))
    }),
    ({ name }) => Effect.isSuccess(requireNotCheckedOut(writer, name)),
  )

/** The remotes' branches with the current one's name, if that is a trunk's. */
const pushedTrunks = (writer: JjWriter, { branch, status }: Position): RepoEffect<ReadonlyArray<Ref>> =>
  Effect.gen(function* () {
    if (branch === null) return []
    const isTracking = status.tracking.some(({ name }) => name === branch)
    if (!isTrunk(branch, null) && !(isTracking && (yield* jjDefaultBranch(writer)) === branch)) return []
    return remoteTips((yield* writer.view.bookmarks.list).filter(({ name }) => name === branch))
  })

/** Replays the current branch on a revision. */
export const rebase = (
  writer: JjWriter,
  position: Position,
  onto: string,
  request: RebaseRequest,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { omit = new Set() } = request
    const { from: start, id, base } = yield* begin(writer, position, onto)
    const after = request.from === undefined ? null : (yield* resolve(writer, request.from)).id
    if (after !== null && (start.head === null || !(yield* isAncestor(writer, after, start.head)))) {
      return yield* notAnAncestor(request.from ?? after)
    }
    if (start.head === id) return upToDate(start)
    const range = `((${commitId(id)} | ${orRoot(after)})..${orRoot(start.head)})`
    const all = yield* view.commits({ revset: range, reversed: true })
    const kept = all.filter((commit) => !omit.has(commit.id))
    const commits = kept.filter(({ parents }) => parents.length < 2)
    if (all[0]?.parents[0] === id && commits.length === all.length) return upToDate(start)

    const store = yield* writer.store
    const rules = rebaseRules(request.settings ?? (yield* store.client.listConfig))
    const hasMerges = commits.length < kept.length
    const to = { onto: id, base: after ?? base, cousins: rules.merges === "cousins" }
    const replay = hasMerges && rules.merges !== "flatten" ? planReplay(all, to, (id) => omit.has(id)) : null
    if (replay?.steps.length === 0 && replay.tip === start.head) return upToDate(start)
    if (!rules.autoStash && start.status.changes.some(({ kind }) => kind !== "added")) return yield* editsForbidRebase()
    if (start.head !== null) {
      yield* requireUnpushed(store, yield* pushedTrunks(writer, start), { head: start.head, onto: id })
    }
    if (hasMerges) {
      const merges = yield* view.commits({ revset: `${range} & merges() ~ empty()` })
      const dropped = merges.filter(({ id }) => !omit.has(id) && !replay?.kept.has(id))
      yield* refuseDroppingMergeChanges(store, dropped, id)
    }

    yield* runPreRebase(writer, start, id)
    // Omitted commits change files too.
    const left = omit.size > 0 ? start.head : (after ?? base)
    const from = yield* stashEdits(writer, start, start.saved, { from: orRoot(left), to: commitId(id) })
    const lastOmitted = all.findLast((commit) => omit.has(commit.id))
    const dropOmitted = lastOmitted === undefined ? Effect.void : jj.abandon(orphans(id, lastOmitted.id))
    if (commits.length === 0 && replay === null) {
      return yield* finishRebase(
        writer,
        from,
        yield* Effect.zipLeft(fastForward(writer, from, id), dropOmitted),
        [],
        new Set(),
      )
    }
    yield* Effect.zipRight(requireIdentity(from), refuseOverwritingEdits(writer, from, left, id))
    const empty = new Set((yield* view.commits({ revset: `${range} & (empty() | merges())` })).map(({ id }) => id))

    // jj's rebase keeps change ids, but also keeps merges and drags along whatever else is on the commits. Then, to
    // leave the rest alone as git does, they are copied one by one.
    const own = omit.size === 0 ? range : `(${range} & ${commitId(kept[0]?.id ?? id)}::)`
    const copied =
      hasMerges ||
      all.slice(-kept.length).some((commit) => omit.has(commit.id)) ||
      kept.some(({ bookmarks }) => bookmarks.some((name) => name !== from.branch)) ||
      (yield* view.count(`(${own}:: ~ ${own} ~ @) | ${own} & (immutable() | working_copies())`)) > 0
    if (replay === null && copied) {
      yield* rebaseWorkingCopy(writer, from, commitId(id))
      for (const commit of commits) yield* jj.duplicate(commitId(commit.id), { before: "@" })
    } else if (!copied) yield* Effect.zipRight(jj.rebase({ source: `roots(${own})`, onto: commitId(id) }), dropOmitted)
    const made = yield* replay === null ? madeInLine(writer, commits, id) : copyWithMerges(writer, from, replay)

    const keep = [...made].flatMap(([old, { changeId }]) => (empty.has(old) ? changeId : []))
    const followers = rules.updateRefs ? yield* followersOf(writer, from, kept, made) : []
    const tip = yield* parentChange(writer)
    const plan = { operation: "rebase" as const, tip, onto: id, copied, keep }
    const result = yield* stopOrFinish(writer, from, followers.length === 0 ? plan : { ...plan, followers })
    if (result.outcome === "conflicts" && from !== start) yield* noticeEditsStashed
    return yield* finishRebase(writer, from, result, followers, new Set(commits.map(({ id }) => id)))
  })
