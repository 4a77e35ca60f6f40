// git patches a copy of the working-copy commit's tree, and jj checks that out. Patching the files would make the
// change a snapshot, which an undo keeps.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { applyPatch, patchPaths } from "../../git/client/apply.js"
import { onIndex } from "../../git/command.js"
import { startIndex, writeTree } from "../../git/plumbing/indexFile.js"
import { fromRaw, isUndecodable } from "../../git/plumbing/rawPaths.js"
import { PRIVATE_INDEX } from "../../git/plumbing/untracked.js"
import { scratchDirectory } from "../../git/scratch.js"
import { commitId } from "../../jj/quote.js"
import { confinement } from "../confinement.js"
import type { JjContext } from "../jj/context.js"
import { refuseOverwritingIgnored, requireIdle } from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { importTree, readerOf } from "../jj/trees.js"
import { repoError } from "../RepoError.js"
import { requireNoConflicts } from "../refusals.js"
import { explainRefusal, type PatchWrites, patchedFiles } from "./patch.js"

/** Patches, on jj. */
export const jjPatch = (context: JjContext): PatchWrites => ({
  applyPatch: (patch, { reverse, strip, dryRun } = {}) =>
    write(context, (writer, start) =>
      Effect.gen(function* () {
        const { jj, view, fs, layout } = writer
        const { id, conflict } = start.status.workingCopy
        yield* requireIdle(start)
        // git sees a conflicted commit as several trees.
        if (conflict) yield* requireNoConflicts((yield* view.files.conflicts()).map(({ path }) => path))
        const reader = yield* readerOf(writer)
        const named = (yield* Effect.mapError(patchPaths(reader.git, patch, { strip }), explainRefusal)).map(fromRaw)
        if (named.some(isUndecodable))
          return yield* repoError(
            "Unsupported",
            "The patch names a file whose name is not UTF-8, which jj cannot track.",
          )
        yield* confinement(fs, jj.root, layout.repoDir).files(named)

        const git = onIndex(reader.git, join(yield* scratchDirectory(fs), "index"), { config: PRIVATE_INDEX })
        yield* startIndex(git, id)
        const { paths } = yield* Effect.mapError(
          applyPatch(git, patch, { reverse, strip, to: "index", useSettings: true }),
          explainRefusal,
        )
        if (dryRun) return { paths: named.toSorted() }
        const patched = yield* importTree(writer, reader, yield* writeTree(git))
        yield* refuseOverwritingIgnored(writer, yield* view.files.changes({ from: commitId(id), to: patched }))
        yield* jj.restore({ from: patched, paths: named })
        return yield* patchedFiles(fs, jj.root, named, paths)
      }).pipe(Effect.scoped),
    ),
})
