// What both backends check and report about the paths of a commit.
import * as Effect from "effect/Effect"
import type { StoredCommit } from "../../git/plumbing/commitObjects.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { entryAt } from "../../git/plumbing/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { shortId } from "../compare/commits.js"
import { listed, repoError } from "../RepoError.js"
import { type Reader, treeOf } from "../reader.js"

interface Changed {
  readonly path: string
  readonly oldPath: string | null
}

/** The old names that a commit also needs to hold whole renames. An old name alone is a deletion, with a notice. */
export const oldNames = (
  renames: ReadonlyArray<Changed>,
  isNamed: (path: string) => boolean,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const left = renames.filter(({ path, oldPath }) => oldPath !== null && isNamed(oldPath) && !isNamed(path))
    if (left.length > 0) {
      yield* Feedback.notice(
        `Only the old name of a rename was given, so ${listed(left.map(({ path }) => path))} stayed uncommitted.`,
      )
    }
    return renames.flatMap(({ path, oldPath }) =>
      oldPath !== null && isNamed(path) && !isNamed(oldPath) ? [oldPath] : [],
    )
  })

const pathsInTree = ({ store }: Pick<Reader, "store">, tree: string, paths: ReadonlyArray<string>) =>
  Effect.filter(paths, (path) => Effect.map(entryAt(store, tree, toRaw(path)), (entry) => entry !== null))

/** Refuses to untrack what a commit does not have. */
export const requireInCommit = (
  reader: Pick<Reader, "store">,
  id: string | null,
  paths: ReadonlyArray<string>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const present = new Set(yield* pathsInTree(reader, yield* treeOf(reader, id), paths))
    const missing = paths.filter((path) => !present.has(path))
    if (missing.length === 0) return
    const where = id === null ? "No commit has" : `The commit ${shortId(id)} does not have`
    return yield* repoError(
      "UnknownPath",
      `${where} ${listed(missing)}, so there is nothing to untrack; check the path.`,
    )
  })

/** Gives a notice if files that were untracked in a commit are still in its parent. */
export const noticeStillInParent = (
  reader: Reader,
  { parents }: StoredCommit,
  paths: ReadonlyArray<string>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const present = paths.length === 0 ? [] : yield* pathsInTree(reader, yield* treeOf(reader, parents[0]), paths)
    if (present.length === 0) return
    yield* Feedback.notice(
      `Earlier commits still hold ${listed(present)}; amend the commit that added it to take it out of all.`,
    )
  })
