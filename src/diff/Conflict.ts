/** Conflict markers in a file. Everything works on bytes, so line endings and encodings pass through unchanged. */

import { type Block, findBlocks, findMarkers } from "./conflict/markers.js"
import type { Body, Part, Region, Section, Style, Text, Versions } from "./conflict/model.js"
import { type Merged, searchable } from "./conflict/search.js"
import { parseGitBody, parseJjBody, renderGitRegion } from "./conflict/styles.js"
import { toBuffer } from "./text.js"

export type { Part, Region, Section, Style, Text, Versions }

/** What is known about a file beside its content. */
export interface ParseOptions {
  /** The shortest run of characters that counts as a marker. Default: 7. */
  readonly minMarkerSize?: number | undefined
  /** Tells markers from lines of the merged files that only look like them, and restores a missing last newline. */
  readonly versions?: Versions | undefined
}

const MARKER_SIZE = 7

const parseBody = (block: Block, merged: Merged): Body | null => parseJjBody(block) ?? parseGitBody(block, merged)

const filesOf = (versions: Versions | undefined): ReadonlyArray<Buffer> =>
  versions === undefined ? [] : [versions.ours, versions.theirs].map(toBuffer)

/** Splits a file into text and regions. Markers that do not form a whole region are text. */
export const parse = (content: Uint8Array | string, options: ParseOptions = {}): ReadonlyArray<Part> => {
  const { minMarkerSize = MARKER_SIZE, versions } = options
  const file = toBuffer(content)
  const merged = searchable(versions)
  const quoting = [merged.ours, merged.theirs].filter((it) => it && findBlocks(it.file, minMarkerSize).length > 0)

  const found: Array<{ readonly block: Block; readonly region: Region }> = []
  let taken = 0
  for (const block of findBlocks(file, minMarkerSize)) {
    const { open, close } = block
    if (open.start < taken) continue
    const marked = file.subarray(open.start, close.end)
    const body = parseBody(block, merged)
    if (body === null) continue
    taken = close.end
    if (quoting.some((version) => version?.has(marked))) continue
    const place = { startLine: open.line, endLine: close.line, markerSize: open.size }
    found.push({ block, region: { _tag: "Region", ...place, ...body, content: marked } })
  }

  // Markers are made longer to stand out from content that looks like them.
  const size = found.reduce((longest, { region }) => Math.max(longest, region.markerSize), 0)
  const parts: Array<Part> = []
  let offset = 0
  const textUpTo = (end: number) => end > offset && parts.push({ _tag: "Text", content: file.subarray(offset, end) })
  for (const { block, region } of found) {
    if (region.markerSize !== size) continue
    textUpTo(block.open.start)
    parts.push(region)
    offset = block.close.end
  }
  textUpTo(file.length)
  return parts
}

/** The regions among the parts. */
export const regions = (parts: ReadonlyArray<Part>): ReadonlyArray<Region> =>
  parts.filter((part) => part._tag === "Region")

/** The file with each region replaced by the chosen bytes. Choose `region.content` to leave one as it is. */
export const resolve = (parts: ReadonlyArray<Part>, choose: (region: Region) => Uint8Array): Uint8Array =>
  Buffer.concat(parts.map((part) => (part._tag === "Region" ? choose(part) : part.content)))

/** The exact bytes that were parsed or, with `style`, the file with every region that the style can express in it. */
export const render = (
  parts: ReadonlyArray<Part>,
  { style }: { readonly style?: "merge" | "diff3" | "zdiff3" | undefined } = {},
): Uint8Array => resolve(parts, (region) => (style === undefined ? region.content : renderGitRegion(region, style)))

/**
 * The numbers of the lines that open or close a region or start its base, also in one that is half removed. A line of
 * `=` alone does not count, since it underlines headings, and neither does a line that a merged file already had.
 */
export const leftoverMarkers = (content: Uint8Array | string, options: ParseOptions = {}): ReadonlyArray<number> => {
  const markersOf = (file: Buffer) =>
    findMarkers(file, options.minMarkerSize ?? MARKER_SIZE)
      .filter(({ character }) => "<|>".includes(character))
      .map(({ character, size, label, line }) => ({ line, text: `${character}${size} ${label}` }))
  const known = new Set(filesOf(options.versions).flatMap((file) => markersOf(file).map(({ text }) => text)))
  const unknown = markersOf(toBuffer(content)).flatMap(({ text, line }) => (known.has(text) ? [] : [line]))
  // A real region can have the same labels as a quoted one.
  if (unknown.length > 0 || known.size === 0) return unknown
  return regions(parse(content, options)).flatMap(({ startLine, endLine }) => [startLine, endLine])
}
