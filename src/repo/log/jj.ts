// jj knows which commits a revision means, and git which of them pass a filter, so filters work alike on both.

import { join } from "node:path"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { splitMessage } from "../../diff/text.js"
import { isPresent } from "../../files/paths.js"
import { hasLines, readsContent } from "../../git/client/logFilters.js"
import type * as Git from "../../git/Git.js"
import { isOn, settingsMatching } from "../../git/plumbing/config.js"
import { mailmapper } from "../../git/plumbing/mailmap.js"
import type { NamedCommit } from "../../jj/Jj.js"
import { commitId, union } from "../../jj/quote.js"
import { wholeNumber } from "../../process/arguments.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import type { JjContext } from "../jj/context.js"
import { query, streamOnWorkingCopy, withAliasCheck } from "../jj/preconditions.js"
import { type History, historyOf, mergeBase, resolve } from "../jj/revisions.js"
import type { Failure } from "../RepoError.js"
import { isConflictData, WITHOUT_CONFLICT_DATA } from "../reader.js"
import { follows, foreignMailmap, withDates } from "./git.js"
import { type Commit, type LogReads, revsOf } from "./log.js"

// jj takes long to parse a longer union.
const IDS_AT_ONCE = 200

const toCommit = (commit: NamedCommit): Commit => {
  const { id, changeId, parents, author, date, description, bookmarks, remoteBookmarks, tags, conflict } = commit
  const { subject, body } = splitMessage(description)
  const refs = [bookmarks, remoteBookmarks, tags].flatMap((names) => names.toSorted())
  return { id, changeId, parents, author, date, subject, body, refs, conflicted: conflict }
}

const needsGit = (options: Git.LogOptions): boolean => {
  const { author, message, since, until, content, patterns, follow, firstParent, files, globs = [] } = options
  const filters = [author, message, since, until, content, patterns, ...globs]
  return filters.some((it) => it !== undefined) || [follow, firstParent, files, hasLines(options)].includes(true)
}

/** jj reads no mailmap, so git is asked about the authors if there is one. */
const authorMapper = ({ fs, view, store }: JjContext) =>
  Effect.gen(function* () {
    const context = yield* store
    const settings = yield* mapGitErrors(settingsMatching(context.git, "^(mailmap\\.|log\\.mailmap$)"))
    const isMapped =
      (settings.some(({ key }) => key.startsWith("mailmap.")) || (yield* isPresent(fs, join(view.root, ".mailmap")))) &&
      isOn([{ key: "log.mailmap", value: "true" }, ...settings], "log.mailmap")
    const learn = mailmapper(context.git, yield* foreignMailmap(context, view.root))
    return (commits: Chunk.Chunk<Commit>) =>
      isMapped
        ? Effect.map(mapGitErrors(learn([...commits].map(({ author }) => author))), (mapped) =>
            Chunk.map(commits, (commit) => ({ ...commit, author: mapped(commit.author) })),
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
      mailmapFile: yield* foreignMailmap(yield* store, view.root),
      revs: [...tips.map(({ id }) => id), ...bases.map(({ id }) => `^${id}`)],
      globs: readsAnyFile ? [...globs, ...WITHOUT_CONFLICT_DATA] : globs,
      limit: gapless ? options.limit : undefined,
    })
    const describe = (commits: ReadonlyArray<Git.Commit>) =>
      Effect.gen(function* () {
        const ids = union(commits.map(({ id }) => commitId(id)))
        const members = yield* Stream.runCollect(view.namedLog({ revset: gapless ? ids : `${ids} & (${revset})` }))
        const byId = new Map(Chunk.map(members, (commit) => [commit.id, toCommit(commit)] as const))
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
  log: ({ rev, revs, skip = 0, limit, ...asked } = {}) =>
    Effect.gen(function* () {
      yield* Effect.zipRight(wholeNumber("skip", skip), wholeNumber("limit", limit ?? 0))
      const follow = yield* follows(context.store, asked)
      const options = { ...(yield* withDates(asked)), follow, limit: limit === undefined ? undefined : skip + limit }
      const [history, mapAuthors] = yield* Effect.all(
        [withAliasCheck(context)(historyOf(context, revsOf({ rev, revs }))), authorMapper(context)],
        { concurrency: 2 },
      )
      const commits: Stream.Stream<Commit, Failure> = needsGit(options)
        ? Stream.take(yield* filtered(context, history, options), options.limit ?? Number.MAX_SAFE_INTEGER)
        : Stream.map(context.jj.namedLog({ ...options, revset: history.revset }), toCommit)
      return Stream.mapChunksEffect(Stream.drop(commits, skip), mapAuthors)
    }).pipe(Stream.unwrap, streamOnWorkingCopy(context)),

  resolve: (rev) => Effect.map(resolve(context, rev), ({ id }) => id).pipe(query(context)),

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
