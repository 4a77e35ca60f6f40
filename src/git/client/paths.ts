// The client's methods that take paths of the working tree. `ignored` is not here: git takes any spelling for it.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Normalizer } from "../pathSpellings.js"
import type { GitReads } from "./reads.js"
import type { GitWrites } from "./writes.js"

type Methods = GitReads & GitWrites

/** The same methods, for any spelling of a path. */
export const withNormalPaths = (git: Methods, { path, paths, options }: Normalizer): Methods => ({
  ...git,
  add: (given, rest) => Effect.flatMap(paths(given), (normal) => git.add(normal, rest)),
  addSubmodule: (url, given, rest) => Effect.flatMap(path(given), (normal) => git.addSubmodule(url, normal, rest)),
  blame: (given, rest) => Effect.flatMap(path(given), (normal) => git.blame(normal, rest)),
  blob: (given, rest) => Effect.flatMap(path(given), (normal) => git.blob(normal, rest)),
  clean: (given) => Effect.flatMap(options(given), git.clean),
  diff: (given) => Stream.unwrap(Effect.map(options(given), git.diff)),
  diffStat: (given) => Effect.flatMap(options(given), git.diffStat),
  indexedFiles: (given) => Effect.flatMap(options(given), git.indexedFiles),
  listFiles: (given) => Effect.flatMap(options(given), git.listFiles),
  listTree: (given) => Effect.flatMap(options(given), git.listTree),
  log: (given) => Stream.unwrap(Effect.map(options(given), git.log)),
  move: (from, to) => Effect.flatMap(path(to), (normal) => git.move(from, normal)),
  patch: (given) => Effect.flatMap(options(given), git.patch),
  remove: (given, rest) => Effect.flatMap(paths(given), (normal) => git.remove(normal, rest)),
  restoreFromIndex: (given) => Effect.flatMap(paths(given), git.restoreFromIndex),
  search: (given, copy) => Stream.unwrap(Effect.map(options(given), (normal) => git.search(normal, copy))),
  stageContents: (files, rest) =>
    Effect.forEach(files, (file) => Effect.map(path(file.path), (normal) => ({ ...file, path: normal }))).pipe(
      Effect.flatMap((normal) => git.stageContents(normal, rest)),
    ),
  status: (given) => Effect.flatMap(options(given), git.status),
  unstage: (given) => Effect.flatMap(paths(given), git.unstage),
  updateSubmodules: (given) => Effect.flatMap(options(given), git.updateSubmodules),
})
