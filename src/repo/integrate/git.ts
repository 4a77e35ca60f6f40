import { join } from "node:path"
import * as Effect from "effect/Effect"
import { commitPrepared } from "../../git/client/integrate.js"
import { hasStaged } from "../../git/plumbing/changes.js"
import { rawText } from "../../git/plumbing/rawPaths.js"
import { acceptEdited } from "../conflicts/git/continue.js"
import { refuseMarkers } from "../conflicts/git/stages.js"
import { currentPosition, type GitContext, type GitWriter, operationInProgress, stateFile } from "../git/context.js"
import { toRepoError } from "../git/errors.js"
import { filesOfSequence } from "../git/footprints.js"
import { commonAncestor } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import { repoError } from "../RepoError.js"
import { hookRefusal } from "../refusals.js"
import { movesLoggedAs } from "../transaction/ownChanges.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { listStashes, popEdits } from "./git/autostash.js"
import { merge } from "./git/merge.js"
import { skippingEmpty, startSequence } from "./git/pick.js"
import { abortRebase, continueRebase, rebase } from "./git/rebase.js"
import { abort, gitAutostashFiles, report, stagedTree, startOfSequence } from "./git/steps.js"
import type { IntegrationReads, IntegrationWrites } from "./integrate.js"
import { noticingEditsBack, withConflicts } from "./results.js"

/** git would take a message's own "#" lines out along with the list of conflicts that it has added. */
const commitKeepingMessage = ({ client, git, fs }: GitWriter) =>
  Effect.gen(function* () {
    // As bytes, since the file is in the repository's commit encoding.
    const file = fs.readFile(join(client.gitDir, "MERGE_MSG"))
    const prepared = rawText(yield* Effect.orElseSucceed(file, () => new Uint8Array())).replace(/\n+$/, "")
    const message = prepared.replace(/\n+(# -+ >8 -+\n(#.*\n)*)?# Conflicts:(\n#\t.*)+$/, "")
    if (!/^#/m.test(message) || !(yield* hasStaged(git))) return
    yield* commitPrepared(git, Buffer.from(`${message}\n`, "latin1"))
  })

const resume = (tx: Transaction, kind: "merge" | "cherryPick" | "revert") =>
  Effect.gen(function* () {
    const [head, sequence] = [(yield* tx.head).id, yield* startOfSequence(tx)]
    const start = sequence === undefined ? head : sequence
    // The first instruction is the one that stopped.
    const todo = ((yield* stateFile(tx, "sequencer/todo")) ?? "").replace(/.*/, "")
    const mainline = /^\s*mainline = (\d+)/m.exec((yield* stateFile(tx, "sequencer/opts")) ?? "")?.[1] ?? 1
    const base = yield* stagedTree(tx)
    if (head === null && base === tx.store.emptyTree && todo.trim() !== "") {
      return yield* repoError(
        "NothingToCommit",
        "Nothing is left for the branch's first commit; abort, and pick the later ones.",
      )
    }
    const footprint = {
      ...(yield* gitAutostashFiles(tx)),
      files: yield* filesOfSequence(tx, base, todo, Number(mainline)),
      base,
      ...movesLoggedAs(tx, /^(commit \((merge|cherry-pick)\): |commit: Re(vert|apply) |cherry-pick: |revert: )/),
      operation: true,
    }
    const ended = yield* tx.run(footprint, (writer) =>
      Effect.gen(function* () {
        const { client } = writer
        yield* commitKeepingMessage(writer)
        if ((yield* client.inProgress)?.kind !== kind) return "completed" as const
        return yield* kind === "merge" ? client.continue(kind) : skippingEmpty(writer, kind, client.continue(kind))
      }).pipe(Effect.catchAll(hookRefusal("commit"))),
    )
    const result = yield* report(tx, start, ended)
    return kind === "merge" ? withConflicts(result, yield* popEdits(tx, start, "merge")) : result
  })

const resumePatches = (tx: Transaction) =>
  Effect.gen(function* () {
    // Unlike a commit that was resolved to nothing, such a patch may not have been applied at all.
    if (!(yield* hasStaged(tx.git))) {
      return yield* repoError(
        "NothingToCommit",
        "Nothing of the patch is staged; apply and stage it, run git am --skip, or abort.",
      )
    }
    // No footprint is known, but git applies no patch over an edit or over a file that it does not track.
    const footprint = { base: yield* stagedTree(tx), ...movesLoggedAs(tx, /^am: /), operation: true }
    return yield* report(tx, (yield* tx.head).id, yield* tx.run(footprint, ({ client }) => client.continue("am")))
  })

const continueInProgress = (tx: Transaction) =>
  Effect.gen(function* () {
    const kind = yield* operationInProgress(tx)
    if (kind === null) return yield* repoError("NothingInProgress", "Nothing is in progress to continue.")
    if (kind === "bisect") {
      return yield* repoError(
        "Unsupported",
        "A bisection cannot be continued; mark the commit with git bisect, or abort.",
      )
    }
    yield* Effect.zipRight(acceptEdited(tx), refuseMarkers(tx, "index"))
    if (kind === "rebase") return yield* continueRebase(tx)
    return yield* kind === "am" ? resumePatches(tx) : resume(tx, kind)
  })

/** Merges, rebases and picks, on git. */
export const gitIntegrate = (
  context: GitContext,
  transact: Transact,
): IntegrationReads & Unlocked<IntegrationWrites> => ({
  tryMerge: (source) =>
    Effect.catchAll(context.client.tryMerge(source), (error) =>
      // Reports an unknown revision or a shallow history, if either is the cause.
      Effect.zipRight(commonAncestor(context, source, "HEAD"), Effect.fail(toRepoError(error))),
    ),
  merge: (source, options = {}) => transact((tx) => merge(tx, source, options)),
  rebase: (onto, options = {}) => transact((tx) => rebase(tx, onto, options)),
  cherryPick: (revs, { mainline, recordOrigin } = {}) =>
    transact((tx) => startSequence(tx, "cherryPick", revs, { mainline, recordOrigin })),
  revert: (rev, { mainline } = {}) => transact((tx) => startSequence(tx, "revert", [rev], { mainline })),
  continueInProgress: transact((tx) => noticingEditsBack(listStashes(tx), false, continueInProgress(tx))),
  abortInProgress: transact((tx) =>
    Effect.gen(function* () {
      const [aborted, previousHead] = [yield* operationInProgress(tx), (yield* tx.head).id]
      if (aborted !== null) yield* aborted === "rebase" ? abortRebase(tx) : abort(tx, aborted)
      if (aborted === "merge") yield* popEdits(tx, previousHead, "merge")
      return { aborted, ...(yield* currentPosition(tx)), previousHead }
    }),
  ),
})
