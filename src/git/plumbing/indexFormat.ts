// Reads the index's own file, in the versions 2 to 4 of gitformat-index(5). Every write changes the index, so asking git
// would add a process to the next one.
import * as Option from "effect/Option"
import { emptyTree, type Location } from "../location.js"

const [ASSUME_UNCHANGED, EXTENDED, SKIP_WORKTREE, INTENT_TO_ADD] = [0x8000, 0x4000, 0x4000, 0x2000]

const parse = (file: Buffer, idSize: number): Buffer | null => {
  const version = file.readUInt32BE(4)
  if (file.toString("latin1", 0, 4) !== "DIRC" || version < 2 || version > 4) return null
  const rows: Array<string> = []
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

    const stage = (flags >> 12) & 3
    const tag = stage > 0 ? "M" : more & SKIP_WORKTREE ? "S" : "H"
    const entry = `${file.readUInt32BE(start + 24).toString(8)} ${file.toString("hex", start + 40, start + 40 + idSize)}`
    rows.push(
      `${flags & ASSUME_UNCHANGED ? tag.toLowerCase() : tag} ${entry} ${more & INTENT_TO_ADD ? "N" : stage}\t${path}\0`,
    )
  }
  // An extension whose name is in lower case changes what the entries mean.
  for (; at < file.length - idSize; at += 8 + file.readUInt32BE(at + 4)) if (file.readUInt8(at) > 0x5a) return null
  return Buffer.from(rows.join(""), "latin1")
}

/**
 * The rows that `git ls-files -z --stage -v` prints, with `N` for the stage of an intent to add. Null for an index that
 * only git can read: a split, a sparse or a damaged one.
 */
export const listIndexFile = (file: Buffer, { objectFormat }: Pick<Location, "objectFormat">): Buffer | null =>
  Option.getOrNull(Option.liftThrowable(parse)(file, emptyTree[objectFormat].length / 2))
