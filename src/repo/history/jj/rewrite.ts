// The checks and the result around jj's own rewriting commands. They succeed even with conflicts, so those are looked
// for afterwards, and the failure rolls the transaction back.

import * as Effect from "effect/Effect"
import type { Commit } from "../../../jj/Jj.js"
import { changeId, commitId, union } from "../../../jj/quote.js"
import { remoteTips } from "../../branches/jj/list.js"
import { alreadyPublished, isTrunk } from "../../branches/trunks.js"
import type { Ref, RepoEffect } from "../../common.js"
import { bookmarkIn } from "../../jj/bookmarks.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { afterRewrite } from "../../jj/hooks.js"
import { locate, type Position, workspaces } from "../../jj/position.js"
import { keepBranch } from "../../jj/steps.js"
import { readerOf } from "../../jj/trees.js"
import { quoted, repoError } from "../../RepoError.js"
import { checkedOutElsewhere, editsInTheWay } from "../../refusals.js"
import type { Rewrite } from "../history.js"
import { noCommitLeft, notCurrent, wouldConflict } from "../refusals.js"
import { hasSameTree, type MovedTips } from "../requests.js"

/** The input of a rewrite's commands. */
export interface RewriteInput {
  /** The commits to rewrite and their descendants, as they were. */
  readonly before: ReadonlyArray<Commit>
  /** The revset of what one of them has become. */
  readonly current: (id: string) => string
}

/** Their output: the successors that change ids cannot tell. */
export interface RewriteOutput {
  /** The revset of the commit that others were squashed into. */
  readonly into?: string
  /** The two halves of a commit that was split, as one revset. */
  readonly halves?: { readonly of: string; readonly revset: string }
}

/** The result of a rewrite that had nothing to do. */
export const unchanged = ({ branch, head }: Position): Rewrite => ({
  branch,
  head,
  previousHead: head,
  rewritten: [],
  branches: [],
  sameTree: true,
})

/** The remotes' branches that others build on. jj holds only one of them immutable once they are tracked. */
export const remoteTrunks = ({ view }: JjContext): RepoEffect<ReadonlyArray<Ref>> =>
  Effect.map(view.bookmarks.list, (refs) => remoteTips(refs.filter(({ name }) => isTrunk(name, null))))

/** Refuses commits that are hidden, immutable, on a remote's trunk, uncommitted or under another workspace. */
export const requireRewritable = (context: JjContext, { status }: Position, ids: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { view } = context
    const all = union(ids.map(commitId))
    if (ids.includes(status.workingCopy.id)) {
      return yield* repoError("Invalid", "That is the working copy, whose changes are uncommitted; commit them first.")
    }
    const first = (revset: string) => Effect.map(view.commits({ revset, limit: 1 }), ([commit]) => commit)
    const trunks = yield* remoteTrunks(context)
    const onTrunks = (some: ReadonlyArray<Ref>) => `${all} & ::${union(some.map(({ id }) => commitId(id)))}`
    const [hidden, fixed, other] = [
      `${all} ~ ::visible_heads()`,
      `${all} & immutable()`,
      `${all}:: & working_copies() ~ @`,
    ]
    if ((yield* first(union([hidden, fixed, other, onTrunks(trunks)].map((revset) => `(${revset})`)))) === undefined)
      return
    const [gone, immutable, theirs] = [yield* first(hidden), yield* first(fixed), yield* first(other)]
    if (gone !== undefined) return yield* notCurrent(gone.id)
    if (immutable !== undefined) return yield* alreadyPublished(immutable.id, "is immutable")
    for (const trunk of trunks) {
      const shared = yield* first(onTrunks([trunk]))
      if (shared !== undefined) return yield* alreadyPublished(shared.id, `is on ${trunk.name}`)
    }
    const user = (yield* workspaces(context)).find(({ position }) => position.status.workingCopy.id === theirs?.id)
    if (user?.position.branch != null) return yield* checkedOutElsewhere(user.position.branch, user.path)
    const which = user === undefined ? "Another workspace" : `The workspace ${quoted(user.name)}`
    return yield* repoError("InUse", `${which} builds on that commit; work there, or switch it to another.`)
  })

const requireNoNewConflicts = (
  { view }: JjContext,
  { status }: Position,
  before: ReadonlyArray<Commit>,
  after: ReadonlyArray<Commit>,
) =>
  Effect.gen(function* () {
    const old = new Map([...before, status.workingCopy].map((commit) => [commit.changeId, commit]))
    const found = after.find(({ conflict, changeId }) => conflict && old.get(changeId)?.conflict !== true)
    if (found === undefined) return
    const paths = (yield* view.files.conflicts({ revision: commitId(found.id) })).map(({ path }) => path)
    return yield* found.changeId === status.workingCopy.changeId
      ? editsInTheWay(paths)
      : wouldConflict(old.get(found.changeId) ?? found, paths)
  })

/** Runs the commands that rewrite some commits, inside a transaction, and tells what they did. */
export const rewrite = (
  writer: JjWriter,
  position: Position,
  ids: ReadonlyArray<string>,
  commands: (scene: RewriteInput) => RepoEffect<RewriteOutput>,
  check?: (ends: MovedTips) => RepoEffect<void>,
): RepoEffect<Rewrite> =>
  Effect.gen(function* () {
    const { view } = writer
    const all = union(ids.map(commitId))
    const [before, start] = yield* Effect.all(
      [
        view.commits({ revset: `${all}::`, reversed: true }),
        view.operations.current,
        requireRewritable(writer, position, ids),
      ],
      { concurrency: 3 },
    )
    const made = `(at_operation(${start.id}, visible_heads())..visible_heads())`
    const changes = new Map(before.map((commit) => [commit.id, commit.changeId]))
    // A divergent change has other commits, which are neither this one nor new.
    const current = (id: string) => `(${changeId(changes.get(id) ?? "")} & (${commitId(id)} | ${made}))`
    const { into, halves } = yield* commands({ before, current })

    const list = (revset: string | undefined) =>
      revset === undefined ? Effect.succeed([]) : view.commits({ revset, reversed: true })
    const [after, [target], parts, refs, { status, head }] = yield* Effect.all(
      [
        list(`${made} | (${all}:: & ::visible_heads())`),
        list(into),
        list(halves?.revset),
        view.bookmarks.list,
        locate({ ...writer, jj: view }),
      ],
      { concurrency: 5 },
    )
    yield* requireNoNewConflicts(writer, position, before, after)
    const branches = before.flatMap(({ id, bookmarks }) =>
      bookmarks.flatMap((name) => {
        const now = bookmarkIn(refs, name)?.id ?? id
        return now === id ? [] : [{ name, from: id, id: now }]
      }),
    )
    const emptied =
      branches.find(({ id }) => /^0+$/.test(id))?.name ?? (head === null && position.head !== null ? "HEAD" : null)
    if (emptied !== null) return yield* noCommitLeft(emptied)
    const ends = branches.map(({ from, id }) => ({ from, to: id }))
    if (check)
      yield* check(position.head === null || head === null ? ends : [{ from: position.head, to: head }, ...ends])
    yield* keepBranch(writer, { ...position, status, saved: { branch: position.branch, head } })

    const successors = new Map(after.map((commit) => [commit.changeId, commit.id]))
    const rewritten = before
      .filter(({ id }) => id !== position.status.workingCopy.id)
      .flatMap(({ id, changeId }) =>
        id === halves?.of
          ? parts.map((part) => ({ from: id, to: part.id }))
          : [{ from: id, to: successors.get(changeId) ?? target?.id ?? null }],
      )
      .filter(({ from, to }) => from !== to)
    branches.sort((a, b) => (a.name < b.name ? -1 : 1))
    const result = {
      branch: position.branch,
      head,
      previousHead: position.head,
      rewritten,
      branches: branches.map(({ name, id }) => ({ name, id })),
      sameTree: yield* hasSameTree(yield* readerOf(writer), { from: position.head ?? "", to: head ?? "" }, ends),
    }
    yield* afterRewrite(writer, rewritten.every(({ from }) => from === position.head) ? "amend" : "rebase", result)
    return result
  })
