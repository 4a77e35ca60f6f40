// A hunk without context has only its line numbers to say where it goes. Patches are raw text here, so bytes survive.
import { FILE_START, unquote } from "./header.js"
import { parseHunkHeader } from "./hunks.js"
import type { Run } from "./runs.js"

/** A hunk, in the direction in which it is applied. */
export interface Edit {
  /** How many lines of the file come before it. */
  readonly start: number
  readonly removed: number
  readonly added: number
  /** Whether unchanged lines start or end it. */
  readonly hasContext: boolean
  /** Whether it has any. `diff.interHunkContext` joins hunks by them even where there is no context. */
  readonly hasUnchanged: boolean
  /** The lines of the patch that it takes up, from its `@@` line to just before `end`. */
  readonly row: number
  readonly end: number
}

/** A file that a patch edits. */
export interface EditedFile {
  readonly path: string
  /** Whether another part of the patch is about it too, as in a series of commits. */
  readonly isRepeated: boolean
  /** The start of the id of the regular file that the patch was made for, if it says. */
  readonly blob: string | undefined
  /** The line of the patch where its header starts. */
  readonly row: number
  readonly edits: ReadonlyArray<Edit>
}

const readEdit = (lines: ReadonlyArray<string>, row: number, reverse: boolean): Edit | null => {
  const hunk = parseHunkHeader(lines[row] ?? "")
  if (hunk === null) return null
  let [end, oldLeft, newLeft] = [row + 1, hunk.oldLines, hunk.newLines]
  const unchanged: Array<boolean> = []
  for (; end < lines.length && (oldLeft > 0 || newLeft > 0 || lines[end]?.startsWith("\\")); end++) {
    const marker = lines[end]?.charAt(0)
    if (marker === "\\") continue
    if (marker !== "+") oldLeft--
    if (marker !== "-") newLeft--
    unchanged.push(marker !== "+" && marker !== "-")
  }
  const [first, removed, added] = reverse
    ? [hunk.newStart, hunk.newLines, hunk.oldLines]
    : [hunk.oldStart, hunk.oldLines, hunk.newLines]
  const [hasContext, hasUnchanged] = [unchanged[0] === true || unchanged.at(-1) === true, unchanged.includes(true)]
  return { start: removed === 0 ? first : first - 1, removed, added, hasContext, hasUnchanged, row, end }
}

const pathIn = (name: string, strip: number): string =>
  unquote(Buffer.from(name.replace(/\t.*|\r$/s, ""), "latin1").toString())
    .split("/")
    .slice(strip)
    .join("/")

const INDEX_LINE = /^index ([0-9a-f]{4,})\.\.([0-9a-f]{4,})(?: 100\d+)?\r?$/

/** The files that a patch edits in place, which leaves out those that it adds or deletes. */
export const editedFiles = (
  lines: ReadonlyArray<string>,
  reverse: boolean,
  strip: number,
): ReadonlyArray<EditedFile> => {
  const files: Array<Omit<EditedFile, "isRepeated">> = []
  const firstRows = new Map<string, number>()
  const repeated = new Set<string>()
  const mention = (path: string, row: number) =>
    (firstRows.get(path) ?? row) === row ? firstRows.set(path, row) : repeated.add(path)
  let edits: Array<Edit> = []
  let header: { readonly row: number; blobs?: ReadonlyArray<string> | undefined } | undefined
  for (let row = 0; row < lines.length; row++) {
    const line = lines[row] ?? ""
    const edit = readEdit(lines, row, reverse)
    if (edit !== null) {
      edits.push(edit)
      row = edit.end - 1
    } else if (line.startsWith(FILE_START)) header = { row }
    else if (header && line.startsWith("index ")) header.blobs = INDEX_LINE.exec(line)?.slice(1)
    else if (header && /^(rename from|rename to|copy to) /.test(line)) {
      mention(pathIn(line.replace(/^\w+ \w+ /, ""), Math.max(strip - 1, 0)), header.row)
    } else if (line.startsWith("--- ") && lines[row + 1]?.startsWith("+++ ")) {
      const names = lines.slice(row, row + 2).map((named) => named.slice(4))
      const paths = names.filter((name) => !/^\/dev\/null(\s|$)/.test(name)).map((name) => pathIn(name, strip))
      const [side, start] = [reverse ? 1 : 0, header?.row ?? row]
      for (const path of paths) mention(path, start)
      edits = []
      if (paths.length === 2) files.push({ path: paths[side] ?? "", blob: header?.blobs?.[side], row: start, edits })
      header = undefined
    }
  }
  return files.map((file) => ({ ...file, isRepeated: repeated.has(file.path) }))
}

/** Where an edit starts after other changes to its file, or null if they took its place. */
export const startAfter = ({ start, removed }: Edit, changes: ReadonlyArray<Run>): number | null => {
  let moved = start
  for (const change of changes) {
    const [from, to] = [change.oldStart, change.oldStart + change.removed.length]
    const growth = change.added.length - change.removed.length
    const bothInsertHere = removed === 0 && from === start && to === start
    // Between lines that were replaced one for one, an insertion keeps its place.
    const overlaps = from < start + removed && start < to && (removed > 0 || growth !== 0)
    if (bothInsertHere || overlaps) return null
    if (to <= start) moved += growth
  }
  return moved
}

/** The `@@` line that puts an edit after `start` lines of the file, which the edits before it made `growth` longer. */
export const headerAt = ({ removed, added }: Edit, start: number, growth: number, reverse: boolean): string => {
  // git starts to look at the new side's first line, even when that side is empty.
  const sides = [`${removed === 0 ? start : start + 1},${removed}`, `${Math.max(start + growth, 0) + 1},${added}`]
  const [before, after] = reverse ? sides.reverse() : sides
  return `@@ -${before} +${after} @@`
}
