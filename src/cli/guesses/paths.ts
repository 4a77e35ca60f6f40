// The paths that a guess was given, and the uncommitted changes at them as git would see them.
import { isAbsolute, join, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { checkPathsIfEmpty } from "../../operations/repo/define.js"
import type { StatusEntry } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { pathsOr, type Read, type Typed } from "./Guess.js"

export type Paths = ReadonlyArray<string>

/** As in git, a path starts in the current directory. */
export const fromHere = ({ here }: Typed, paths: Paths): Read<Paths> =>
  Effect.map(here, (directory) => paths.map((path) => path && resolve(directory, path)))

export const inFull = ({ root }: Repo, paths: Paths): Paths => paths.map((path) => join(root, path))

/** Paths from the root, as a message shows them: below it they are anchored, and so cannot mean a namesake. */
export const shown = ({ here }: Typed, repo: Repo, paths: Paths): Read<Paths> =>
  Effect.map(here, (directory) => {
    const near = inFull(repo, paths).map((path) => relative(directory, path))
    return pathsOr(directory === repo.root ? paths : near.map((path) => (isAbsolute(path) ? path : `./${path}`)))
  })

/** The changes at some typed paths, or all of them. */
export const changesAt = (typed: Typed, repo: Repo, given: Paths): Read<ReadonlyArray<StatusEntry>> =>
  Effect.flatMap(fromHere(typed, given), (paths) =>
    paths.length === 0 ? repo.status() : checkPathsIfEmpty(repo, { paths }, repo.status({ paths })),
  )

export const pathOf = ({ path }: Pick<StatusEntry, "path">): string => path

export const bothNames = ({ path, oldPath }: Pick<StatusEntry, "path" | "oldPath">): Paths =>
  oldPath === null ? [path] : [oldPath, path]

export const isConflicted = ({ kind }: StatusEntry): boolean => kind === "conflicted"

// jj has no index, and tracks a file as soon as it sees it.
export const isNew = ({ kind, staged }: StatusEntry): boolean =>
  kind === "untracked" || (!staged && (kind === "added" || kind === "copied"))

/** The paths that git knows of a change. On jj, the new name of a renamed file would be untracked. */
export const trackedPaths = (entry: StatusEntry): Paths => {
  const { path, oldPath, kind, staged } = entry
  if (isNew(entry)) return []
  return kind === "renamed" && oldPath !== null ? [oldPath, ...(staged ? [path] : [])] : [path]
}

export const restoring = (repo: Repo, paths: Paths, ...flags: Paths): ReadonlyArray<Paths> =>
  paths.length === 0 ? [] : [["restore", ...flags, "--", ...inFull(repo, paths)]]
