// Moving objects out of the database and back in, many at a time.

import * as Effect from "effect/Effect"
import { toBuffer } from "../diff/bytes.js"
import type { Plumbing, ProcessEffect } from "./command.js"

const lines = (items: Iterable<string>): string => Array.from(items, (item) => `${item}\n`).join("")

/** A pack of all that `tips` reach and that no branch, tag or commit in `kept` does; null if there is nothing. */
export const packUnreachable = (
  git: Plumbing,
  tips: Iterable<string>,
  kept: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<Uint8Array | null> =>
  Effect.gen(function* () {
    const walk = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"]
    const { bytes } = yield* git.run({ args: [...walk, "--not", "--branches", "--tags", ...kept], stdin: lines(tips) })
    if (bytes.length === 0) return null
    return (yield* git.run({ args: ["pack-objects", "--quiet", "--stdout"], stdin: bytes, maxOutputBytes })).bytes
  })

/** Adds a pack's objects to the database. */
export const unpack = (git: Plumbing, pack: Uint8Array): ProcessEffect<void> =>
  Effect.asVoid(git.run({ args: ["unpack-objects", "-q"], stdin: pack }))

/** Whether the database has these objects and all that they reach. */
export const areWhole = (git: Plumbing, ids: Iterable<string>): ProcessEffect<boolean> =>
  Effect.map(
    git.run({
      args: ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"],
      stdin: lines(ids),
      okExitCodes: [0, 128],
    }),
    ({ exitCode }) => exitCode === 0,
  )

/** The stored bytes of those of the blobs that exist. */
export const readBlobs = (
  git: Plumbing,
  ids: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<ReadonlyMap<string, Uint8Array>> =>
  Effect.gen(function* () {
    const blobs = new Map<string, Uint8Array>()
    if (ids.length === 0) return blobs
    const output = toBuffer(
      (yield* git.run({ args: ["cat-file", "--batch"], stdin: lines(ids), maxOutputBytes })).bytes,
    )
    for (let start = 0, end = output.indexOf(10); end !== -1; end = output.indexOf(10, start)) {
      const [id = "", , size] = output.toString("latin1", start, end).split(" ")
      start = end + 1
      if (size === undefined) continue
      blobs.set(id, output.subarray(start, start + Number(size)))
      start += Number(size) + 1
    }
    return blobs
  })
