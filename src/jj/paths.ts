// The client's methods that take paths of the working copy.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Normalizer } from "../git/pathSpellings.js"
import type { Changes } from "./changes.js"
import type { Files } from "./files.js"
import type { History } from "./log.js"
import type { Sparse } from "./worktrees.js"

interface Methods extends Changes, History {
  readonly files: Files
  readonly sparse: Sparse
}

/** The same methods, for any spelling of a path. */
export const withNormalPaths = ({ files, sparse, ...jj }: Methods, { path, paths, options }: Normalizer): Methods => ({
  ...jj,
  absorb: (given) => Effect.flatMap(options(given), jj.absorb),
  commit: (given) => Effect.flatMap(options(given), jj.commit),
  commits: (given) => Effect.flatMap(options(given), jj.commits),
  log: (given) => Stream.unwrap(Effect.map(options(given), jj.log)),
  namedLog: (given) => Stream.unwrap(Effect.map(options(given), jj.namedLog)),
  restore: (given) => Effect.flatMap(options(given), jj.restore),
  split: (given) => Effect.flatMap(options(given), jj.split),
  squash: (given) => Effect.flatMap(options(given), jj.squash),
  files: {
    ...files,
    annotate: (given, rest) => Effect.flatMap(path(given), (normal) => files.annotate(normal, rest)),
    changes: (given) => Effect.flatMap(options(given), files.changes),
    diff: (given) => Stream.unwrap(Effect.map(options(given), files.diff)),
    list: (given) => Effect.flatMap(options(given), files.list),
    show: (given, rest) => Stream.unwrap(Effect.map(path(given), (normal) => files.show(normal, rest))),
    track: (given) => Effect.flatMap(paths(given), files.track),
  },
  sparse: { ...sparse, set: (given) => Effect.flatMap(paths(given), sparse.set) },
})
