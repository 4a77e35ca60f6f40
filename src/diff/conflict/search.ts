// A file can have thousands of regions, too many to look for each in the whole of a merged file.
import { toBuffer } from "../text.js"
import type { Versions } from "./model.js"

/** A merged file. */
export interface Version {
  readonly file: Buffer
  /** Whether it has these lines in a row. */
  readonly has: (lines: Uint8Array) => boolean
}

/** The merged files that are known. */
export type Merged = { readonly [Side in keyof Versions]?: Version | undefined }

/** Each line without its ending, and the offset at which it starts. */
function* linesOf(text: string): Generator<readonly [line: string, start: number]> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf("\n", start) + 1 || text.length
    yield [text.slice(start, end).trimEnd(), start]
  }
}

const indexed = (file: Buffer) => {
  const text = file.toString("latin1")
  const places = new Map<string, Array<number>>()
  for (const [line, start] of linesOf(text)) {
    const known = places.get(line)
    if (known === undefined) places.set(line, [start])
    else known.push(start)
  }
  return { text, places }
}

const holds = ({ text, places }: ReturnType<typeof indexed>, lines: string): boolean => {
  let rarest: { readonly found: ReadonlyArray<number>; readonly start: number } | undefined
  for (const [line, start] of linesOf(lines)) {
    const found = places.get(line) ?? []
    if (rarest === undefined || found.length < rarest.found.length) rarest = { found, start }
  }
  if (rarest === undefined) return true
  const { found, start } = rarest
  return found.some((place) => place >= start && text.startsWith(lines, place - start))
}

/** Indexes the file at the first search, and then looks only where it has the rarest of the lines. */
const toVersion = (content: Uint8Array): Version => {
  const file = toBuffer(content)
  let index: ReturnType<typeof indexed> | undefined
  const answers = new Map<string, boolean>()
  const has = (bytes: Uint8Array): boolean => {
    index ??= indexed(file)
    const lines = toBuffer(bytes).toString("latin1")
    const answer = answers.get(lines) ?? holds(index, lines)
    answers.set(lines, answer)
    return answer
  }
  return { file, has }
}

export const searchable = (versions: Versions | undefined): Merged =>
  versions === undefined
    ? {}
    : {
        ours: toVersion(versions.ours),
        theirs: toVersion(versions.theirs),
        base: versions.base && toVersion(versions.base),
      }
