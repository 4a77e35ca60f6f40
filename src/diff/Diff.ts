/** Git-style unified diffs as data. Parsing never fails: text that belongs to no `diff --git` entry is passed over. */
import * as Chunk from "effect/Chunk"
import * as Stream from "effect/Stream"
import type { FileDiff } from "./model.js"
import { makeParser } from "./parser.js"

export { type Hunk, hunks, type Line } from "./hunks.js"
export * from "./model.js"

/** How much of a diff is kept. */
export interface ParseOptions {
  /** Holds no more than this of each file's patch, and at most 256 MiB. Line counts stay right. */
  readonly maxPatchBytes?: number | undefined
  /** How each `patch` is decoded. With `latin1`, `Buffer.from(patch, "latin1")` gives its exact bytes. Default: `utf8`. */
  readonly encoding?: "utf8" | "latin1" | undefined
}

/** The files of a whole diff. */
export const parse = (diff: string | Uint8Array, options: ParseOptions = {}): ReadonlyArray<FileDiff> => {
  const parser = makeParser(options.maxPatchBytes, options.encoding)
  return [...parser.push(typeof diff === "string" ? Buffer.from(diff) : diff), ...parser.end()]
}

/** The files of a diff as its bytes arrive, in memory that `maxPatchBytes` bounds. */
export const parseStream = <E, R>(
  diff: Stream.Stream<Uint8Array, E, R>,
  options: ParseOptions = {},
): Stream.Stream<FileDiff, E, R> =>
  Stream.suspend(() => {
    const parser = makeParser(options.maxPatchBytes, options.encoding)
    return Stream.concat(
      Stream.mapConcatChunk(diff, (bytes) => Chunk.unsafeFromArray(parser.push(bytes))),
      Stream.suspend(() => Stream.fromIterable(parser.end())),
    )
  })
