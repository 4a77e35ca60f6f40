// What both backends do with the regions of a file: show them, pick one, and give them new lines.
import { isAscii, isUtf8 } from "node:buffer"
import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { regionNumbers } from "../../diff/conflict/edits.js"
import { allSides, fitted } from "../../diff/conflict/lines.js"
import { findMarkers } from "../../diff/conflict/markers.js"
import { splitLines, toBuffer } from "../../diff/text.js"
import { quoted, type RepoError, repoError } from "../RepoError.js"
import type { ConflictRegion, RegionOptions, Resolution } from "./conflicts.js"

/** A file, in text and regions. */
export type Parts = ReadonlyArray<Conflict.Part>

type Checked<A> = Effect.Effect<A, RepoError>

const toText = ({ content }: { readonly content: Uint8Array }): string => toBuffer(content).toString()

/** The regions of a file as it is now, with the numbers that they had in the `original`. */
export const toRegions = (
  original: Parts,
  parts: Parts,
  { context = 0 }: RegionOptions = {},
): Array<ConflictRegion> => {
  const numbers = regionNumbers(original, parts)
  const linesOf = (part: Conflict.Part | undefined) => (part?._tag === "Text" ? splitLines(toText(part)) : [])
  return parts
    .flatMap((part, at) => (part._tag === "Region" ? { ...part, at } : []))
    .map(({ at, startLine, endLine, sides, bases: [base] }, index) => ({
      region: numbers?.[index] ?? index,
      startLine,
      endLine,
      ...(context > 0 && {
        before: linesOf(parts[at - 1])
          .slice(-context)
          .join(""),
      }),
      sides: sides.map((side) => ({ label: side.label, text: toText(side) })),
      base: base === undefined ? null : toText(base),
      ...(context > 0 && {
        after: linesOf(parts[at + 1])
          .slice(0, context)
          .join(""),
      }),
    }))
}

/** A file in which the regions that stay as they are count as text. */
export interface Selection {
  readonly parts: Parts
  /** The numbers of those regions. */
  readonly left: ReadonlyArray<number>
}

export const noRegions = (path: string): RepoError =>
  repoError("Invalid", `${quoted(path)} has no regions; resolve it as a whole, to ours, theirs or "file".`)

/** Picks the region that has a number. */
export const selectRegion = (path: string, original: Parts, parts: Parts, number: number): Checked<Selection> => {
  const [regions, numbers] = [Conflict.regions(parts), regionNumbers(original, parts)]
  if (regions.length === 0) return noRegions(path)
  if (numbers === null) {
    const problem = `The regions of ${quoted(path)} are no longer those of the merge`
    return repoError("Conflicted", `${problem}; resolve it as a whole, or finish editing it.`)
  }
  const chosen = regions[numbers.indexOf(number)]
  if (chosen === undefined) {
    const problem = number >= 0 && number < Conflict.regions(original).length ? "is settled already" : "does not exist"
    const open = `${numbers.slice(0, 20).join(", ")}${numbers.length > 20 ? " and more" : ""}`
    return repoError("Invalid", `Region ${number} of ${quoted(path)} ${problem}; still open: ${open}.`)
  }
  return Effect.succeed({
    parts: parts.map((part) => (part === chosen ? part : { _tag: "Text", content: part.content })),
    left: numbers.filter((other) => other !== number),
  })
}

/** A resolution that makes new lines, and so needs a region to put them in. */
export type NewLines = Extract<Resolution, "both" | { readonly text: string }>

export const makesLines = (resolution: Resolution): resolution is NewLines =>
  resolution === "both" || (typeof resolution === "object" && "text" in resolution)

export const unclearSides = (path: string, side: string): RepoError =>
  repoError(
    "Conflicted",
    `The markers in ${quoted(path)} do not tell which lines are ${side}; finish editing it and resolve it as "file".`,
  )

/** Whether a text starts and ends with all that is around the file's one region. */
const isWholeFile = (parts: Parts, text: string): boolean => {
  const plain = (some: string) => some.replaceAll("\r\n", "\n").trim()
  const around = (part: Conflict.Part | undefined) => (part?._tag === "Text" ? plain(toText(part)) : "")
  const [start, end, whole] = [around(parts[0]), around(parts.at(-1)), plain(text)]
  return start + end !== "" && whole.startsWith(start) && whole.slice(start.length).endsWith(end)
}

/** What keeps a text from being the new lines of the one region among the parts. */
const problemWithText = (path: string, parts: Parts, text: string, isNumbered: boolean): string | null => {
  const [region, ...others] = Conflict.regions(parts)
  const [marker] = Conflict.leftoverMarkers(text)
  const isQuoted = region?.sides.some(({ content }) => Conflict.leftoverMarkers(content).length > 0)
  if (others.length > 0) return `${quoted(path)} has ${others.length + 1} regions; say which region the text is for.`
  if (marker !== undefined && !isQuoted) return `Line ${marker} of the text is a conflict marker; take it out.`
  if (!isNumbered && isWholeFile(parts, text)) {
    return `The text repeats the rest of ${quoted(path)}; give only the region's new lines, or name the region if you mean it.`
  }
  return isAscii(Buffer.from(text)) || isUtf8(Conflict.render(parts))
    ? null
    : `${quoted(path)} is not in UTF-8, so the text can only be ASCII; edit the file instead.`
}

/** The file with both sides, or with a text, in place of its regions. */
export const withNewLines = (path: string, parts: Parts, lines: NewLines, isNumbered: boolean): Checked<Uint8Array> => {
  const regions = Conflict.regions(parts)
  if (regions.length === 0) return noRegions(path)
  if (lines === "both") {
    return regions.some(({ ambiguous }) => ambiguous)
      ? unclearSides(path, "whose")
      : Effect.succeed(Conflict.resolve(parts, allSides))
  }
  const problem = problemWithText(path, parts, lines.text, isNumbered)
  return problem === null
    ? Effect.succeed(Conflict.resolve(parts, (region) => fitted(region, Buffer.from(lines.text))))
    : repoError("Invalid", problem)
}

/** The lines with markers, also in a file that was saved as UTF-16 or UTF-32, where neither git nor jj sees any. */
export const leftoverMarkers = (
  content: Uint8Array | string,
  options?: Conflict.ParseOptions,
): ReadonlyArray<number> => {
  const [bytes, found] = [toBuffer(content), Conflict.leftoverMarkers(content, options)]
  if (found.length > 0 || !bytes.includes(0)) return found
  const narrow = bytes
    .toString("latin1")
    .replaceAll("\0", "")
    .replace(/^(\xff\xfe|\xfe\xff)/, "")
  return Conflict.leftoverMarkers(Buffer.from(narrow, "latin1"), options)
}

/**
 * Refuses an edited file that has more of the markers from inside a region, such as `=======`, than its sides had.
 * They may be headings or rules, so resolving the file by name accepts them.
 */
export const requireNoSeparators = (path: string, original: Parts, content: Uint8Array): Checked<void> => {
  const markerSize = Conflict.regions(original)[0]?.markerSize ?? 0
  const separators = (bytes: Uint8Array) =>
    findMarkers(toBuffer(bytes), markerSize).filter(({ size }) => size === markerSize)
  const [known, found] = [separators(Conflict.resolve(original, allSides)), separators(content)]
  const stray = found.find(({ character }) => known.every((it) => it.character !== character)) ?? found[known.length]
  return stray === undefined
    ? Effect.void
    : repoError(
        "Conflicted",
        `Line ${stray.line} of ${quoted(path)} looks like a conflict marker; take it out, or resolve the file as "file".`,
      )
}
