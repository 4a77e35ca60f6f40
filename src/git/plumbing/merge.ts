// Merges that touch no ref, index or file of the working tree: of commits, of trees and of single files.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { ProcessExit } from "../../process/ProcessError.js"
import type { Environment } from "../../process/Runner.js"
import { atLeast, type Version } from "../../process/version.js"
import { flag, type Plumbing, type ProcessEffect } from "../command.js"
import { isObjectId, records } from "../output.js"
import { scratchFiles } from "../scratch.js"
import { addTemporaryCommit } from "./commitObjects.js"
import type { ObjectStore } from "./objectStore.js"
import { rawText } from "./rawPaths.js"

/** A tree, which holds conflict markers if there are conflicts. Their paths are raw. */
export interface MergedTree {
  readonly tree: string
  readonly clean: boolean
  readonly conflicts: ReadonlyArray<string>
}

/** Stores the tree that `git merge-tree` gives for these arguments. */
export const mergeTree = (git: Plumbing, args: ReadonlyArray<string>, env?: Environment): ProcessEffect<MergedTree> =>
  Effect.flatMap(
    git.run({
      args: ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ...args],
      env,
      okExitCodes: [0, 1],
    }),
    (output) => {
      const { exitCode, stderr } = output
      const [tree = "", ...conflicts] = records(rawText(output.bytes))
      // An unknown revision exits with 1 as a conflict does, but prints no tree.
      return isObjectId(tree)
        ? Effect.succeed({ tree, clean: exitCode === 0, conflicts })
        : new ProcessExit({ command: "git merge-tree", exitCode, stdout: output.stdout, stderr })
    },
  )

/** Where a merge runs. Its inputs may still be pending in the store. */
interface MergeContext {
  readonly git: Plumbing
  readonly store: ObjectStore
}

/** Merges two or more commits in turn. `conflicts` has the paths of every step. */
export const mergeCommits = (
  { git, store }: MergeContext,
  [ours = "", theirs = "", ...others]: ReadonlyArray<string>,
  { allowUnrelated = true } = {},
): ProcessEffect<MergedTree> =>
  Effect.gen(function* () {
    yield* store.flush
    const first = yield* mergeTree(git, [...flag("--allow-unrelated-histories", allowUnrelated), ours, theirs])
    if (others.length === 0) return first
    const merged = addTemporaryCommit(store, first.tree, [ours, theirs])
    const rest = yield* mergeCommits({ git, store }, [merged, ...others], { allowUnrelated })
    return { tree: rest.tree, clean: first.clean && rest.clean, conflicts: [...first.conflicts, ...rest.conflicts] }
  })

/** Merges two trees from the merge base that is given. */
export const mergeTrees = (
  { client, git, store }: MergeContext & { readonly client: { readonly version: Version } },
  { base, ours, theirs }: Readonly<Record<"base" | "ours" | "theirs", string>>,
): ProcessEffect<MergedTree> =>
  Effect.gen(function* () {
    if (atLeast(client.version, 2, 45)) {
      if ([base, ours, theirs].some(store.isPending)) yield* store.flush
      return yield* mergeTree(git, [`--merge-base=${base}`, ours, theirs])
    }
    // An older git finds the merge base only in a history.
    const parents = [addTemporaryCommit(store, base)]
    return yield* mergeCommits({ git, store }, [
      addTemporaryCommit(store, ours, parents),
      addTemporaryCommit(store, theirs, parents),
    ])
  })

/** The three versions of a file. */
export type MergeInputs = Readonly<Record<"ours" | "base" | "theirs", Uint8Array>>

/** The length of the markers in a merged text: longer than any line of `=` that a text is likely to have. */
export const MARKER_SIZE = 199

const SIDES = ["ours", "base", "theirs"] as const
const NOT_TEXT = 255

/** Merges three versions by lines; null if they are binary. Without `favour`, a conflict gets markers and its base. */
export const mergeFile = (
  git: Plumbing,
  fs: Files,
  versions: MergeInputs,
  favour?: "ours" | "theirs",
): ProcessEffect<Uint8Array | null> =>
  Effect.gen(function* () {
    const dir = yield* scratchFiles(
      fs,
      SIDES.map((path) => ({ path, bytes: versions[path] })),
    )
    const files = SIDES.map((side) => join(dir, side))
    // The exit code counts the conflicts, up to 127.
    const { exitCode, bytes } = yield* git.run({
      args: ["merge-file", "--stdout", `--${favour ?? "diff3"}`, `--marker-size=${MARKER_SIZE}`, ...files],
      okExitCodes: [...Array(128).keys(), NOT_TEXT],
    })
    return exitCode === NOT_TEXT ? null : bytes
  }).pipe(Effect.scoped)
