import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isPresent } from "../../files/paths.js"
import { hasLines } from "../../git/client/logFilters.js"
import type * as Git from "../../git/Git.js"
import { isEnabled } from "../../git/plumbing/config.js"
import type { RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors, toRepoError, unknownRevision } from "../git/errors.js"
import { blameUnknownRevision, commonAncestor, rangeEnds, resolve } from "../git/revisions.js"
import { parseDate } from "./dates.js"
import { type Commit, type LogOptions, type LogReads, revsOf } from "./log.js"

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
export const logEntryOf = ({ log }: LogReads, id: string): RepoEffect<Commit> =>
  Effect.flatMap(Stream.runLast(log({ rev: id, limit: 1 })), (commit) =>
    Effect.mapError(commit, () => unknownRevision(id)),
  )

const toCommit = ({ id, parents, author, date, subject, body, refs = [], files }: Git.Commit): Commit => {
  const commit = { id, changeId: null, parents, author, date, subject, body, refs, conflicted: false }
  return files === undefined ? commit : { ...commit, files }
}

/** Commits and their ancestry, on git. */
export const gitLog = (context: GitContext): LogReads => {
  const { client: git } = context
  return {
    log: (options = {}) =>
      Effect.gen(function* () {
        const revs = revsOf(options)
        const ends = revs.flatMap(rangeEnds)
        // git answers a file or a tree, given as a revision, with an empty log.
        const checkEnds = Stream.execute(Effect.forEach(ends, (end) => resolve(git, end)))
        const follow = yield* follows(Effect.succeed(context), options)
        let empty = true
        return git.log({ ...(yield* withDates(options)), rev: undefined, revs, follow, refs: true }).pipe(
          Stream.map((commit) => {
            empty = false
            return toCommit(commit)
          }),
          Stream.catchAll(blameUnknownRevision(git, ...ends)),
          Stream.concat(Stream.suspend(() => (empty ? checkEnds : Stream.empty))),
        )
      }).pipe(Stream.unwrap),
    resolve: (rev) => resolve(git, rev),
    mergeBase: (a, b) => commonAncestor(git, a, b),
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
