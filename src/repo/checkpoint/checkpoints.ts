// Takes checkpoints: what other programs have changed since the last one becomes an entry of the log. The caller holds
// the repository's lock.

import * as Effect from "effect/Effect"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { shortName } from "../../git/plumbing/refs.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import { type Changes, changesAnything, type Entry, isChange, newHeading, recordedAt } from "../journal/entry.js"
import { changedPaths } from "../journal/objects.js"
import { readEntryFile } from "../journal/store.js"
import { listed, listedRaw } from "../RepoError.js"
import { type Look, look, type Outside } from "./look.js"
import { findLosses } from "./losses.js"
import { backUp, NO_BACKUPS, packAbandoned } from "./packs.js"
import { prune } from "./prune.js"
import { toTable } from "./scan.js"
import type { Source } from "./source.js"
import { encodeState, STATE_FILE, type State, stateReader, UNKNOWN_STAMP } from "./state.js"
import {
  fileOf,
  listCheckpoints,
  openDirectory,
  readCheckpoint,
  readHookCall,
  type StoredCheckpoint,
  writeFile,
  writeHookCall,
} from "./store.js"

/** Who made the changes, and how. Secrets have been removed. */
export interface Cause {
  readonly label?: string | undefined
  readonly author?: string | undefined
  /** The tool call that is about to run. */
  readonly next?: string | undefined
  readonly isUnheard?: boolean | undefined
}

/** What the entry of our own changes says, where no journal has them. */
export type OwnHeading = Pick<Entry, "kind" | "description"> & Partial<Pick<Entry, "reverses" | "rewinds" | "unlisted">>

/** What the entry of some outside changes says about them, beyond what has changed. */
export type Review = (look: Look, changes: Changes, label: string | undefined) => RepoEffect<Partial<Entry>>

/** What a checkpoint did. */
export interface Taken {
  readonly entry: Entry | null
  /** For a hook: the losses that other checkpoints have found since its last call. */
  readonly missed: ReadonlyArray<Entry>
  readonly time: number
  /** Raw paths. */
  readonly unsaved: ReadonlyArray<string>
}

/** The checkpoints of one worktree. */
export interface Checkpoints {
  readonly source: Source
  /** What the latest one saw. Null before the first. */
  readonly state: () => State | null
  /** With a cause, other programs are at work, and so unpushed commits are backed up too. */
  readonly take: (cause?: Cause) => RepoEffect<Taken>
  /** Records the changes since the latest one as our own. */
  readonly takeOwn: (own: OwnHeading) => RepoEffect<Taken>
  /** Deletes them all, and gives their number. */
  readonly clear: RepoEffect<number>
}

/** A tool call whose end no hook has reported explains changes for this long. */
const CALL_MILLIS = 3_600_000

const describe = (changes: Changes): string => {
  const paths = [changes.files, changes.index, changes.hidden].flat().map(({ name }) => fromRaw(name))
  const names = [
    ...changes.refs.map(({ name }) => shortName(name)),
    ...(changes.head.before.ref !== changes.head.after.ref ? ["HEAD"] : []),
    ...(changes.stashOrder === undefined ? [] : ["stash"]),
    ...paths,
  ]
  const others = [
    ...changes.config.map(({ name }) => name),
    ...(changes.directories ?? []).map(({ name }) => fromRaw(name)),
  ]
  const what = names.length > 0 ? names : isChange(changes.head) ? ["HEAD"] : others
  return `changed ${what.length > 0 ? listed([...new Set(what)]) : "the operation in progress"}`
}

/** Copies the contents that only the entries of our own writes have, since those expire by other limits. */
const adoptContents = ({ fs, copies }: Source, { own, context }: Look, changes: Changes): void => {
  const ignored = new Set(changes.ignored)
  for (const { name, before, after } of own.length === 0 ? [] : [...changes.files, ...changes.operationFiles]) {
    for (const { id, mode } of [before, after].filter((state) => state !== null)) {
      const bytes = own.map(({ stored }) => readEntryFile(fs, stored.dir, id)).find((it) => it !== null)
      if (bytes && objectId(context.client.objectFormat, "blob", bytes) === id) {
        copies.put(id, bytes, { mode, isIgnored: ignored.has(name) })
      }
    }
  }
}

/** A secret is often written before the rule that ignores it, so its earlier copies leave the repository then. */
const hideCopies = (source: Source, { nowIgnored }: Look): void => {
  const entries = nowIgnored.size === 0 ? [] : listCheckpoints(source).map((stored) => readCheckpoint(source, stored))
  const versions = entries.flatMap((entry) => entry?.files.filter(({ name }) => nowIgnored.has(name)) ?? [])
  const ids = versions.flatMap(({ before, after }) => [before?.id ?? "", after?.id ?? ""])
  for (const id of new Set([...nowIgnored.values(), ...ids])) source.copies.hide(id)
}

/** Writes the entry of some changes, as the one after `state`. */
const record = (
  source: Source,
  state: State,
  found: Look,
  { changes, foundBy }: Outside,
  cause: Cause,
  review: Review,
) =>
  Effect.gen(function* () {
    yield* tryDisk(() => adoptContents(source, found, changes))
    // The entry matters more than its warning.
    const about: Partial<Entry> = yield* Effect.orElseSucceed(review(found, changes, cause.label), () => ({}))
    const { packs, bytes } =
      source.keepsCommits || about.unlisted
        ? NO_BACKUPS
        : yield* packAbandoned(found.context, source.copies, changes, state.backups)
    const { lost = [] } = about
    const time = foundBy === null ? state.time : recordedAt(foundBy.entry) - 1
    const heading = newHeading(cause.label ?? describe(changes), cause.author, time)
    const paths = yield* changedPaths(found.context, changes)
    const entry: Entry = {
      ...heading,
      kind: "outside",
      outcome: "done",
      time,
      ...changes,
      paths,
      lost,
      packs,
      ...about,
    }
    const [number, text] = [state.number + 1, JSON.stringify(entry)]
    const write = foundBy === null ? state.write[0] : foundBy.stored.number - 1
    yield* tryDisk(() =>
      writeFile(source, fileOf({ number, id: entry.id, time, write, isLoss: lost.length > 0 }), text),
    )
    return { entry, state: { ...state, number, bytes: state.bytes + bytes + text.length } }
  })

/** The state that a look has found, before its entries are written. */
const stateAfter = (source: Source, previous: State | null, { metadata, rows, rules, bytes }: Look): State => {
  const [time, [write], [latest]] = [Date.now(), source.journal(), previous === null ? listCheckpoints(source) : []]
  // Entries without a state are those from before it was damaged. They can be undone, but not rewound to.
  const first = { number: latest?.number ?? 0, began: time, expired: latest ? time : 0, bytes: 0, backups: NO_BACKUPS }
  const start = previous ?? first
  return {
    ...start,
    time,
    write: [write?.number ?? 0, write?.id ?? ""],
    bytes: start.bytes + bytes,
    rules,
    ignoredIn: source.copies.ignoredDirectory(),
    metadata,
    files: toTable(rows),
  }
}

export const makeCheckpoints = (
  source: Source,
  review: Review = (found, changes) => Effect.map(findLosses(found, source.copies, changes), (lost) => ({ lost })),
): Checkpoints => {
  const { fs, dir, copies } = source
  const state = stateReader(fs, dir)

  const clear = tryDisk(() => {
    const count = listCheckpoints(source).length
    copies.clearIgnored()
    fs.rmSync(dir, { recursive: true, force: true })
    return count
  })

  /** Whether the journal has been cleared by a release that knows no checkpoints. */
  const isOrphaned = ({ write: [number, id] }: State): boolean => {
    const found = source.journal().findLast((stored) => stored.number >= number)
    return number > 0 && (found === undefined || (found.number === number && found.id !== id))
  }

  const causeOf = ({ label, author }: Cause): Cause => {
    const call = label === undefined ? readHookCall(source) : null
    const isRunning = call?.next != null && Date.now() - Date.parse(call.date) < CALL_MILLIS
    return isRunning ? { label: call.next, author: call.author } : { label, author: label && author }
  }

  /** Records what has changed since a state, and gives the next one. */
  const advance = (previous: State | null, cause: Cause, own?: OwnHeading) =>
    Effect.gen(function* () {
      // An undo is recorded even if it had nothing left to change.
      const isDue = own?.reverses != null
      const found = yield* look(source, previous && isDue ? { ...previous, rules: UNKNOWN_STAMP } : previous, copies)
      if (found === null) return { next: previous, entry: null, unsaved: [] }
      yield* Effect.ignore(tryDisk(() => hideCopies(source, found)))
      let next = yield* tryDisk(() => stateAfter(source, previous, found))
      let entry: Entry | null = null
      for (const outside of found.outside.filter(({ changes }) => isDue || changesAnything(changes))) {
        const recorded = yield* record(
          source,
          next,
          found,
          outside,
          own ? {} : causeOf(outside.foundBy === null ? cause : {}),
          own ? () => Effect.succeed(own) : review,
        )
        next = recorded.state
        entry = recorded.entry
      }
      return { next, entry, unsaved: found.unsaved }
    })

  const withBackup = (of: State) =>
    Effect.match(backUp(source, of.metadata, of.backups), {
      onSuccess: (backups) => (backups === of.backups ? of : { ...of, backups }),
      onFailure: () => of,
    })

  /** After a write of ours, which may be their undo, they are left out. */
  const missedByHook = ({ time, write }: State): ReadonlyArray<Entry> => {
    const since = Date.parse(readHookCall(source)?.heard ?? "")
    const isMissed = (it: StoredCheckpoint) => it.isLoss && it.time > since && it.write === write[0]
    const missed =
      time > since && (source.journal()[0]?.number ?? 0) === write[0] ? listCheckpoints(source).filter(isMissed) : []
    return missed.flatMap((stored) => readCheckpoint(source, stored) ?? [])
  }

  const take = (cause?: Cause, own?: OwnHeading): RepoEffect<Taken> =>
    Effect.gen(function* () {
      const stored = yield* tryDisk(state)
      const isUsable = yield* tryDisk(() => stored === null || !isOrphaned(stored))
      const previous = isUsable ? stored : yield* Effect.as(clear, null)
      yield* openDirectory(source)
      const missed =
        previous === null || cause?.author === undefined ? [] : yield* tryDisk(() => missedByHook(previous))
      const { next, entry, unsaved } = yield* advance(previous, cause ?? {}, own)
      const last = next !== null && cause !== undefined && !source.keepsCommits ? yield* withBackup(next) : next
      yield* tryDisk(() => {
        if (last !== null && last !== previous) {
          writeFile(source, STATE_FILE, encodeState(prune(source, last, previous ?? last)))
        }
        if (cause?.author !== undefined) {
          const date = new Date().toISOString()
          const heard = (cause.isUnheard ? readHookCall(source)?.heard : null) ?? date
          writeHookCall(source, { date, author: cause.author, next: cause.next ?? null, heard })
        }
      })
      if (unsaved.length > 0) {
        yield* Feedback.notice(`Checkpoints leave out what is too large or cannot be copied: ${listedRaw(unsaved)}.`)
      }
      return { entry, missed, time: Date.now(), unsaved }
    })

  return { source, state, take, takeOwn: (own) => take(undefined, own), clear }
}
