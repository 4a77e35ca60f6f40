import * as Effect from "effect/Effect"
import { ProcessExit } from "../process/ProcessError.js"
import type { Environment } from "../process/Runner.js"
import { revision } from "./arguments.js"
import { flag, type Plumbing, type ProcessEffect } from "./command.js"
import type { ClientContext } from "./location.js"
import { fromRaw, rawText } from "./rawPaths.js"
import { isObjectId, records } from "./records.js"
import { objectsAside, scratchDirectory } from "./scratch.js"

/** Whether a merge would succeed, and the paths that would conflict. */
export interface TrialMerge {
  readonly clean: boolean
  readonly conflicts: ReadonlyArray<string>
}

/** Merges that change nothing. */
export interface MergeTreeReads {
  /** Merges `source` into `into` (default: `HEAD`) under the settings of a real merge, and leaves no object behind. */
  readonly tryMerge: (
    source: string,
    options?: {
      readonly into?: string | undefined
      /** Whether to follow renamed files. Default: true; false needs git 2.43. */
      readonly renames?: boolean | undefined
    },
  ) => ProcessEffect<TrialMerge>
}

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

export const mergeTreeReads = ({ git, fs, commonDir }: ClientContext): MergeTreeReads => ({
  tryMerge: (source, { into = "HEAD", renames = true } = {}) =>
    Effect.gen(function* () {
      const args = [...flag("-Xno-renames", !renames), yield* revision(into), yield* revision(source)]
      const { clean, conflicts } = yield* mergeTree(git, args, objectsAside(yield* scratchDirectory(fs), commonDir))
      return { clean, conflicts: conflicts.map(fromRaw) }
    }).pipe(Effect.scoped),
})
