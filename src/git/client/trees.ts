import * as Effect from "effect/Effect"
import { type FilesOptions, type PathsOptions, type RevOptions, revision, select } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { parseAll, records, requireParsed } from "../output.js"
import type { TreeEntry } from "../plumbing/treeObjects.js"
import { type Argument, argv } from "../write.js"

/** What a revision holds, at every depth and in path order. */
export interface TreeReads {
  readonly listFiles: (options?: RevOptions & FilesOptions) => ProcessEffect<ReadonlyArray<string>>
  readonly listTree: (options?: RevOptions & PathsOptions) => ProcessEffect<ReadonlyArray<TreeEntry>>
}

const parseEntry = (row: string): TreeEntry | null => {
  const [, mode, id, path] = /^(\d{6}) \w+ ([0-9a-f]+)\t(.+)$/s.exec(row) ?? []
  return mode === undefined || id === undefined || path === undefined ? null : { path, mode, id }
}

/** The records that a listing prints for some paths. The caller applies `includes`, which needs each one's path. */
const list = (git: Plumbing, command: ReadonlyArray<Argument>, { paths, globs }: FilesOptions) =>
  Effect.gen(function* () {
    const { pathspecs, includes } = yield* select(paths, globs)
    const { stdout } = yield* git.run({ args: yield* argv(...command, "--", ...pathspecs) })
    return { rows: records(stdout), includes }
  })

const listNames = (git: Plumbing, command: ReadonlyArray<Argument>, options: FilesOptions) =>
  Effect.map(list(git, command, options), ({ rows, includes }) => rows.filter(includes))

/** The files of the index. */
export const indexFiles = (git: Plumbing, options: FilesOptions): ProcessEffect<ReadonlyArray<string>> =>
  listNames(git, ["ls-files", "-z", "--deduplicate"], options)

const LS_TREE = ["ls-tree", "-r", "-z", "--full-tree"]

export const treeReads = (git: Plumbing, emptyTree: string): TreeReads => ({
  listFiles: ({ rev = "HEAD", ...options } = {}) => {
    // ls-tree takes no globs.
    const command = options.globs?.length
      ? ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", emptyTree]
      : [...LS_TREE, "--name-only"]
    return listNames(git, [...command, revision(rev)], options)
  },
  listTree: ({ rev = "HEAD", paths } = {}) =>
    Effect.flatMap(list(git, [...LS_TREE, revision(rev)], { paths }), ({ rows, includes }) =>
      requireParsed("ls-tree", parseAll(rows, parseEntry)?.filter(({ path }) => includes(path)) ?? null),
    ),
})
