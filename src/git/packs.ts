// Moving objects out of the database and back in, many at a time.
import * as Effect from "effect/Effect"
import { readReplies } from "./catFile.js"
import type { Plumbing, ProcessEffect } from "./command.js"
import { asLines, exitsWithZero, requireParsed } from "./records.js"

/** A pack of all that `tips` reach and that no branch, tag or commit in `kept` does; null if there is nothing. */
export const packUnreachable = (
  git: Plumbing,
  tips: Iterable<string>,
  kept: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<Uint8Array | null> =>
  Effect.gen(function* () {
    const walk = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"]
    const { bytes } = yield* git.run({
      args: [...walk, "--not", "--branches", "--tags", ...kept],
      stdin: asLines(tips),
    })
    if (bytes.length === 0) return null
    return (yield* git.run({ args: ["pack-objects", "--quiet", "--stdout"], stdin: bytes, maxOutputBytes })).bytes
  })

/** Adds a pack's objects to the database. */
export const unpack = (git: Plumbing, pack: Uint8Array): ProcessEffect<void> =>
  Effect.asVoid(git.run({ args: ["unpack-objects", "-q"], stdin: pack }))

/** Whether the database has these objects and all that they reach. */
export const areWhole = (git: Plumbing, ids: Iterable<string>): ProcessEffect<boolean> =>
  exitsWithZero(git, {
    args: ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"],
    stdin: asLines(ids),
    okExitCodes: [0, 128],
  })

/** The stored bytes of those of the blobs that exist, from a process of their own. */
export const readBlobs = (
  git: Plumbing,
  ids: ReadonlyArray<string>,
  maxOutputBytes: number,
): ProcessEffect<ReadonlyMap<string, Uint8Array>> =>
  Effect.gen(function* () {
    if (ids.length === 0) return new Map()
    const { bytes } = yield* git.run({ args: ["cat-file", "--batch"], stdin: asLines(ids), maxOutputBytes })
    const truncated = requireParsed<Uint8Array>("cat-file", null)
    const replies = yield* readReplies(truncated, { request: "contents", count: ids.length, maxSize: Infinity }, bytes)
    return new Map(replies.flatMap((reply) => (reply?.content ? [[reply.info.id, reply.content]] : [])))
  })
