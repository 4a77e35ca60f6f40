// The index as the text that git lists, which is quick to store and to compare.

import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { overlapping } from "../../files/relativePaths.js"
import { records } from "../../git/output.js"
import { listIndexFile } from "../../git/plumbing/indexFormat.js"
import { type IndexedPath, isEmptyBlob, listIndex, parseIndex } from "../../git/plumbing/indexState.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { WorkingCopy } from "../transaction/workingCopy.js"

const rowsOf = (listing: Buffer): ReadonlyArray<string> => records(listing.toString("latin1"))
const pathOf = (row: string): string => row.slice(row.indexOf("\t") + 1)

/** Lists the whole index. Only a split or a sparse one takes a process. */
export const readListing = (workingCopy: WorkingCopy): RepoEffect<Buffer> =>
  Effect.gen(function* () {
    const { client, fs } = workingCopy
    const file = yield* tryDisk(() => (fs.existsSync(client.indexFile) ? fs.readFileSync(client.indexFile) : null))
    const plain = file === null ? Buffer.alloc(0) : listIndexFile(file, client)
    if (plain !== null) return plain
    const listing = toBuffer(yield* listIndex(workingCopy.git))
    const rows = rowsOf(listing)
    // Only the working copy tells an intent to add from an empty file.
    const index = yield* workingCopy.index(rows.filter((row) => isEmptyBlob(row.slice(0, 40))).map(pathOf))
    const isIntent = (path: string) => index.get(path)?.stages[0]?.endsWith("N") === true
    if (![...index.keys()].some(isIntent)) return listing
    return Buffer.from(
      rows.map((row) => `${isIntent(pathOf(row)) ? row.replace("0\t", "N\t") : row}\0`).join(""),
      "latin1",
    )
  })

/** jj notes an intent to add a file even above or under an entry. git cannot write such an index, so this leaves it out. */
export const withoutClashingIntents = (listing: Buffer): Buffer => {
  if (!listing.includes(" N\t")) return listing
  const isIntent = (row: string) => row.charAt(row.indexOf("\t") - 1) === "N"
  const rows = rowsOf(listing)
  const clashes = overlapping(rows.filter((row) => !isIntent(row)).map(pathOf))
  return Buffer.from(rows.map((row) => (isIntent(row) && clashes(pathOf(row)) ? "" : `${row}\0`)).join(""), "latin1")
}

export const listedPaths = (listing: Buffer): ReadonlyArray<string> => rowsOf(listing).map(pathOf)

/** The entries at some paths. */
export const listedAt = (listing: Buffer, paths: ReadonlySet<string>): ReadonlyMap<string, IndexedPath> =>
  parseIndex(paths.size === 0 ? [] : rowsOf(listing).filter((row) => paths.has(pathOf(row))))

/** The paths whose entries differ. */
export const differingPaths = (before: Buffer, after: Buffer): ReadonlyArray<string> => {
  if (before.equals(after)) return []
  const [old, now, paths] = [rowsOf(before), rowsOf(after), new Set<string>()]
  // Both are sorted by path.
  for (let [a, b] = [0, 0]; a < old.length || b < now.length; ) {
    const [left, right] = [old[a], now[b]]
    if (left === right) [a, b] = [a + 1, b + 1]
    else if (right === undefined || (left !== undefined && pathOf(left) <= pathOf(right))) {
      paths.add(pathOf(old[a++] ?? ""))
    } else paths.add(pathOf(now[b++] ?? ""))
  }
  return [...paths]
}
