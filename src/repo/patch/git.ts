import * as Effect from "effect/Effect"
import { patchPaths } from "../../git/client/apply.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { isUnplaceable } from "../../git/plumbing/zeroContext.js"
import { ProcessExit } from "../../process/ProcessError.js"
import { confinement } from "../confinement.js"
import { requireIdle, requireWorkingTree } from "../git/context.js"
import type { Unlocked } from "../guard.js"
import type { Transact } from "../transaction/transaction.js"
import { explainRefusal, type PatchWrites, patchedFiles } from "./patch.js"

// git tries the whole patch before it writes a file.
const isRefusal = (error: unknown): boolean =>
  isUnplaceable(error) ||
  (error instanceof ProcessExit &&
    /^error: .*(patch does not apply|already exists in working directory)$/m.test(error.stderr))

/** Patches, on git. */
export const gitPatch = (transact: Transact): Unlocked<PatchWrites> => ({
  applyPatch: (patch, { reverse, strip, dryRun } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        const { client, git, fs } = tx
        yield* Effect.zipRight(requireWorkingTree(tx), requireIdle(tx))
        const named = yield* Effect.mapError(patchPaths(git, patch, { strip }), explainRefusal)
        // The transaction reads these files before git has judged their paths.
        yield* confinement(fs, client.root, client.commonDir).files(named.map(fromRaw))
        const { paths } = yield* tx
          .run({ unknownFiles: named, isRefusal }, ({ client }) =>
            client.applyPatch(patch, { reverse, strip, dryRun, useSettings: true }),
          )
          .pipe(Effect.mapError((error) => (error._tag === "RepoError" ? error : explainRefusal(error))))
        if (dryRun) return { paths: named.map(fromRaw).sort() }
        return yield* patchedFiles(fs, client.root, named.map(fromRaw), paths)
      }),
    ),
})
