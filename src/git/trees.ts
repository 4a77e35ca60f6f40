import * as Effect from "effect/Effect"
import { type FilesOptions, type PathsOptions, type RevOptions, revision, select } from "./arguments.js"
import type { Commands, Plumbing, ProcessEffect } from "./command.js"
import { parseAll, records, requireParsed } from "./records.js"

/** A committed file, symlink or submodule. */
export interface TreeEntry {
  readonly path: string
  /** `100644`, `100755` (executable), `120000` (symlink) or `160000` (submodule). */
  readonly mode: string
  readonly id: string
}

/** What a revision holds, at every depth and in path order. */
export interface TreeReads {
  readonly listFiles: (options?: RevOptions & FilesOptions) => ProcessEffect<ReadonlyArray<string>>
  readonly listTree: (options?: RevOptions & PathsOptions) => ProcessEffect<ReadonlyArray<TreeEntry>>
}

const parseEntry = (row: string): TreeEntry | null => {
  const [, mode, id, path] = /^(\d{6}) \w+ ([0-9a-f]+)\t(.+)$/s.exec(row) ?? []
  return mode === undefined || id === undefined || path === undefined ? null : { path, mode, id }
}

/** The files of the index. */
export const indexFiles = (git: Plumbing, { paths, globs }: FilesOptions): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { pathspecs, includes } = yield* select(paths, globs)
    const { stdout } = yield* git.run({ args: ["ls-files", "-z", "--deduplicate", "--", ...pathspecs] })
    return records(stdout).filter(includes)
  })

export const treeReads = (git: Commands, emptyTree: string): TreeReads => {
  const list = ({ rev = "HEAD", paths }: RevOptions & PathsOptions, ...format: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const { pathspecs, includes } = yield* select(paths)
      const args = ["ls-tree", "-r", "-z", "--full-tree", ...format, yield* revision(rev), "--", ...pathspecs]
      return { rows: records((yield* git.run({ args })).stdout), includes }
    })
  // ls-tree takes no globs.
  const matching = ({ rev = "HEAD", paths, globs }: RevOptions & FilesOptions) =>
    Effect.gen(function* () {
      const { pathspecs, includes } = yield* select(paths, globs)
      const ends = [emptyTree, yield* revision(rev)]
      const args = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", ...ends, "--", ...pathspecs]
      return { rows: records((yield* git.run({ args })).stdout), includes }
    })
  return {
    listFiles: (options = {}) =>
      Effect.map(options.globs?.length ? matching(options) : list(options, "--name-only"), ({ rows, includes }) =>
        rows.filter(includes),
      ),
    listTree: (options = {}) =>
      Effect.flatMap(list(options), ({ rows, includes }) =>
        requireParsed("ls-tree", parseAll(rows, parseEntry)?.filter(({ path }) => includes(path)) ?? null),
      ),
  }
}
