import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isPresent } from "../../files/paths.js"
import { hasLines } from "../../git/client/logFilters.js"
import type * as Git from "../../git/Git.js"
import { isEnabled } from "../../git/plumbing/config.js"
import { type Decorations, readDecorations } from "../../git/plumbing/decorations.js"
import type { RepoEffect } from "../common.js"
import { parseDate } from "../dates.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors, toRepoError, unknownRevision } from "../git/errors.js"
import { blameUnknownRevision, commonAncestor, rangeEnds, resolve } from "../git/revisions.js"
import type { Failure } from "../RepoError.js"
import { refListCache } from "../refLists.js"
import { type Commit, type LogOptions, type LogReads, type NameOptions, revsOf } from "./log.js"

/** Whether to follow renames: as asked, or else as `log.follow` says for the log of one path. */
export const follows = (store: RepoEffect<GitContext>, options: LogOptions): RepoEffect<boolean> => {
  const { follow, paths = [], globs = [] } = options
  if (follow !== undefined || paths.length !== 1 || paths[0] === "." || globs.length > 0 || hasLines(options)) {
    return Effect.succeed(follow === true)
  }
  return Effect.flatMap(store, ({ git }) => mapGitErrors(isEnabled(git, "log.follow")))
}

/** The `.mailmap` of a jj workspace that is not git's working tree, where git would not look for it. */
export const foreignMailmap = ({ client, fs }: GitContext, root: string): Effect.Effect<string | undefined> => {
  const file = join(root, ".mailmap")
  if (client.root === root) return Effect.succeed(undefined)
  // As git does, this follows no link.
  return Effect.zipWith(isPresent(fs, file), Effect.isSuccess(fs.readLink(file)), (isThere, isLink) =>
    isThere && !isLink ? file : undefined,
  )
}

/** The options as git takes them. */
export const withDates = ({ since, until, ...options }: LogOptions): RepoEffect<Git.LogOptions> =>
  Effect.gen(function* () {
    return {
      ...options,
      since: since === undefined ? since : yield* parseDate(since, "start"),
      until: until === undefined ? until : yield* parseDate(until, "end"),
    }
  })

/** The commit that has an id. */
export const logEntryOf = ({ log }: LogReads, id: string, { refs, shortIds }: NameOptions = {}): RepoEffect<Commit> =>
  Effect.flatMap(Stream.runLast(log({ rev: id, limit: 1, refs, shortIds })), (commit) =>
    Effect.mapError(commit, () => unknownRevision(id)),
  )

/** A revision's short id, or `UnknownRevision`. */
export const shortIdIn =
  ({ client }: GitContext): LogReads["shortId"] =>
  (rev = "HEAD", options) =>
    Effect.filterOrFail(
      mapGitErrors(client.shortId(rev, options)),
      (id) => id !== null,
      () => unknownRevision(rev),
    )

const toCommit = ({ id, ...commit }: Git.Commit): Commit => ({ id, changeId: null, ...commit, conflicted: false })

/** git's log, with refs that are kept until one changes. */
const decoratedLog = ({ client, git, fs }: GitContext) => {
  const decorations = refListCache<Decorations>(fs)(client, "decorations", mapGitErrors(readDecorations(git)))
  return (options: Git.LogOptions): Stream.Stream<Git.Commit, Failure> =>
    Effect.match(decorations, {
      onSuccess: (refsOf) =>
        Stream.map(client.log({ ...options, refs: false }), (commit) => ({ ...commit, refs: refsOf(commit.id) })),
      // git's own way is slower, but passes over a broken ref.
      onFailure: () => client.log(options),
    }).pipe(Stream.unwrap)
}

/** Commits and their ancestry, on git. */
export const gitLog = (context: GitContext): LogReads => {
  const { client: git } = context
  const withRefs = decoratedLog(context)
  return {
    log: (options = {}) =>
      Effect.gen(function* () {
        const revs = revsOf(options)
        const ends = revs.flatMap(rangeEnds)
        // git answers a file or a tree, given as a revision, with an empty log.
        const checkEnds = Stream.execute(Effect.forEach(ends, (end) => resolve(git, end)))
        const follow = yield* follows(Effect.succeed(context), options)
        let empty = true
        const asked = { ...(yield* withDates(options)), rev: undefined, revs, follow }
        const commits: Stream.Stream<Git.Commit, Failure> = options.refs === true ? withRefs(asked) : git.log(asked)
        return commits.pipe(
          Stream.map((commit) => {
            empty = false
            return toCommit(commit)
          }),
          Stream.catchAll(blameUnknownRevision(git, ...ends)),
          Stream.concat(Stream.suspend(() => (empty ? checkEnds : Stream.empty))),
        )
      }).pipe(Stream.unwrap),
    resolve: (rev) => resolve(git, rev),
    shortId: shortIdIn(context),
    mergeBase: (a, b) => commonAncestor(context, a, b),
    reflog: ({ ref = "HEAD" } = {}) =>
      Effect.gen(function* () {
        if (ref === "HEAD" && (yield* mapGitErrors(git.isUnborn))) return Stream.empty
        // A tag of the same name would win, and has no reflog.
        const isBranch = yield* Effect.orElseSucceed(git.branchExists(ref), () => false)
        if (!isBranch) yield* resolve(git, ref)
        return Stream.mapError(git.reflog(isBranch ? `refs/heads/${ref}` : ref), toRepoError<never>)
      }).pipe(Stream.unwrap),
  }
}
