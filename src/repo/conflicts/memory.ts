// How the conflicts of one rebase were resolved, so that the same conflict in a later commit needs no second answer.
// git's rerere is no use here: it has no jj side, and once it has run it stays on for the user's own git.

import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Conflict from "../../diff/Conflict.js"
import { bareLines, identityOf, replacements } from "../../diff/conflict/edits.js"
import { fitted } from "../../diff/conflict/lines.js"
import { isLockFile } from "../../diff/lockFiles.js"
import { toBuffer } from "../../diff/text.js"
import * as Feedback from "../../process/Feedback.js"
import { type RepoEffect, Text } from "../common.js"
import type { GitContext } from "../git/context.js"
import { listed } from "../RepoError.js"
import { leftoverMarkers, type Parts } from "./regions.js"
import { quotedSubject } from "./sides.js"

/** On jj the memory is part of every command's arguments, so it is small and holds no text of a file. */
export const memoryLimits = { entries: 160, files: 50 }

/** A key of a conflict, and where in a blob its resolution is. */
const Entry = Schema.Struct({
  conflict: Text,
  blob: Text.pipe(Schema.pattern(/^[0-9a-f]{40,64}$/)),
  start: Schema.Int,
  end: Schema.Int,
})

/** The resolutions of a rebase, oldest first. */
export const Memory = Schema.Struct({ version: Schema.Literal(1), regions: Schema.Array(Entry) })
export type Memory = typeof Memory.Type

/** What was stored, or an empty memory for anything else. */
export const toMemory = (stored: unknown): Memory => (Schema.is(Memory)(stored) ? stored : { version: 1, regions: [] })

/**
 * The keys of each region, the more exact one first. The same sides alone may be chance, so a conflict must also be in
 * the same file, and between the same lines or with the same base. A lock file has none: it is regenerated each time.
 */
const keysOf = (path: string, parts: Parts): ReadonlyMap<Conflict.Region, ReadonlyArray<string>> => {
  const linesOf = (part: Conflict.Part | undefined) => (part?._tag === "Text" ? bareLines(part.content) : [])
  const keys = (region: Conflict.Region, at: number) => {
    const neighbours = { above: linesOf(parts[at - 1]).at(-1), below: linesOf(parts[at + 1])[0] }
    // Two additions have no base to tell them by.
    const bases = region.bases.map(({ content }) => bareLines(content)).filter((lines) => lines.length > 0)
    return [neighbours, ...bases].map((place) =>
      createHash("sha256")
        .update(identityOf(region) + JSON.stringify([path, place]))
        .digest("base64url")
        .slice(0, 22),
    )
  }
  const isKept = (part: Conflict.Part): part is Conflict.Region =>
    part._tag === "Region" && !part.ambiguous && !isLockFile(path)
  return new Map(parts.flatMap((part, at) => (isKept(part) ? [[part, keys(part, at)]] : [])))
}

/** A file as the merge left it, and where its resolved version is. */
export interface ResolvedFile {
  readonly path: string
  readonly original: Parts
  /** A tree or a commit. */
  readonly resolvedIn: string
}

/** Adds the resolutions of one stop. A conflict that it resolved in two ways is forgotten. */
export const remember = (
  { client }: GitContext,
  memory: Memory,
  files: ReadonlyArray<ResolvedFile>,
): RepoEffect<Memory> =>
  Effect.gen(function* () {
    const entries = new Map(memory.regions.map((entry) => [entry.conflict, entry]))
    const seen = new Map<string, Buffer | null>()
    for (const { path, original, resolvedIn } of files) {
      const keys = keysOf(path, original)
      const blob = keys.size === 0 ? null : yield* client.blob(path, { rev: resolvedIn })
      if (blob === null) continue
      const bytes = toBuffer(yield* blob.bytes)
      for (const { region, start, end } of replacements(original, bytes)) {
        const lines = bytes.subarray(start, end)
        for (const conflict of leftoverMarkers(lines).length === 0 ? (keys.get(region) ?? []) : []) {
          const isClear = !seen.has(conflict) || seen.get(conflict)?.equals(lines)
          seen.set(conflict, isClear ? lines : null)
          entries.delete(conflict)
          if (isClear) entries.set(conflict, { conflict, blob: blob.id, start, end })
        }
      }
    }
    return { version: 1, regions: [...entries.values()].slice(-memoryLimits.entries) }
  })

/** A file with its known conflicts resolved as before, and whether that was all of them. Null if it has none. */
export const recall = ({ client }: GitContext, memory: Memory, path: string, parts: Parts) =>
  Effect.gen(function* () {
    const entries = new Map(memory.regions.map((entry) => [entry.conflict, entry]))
    const known = new Map<Conflict.Region, Uint8Array>()
    for (const [region, keys] of keysOf(path, parts)) {
      const [entry] = keys.flatMap((key) => entries.get(key) ?? [])
      // git gc may have deleted it.
      const [bytes] = entry === undefined ? [] : yield* client.readObjects([entry.blob])
      if (entry && bytes) known.set(region, fitted(region, bytes.subarray(entry.start, entry.end)))
    }
    if (known.size === 0) return null
    const bytes = Conflict.resolve(parts, (region) => known.get(region) ?? region.content)
    return { bytes, isWhole: known.size === Conflict.regions(parts).length }
  })

export const noticeRecalled = (paths: ReadonlyArray<string>, subject: string | undefined): Effect.Effect<void> =>
  paths.length === 0
    ? Effect.void
    : Feedback.notice(
        `The same conflict came again in ${listed(paths)}, at ${quotedSubject(subject)}, and was resolved as before.`,
      )
