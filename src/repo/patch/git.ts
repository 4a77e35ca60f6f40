import * as Effect from "effect/Effect"
import { patchPaths } from "../../git/apply.js"
import { fromRaw } from "../../git/rawPaths.js"
import { confinement } from "../confinement.js"
import { type Context, requireIdle, requireWorkingTree } from "../git/context.js"
import { saveFiles } from "../undo/recording.js"
import { explainRefusal, type PatchWrites, patchedFiles } from "./patch.js"

/** Patches, on git. */
export const gitPatch = (context: Context): PatchWrites => ({
  applyPatch: (patch, { reverse, strip } = {}) =>
    Effect.gen(function* () {
      const { client, git, fs } = context
      yield* Effect.zipRight(requireWorkingTree(context), requireIdle(context))
      const named = yield* Effect.mapError(patchPaths(git, patch, { strip }), explainRefusal)
      // The journal reads these files before git has judged their paths.
      yield* confinement(fs, client.root, client.commonDir).files(named.map(fromRaw))
      yield* saveFiles(named)
      const { paths } = yield* Effect.mapError(client.applyPatch(patch, { reverse, strip }), explainRefusal)
      return yield* patchedFiles(fs, client.root, named.map(fromRaw), paths)
    }),
})
