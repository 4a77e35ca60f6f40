// The commits that our writes have replaced, each with what took its place. docs/history.md describes the format.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Files } from "../../files/Files.js"
import { replaceFile } from "../folder.js"
import { ObjectId } from "./entry.js"
import { readJson } from "./store.js"

const FILE = "vcs-rewrites.json"
const KEPT = 2000

const Pair = Schema.Tuple(ObjectId, Schema.NullOr(ObjectId), Schema.optionalElement(Schema.Literal("lower")))
const Stored = Schema.Struct({ version: Schema.Literal(1), pairs: Schema.Array(Pair) })

/** Old and new ids, oldest first. A dropped commit has null, and the lower half of a split is marked. */
export type Rewrites = typeof Stored.Type.pairs

/** The metadata directory that all worktrees share. */
export interface RewritesPlace {
  readonly fs: Files
  readonly storeDir: string
}

/** A file that is damaged or of another version counts as empty. */
export const readRewrites = ({ fs, storeDir }: RewritesPlace): Rewrites =>
  readJson(fs, storeDir, FILE, Stored)?.pairs ?? []

/** Adds some, under the lock. The write has happened by now, and without them an old id is only refused. */
export const addRewrites = (place: RewritesPlace, added: Rewrites): Effect.Effect<void> =>
  Effect.suspend(() => {
    const stored: typeof Stored.Type = { version: 1, pairs: [...readRewrites(place), ...added].slice(-KEPT) }
    return Effect.ignore(replaceFile(place.fs, join(place.storeDir, FILE), JSON.stringify(stored)))
  }).pipe(
    Effect.unless(() => added.length === 0),
    Effect.asVoid,
  )
