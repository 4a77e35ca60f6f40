// git's aborts reset more than the operation brought: each staged edit and, in a rebase, every edit.
import * as Effect from "effect/Effect"
import { changes } from "../../../git/changes.js"
import { conflictEntries, refreshIndex } from "../../../git/indexFile.js"
import { stagedAgainst } from "../../../git/indexState.js"
import { abortFirstPick } from "../../../git/integrate.js"
import { fromRaw, toRaw } from "../../../git/rawPaths.js"
import { readRef } from "../../../git/refUpdates.js"
import { differences, filesAt } from "../../../git/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer, InProgress } from "../../common.js"
import { checkoutFootprint } from "../../git/footprints.js"
import { listed } from "../../messages.js"
import { treeOf } from "../../reader.js"
import type { Footprint, OwnHead } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import { autostashed, startOfRebase, startOfSeries, stateFile } from "./steps.js"

const anywhere: OwnHead = ({ now }) => Effect.succeed(now)

/** The commit that an abort returns to. A series stays where it is if the head was moved by hand meanwhile. */
const startOf = (tx: Transaction, kind: InProgress, head: string | null) =>
  Effect.gen(function* () {
    if (kind === "rebase") return (yield* startOfRebase(tx)) ?? head
    if ((yield* stateFile(tx, `${kind === "am" ? "rebase-apply" : "sequencer"}/abort-safety`)) !== head) return head
    if (kind === "am") return (yield* readRef(tx, "ORIG_HEAD")) ?? head
    const start = yield* startOfSeries(tx)
    return start === undefined ? head : start
  })

/** Ending a bisection is a checkout, which keeps edits. */
const endBisection = (tx: Transaction, head: string | null) =>
  Effect.gen(function* () {
    const name = (yield* stateFile(tx, "BISECT_START")) ?? "HEAD"
    const start = (yield* tx.client.resolveCommit(`refs/heads/${name}`)) ?? (yield* tx.client.resolveCommit(name))
    const written = yield* checkoutFootprint(tx, head, start ?? head)
    yield* tx.run({ ...written, refs: ["refs/bisect/"], head: anywhere, operation: true }, ({ client }) =>
      client.abort("bisect"),
    )
  })

/** Aborts an operation. An edit stays, staged or not, unless the abort has to change that same file. */
export const abort = (tx: Transaction, kind: InProgress, refs: Footprint["refs"] = []): Answer<void> =>
  Effect.gen(function* () {
    const { client, git, store } = tx
    const head = (yield* tx.head).id
    if (kind === "bisect") return yield* endBisection(tx, head)
    const start = yield* startOf(tx, kind, head)
    const [tree, target] = [yield* treeOf(tx, head), yield* treeOf(tx, start)]
    // What git put in the index when it stopped. Without it, all that is staged may be the operation's.
    const merged = yield* readRef(tx, "AUTO_MERGE")
    const [changed, conflicts, staged] = yield* Effect.all(
      [changes(git, []), conflictEntries(git), stagedAgainst(git, client, merged ?? head)],
      { concurrency: 3 },
    )
    const conflicted = new Set(conflicts.map(({ path }) => toRaw(path)))
    const stagedPaths = staged.map(({ name }) => name)
    const brought = new Set([
      ...(merged === null ? stagedPaths : (yield* differences(store, tree, merged)).map(({ path }) => path)),
      ...(yield* differences(store, tree, target)).map(({ path }) => path),
      ...conflicts.flatMap(({ path, resolved }) => (resolved ? [] : [toRaw(path)])),
    ])
    const entries = yield* filesAt(store, target, brought)
    const footprint = {
      ...(yield* autostashed(tx)),
      files: Array.from(brought, (path) => ({ path, after: entries.get(path) ?? null })),
      discards: brought,
      resets: "always" as const,
      refs,
      head: anywhere,
      operation: true,
    }
    // git takes a file whose times alone have changed for an edited one, and refuses.
    const before = yield* tx.run(footprint, ({ client, git }, before) =>
      Effect.ignore(refreshIndex(git)).pipe(
        Effect.zipRight(kind === "cherryPick" && start === null ? abortFirstPick(git, target) : client.abort(kind)),
        Effect.as(before),
        Effect.uninterruptible,
      ),
    )

    const [index, hidden] = [new Map(before.index), new Map(before.hidden)]
    const edited = new Set([...changed.flatMap(({ path, unstaged }) => (unstaged ? [path] : [])), ...stagedPaths])
    const lost = before.files.flatMap(([path, state]) => {
      const isOverlooked = state !== null && (hidden.has(path) || (index.get(path)?.length === 0 && entries.has(path)))
      return brought.has(path) && !conflicted.has(path) && (edited.has(path) || isOverlooked) ? [fromRaw(path)] : []
    })
    if (lost.length > 0)
      yield* Feedback.notice(`The changes to ${listed(lost)} went with the abort; undo brings them back.`)
  })
