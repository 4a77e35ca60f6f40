// Counts changed lines as `git diff --numstat` does, where that is certain without git.
import { diffArrays } from "diff"
import { splitLines } from "./text.js"

/** The lines that a change adds and removes. */
export interface LineCounts {
  readonly additions: number
  readonly deletions: number
}

/** git gives up on the shortest diff from a cost of 256. */
const LONGEST_EDIT = 200

const tally = (lines: ReadonlyArray<string>): ReadonlyMap<string, number> => {
  const counts = new Map<string, number>()
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1)
  return counts
}

/**
 * Those of a side's changed lines that the other side's could match. Null if a frequent one, such as a blank line,
 * stands between lines without a match, since git may then count it as changed too.
 */
const matchable = (
  side: { readonly all: ReadonlyArray<string>; readonly middle: ReadonlyArray<string> },
  other: typeof side,
): Array<string> | null => {
  const [anywhere, inMiddle, frequent] = [tally(other.all), new Set(other.middle), Math.sqrt(side.all.length)]
  const classOf = (line: string) => {
    const count = anywhere.get(line) ?? 0
    return count === 0 ? "u" : count < frequent ? "m" : inMiddle.has(line) ? "f" : ""
  }
  return /uf+u/.test(side.middle.map(classOf).join("")) ? null : side.middle.filter((line) => inMiddle.has(line))
}

/** The counts of the shortest diff between two texts, or null where git's diff may be a longer one. */
export const countLines = (before: string, after: string): LineCounts | null => {
  const [a, b] = [splitLines(before), splitLines(after)]
  const shorter = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head < shorter && a[head] === b[head]) head++
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const sideOf = (all: ReadonlyArray<string>) => ({ all, middle: all.slice(head, all.length - tail) })
  const [old, now] = [sideOf(a), sideOf(b)]
  const [left, right] = [matchable(old, now), matchable(now, old)]
  const changes = left && right && diffArrays(left, right, { maxEditLength: LONGEST_EDIT })
  if (!changes) return null
  const kept = changes.reduce((sum, { added, removed, count }) => (added || removed ? sum : sum + count), 0)
  return { additions: now.middle.length - kept, deletions: old.middle.length - kept }
}
