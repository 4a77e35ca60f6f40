// Tells a mistyped path from one without matches: an empty result would pass for "no changes" or "no commits".

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Files } from "../files/Files.js"
import type { PathsOptions, RevOptions } from "../git/arguments.js"
import type { Confinement } from "./confinement.js"
import { rangeEnds } from "./git/revisions.js"
import { quoted, repoError } from "./RepoError.js"
import type { RepoReads } from "./service.js"

/** What a read was narrowed to, and the revisions or ranges that it looked at. */
export interface PathQuery extends PathsOptions, RevOptions {
  readonly revs?: ReadonlyArray<string> | undefined
  readonly from?: string | undefined
  readonly to?: string | undefined
  readonly at?: string | Date | undefined
  readonly operation?: string | undefined
}

type Reads = Pick<RepoReads, "listFiles" | "status" | "log">
type Sized = { readonly length: number }

const isNonEmpty = (items: Sized): boolean => items.length > 0

/** Whether a file was ever at one of the paths. It can read the whole history. */
export const isKnown = (repo: Reads, { paths, rev, revs = [], from, to }: PathQuery): Effect.Effect<boolean> => {
  const ends = [rev, ...revs, from, to].flatMap((range) => (range === undefined ? [] : rangeEnds(range)))
  const searches = [
    repo.listFiles({ paths }),
    Effect.orElseSucceed(repo.status({ paths }), () => []),
    ...[undefined, ...ends].map((rev) => Stream.runCollect(repo.log({ rev, paths, follow: false, limit: 1 }))),
  ]
  // A search that fails proves nothing.
  return Effect.exists(searches, (search: Effect.Effect<Sized, unknown>) =>
    Effect.match(search, { onSuccess: isNonEmpty, onFailure: () => true }),
  )
}

/** The check of a read's options, which also refuses a path that can only have been meant as a pattern. */
export const refusingPatterns =
  (check: Confinement, fs: Files, root: string, repo: Reads): Confinement["options"] =>
  (options) =>
    Effect.tap(check.options(options), (checked) =>
      Effect.forEach(checked?.paths?.filter((path) => path.includes("*")) ?? [], (path) =>
        Effect.gen(function* () {
          if (yield* Effect.isSuccess(fs.access(join(root, path)))) return
          if (yield* isKnown(repo, { ...checked, paths: [path] })) return
          return yield* repoError(
            "UnknownPath",
            `No file is at ${quoted(path)}; paths are literal, so give a pattern in the globs of a diff, log, search or file list.`,
          )
        }),
      ),
    )
