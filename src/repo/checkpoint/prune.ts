// Keeps the checkpoints within their limits. Old ones are joined in pairs, so that the past gets coarser and stays within
// reach. One that lost something is never joined, and goes only with age or when nothing else makes room.

import * as Arr from "effect/Array"
import { combineAll, type Entry, limits } from "../journal/entry.js"
import { ENTRY_FILES, readEntryFile } from "../journal/store.js"
import type { Source } from "./source.js"
import type { State } from "./state.js"
import { fileOf, listCheckpoints, readCheckpoint, removeCheckpoint, type StoredCheckpoint, writeFile } from "./store.js"

const DAY = 86_400_000

const join = (source: Source, newestFirst: Arr.NonEmptyReadonlyArray<StoredCheckpoint>): void => {
  const entries = newestFirst.toReversed().map((stored) => readCheckpoint(source, stored))
  if (!Arr.isNonEmptyArray(entries) || entries.length === 1 || !entries.every((it) => it !== null)) return
  const [newest, oldest] = [Arr.headNonEmpty(newestFirst), Arr.lastNonEmpty(newestFirst)]
  const union = (pick: (entry: Entry) => ReadonlyArray<string>) => [...new Set(entries.flatMap(pick))]
  const joined = {
    ...entries.at(-1),
    ...combineAll(entries),
    // An id stands for the state before its entry.
    id: oldest.id,
    description: "several checkpoints",
    paths: union(({ paths }) => paths).sort(),
    packs: union(({ packs = [] }) => packs),
    // On jj our own writes are among them, and each of its operations shows by itself again.
    kind: "outside",
    unlisted: entries.every((it) => it?.unlisted) || undefined,
    commands: undefined,
    standsForCommands: undefined,
  }
  writeFile(source, fileOf({ ...newest, id: oldest.id }), JSON.stringify(joined))
  for (const stored of newestFirst) removeCheckpoint(source, stored)
}

/** Joins neighbours, at most `size` into one, except among the `spared` newest. */
const thin = (source: Source, spared: number, size: number): void => {
  const old = listCheckpoints(source).slice(spared)
  if (!Arr.isNonEmptyArray(old)) return
  const runs = Arr.groupWith(old, (a, b) => a.write === b.write && !a.isLoss && !b.isLoss)
  for (const run of runs) for (const group of Arr.chunksOf(run, size)) join(source, group)
}

const idsIn = (text: Buffer | string | null): ReadonlyArray<string> => text?.toString().match(/[0-9a-f]{40,64}/g) ?? []

/** Deletes the contents that nothing refers to. It gives each checkpoint with the room that it and the newer ones take. */
const sweep = (source: Source, { files, metadata, backups }: State) => {
  const { fs, dir, copies } = source
  const inUse = new Set([
    ...idsIn(files.items.toString("latin1").replace(/ git \w+/g, "")),
    ...idsIn(JSON.stringify([metadata.operationFiles, backups.packs])),
    ...source.journal().flatMap((stored) => idsIn(readEntryFile(fs, stored.dir, ENTRY_FILES.entry))),
  ])
  const all = listCheckpoints(source).map((stored) => {
    const text = readEntryFile(fs, dir, fileOf(stored))
    return { stored, ids: idsIn(text), size: text?.length ?? 0 }
  })
  const sizes = copies.sweep(new Set([...inUse, ...all.flatMap(({ ids }) => ids)]))
  let total = 0
  return all.map(({ stored, ids, size }) => {
    total += size
    for (const id of ids) if (inUse.size < inUse.add(id).size) total += sizes.get(id) ?? 0
    return { stored, total }
  })
}

/** Prunes if that is due, and gives the state with its new figures. */
export const prune = (source: Source, state: State, previous: State): State => {
  const isOld = ({ time }: { readonly time: number }, days: number) => state.time - time > days * DAY
  const passes = (key: "number" | "time", step: number) =>
    Math.floor(state[key] / step) > Math.floor(previous[key] / step)
  const isDue = passes("number", limits.checkpoints / 8) || passes("time", DAY) || state.bytes > limits.bytes
  if (!isDue) return state
  if (listCheckpoints(source).length > limits.checkpoints) thin(source, limits.checkpoints / 2, 2)
  // Some room is left, so that the next checkpoint does not prune again.
  const room = limits.bytes * 0.75
  let sized = sweep(source, state)
  for (const spared of [100, 1]) {
    if ((sized.at(-1)?.total ?? 0) <= room) break
    thin(source, spared, limits.checkpoints)
    sized = sweep(source, state)
  }
  const [kept, past] = Arr.span(
    sized,
    ({ stored, total }, at) => !isOld(stored, limits.days) && (at === 0 || total <= room) && at < limits.losses,
  )
  for (const { stored } of past.toReversed()) removeCheckpoint(source, stored)
  if (past.length > 0) sweep(source, state)
  return { ...state, bytes: kept.at(-1)?.total ?? 0, expired: Math.max(state.expired, past[0]?.stored.time ?? 0) }
}
