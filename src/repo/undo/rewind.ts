// A rewind takes back all since a moment as one entry, which ends in the state that the latest checkpoint saw.

import * as Effect from "effect/Effect"
import { stashBranch } from "../../git/plumbing/refs.js"
import * as Feedback from "../../process/Feedback.js"
import type { Checkpoints } from "../checkpoint/checkpoints.js"
import type { RepoEffect } from "../common.js"
import { combineAll, type Entry, isChange, logDate } from "../journal/entry.js"
import type { When } from "../journal/when.js"
import { listed } from "../RepoError.js"
import { emptyLogEntry, toLogEntry } from "./git/log.js"
import type { OpLogEntry } from "./undo.js"

/** The entries since a moment, oldest first, as one, and as users see that. With none, it is null, and a notice says so. */
export const joinForRewind = (
  checkpoints: Checkpoints,
  entries: ReadonlyArray<Entry>,
  when: When,
): RepoEffect<{ readonly entry: Entry | null; readonly undone: OpLogEntry }> =>
  Effect.gen(function* () {
    const [[first], changes, { root }] = [entries, combineAll(entries), checkpoints.source]
    const description = `everything since ${"time" in when ? logDate(when.time) : first?.id.slice(0, 12)}`
    if (first === undefined || changes === null) {
      yield* Feedback.notice("Nothing has changed since then.")
      return { entry: null, undone: emptyLogEntry("", description, Date.now(), root) }
    }
    // Other agents may be at work in other worktrees, so those stay, with their branches and stash entries.
    const others = yield* checkpoints.source.othersBranches
    const seen = checkpoints.state()?.metadata
    const now = new Map(seen?.refs)
    const refs = changes.refs
      .filter(({ name }) => !others.has(name))
      .map((it) => ({ ...it, after: now.get(it.name) ?? null }))
    const stash = changes.stash.filter(({ after }) => after === null || !others.has(stashBranch(after)))
    const settings = new Map(seen?.config)
    const shared = refs.filter((ref) => isChange(ref) && ref.name !== changes.head.before.ref && ref.after !== null)
    if (others.size > 0 && shared.length > 0) {
      yield* Feedback.notice(
        `All worktrees share ${listed(shared.map(({ name }) => name))}, which went back too; a redo returns that.`,
      )
    }
    if (changes.worktrees.length > 0)
      yield* Feedback.notice("No other worktree was made or removed; undo that by its id.")
    const entry: Entry = {
      ...first,
      ...changes,
      description,
      kind: "outside",
      outcome: "done",
      reverses: null,
      remote: entries.some(({ remote }) => remote),
      refs: refs.filter(isChange),
      stash,
      config: changes.config.map((it) => ({ ...it, after: settings.get(it.name) ?? [] })).filter(isChange),
      worktrees: [],
      paths: [...new Set(entries.flatMap(({ paths }) => paths))].sort(),
      packs: entries.flatMap(({ packs = [] }) => packs),
      lost: [],
    }
    const outside = entries.every(({ kind }) => kind === "outside")
    return { entry, undone: { ...toLogEntry(entry, root, true), outside } }
  })
