// Reads the index's own file, in the versions 2 to 4 of gitformat-index(5). Every write changes the index, so asking git
// would add a process to the next one.

import * as Option from "effect/Option"
import { emptyTree, type Location } from "../location.js"
import type { TreeEntry } from "./treeObjects.js"

const [ASSUME_UNCHANGED, EXTENDED, SKIP_WORKTREE, INTENT_TO_ADD] = [0x8000, 0x4000, 0x4000, 0x2000]

/** An entry: where it starts in the file, its raw path, and its two words of flags. */
type ToRow<A> = (start: number, path: string, flags: number, more: number) => A

const parse = <A>(file: Buffer, idSize: number, toRow: ToRow<A>): Array<A> | null => {
  const version = file.readUInt32BE(4)
  if (file.toString("latin1", 0, 4) !== "DIRC" || version < 2 || version > 4) return null
  const rows: Array<A> = []
  let [at, path] = [12, ""]
  for (let left = file.readUInt32BE(8); left > 0; left--) {
    const start = at
    const flags = file.readUInt16BE(start + 40 + idSize)
    const more = flags & EXTENDED ? file.readUInt16BE(start + 42 + idSize) : 0
    at += 40 + idSize + (flags & EXTENDED ? 4 : 2)
    // Version 4 gives how much of the previous path to drop, and what to add.
    let dropped = version === 4 ? file.readUInt8(at++) & 127 : path.length
    while (version === 4 && file.readUInt8(at - 1) > 127) dropped = (dropped + 1) * 128 + (file.readUInt8(at++) & 127)
    const end = file.indexOf(0, at)
    if (end === -1) return null
    path = path.slice(0, path.length - dropped) + file.toString("latin1", at, end)
    at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7)
    rows.push(toRow(start, path, flags, more))
  }
  // An extension whose name is in lower case changes what the entries mean.
  for (; at < file.length - idSize; at += 8 + file.readUInt32BE(at + 4)) if (file.readUInt8(at) > 0x5a) return null
  return rows
}

const parseOrNull = <A>(file: Buffer, idSize: number, toRow: ToRow<A>): Array<A> | null =>
  Option.getOrNull(Option.liftThrowable(() => parse(file, idSize, toRow))())

const modeAt = (file: Buffer, start: number): string => file.readUInt32BE(start + 24).toString(8)

const idAt = (file: Buffer, start: number, idSize: number): string =>
  file.toString("hex", start + 40, start + 40 + idSize)

/**
 * The rows that `git ls-files -z --stage -v` prints, with `N` for the stage of an intent to add. Null for an index that
 * only git can read: a split, a sparse or a damaged one.
 */
export const listIndexFile = (file: Buffer, { objectFormat }: Pick<Location, "objectFormat">): Buffer | null => {
  const idSize = emptyTree[objectFormat].length / 2
  const rows = parseOrNull(file, idSize, (start, path, flags, more) => {
    const stage = (flags >> 12) & 3
    const tag = stage > 0 ? "M" : more & SKIP_WORKTREE ? "S" : "H"
    const entry = `${modeAt(file, start)} ${idAt(file, start, idSize)} ${more & INTENT_TO_ADD ? "N" : stage}`
    return `${flags & ASSUME_UNCHANGED ? tag.toLowerCase() : tag} ${entry}\t${path}\0`
  })
  return rows && Buffer.from(rows.join(""), "latin1")
}

/** An entry without a conflict or a flag, with what git last saw of its file. The size and the inode have 32 bits. */
export interface PlainEntry extends TreeEntry {
  readonly ctimeMs: number
  readonly mtimeMs: number
  readonly inode: number
  readonly size: number
}

/** The entries, by raw paths. Null if there are more than `most`, one is not plain, or only git can read them. */
export const plainEntries = (
  file: Buffer,
  { objectFormat }: Pick<Location, "objectFormat">,
  most: number,
): ReadonlyArray<PlainEntry> | null => {
  if (file.length < 12 || file.readUInt32BE(8) > most) return null
  const idSize = emptyTree[objectFormat].length / 2
  const timeAt = (at: number) => file.readUInt32BE(at) * 1000 + file.readUInt32BE(at + 4) / 1e6
  const rows = parseOrNull(file, idSize, (start, path, flags) =>
    flags >> 12 === 0
      ? {
          path,
          mode: modeAt(file, start),
          id: idAt(file, start, idSize),
          ctimeMs: timeAt(start),
          mtimeMs: timeAt(start + 8),
          inode: file.readUInt32BE(start + 20),
          size: file.readUInt32BE(start + 36),
        }
      : null,
  )
  return rows?.every((row) => row !== null) ? rows : null
}
