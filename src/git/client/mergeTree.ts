import * as Effect from "effect/Effect"
import { revision } from "../arguments.js"
import { flag, type ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { mergeTree } from "../plumbing/merge.js"
import { fromRaw } from "../plumbing/rawPaths.js"
import { scratchDirectory, scratchObjectsEnv } from "../scratch.js"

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

export const mergeTreeReads = ({ git, fs, commonDir }: ClientContext): MergeTreeReads => ({
  tryMerge: (source, { into = "HEAD", renames = true } = {}) =>
    Effect.gen(function* () {
      const args = [...flag("-Xno-renames", !renames), yield* revision(into), yield* revision(source)]
      const { clean, conflicts } = yield* mergeTree(
        git,
        args,
        scratchObjectsEnv(yield* scratchDirectory(fs), commonDir),
      )
      return { clean, conflicts: conflicts.map(fromRaw) }
    }).pipe(Effect.scoped),
})
