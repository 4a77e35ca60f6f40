// Removes the worktrees that a write created, and brings back those that it removed.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { readRef } from "../../../git/refUpdates.js"
import type { Answer } from "../../common.js"
import { attempt } from "../../folder.js"
import type { Context } from "../../git/context.js"
import { listedRaw } from "../../messages.js"
import type { Plan, WholeWorktree } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import { loadWorktree, repositoryIdentity } from "../../transaction/worktrees.js"
import { type Entry, isChange, type Worktree } from "../journal/entry.js"
import { undoRefused } from "../undo.js"

/** Whether the worktree is still there. It refuses if work has begun in it. */
const mayRemove = (tx: Transaction, path: string, made: Worktree): Answer<boolean> =>
  Effect.gen(function* () {
    const found = yield* tx.worktreeAt(path)
    if (found === null) return false
    if (isChange({ before: made.head, after: found.head }))
      return yield* undoRefused(`the head of ${path} has moved since`)
    if (found.files.length > 0) return yield* undoRefused(`${path} holds ${listedRaw(found.files)}`)
    const isLocked = tx.fs.existsSync(join(tx.client.commonDir, "worktrees", made.metadata, "locked"))
    return isLocked ? yield* undoRefused(`${path} is locked`) : true
  })

const requireRestorable = (context: Context, entry: Entry, path: string, saved: Worktree) =>
  Effect.gen(function* () {
    const { client, fs } = context
    const metadata = join(client.commonDir, "worktrees", saved.metadata)
    if (saved.repository !== (yield* attempt(() => repositoryIdentity(context)))) {
      return yield* undoRefused(`${path} belonged to the repository that this one is a copy of`)
    }
    const isTaken = yield* attempt(() => fs.existsSync(path) && fs.readdirSync(path).length > 0)
    // A removal that did not finish has left a part of it.
    if (entry.outcome === "done" && (isTaken || fs.existsSync(metadata))) {
      return yield* undoRefused(`${isTaken ? path : metadata} exists again`)
    }
    const { ref, id } = saved.head
    if (ref === null) return
    const willBe = entry.refs.find(({ name }) => name === ref)?.before ?? (yield* readRef(context, ref))
    if (willBe !== id) return yield* undoRefused(`${ref} has moved since`)
  })

export const planWorktrees = (tx: Transaction, entry: Entry, dirs: ReadonlyArray<string>): Answer<Plan> =>
  Effect.gen(function* () {
    const worktrees = new Map<string, WholeWorktree | null>()
    for (const { name, before, after } of entry.worktrees) {
      if (after !== null && (yield* mayRemove(tx, name, after))) worktrees.set(name, null)
      if (before === null) continue
      yield* requireRestorable(tx, entry, name, before)
      worktrees.set(name, yield* loadWorktree(tx, dirs, before))
    }
    return { worktrees }
  })
