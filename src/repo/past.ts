// What the reads of an earlier moment share, on both backends.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { covering, parentsOf } from "../files/relativePaths.js"
import { fromRaw, toRaw } from "../git/plumbing/rawPaths.js"
import type { RepoEffect } from "./common.js"
import { folderAt, tryDisk } from "./folder.js"
import type { GitContext } from "./git/context.js"
import type { Unchecked } from "./guard.js"
import type { FileChange, Gap, Timeline } from "./journal/timeline.js"
import type { When } from "./journal/when.js"
import { listedRaw, type RepoError, repoError } from "./RepoError.js"

/** What a worktree's past is read from. */
export interface Past {
  readonly timeline: Timeline
  readonly root: string
  /** The repository that has the commits. */
  readonly store: RepoEffect<GitContext>
}

/** Refuses `name` together with any of the other options, each of which picks a version too. */
export const requireAlone = (
  name: string,
  others: Readonly<Record<string, unknown>>,
): Effect.Effect<void, RepoError> => {
  const [other] = Object.entries(others).find(([, value]) => value !== undefined && value !== false) ?? []
  return other === undefined
    ? Effect.void
    : repoError("Invalid", `"${name}" and "${other}" each pick a version of the files; give only one of them.`)
}

/** The question of a backend's that `ignoredAmong` asks. */
export type IgnoreReads = Unchecked<{
  readonly ignored: (paths: ReadonlyArray<string>) => RepoEffect<ReadonlyArray<string>>
}>

/** The raw paths of the files that were ignored or are now: a secret's rule often comes after the secret. */
export const ignoredAmong = (
  backend: IgnoreReads,
  past: Past,
  files: ReadonlyArray<Pick<FileChange, "name" | "isIgnored">>,
) =>
  Effect.gen(function* () {
    const [others, known] = Arr.partitionMap(files, ({ name, isIgnored }) =>
      isIgnored ? Either.right(name) : Either.left(name),
    )
    // git refuses the question about a path behind a link or in a submodule.
    const disk = folderAt((yield* past.store).fs, past.root)
    const isBarrier = (dir: string) => disk.isNonDirectory(dir) || disk.stat(`${dir}/.git`) !== undefined
    const isBehind = covering(yield* tryDisk(() => [...parentsOf(others)].filter(isBarrier)))
    const asked = others.filter((name) => !isBehind(name)).map(fromRaw)
    return new Set([...known, ...(asked.length === 0 ? [] : yield* backend.ignored(asked)).map(toRaw)])
  })

const GAPS: Readonly<Record<Gap, string>> = {
  ignored: "lies in an ignored directory",
  repository: "lies in another repository",
  large: "lies in a directory with too many untracked files",
  unsaved: "was too large to copy, or could not be read",
}

/** A sentence for each of these paths whose state at a moment is not known. */
export const describeGaps = (
  past: Past,
  when: When,
  paths: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<string>> =>
  paths.length === 0
    ? Effect.succeed([])
    : Effect.map(past.timeline.gapsSince(when, paths.map(toRaw)), (gaps) =>
        Array.from(gaps, ([path, gap]) => `No checkpoint covers ${listedRaw([path])}, which ${GAPS[gap]}.`),
      )
