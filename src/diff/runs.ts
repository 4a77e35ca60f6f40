// Runs of changed lines: reading them from a patch, and applying some of their lines to a text. Lines keep their ends.
import { hunks } from "./hunks.js"
import { splitLines } from "./text.js"

/** Changed lines with no unchanged one between them. */
export interface Run {
  /** How many lines of the old text come before it. */
  readonly oldStart: number
  readonly newStart: number
  readonly removed: ReadonlyArray<string>
  readonly added: ReadonlyArray<string>
  /** Unchanged lines around it. */
  readonly above: ReadonlyArray<string>
  readonly below: ReadonlyArray<string>
}

/** A run, and whether to take each of its changed lines, numbered from 1 as its patch shows them. */
export interface RunSelection {
  readonly run: Run
  readonly takes: (line: number) => boolean
}

const CONTEXT = 2
const SIGNS = { context: " ", deleted: "-", added: "+" }

/** The runs of one file's unified diff, which has context. */
export const parseRuns = (patch: string): ReadonlyArray<Run> =>
  hunks(patch).flatMap((hunk) => {
    const signs = hunk.lines.map(({ kind }) => SIGNS[kind]).join("")
    const texts = (start: number, length: number) =>
      hunk.lines.slice(start, start + length).map(({ text, noNewline }) => (noNewline ? text : `${text}\n`))
    // An empty side starts at line 0.
    let [oldStart, newStart] = [Math.max(hunk.oldStart - 1, 0), Math.max(hunk.newStart - 1, 0)]
    return Array.from(signs.matchAll(/( *)(?=[-+])(-*)(\+*)(?=( *))/g), (match): Run => {
      const [, same = 0, removed = 0, added = 0, next = 0] = match.map((group) => group.length)
      const start = match.index + same
      const run = {
        oldStart: oldStart + same,
        newStart: newStart + same,
        removed: texts(start, removed),
        added: texts(start + removed, added),
        above: texts(start - Math.min(same, CONTEXT), Math.min(same, CONTEXT)),
        below: texts(start + removed + added, Math.min(next, CONTEXT)),
      }
      oldStart += same + removed
      newStart += same + added
      return run
    })
  })

/** A run as a hunk of a unified diff. */
export const formatRun = ({ oldStart, newStart, removed, added, above, below }: Run): string => {
  const span = (start: number, changed: number) => {
    const length = above.length + changed + below.length
    return `${start - above.length + Math.min(length, 1)},${length}`
  }
  const signed = (sign: string, lines: ReadonlyArray<string>) =>
    lines.map((line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("")
  const body = signed(" ", above) + signed("-", removed) + signed("+", added) + signed(" ", below)
  return `@@ -${span(oldStart, removed.length)} +${span(newStart, added.length)} @@\n${body}`
}

interface Line {
  readonly text: string
  readonly taken: boolean
}

/** Each added line that is taken replaces the next removed one that is, and those left over follow the last. */
const replaceLines = (removed: ReadonlyArray<Line>, added: ReadonlyArray<Line>): ReadonlyArray<string> => {
  const incoming = added.filter(({ taken }) => taken).map(({ text }) => text)
  const last = removed.findLastIndex(({ taken }) => taken)
  if (last === -1) return [...removed.map(({ text }) => text), ...incoming]
  let used = 0
  return removed.flatMap(({ text, taken }, index) => {
    if (!taken) return [text]
    return index === last ? incoming.slice(used) : incoming.slice(used, ++used)
  })
}

const withoutEnd = (line: string): string => line.replace(/\r?\n?$/, "")

const placesOf = (lines: ReadonlyArray<string>): ReadonlyMap<string, ReadonlyArray<number>> => {
  const places = new Map<string, Array<number>>()
  for (const [index, text] of lines.map(withoutEnd).entries()) {
    if (places.get(text)?.push(index) === undefined) places.set(text, [index])
  }
  return places
}

/** The lines of which only the end changed, in order, as their places among the removed and the added. */
const sameLines = ({ removed, added }: Run): ReadonlyArray<readonly [number, number]> => {
  const [before, after] = [placesOf(removed), placesOf(added)]
  const pairs: Array<readonly [number, number]> = []
  for (const [from, line] of removed.entries()) {
    const next = (pairs.at(-1)?.[1] ?? -1) + 1
    const places = after.get(withoutEnd(line)) ?? []
    const isUnique = places.length === 1 && before.get(withoutEnd(line))?.length === 1
    // A line that repeats could be any of its copies, so it is paired only if one side ends with it, unterminated.
    const endsNewSide = places.slice(-1).filter((place) => !added[place]?.endsWith("\n"))
    const to = (isUnique || !line.endsWith("\n") ? places : endsNewSide).find((place) => place >= next)
    if (to !== undefined) pairs.push([from, to])
  }
  return pairs
}

/** A diff shows a line whose end changed as removed and added. It still keeps its place among the lines around it. */
const replacement = ({ run, takes }: RunSelection): ReadonlyArray<string> => {
  const removed = run.removed.map((text, index) => ({ text, taken: takes(index + 1) }))
  const added = run.added.map((text, index) => ({ text, taken: takes(removed.length + index + 1) }))
  const cuts = sameLines(run).flatMap(([from, to]) => [
    { from, to },
    { from: from + 1, to: to + 1 },
  ])
  return [{ from: 0, to: 0 }, ...cuts].flatMap(({ from, to }, index) =>
    replaceLines(removed.slice(from, cuts[index]?.from), added.slice(to, cuts[index]?.to)),
  )
}

/** The old text with the selected lines changed. The selections are in the order of the text. */
export const applyRuns = (text: string, selections: ReadonlyArray<RunSelection>): string => {
  const old = splitLines(text)
  const pieces: Array<ReadonlyArray<string>> = []
  let next = 0
  for (const selection of selections) {
    pieces.push(old.slice(next, selection.run.oldStart), replacement(selection))
    next = selection.run.oldStart + selection.run.removed.length
  }
  const lines = [...pieces, old.slice(next)].flat()
  const ending = lines.find((line) => line.endsWith("\n"))?.endsWith("\r\n") ? "\r\n" : "\n"
  const changed = selections.flatMap(({ run }) => [...run.removed, ...run.added])
  // A line that was the last needs an end once another follows it: the one that the other side gives it, or the file's.
  const ended = (line: string) =>
    changed.find((same) => same === `${line}\n` || same === `${line}\r\n`) ?? line + ending
  return lines.map((line, index) => (line.endsWith("\n") || index === lines.length - 1 ? line : ended(line))).join("")
}

/**
 * The same, for selections from all the runs between two texts with LF, with the line endings that the new text has on disk.
 * A line of the old text ends like the one in its place.
 */
export const applyRunsAsOnDisk = (disk: string, selections: ReadonlyArray<RunSelection>): string => {
  const lines = splitLines(disk)
  const lastEnded = lines.findLastIndex((line) => line.endsWith("\n"))
  const onDisk = selections.map(({ run, takes }) => {
    const { newStart, added } = run
    const removed = run.removed.map((line, index) => {
      const place = Math.min(newStart + Math.min(index, added.length - 1), lastEnded)
      return lines[Math.max(place, 0)]?.endsWith("\r\n") ? line.replace("\n", "\r\n") : line
    })
    return { takes, run: { ...run, removed, added: lines.slice(newStart, newStart + added.length) } }
  })
  const reversed = onDisk.map(({ run }) => ({
    run: { ...run, oldStart: run.newStart, removed: run.added, added: run.removed },
    takes: () => true,
  }))
  return applyRuns(applyRuns(disk, reversed), onDisk)
}
