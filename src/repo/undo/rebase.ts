// A rebase that stopped on conflicts took several writes, with edits between them. Once it has finished, it is undone
// as one.

import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { type Changes, combine, type Entry, isChange } from "../journal/entry.js"

/**
 * The entries since a rebase began, oldest first, as one. Of what other programs did to the files, it takes only the
 * `resolved` ones. Null if they edited another file between two writes to it, since an undo would take that edit along,
 * and if the rebase was aborted.
 */
export const joinRebase = (entries: ReadonlyArray<Entry>, resolved: ReadonlySet<string>): Entry | null => {
  const own = entries.filter(({ kind }) => kind !== "outside")
  const refs = new Set(own.flatMap((entry) => entry.refs.map(({ name }) => name)))
  const partOf = (entry: Entry): Changes =>
    entry.kind !== "outside"
      ? entry
      : {
          ...entry,
          files: entry.files.filter(({ name }) => resolved.has(name)),
          refs: entry.refs.filter(({ name }) => refs.has(name) || !name.startsWith("refs/")),
          directories: [],
          stash: [],
          stashOrder: undefined,
          config: [],
        }
  const interleaved: Array<string> = []
  const changes = entries.reduce<Changes | null>((all, entry) => combine(all, partOf(entry), interleaved), null)
  const [first] = own
  if (first === undefined || changes === null || interleaved.length > 0) return null
  if (!isChange(changes.head) && !changes.refs.some(({ name }) => name.startsWith("refs/heads/"))) return null
  return { ...first, ...changes, paths: [...new Set(own.flatMap(({ paths }) => paths))].sort() }
}

/** Something can be in the way of the whole rebase, and not of its last write. That one is then undone alone. */
export const orLastWrite = <A>(whole: RepoEffect<A>, last: RepoEffect<A>): RepoEffect<A> =>
  Effect.catchTag(whole, "RepoError", ({ message }) =>
    Effect.zipLeft(
      last,
      Feedback.notice(
        message.replace(/^(Nothing was undone)?/, (all) => `Only the rebase's last step was undone${all ? "" : ": "}`),
      ),
    ),
  )
