import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Files } from "../../files/Files.js"
import { isPresent } from "../../files/paths.js"
import { overlapping } from "../../files/relativePaths.js"
import type { PathsOptions } from "../../git/arguments.js"
import { named } from "../../named.js"
import { type RepoEffect, Text, Texts } from "../common.js"
import { ConflictedPath, type ConflictReads, Stop } from "../conflicts/conflicts.js"
import { withStop } from "../conflicts/stop.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { listed, quoted, repoError } from "../RepoError.js"

/** Changes that were put aside. The message starts with the branch that they were on. */
export const Stash = Schema.Struct({ id: Text, message: Text })
export interface Stash extends Schema.Schema.Type<typeof Stash> {}

/** A new stash, and the paths that it took. */
export const Stashed = Schema.Struct({ ...Stash.fields, paths: Texts })
export interface Stashed extends Schema.Schema.Type<typeof Stashed> {}

/** What became of a stash. After conflicts it is still in the list. */
export const Unstashed = Schema.Struct({
  outcome: Schema.Literal("applied", "conflicts", "discarded"),
  ...Stashed.fields,
  conflicts: Schema.Array(named<ConflictedPath>(ConflictedPath)),
  /** With conflicts: their regions, and what the sides are. */
  stop: Schema.optional(named<Stop>(Stop)),
})
export interface Unstashed extends Schema.Schema.Type<typeof Unstashed> {}

/** What to put aside. */
export interface StashOptions extends PathsOptions {
  readonly message?: string | undefined
}

/** Which stash to take out of the list. */
export interface UnstashOptions {
  /** An id or its start, or `stash@{1}`. Default: the newest. */
  readonly id?: string | undefined
  /** Throws the changes away. */
  readonly discard?: boolean | undefined
}

/** Questions about the stash. */
export interface StashReads {
  /** Newest first. All worktrees share the list. */
  readonly stashes: RepoEffect<ReadonlyArray<Stash>>
}

/** Putting uncommitted changes aside. */
export interface StashWrites {
  /** Takes untracked files too, but no ignored ones. */
  readonly stash: (options?: StashOptions) => RepoEffect<Stashed>
  /** Refuses if a file that it would change has other uncommitted changes. */
  readonly unstash: (options?: UnstashOptions) => RepoEffect<Unstashed>
}

/** Refuses a stash of nothing, and one that would leave a change behind because its path was mistyped. */
export const requireSelection = (
  fs: Files,
  root: string,
  named: ReadonlyArray<string>,
  selected: ReadonlyArray<string>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    if (selected.length === 0)
      return yield* repoError("NothingToCommit", "There are no uncommitted changes to put aside there.")
    const isMatched = overlapping(selected)
    const unknown = yield* Effect.filter(
      named.filter((path) => !isMatched(path)),
      (path) => Effect.negate(isPresent(fs, join(root, path))),
    )
    if (unknown.length > 0)
      yield* repoError("UnknownPath", `No file is at ${listed(unknown)}; check the path against the status.`)
  })

/** The stash that an id means. */
export const pickStash = (all: ReadonlyArray<Stash>, id = "0"): RepoEffect<Stash> => {
  const [, position] = /^(?:stash@\{)?(\d{1,3})\}?$/.exec(id) ?? []
  const matching = all.filter((stash, index) =>
    position === undefined ? id.length > 3 && stash.id.startsWith(id.toLowerCase()) : index === Number(position),
  )
  const [found] = matching
  if (found !== undefined && matching.every((stash) => stash.id === found.id)) return Effect.succeed(found)
  return all.length === 0
    ? repoError("NotFound", "The stash is empty.")
    : repoError("NotFound", `${quoted(id)} names no single stash; list the stashes.`)
}

/** A backend's methods, behind their guards. */
export const guardStash = (
  backend: Unchecked<StashReads & ConflictReads> & Unlocked<StashWrites>,
  { check, read, write }: Guard,
): StashReads & StashWrites => ({
  stashes: read(noPaths, () => backend.stashes),
  stash: (options) => write({ description: "stash" }, check.options(options), backend.stash),
  unstash: (options) =>
    write({ description: options?.discard ? "discard a stash" : "unstash" }, noPaths, () =>
      withStop(backend, { check, read })(backend.unstash(options)),
    ),
})
