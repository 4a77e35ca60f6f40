import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import type { NetworkEffect } from "../../git/client/network.js"
import type { Settings } from "../../git/plumbing/config.js"
import { refIds, setRef } from "../../git/plumbing/refs.js"
import { branchName, refName, remoteName } from "../../git/refName.js"
import type { Git } from "../../git/service.js"
import type { Ref } from "../../jj/Jj.js"
import { bookmark, commitId } from "../../jj/quote.js"
import { importKeepingCommits, reindex } from "../../jj/remotes.js"
import { TEMPORARY_BRANCH } from "../../jj/transaction.js"
import * as Feedback from "../../process/Feedback.js"
import { failedWith } from "../../process/retry.js"
import { atLeast } from "../../process/version.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { bookmarkIn, localNames } from "../jj/bookmarks.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { mapJjErrors, notFound } from "../jj/errors.js"
import { locate, type Position } from "../jj/position.js"
import { onWorkingCopy, query } from "../jj/preconditions.js"
import { isAncestor, resolve } from "../jj/revisions.js"
import { savePosition } from "../jj/savedPosition.js"
import {
  advanceBranch,
  keepBranch,
  requireIdle,
  requireNotCheckedOut,
  requireUnusedName,
  switchTo,
} from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { type Failure, quoted, repoError } from "../RepoError.js"
import {
  checkNewRemote,
  configuredUrl,
  defaultRemote,
  fetchSettings,
  movedRefs,
  orFirstRemote,
  remoteGroup,
} from "./config.js"
import { forcePush, forcePushBranches } from "./forcePush.js"
import { makeRouter, pushing } from "./jj/push.js"
import { findTarget, push, pushTags } from "./push.js"
import { cannotFastForward, type Fetched, type FetchOptions, type RemoteReads, type RemoteWrites } from "./remotes.js"
import { setPushUpstream } from "./target.js"

/** Runs a fetch and restores the local tags. From 0.44 jj moves and deletes them with the remote's; git only adds. */
const keepingTags = <E>(writer: JjWriter, fetch: Effect.Effect<void, E>): Effect.Effect<void, E | Failure> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    if (!atLeast(yield* jj.version, 0, 44)) return yield* fetch
    const { git } = yield* writer.store
    if (!writer.layout.colocated) yield* jj.git.export
    const [before, objects] = [yield* view.tags.list, yield* refIds(git, "refs/tags/")]
    yield* fetch
    const now = new Map((yield* view.tags.list).map((tag) => [tag.name, tag]))
    const changed = before.flatMap(({ name, conflict, targets: [id] }) => {
      const isKept = now.get(name)?.conflict === false && now.get(name)?.targets[0] === id
      return conflict || id === undefined || isKept ? [] : { name, id }
    })
    if (changed.length === 0) return
    for (const { name, id } of changed) yield* jj.tags.set(name, commitId(id), { allowMove: true })
    yield* jj.git.export
    // jj knows only a tag's commit, and git has its message in an object of its own.
    for (const { name, id } of changed) yield* setRef(git, `refs/tags/${name}`, objects.get(name) ?? id)
  })

/** The remote that was asked for, else a preferred one, else `origin`, else the only one. */
const pickRemote = ({ view }: JjContext, given: string | undefined, preferred?: string | null): RepoEffect<string> =>
  Effect.gen(function* () {
    if (given !== undefined) yield* remoteName(given)
    const names = (yield* view.git.remotes).map(({ name }) => name)
    if (given !== undefined) return names.includes(given) ? given : yield* notFound("remote", given)
    return yield* defaultRemote(names, preferred)
  })

const trackedRemote = ({ branch }: Position, refs: ReadonlyArray<Ref>) =>
  branch === null ? null : bookmarkIn(refs, branch)?.upstream?.remote

const branchesOf = (refs: ReadonlyArray<Ref>, remote: string) =>
  new Map(refs.filter((ref) => ref.remote === remote).map(({ name, targets }) => [name, targets[0]]))

const fetchedRefs = ({ view }: JjContext, refs: ReadonlyArray<Ref>, remote: string) =>
  Effect.map(view.tags.list, (tags) =>
    [
      ...Array.from(branchesOf(refs, remote), ([name, id]) => ({ name: `${remote}/${name}`, id })),
      ...tags.map(({ name, targets: [id] }) => ({ name: `tags/${name}`, id })),
    ].flatMap(({ name, id }) => (id === undefined ? [] : [{ name, id }])),
  )

/** jj ignores git's fetch settings. This reports each one that would have changed the result. */
const noticeUnapplied = (settings: Settings, remote: string, updated: Fetched["updated"]) => {
  const { prune, pruneTags, local, refused } = fetchSettings(settings, remote)
  const unapplied = [
    ...(!prune && updated.some(({ id }) => id === null) ? ["keep the branches that the remote has deleted"] : []),
    ...(pruneTags ? ["prune tags"] : []),
    ...[...local, ...refused].map((refspec) => `fetch ${refspec}`),
  ]
  return unapplied.length === 0
    ? Effect.void
    : Feedback.notice(`git's settings for ${remote} ask to ${unapplied.join(", and to ")}, which jj cannot do.`)
}

/** Runs a fetch, keeps the local branches and tags as git would, and gives the refs that moved. */
const fetchFrom = <E>(
  writer: JjWriter,
  refs: ReadonlyArray<Ref>,
  remote: string,
  bookmarks: ReadonlyArray<string>,
  run: Effect.Effect<void, E>,
) =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const before = yield* fetchedRefs(writer, refs, remote)
    yield* keepingTags(writer, run)
    const fetched = yield* view.bookmarks.list
    const present = branchesOf(fetched, remote)
    const absent = bookmarks.find((name) => !present.has(name))
    if (absent !== undefined) return yield* notFound(`branch on ${remote} named`, absent)

    for (const [name, was] of branchesOf(refs, remote)) {
      const [local, now] = [bookmarkIn(refs, name), present.get(name) === was ? undefined : bookmarkIn(fetched, name)]
      if (local === null || now === undefined || now?.conflict || now?.id === local.id) continue
      // jj deletes a bookmark along with its remote one, and follows one that was forced; git keeps the branch.
      if (now !== null && (yield* isAncestor(writer, local.id, now.id))) continue
      yield* jj.bookmarks.set(name, commitId(local.id), { allowBackwards: true })
    }
    return movedRefs(before, yield* fetchedRefs(writer, fetched, remote))
  })

const fetch = (writer: JjWriter, position: Position, { remote: given, branch, everyBranch }: FetchOptions) =>
  Effect.gen(function* () {
    const { view } = writer
    const bookmarks = branch === undefined ? [] : [yield* branchName(branch)]
    const { client } = yield* writer.store
    const [refs, settings] = yield* Effect.all([view.bookmarks.list, client.listConfig], { concurrency: 2 })
    const tracked = trackedRemote(position, refs)
    const several = branch === undefined ? remoteGroup(settings, given) : []
    const remote = (several.length > 0 && given) || (yield* orFirstRemote(pickRemote(writer, given, tracked), several))
    yield* keepBranch(writer, position)
    const updated: Array<Fetched["updated"][number]> = []
    for (const each of several.length > 0 ? yield* Effect.forEach(several, (it) => pickRemote(writer, it)) : [remote]) {
      const before = updated.length === 0 ? refs : yield* view.bookmarks.list
      const run = writer.jj.git.fetch({ remote: each, bookmarks, everyBookmark: everyBranch, keepUnreachable: true })
      const moved = yield* fetchFrom(writer, before, each, bookmarks, run)
      if (branch === undefined && !everyBranch) yield* noticeUnapplied(settings, each, moved)
      updated.push(...moved)
    }
    return { remote, updated }
  })

/** jj cannot deepen a clone, so git fetches. jj's index keeps the old ends of the history until it is made again. */
const fetchHistory = <A>(
  context: JjContext,
  given: string | undefined,
  fetch: (git: Git, remote: string) => NetworkEffect<A>,
) =>
  write(context, (writer, position) =>
    Effect.gen(function* () {
      const [refs, { client }] = [yield* writer.view.bookmarks.list, yield* writer.store]
      const remote = yield* pickRemote(writer, given, trackedRemote(position, refs))
      yield* keepBranch(writer, position)
      const wasShallow = yield* client.isShallow
      const update = wasShallow ? reindex(writer.jj) : Effect.void
      // A fetch that fails in a later round has deepened the history too.
      const result = yield* Effect.onError(mapGitErrors(fetch(client, remote)), () => Effect.ignore(update))
      yield* update
      yield* fetchFrom(writer, refs, remote, [], importKeepingCommits(writer.jj))
      return result
    }),
  )

const ifShallow = <E>({ store }: JjContext, fetch: Effect.Effect<void, E>) =>
  Effect.flatMap(store, ({ client }) => Effect.asVoid(Effect.whenEffect(fetch, mapGitErrors(client.isShallow))))

/** jj fetches only branches, so git fetches the ref into a temporary branch, which jj imports. */
const fetchCommit = (writer: JjWriter, remote: string, ref: string) =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { client: git } = yield* writer.store
    const name = TEMPORARY_BRANCH + randomUUID()
    const forget = jj.git.import.pipe(Effect.zipRight(jj.bookmarks.forget(name)), Effect.zipRight(jj.git.export))
    const [commit] = yield* git.fetchRef(remote, { ref, into: `refs/heads/${name}` }).pipe(
      Effect.catchIf(failedWith(/couldn't find remote ref/), () => notFound(`ref on ${remote} named`, ref)),
      Effect.zipRight(jj.git.import),
      Effect.zipRight(view.commits({ revset: bookmark(name) })),
      Effect.ensuring(Effect.ignore(forget)),
    )
    return commit?.id ?? (yield* repoError("Invalid", `${quoted(ref)} does not point to a commit.`))
  })

const fetchRef = (writer: JjWriter, position: Position, options: Parameters<RemoteWrites["fetchRef"]>[0]) =>
  Effect.gen(function* () {
    const [ref, name] = [yield* refName(options.ref), yield* branchName(options.branch)]
    const remote = yield* pickRemote(writer, options.remote)
    const refs = yield* writer.view.bookmarks.list
    const local = bookmarkIn(refs, name)
    const isHere = position.branch === name
    if (local === null) yield* requireUnusedName("branch", name, localNames(refs))
    yield* isHere ? requireIdle(position) : requireNotCheckedOut(writer, name)
    const id = yield* fetchCommit(writer, remote, ref)
    const old = isHere ? position.head : (local?.id ?? null)
    if (old !== null && !(yield* isAncestor(writer, old, id))) {
      if (isHere && (yield* isAncestor(writer, id, old))) return { name, id: old }
      return yield* cannotFastForward(name, ref)
    }
    if (isHere) yield* Effect.zipRight(switchTo(writer, position, id), advanceBranch(writer, position))
    else yield* Effect.zipRight(savePosition(writer, position.saved), writer.jj.bookmarks.set(name, commitId(id)))
    if (ref === `refs/heads/${name}` && local?.upstream == null && branchesOf(refs, remote).get(name) === id) {
      yield* writer.jj.bookmarks.track(name, remote)
    }
    return { name, id }
  })

/** Remotes, on jj. */
export const jjRemotes = (context: JjContext): RemoteReads & RemoteWrites => ({
  remotes: Effect.map(mapJjErrors(context.jj.git.remotes), (all) => all.map(({ name, url }) => ({ name, url }))),
  configuredUrl: (remote) => Effect.flatMap(context.store, ({ client }) => configuredUrl(client, remote)),
  addRemote: (name, url) =>
    context.view.git.remotes.pipe(
      Effect.flatMap((existing) => checkNewRemote(existing, name, url)),
      Effect.zipLeft(write(context, ({ jj }) => jj.git.addRemote(name, url))),
    ),
  fetch: (options = {}) => write(context, (writer, position) => fetch(writer, position, options)),
  deepen: (commits, { remote } = {}) =>
    ifShallow(
      context,
      fetchHistory(context, remote, (git, from) => git.deepen(from, commits)),
    ),
  unshallow: ({ remote } = {}) =>
    ifShallow(
      context,
      fetchHistory(context, remote, (git, from) => git.unshallow(from)),
    ),
  fetchMergeBase: ({ remote, branch, rev } = {}) =>
    Effect.flatMap(query(context)(resolve(context, rev)), ({ id }) =>
      fetchHistory(context, remote, (git, from) => git.fetchMergeBase(from, { branch, rev: id })),
    ),
  fetchRef: (options) =>
    write(context, (writer, position) =>
      Effect.tap(fetchRef(writer, position, options), () =>
        options.track
          ? Effect.flatMap(writer.store, ({ client }) =>
              setPushUpstream(client, options.branch, options.remote, options.ref),
            )
          : Effect.void,
      ),
    ),
  pushTarget: (options = {}) =>
    locate(context).pipe(
      Effect.flatMap((position) => makeRouter(context, position)),
      Effect.flatMap((pusher) => findTarget(pusher, options)),
      onWorkingCopy(context),
    ),
  push: (options = {}) => pushing(context, (pusher) => push(pusher, options)),
  forcePush: (options = {}) => pushing(context, (pusher) => forcePush(pusher, options)),
  forcePushBranches: (names, { remote } = {}) => pushing(context, (pusher) => forcePushBranches(pusher, names, remote)),
  pushTags: (names, options = {}) => pushing(context, (pusher) => pushTags(pusher, names, options)),
})
