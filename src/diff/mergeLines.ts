// A three-way merge for edits that are plainly apart. It gives up on the rest, where the choice of diff matters.
import { splitLines } from "./runs.js"

const REPEATED = -1

/** The side that changed, or either if they agree. Undefined if they differ from the base and from each other. */
export const changedSide = <A>(
  base: A,
  ours: A,
  theirs: A,
  same: (a: A, b: A) => boolean = Object.is,
): A | undefined => (same(base, ours) ? theirs : same(base, theirs) || same(ours, theirs) ? ours : undefined)

const indexed = (text: string) => {
  const lines = splitLines(text)
  const places = new Map<string, number>()
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? REPEATED : index)
  return { lines, places, next: 0 }
}

/** Cuts the texts at the lines that each has exactly once. Null unless at most one side changed each piece. */
export const mergeLines = (base: string, ours: string, theirs: string): string | null => {
  const sides = [base, ours, theirs].map(indexed)
  const isAnchor = (line: string) => sides.every(({ places }) => (places.get(line) ?? REPEATED) !== REPEATED)
  let merged = ""
  // No line is empty, so the last anchor stands for the end.
  for (const anchor of [...splitLines(base).filter(isAnchor), ""]) {
    const pieces: Array<string> = []
    for (const side of sides) {
      const end = side.places.get(anchor) ?? side.lines.length
      const moved = anchor !== "" && end < side.next
      if (moved) return null
      pieces.push(side.lines.slice(side.next, end).join(""))
      side.next = end + 1
    }
    const piece = changedSide(pieces[0], pieces[1], pieces[2])
    if (piece === undefined) return null
    merged += piece + anchor
  }
  return merged
}
