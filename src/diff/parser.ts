// Splits a diff into files as its bytes arrive. Inside a hunk only the first byte of each line is looked at.
import { StringDecoder } from "node:string_decoder"
import { FILE_START, type Header, readHeaderLine, startHeader } from "./header.js"
import { parseHunkHeader } from "./hunks.js"
import type { FileDiff } from "./model.js"

/** Takes a diff in pieces and gives the files that each piece completes. */
export interface Parser {
  readonly push: (bytes: Uint8Array) => Array<FileDiff>
  readonly end: () => Array<FileDiff>
}

interface Entry {
  readonly header: Header
  readonly kept: Array<Buffer>
  size: number
  additions: number
  deletions: number
}

const [LF, CR, SPACE, PLUS, MINUS, BACKSLASH] = [10, 13, 32, 43, 45, 92]
// Enough for a header line with two quoted paths. The rest of a longer line is passed over unread.
const LINE_READ = 64 * 1024
// Half of the longest string that V8 can hold.
const LARGEST_PATCH = 256 * 1024 * 1024

const toFileDiff = (
  { header, kept, size, additions, deletions }: Entry,
  limit: number,
  encoding: BufferEncoding,
): FileDiff => {
  const bytes = Buffer.concat(kept, Math.min(size, limit))
  return {
    path: header.path,
    oldPath: header.oldPath,
    kind: header.kind,
    binary: header.binary,
    additions: header.binary ? null : additions,
    deletions: header.binary ? null : deletions,
    // The decoder holds back a character that the cut split.
    ...(size > limit
      ? { patch: new StringDecoder(encoding).write(bytes), fullPatchBytes: size }
      : { patch: bytes.toString(encoding) }),
  }
}

// git prints a change between file, symlink and submodule as a deletion and then an addition.
const asTypeChange = (before: Entry, after: Entry): Entry | null =>
  before.header.kind === "deleted" && after.header.kind === "added" && before.header.path === after.header.path
    ? {
        header: { ...after.header, kind: "typeChanged", binary: before.header.binary || after.header.binary },
        kept: [...before.kept, ...after.kept],
        size: before.size + after.size,
        additions: after.additions,
        deletions: before.deletions,
      }
    : null

/** A parser that keeps at most `maxPatchBytes` of each file's patch. */
export const makeParser = (maxPatchBytes = LARGEST_PATCH, encoding: BufferEncoding = "utf8"): Parser => {
  const limit = maxPatchBytes > 0 ? Math.min(Math.floor(maxPatchBytes), LARGEST_PATCH) : 0
  const done: Array<FileDiff> = []
  let entry: Entry | null = null
  let deleted: Entry | null = null
  let inHeader = false
  let oldLeft = 0
  let newLeft = 0
  let partial: Array<Uint8Array> = []
  let partialSize = 0
  let inLongLine = false

  const keep = (bytes: Buffer, from: number, to: number): void => {
    if (entry === null) return
    if (entry.size < limit) entry.kept.push(bytes.subarray(from, to))
    entry.size += to - from
  }

  const finishEntry = (): void => {
    if (entry === null) return
    const typeChange = deleted && asTypeChange(deleted, entry)
    if (deleted !== null && typeChange === null) done.push(toFileDiff(deleted, limit, encoding))
    deleted = entry.header.kind === "deleted" ? entry : null
    if (deleted === null) done.push(toFileDiff(typeChange ?? entry, limit, encoding))
    entry = null
  }

  const readHunkLine = (file: Entry, marker: number | undefined): boolean => {
    if (marker === PLUS) {
      file.additions++
      newLeft--
    } else if (marker === MINUS) {
      file.deletions++
      oldLeft--
    } else if (marker === SPACE || marker === LF || marker === CR) {
      oldLeft--
      newLeft--
    } else return marker === BACKSLASH
    return true
  }

  /** Whether the line still belongs to the file. */
  const readOtherLine = (file: Entry, line: string): boolean => {
    const hunk = parseHunkHeader(line)
    oldLeft = hunk?.oldLines ?? 0
    newLeft = hunk?.newLines ?? 0
    if (hunk !== null) inHeader = false
    else if (!inHeader) return line.startsWith("\\")
    else if (line.startsWith("diff --") || line.startsWith("* Unmerged path ") || line === "-- ") return false
    else readHeaderLine(file.header, line)
    return true
  }

  const scan = (bytes: Buffer, last: boolean): void => {
    let keptTo = 0
    let start = 0
    while (start < bytes.length) {
      const newline = bytes.indexOf(LF, start)
      const end = newline === -1 ? bytes.length : newline
      if (newline === -1 && !last && !inLongLine && end - start < LINE_READ) break
      if (!inLongLine && !(entry !== null && (oldLeft > 0 || newLeft > 0) && readHunkLine(entry, bytes[start]))) {
        const line = bytes.toString("utf8", start, Math.min(bytes[end - 1] === CR ? end - 1 : end, start + LINE_READ))
        if (entry === null || !readOtherLine(entry, line)) {
          keep(bytes, keptTo, start)
          keptTo = start
          finishEntry()
          inHeader = line.startsWith(FILE_START)
          if (inHeader) entry = { header: startHeader(line), kept: [], size: 0, additions: 0, deletions: 0 }
        }
      }
      inLongLine = newline === -1
      start = inLongLine ? end : end + 1
    }
    keep(bytes, keptTo, start)
    partial = [bytes.subarray(start)]
    partialSize = bytes.length - start
  }

  return {
    push: (bytes) => {
      partial.push(bytes)
      partialSize += bytes.length
      if (inLongLine || partialSize >= LINE_READ || bytes.includes(LF)) scan(Buffer.concat(partial), false)
      return done.splice(0)
    },
    end: () => {
      scan(Buffer.concat(partial), true)
      finishEntry()
      if (deleted !== null) done.push(toFileDiff(deleted, limit, encoding))
      return done.splice(0)
    },
  }
}
