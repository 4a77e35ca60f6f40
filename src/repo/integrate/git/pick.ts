// Cherry-picks and reverts, through git's sequencer, so that plain git can continue or abort them too.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { hasStaged } from "../../../git/changes.js"
import type { Integrated } from "../../../git/integrate.js"
import type { Git } from "../../../git/service.js"
import { isNothingToCommit } from "../../../process/ProcessError.js"
import type { Answer } from "../../common.js"
import { type Context, requireReady } from "../../git/context.js"
import { unknownRevision } from "../../git/errors.js"
import { filesOfSequence } from "../../git/footprints.js"
import { diagnose, endsOf, resolve, resolveQuickly } from "../../git/revisions.js"
import { treeOf } from "../../reader.js"
import { loggedAs } from "../../transaction/ownChanges.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { Integration, RevertOptions } from "../integrate.js"
import { noticeSkipped, pickSteps, revertStep } from "../results.js"
import { reportStarted, stagedInTheWay } from "./steps.js"

type Kind = "cherryPick" | "revert"

/** Goes past each commit that has no changes left, where git stops. */
export const skippingEmpty = (client: Git, kind: Kind, run: Integrated): Integrated =>
  Effect.catchIf(run, isNothingToCommit, () =>
    Effect.gen(function* () {
      yield* noticeSkipped
      if ((yield* client.inProgress)?.kind !== kind) return "completed" as const
      return yield* skippingEmpty(client, kind, client.skip(kind))
    }),
  )

const start = (
  tx: Transaction,
  kind: Kind,
  ids: ReadonlyArray<string>,
  run: (client: Git) => Integrated,
  mainline?: number,
) =>
  Effect.gen(function* () {
    const head = yield* resolveQuickly(tx, "HEAD")
    if (yield* hasStaged(tx.git)) return yield* stagedInTheWay()
    const base = yield* treeOf(tx, head)
    const todo = ids.map((id) => `${kind === "revert" ? "revert" : "pick"} ${id}`).join("\n")
    const files = yield* filesOfSequence(tx, base, todo, mainline)
    const footprint = { files, base, ...loggedAs(tx, /^(cherry-pick|revert): /), operation: true }
    return yield* reportStarted(
      tx,
      head,
      yield* tx.run(footprint, ({ client }) => skippingEmpty(client, kind, run(client))),
    )
  })

/** The commits of a range, oldest first, or the one commit of a revision. */
const commitsOf = ({ client }: Context, rev: string, most: number) =>
  Effect.gen(function* () {
    const ends = endsOf(rev)
    const picked = ends.length > 1 ? { rev, limit: most } : { rev: yield* resolve(client, rev), limit: 1 }
    const found = yield* Effect.catchAll(Stream.runCollect(client.log(picked)), diagnose(client, ...ends))
    return [...found].reverse()
  })

/** Copies commits onto the head. */
export const cherryPick = (tx: Transaction, revs: ReadonlyArray<string>): Answer<Integration> =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const ids = (yield* pickSteps(revs, (rev, most) => commitsOf(tx, rev, most))).map(({ id }) => id)
    return yield* start(tx, "cherryPick", ids, (client) => client.cherryPick(ids))
  })

/** Commits the reverse of a commit. */
export const revert = (tx: Transaction, rev: string, { mainline }: RevertOptions): Answer<Integration> =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const [commit] = yield* commitsOf(tx, yield* resolve(tx.client, rev), 1)
    if (commit === undefined) return yield* unknownRevision(rev)
    const { id } = yield* revertStep(commit, mainline)
    return yield* start(tx, "revert", [id], (client) => client.revert(id, { mainline }), mainline)
  })
