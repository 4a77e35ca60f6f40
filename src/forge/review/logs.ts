// Makes CI logs readable, and finds the part that explains a failure.
import { stripVTControlCharacters } from "node:util"

// GitHub and Gitea stamp each line; GitLab may too, with a stream marker such as `01O ` or `00O+`.
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: [0-9a-f]{2}[OE][ +]| |$)/
const SECTION = /section_(?:start|end):\d+:[^\r\n]{0,200}\r/g

/** A log's lines as a terminal would end up showing them, without colour codes or timestamps. */
export const cleanLog = (log: string): ReadonlyArray<string> => {
  const lines = log.split("\n").map((raw) => {
    const line = stripVTControlCharacters(raw.replace(TIMESTAMP, "").replace(SECTION, "")).replaceAll("\0", "")
    // A carriage return redraws the line, as progress bars do.
    return line.split("\r").findLast((drawn) => drawn !== "") ?? ""
  })
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1)
}

// What a runner says when a step fails. Only clean-up follows it.
const STEP_FAILED = /^(##\[error\]|::error|ERROR: Job failed)|Failure - Main /
const ERROR_WORDS = /\b(error|errors|fail|failed|failure|fatal|panic|exception|traceback)\b|Error\b|[✗✕×✖]/i
const LONGEST_LINE = 1000

const bytesOf = (line: string): number => Buffer.byteLength(line) + 1

/**
 * The lines up to the failure, within `maxBytes`. Lines further up that mention an error get up to a third of
 * that room, since the cause is often far above a long summary.
 */
export const failureExcerpt = (log: string, maxBytes: number): string => {
  const all = cleanLog(log)
  const verdict = all.findLastIndex((line) => STEP_FAILED.test(line))
  const lines = (verdict === -1 ? all : all.slice(0, verdict + 1)).map((line) =>
    line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line,
  )
  const chosen = new Set<number>()
  let room = maxBytes
  const take = (index: number, floor: number): boolean => {
    const line = lines[index]
    if (line === undefined || chosen.has(index)) return true
    if (room - bytesOf(line) < floor) return false
    room -= bytesOf(line)
    chosen.add(index)
    return true
  }
  let top = lines.length - 1
  while (top >= 0 && take(top, maxBytes / 3)) top--
  for (let index = 0; index <= top; index++) {
    if (ERROR_WORDS.test(lines[index] ?? "") && ![0, 1, 2, -1].every((step) => take(index + step, 0))) break
  }
  while (top >= 0 && take(top, 0)) top--
  return [...chosen]
    .sort((a, b) => a - b)
    .flatMap((index) => (index === 0 || chosen.has(index - 1) ? [lines[index]] : ["…", lines[index]]))
    .join("\n")
}
