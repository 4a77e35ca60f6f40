// A hunk without context has only its line numbers to say where it goes. Patches are raw text here, so bytes survive.
import { parseHunkHeader } from "./hunks.js"
import type { Run } from "./runs.js"
import { splitLines } from "./text.js"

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

/** The hunk that starts at a line of a patch, if one does. */
export const readEdit = (lines: ReadonlyArray<string>, row: number, reverse: boolean): Edit | null => {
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

/** The lines that a hunk expects and those that it leaves, each with its ending. */
const sidesOf = (lines: ReadonlyArray<string>, { row, end }: Edit, reverse: boolean) =>
  (reverse ? ["-", "+"] : ["+", "-"]).map((other) =>
    lines
      .slice(row + 1, end)
      .flatMap((line, at, body) =>
        line.startsWith(other) || line.startsWith("\\")
          ? []
          : line.slice(1) + (body[at + 1]?.startsWith("\\") ? "" : "\n"),
      ),
  )

const withLf = (lines: ReadonlyArray<string>): string => lines.join("").replaceAll("\r\n", "\n")

/** A text after some hunks of a patch, or null unless each fits exactly where it starts. */
export const applyEdits = (
  text: string,
  lines: ReadonlyArray<string>,
  edits: ReadonlyArray<Edit>,
  reverse: boolean,
): string | null => {
  const old = splitLines(text)
  let [result, next] = ["", 0]
  for (const edit of edits) {
    const [before = [], after = []] = sidesOf(lines, edit, reverse)
    const [start, end] = [edit.start, edit.start + edit.removed]
    if (start < next || end > old.length || withLf(old.slice(start, end)) !== withLf(before)) return null
    result += old.slice(next, start).join("") + after.join("")
    next = end
  }
  return result + old.slice(next).join("")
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
