// jj knows which commits a revision means, and git which of them pass a filter, so filters work alike on both.

import { join } from "node:path"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { splitMessage } from "../../diff/text.js"
import { isPresent } from "../../files/paths.js"
import { reversed } from "../../git/client/log.js"
import { hasLines, readsContent } from "../../git/client/logFilters.js"
import { shortIds } from "../../git/client/revisions.js"
import type * as Git from "../../git/Git.js"
import { isOn, settingsMatching } from "../../git/plumbing/config.js"
import { mailmapper } from "../../git/plumbing/mailmap.js"
import type * as Jj from "../../jj/Jj.js"
import { commitId, union } from "../../jj/quote.js"
import { wholeNumber } from "../../process/arguments.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import type { JjContext } from "../jj/context.js"
import { query, streamOnWorkingCopy, withAliasCheck } from "../jj/preconditions.js"
import { type History, historyOf, mergeBase, resolve } from "../jj/revisions.js"
import type { Failure } from "../RepoError.js"
import { isConflictData, WITHOUT_CONFLICT_DATA } from "../reader.js"
import { follows, foreignMailmap, shortIdIn, withDates } from "./git.js"
import { type Commit, type LogReads, type NameOptions, revsOf } from "./log.js"

// jj takes long to parse a longer union.
const IDS_AT_ONCE = 200

const SHORT_IDS_AT_ONCE = 2000

const toCommit = (commit: Jj.Commit): Commit => {
  const { id, changeId, parents, author, date, committer, committed, description, conflict } = commit
  const { subject, body } = splitMessage(description)
  return { id, changeId, parents, author, date, committer, committed, subject, body, conflicted: conflict }
}

const logOf = (jj: JjContext["view"], { refs }: NameOptions, options: Jj.LogOptions): Stream.Stream<Commit, Failure> =>
  refs === true
    ? Stream.map(jj.namedLog(options), (commit) => ({
        ...toCommit(commit),
        refs: [commit.bookmarks, commit.remoteBookmarks, commit.tags].flatMap((names) => names.toSorted()),
      }))
    : Stream.map(jj.log(options), toCommit)

/** jj's own short ids ignore `core.abbrev` and git's other objects, so git could find them ambiguous. */
const withShortIds = ({ store }: JjContext, commits: Stream.Stream<Commit, Failure>) =>
  Stream.mapConcatEffect(Stream.groupedWithin(commits, SHORT_IDS_AT_ONCE, "200 millis"), (group) =>
    Effect.gen(function* () {
      const ids = Array.from(group, ({ id }) => id)
      const short = yield* mapGitErrors(shortIds((yield* store).git, ids))
      return Chunk.map(group, (commit): Commit => ({ ...commit, shortId: short.get(commit.id) ?? commit.id }))
    }),
  )

const needsGit = (options: Git.LogOptions): boolean => {
  const { author, message, since, until, content, patterns, follow, firstParent, files, globs = [] } = options
  const filters = [author, message, since, until, content, patterns, ...globs]
  return filters.some((it) => it !== undefined) || [follow, firstParent, files, hasLines(options)].includes(true)
}

/** jj reads no mailmap, so git is asked about authors and committers if there is one. */
const peopleMapper = ({ fs, view, store }: JjContext) =>
  Effect.gen(function* () {
    const context = yield* store
    const settings = yield* mapGitErrors(settingsMatching(context.git, "^(mailmap\\.|log\\.mailmap$)"))
    const isMapped =
      (settings.some(({ key }) => key.startsWith("mailmap.")) || (yield* isPresent(fs, join(view.root, ".mailmap")))) &&
      isOn([{ key: "log.mailmap", value: "true" }, ...settings], "log.mailmap")
    const learn = mailmapper(context.git, yield* foreignMailmap(context, view.root))
    return (commits: Chunk.Chunk<Commit>) =>
      isMapped
        ? Effect.map(
            mapGitErrors(learn([...commits].flatMap(({ author, committer }) => [author, committer]))),
            (mapped) =>
              Chunk.map(commits, (commit) => ({
                ...commit,
                author: mapped(commit.author),
                committer: mapped(commit.committer),
              })),
          )
        : Effect.succeed(commits)
  })

/** git walks from the history's tips to its base, and jj says which of the commits found belong to it. */
const filtered = ({ jj, view, store }: JjContext, { revset, gapless }: History, options: Git.LogOptions) =>
  Effect.gen(function* () {
    const tips = yield* jj.commits({ revset: `heads(${revset})` })
    if (tips.length === 0) return Stream.empty
    const bases = yield* view.commits({ revset: `heads(..(${revset}) ~ (${revset})::)` })
    const { globs = [], follow } = options
    const readsAnyFile = follow !== true && (readsContent(options) || globs.length > 0)
    const found = (yield* store).client.log({
      ...options,
      refs: false,
      mailmapFile: yield* foreignMailmap(yield* store, view.root),
      revs: [...tips.map(({ id }) => id), ...bases.map(({ id }) => `^${id}`)],
      globs: readsAnyFile ? [...globs, ...WITHOUT_CONFLICT_DATA] : globs,
      limit: gapless ? options.limit : undefined,
    })
    const describe = (commits: ReadonlyArray<Git.Commit>) =>
      Effect.gen(function* () {
        const ids = union(commits.map(({ id }) => commitId(id)))
        const members = yield* Stream.runCollect(
          logOf(view, options, { revset: gapless ? ids : `${ids} & (${revset})` }),
        )
        const byId = new Map(Chunk.map(members, (commit) => [commit.id, commit] as const))
        return commits.flatMap(({ id, files }) => {
          const commit = byId.get(id)
          if (commit === undefined || files === undefined) return commit ?? []
          return { ...commit, files: files.filter(({ path }) => !isConflictData(path)) }
        })
      })
    return found.pipe(
      Stream.mapError(toRepoError<never>),
      Stream.groupedWithin(IDS_AT_ONCE, "200 millis"),
      Stream.mapConcatEffect((commits) => describe(Chunk.toReadonlyArray(commits))),
    )
  })

/** Commits and their ancestry, on jj. */
export const jjLog = (context: JjContext): LogReads => ({
  log: ({ rev, revs, skip = 0, limit, reverse, shortIds, ...asked } = {}) =>
    Effect.gen(function* () {
      yield* Effect.zipRight(wholeNumber("skip", skip), wholeNumber("limit", limit ?? 0))
      const follow = yield* follows(context.store, asked)
      const options = { ...(yield* withDates(asked)), follow, limit: limit === undefined ? undefined : skip + limit }
      const [history, mapPeople] = yield* Effect.all(
        [withAliasCheck(context)(historyOf(context, revsOf({ rev, revs }))), peopleMapper(context)],
        { concurrency: 2 },
      )
      // jj reverses without holding the commits, but cannot skip before it does.
      const jjReverses = reverse === true && skip === 0 && !needsGit(options)
      const commits: Stream.Stream<Commit, Failure> = needsGit(options)
        ? Stream.take(yield* filtered(context, history, options), options.limit ?? Number.MAX_SAFE_INTEGER)
        : logOf(context.jj, options, { ...options, revset: history.revset, reversed: jjReverses })
      const chosen = Stream.mapChunksEffect(Stream.drop(commits, skip), mapPeople)
      const ordered = reverse === true && !jjReverses ? reversed(chosen) : chosen
      return shortIds === true ? withShortIds(context, ordered) : ordered
    }).pipe(Stream.unwrap, streamOnWorkingCopy(context)),

  resolve: (rev) => Effect.map(resolve(context, rev), ({ id }) => id).pipe(query(context)),

  shortId: (rev, options) =>
    Effect.gen(function* () {
      const { id } = yield* resolve(context, rev)
      return yield* shortIdIn(yield* context.store)(id, options)
    }).pipe(query(context)),

  mergeBase: (a, b) =>
    Effect.gen(function* () {
      const [one, other] = [yield* resolve(context, a), yield* resolve(context, b)]
      return yield* mergeBase(context, one.id, other.id)
    }).pipe(query(context)),

  reflog: ({ ref = "@" } = {}) =>
    withAliasCheck(context)(resolve(context, ref)).pipe(
      Effect.map(({ id }) => context.view.versions(commitId(id))),
      Stream.unwrap,
      streamOnWorkingCopy(context),
    ),
})
