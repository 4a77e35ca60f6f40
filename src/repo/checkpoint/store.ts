// The checkpoints on disk: a file for each, whose name holds what ordering and pruning need.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MaybeText, type RepoEffect, Text } from "../common.js"
import { makeSharedDirectory, mapDiskErrors, tryDisk } from "../folder.js"
import { CONTENTS_DIRECTORY } from "../journal/copies.js"
import { Entry } from "../journal/entry.js"
import { JOURNAL_DIRECTORY, readJson, TEMPORARY, writeEntryFile } from "../journal/store.js"
import type { Source } from "./source.js"

/** Where the checkpoints are, given the directory of a worktree's own metadata. */
export const checkpointDirectory = (metadata: string): string => join(metadata, JOURNAL_DIRECTORY, "checkpoints")

type Place = Pick<Source, "fs" | "dir" | "settings">

/** What a checkpoint's name says. */
export interface StoredCheckpoint {
  readonly number: number
  readonly id: string
  /** In milliseconds. */
  readonly time: number
  /** The number of the journal's latest write before it. */
  readonly write: number
  readonly isLoss: boolean
}

const NAME = /^(\d{9})-([0-9a-f]{12})-(\d+)-(\d+)(-lost)?\.json$/

export const fileOf = ({ number, id, time, write, isLoss }: StoredCheckpoint): string =>
  `${String(number).padStart(9, "0")}-${id}-${time}-${write}${isLoss ? "-lost" : ""}.json`

/** The checkpoints, newest first. */
export const listCheckpoints = ({ fs, dir }: Place): ReadonlyArray<StoredCheckpoint> =>
  (fs.existsSync(dir) ? fs.readdirSync(dir) : [])
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, number, id, time, write, lost] = NAME.exec(name) ?? []
      if (id === undefined) return []
      return [{ number: Number(number), id, time: Number(time), write: Number(write), isLoss: lost !== undefined }]
    })

/** Null if it is damaged or of another version. */
export const readCheckpoint = ({ fs, dir }: Place, stored: StoredCheckpoint): Entry | null =>
  readJson(fs, dir, fileOf(stored), Entry)

/** Creates the directory. Old files get deleted, so a link that may have come with the repository is never followed. */
export const openDirectory = ({ fs, dir }: Place): RepoEffect<void> =>
  Effect.gen(function* () {
    for (const path of [join(dir, ".."), dir, join(dir, CONTENTS_DIRECTORY)]) {
      if (yield* tryDisk(() => fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory())) continue
      yield* tryDisk(() => fs.rmSync(path, { force: true }))
      yield* mapDiskErrors(makeSharedDirectory(fs, path))
    }
    yield* tryDisk(() => fs.rmSync(join(dir, TEMPORARY), { recursive: true, force: true }))
  })

/** Writes a file in one step. It may hold a remote's password, so it is as private as the repository's settings. */
export const writeFile = ({ fs, dir, settings }: Place, name: string, data: string | Uint8Array): void =>
  writeEntryFile(fs, dir, name, data, { mode: fs.statSync(settings, { throwIfNoEntry: false })?.mode })

export const removeCheckpoint = ({ fs, dir }: Place, stored: StoredCheckpoint): void =>
  fs.rmSync(join(dir, fileOf(stored)), { force: true })

const HOOK_FILE = "hook.json"

/** The latest call of a hook, with the tool call that was about to run, and when one last could pass a loss on. */
const HookCall = Schema.Struct({
  version: Schema.Literal(1),
  date: Text,
  author: Text,
  next: MaybeText,
  heard: MaybeText,
})
type HookCall = typeof HookCall.Type

export const readHookCall = ({ fs, dir }: Place): HookCall | null => readJson(fs, dir, HOOK_FILE, HookCall)

export const writeHookCall = (place: Place, call: Omit<HookCall, "version">): void =>
  writeFile(place, HOOK_FILE, JSON.stringify({ version: 1, ...call }))
