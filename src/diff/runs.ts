// Runs of changed lines: reading them from a patch, and applying some of their lines to a text. Lines keep their ends.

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
export interface Pick {
  readonly run: Run
  readonly takes: (line: number) => boolean
}

const CONTEXT = 2

export const splitLines = (text: string): Array<string> => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** The runs of one file's unified diff, which has context. */
export const parseRuns = (patch: string): ReadonlyArray<Run> =>
  patch
    .replace(/\n\\ [^\n]*/g, "\0")
    .split(/\n(?=@@ )/)
    .slice(1)
    .flatMap((hunk) => {
      const [header = "", ...rows] = hunk.split("\n").filter((row) => row !== "")
      const lines = rows.map((row) => (row.endsWith("\0") ? row.slice(0, -1) : `${row}\n`))
      const signs = lines.map((line) => line[0]).join("")
      const texts = (start: number, length: number) => lines.slice(start, start + length).map((line) => line.slice(1))
      const [, oldLine, newLine] = /^@@ -(\d+)\S* \+(\d+)/.exec(header) ?? []
      // An empty side starts at line 0.
      let [oldStart, newStart] = [Math.max(Number(oldLine) - 1, 0), Math.max(Number(newLine) - 1, 0)]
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

/** Each added line that is taken replaces the next removed one that is, and those left over follow the last. */
const replacement = ({ run: { removed, added }, takes }: Pick): ReadonlyArray<string> => {
  const incoming = added.filter((_, index) => takes(removed.length + index + 1))
  const last = removed.findLastIndex((_, index) => takes(index + 1))
  if (last === -1) return [...removed, ...incoming]
  let used = 0
  return removed.flatMap((line, index) => {
    if (!takes(index + 1)) return [line]
    return index === last ? incoming.slice(used) : incoming.slice(used, ++used)
  })
}

/** The old text with the picked lines changed. The picks are in the order of the text. */
export const applyRuns = (text: string, picks: ReadonlyArray<Pick>): string => {
  const old = splitLines(text)
  const pieces: Array<ReadonlyArray<string>> = []
  let next = 0
  for (const pick of picks) {
    pieces.push(old.slice(next, pick.run.oldStart), replacement(pick))
    next = pick.run.oldStart + pick.run.removed.length
  }
  const lines = [...pieces, old.slice(next)].flat()
  const ending = lines.find((line) => line.endsWith("\n"))?.endsWith("\r\n") ? "\r\n" : "\n"
  // A line that was the last needs an end once another follows it.
  return lines.map((line, index) => (line.endsWith("\n") || index === lines.length - 1 ? line : line + ending)).join("")
}
