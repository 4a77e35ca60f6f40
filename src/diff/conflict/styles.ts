// The styles of markers: git's merge, diff3 and zdiff3, and jj's snapshot (each side whole) and diff (against its base).
import { splitLines, toBuffer } from "../text.js"
import type { Block, Marker } from "./markers.js"
import type { Body, Region, Section } from "./model.js"
import type { Merged, Version } from "./search.js"

const LF = 0x0a
const CR = 0x0d
// Each guess searches the merged files, so a region full of separators must not try them all.
const MAX_GUESSES = 64

const withoutEnding = (bytes: Uint8Array): Uint8Array =>
  bytes.at(-1) === LF ? bytes.subarray(0, bytes.at(-2) === CR ? -2 : -1) : bytes

const split = ({ file, open, close }: Block, base: Marker | undefined, separator: Marker, merged: Merged) => {
  const section = (label: string, from: Marker, to: Marker, version: Version | undefined): Section => {
    const content = file.subarray(from.end, to.start)
    // git ends a last line that had no ending, to put the next marker on a line of its own.
    const ended = close.end === file.length && (version?.file.at(-1) ?? LF) !== LF
    return { label, content: ended ? withoutEnding(content) : content }
  }
  return {
    ours: section(open.label, open, base ?? separator, merged.ours),
    bases: base === undefined ? [] : [section(base.label, base, separator, merged.base)],
    theirs: section(close.label, separator, close, merged.theirs),
  }
}

/** Reads a block as git writes one, or gives null. */
export const parseGitBody = (block: Block, merged: Merged): Body | null => {
  const base = block.inner.find(({ character }) => character === "|")
  const separators = block.inner.filter(({ character, label }) => character === "=" && label === "")
  const afterBase = separators.filter(({ start }) => base !== undefined && start > base.start)
  const guesses = (afterBase.length > 0 ? afterBase : separators)
    .slice(0, MAX_GUESSES)
    .map((separator) => split(block, afterBase.length > 0 ? base : undefined, separator, merged))
  const has = (version: Version | undefined, { content }: Section) => version?.has(content) ?? true
  const fitting =
    guesses.length === 1
      ? guesses
      : guesses.filter(
          ({ ours, theirs, bases }) =>
            has(merged.ours, ours) && has(merged.theirs, theirs) && bases.every((b) => has(merged.base, b)),
        )
  const best = fitting[0] ?? guesses[0]
  if (best === undefined) return null
  return {
    style: best.bases.length > 0 ? "diff3" : "merge",
    sides: [best.ours, best.theirs],
    bases: best.bases,
    ambiguous: fitting.length !== 1,
  }
}

const linesOf = ({ content }: Section): ReadonlyArray<string> => splitLines(toBuffer(content).toString("latin1"))

const commonLength = (a: ReadonlyArray<string>, b: ReadonlyArray<string>): number => {
  const index = a.findIndex((line, at) => line !== b[at])
  return index === -1 ? a.length : index
}

/** Marks a region in one of git's styles. One that the style cannot express keeps the markers that it has. */
export const renderGitRegion = (region: Region, style: "merge" | "diff3" | "zdiff3"): Uint8Array => {
  const [ours, theirs, ...more] = region.sides
  const [base] = region.bases
  if (ours === undefined || theirs === undefined || more.length > 0 || region.ambiguous) return region.content
  if (base === undefined && style !== "merge") return region.content

  const ending = region.content[region.content.indexOf(LF) - 1] === CR ? "\r\n" : "\n"
  const marker = (character: string, label = "") =>
    Buffer.from(`${character.repeat(region.markerSize)}${label === "" ? "" : ` ${label}`}${ending}`)
  const join = (lines: ReadonlyArray<string>) =>
    Buffer.from(lines.map((line) => (line.endsWith("\n") ? line : line + ending)).join(""), "latin1")

  const [a, b] = [linesOf(ours), linesOf(theirs)]
  // Only diff3 keeps the lines that both sides share at a region's edges inside it.
  const before = style === "diff3" ? 0 : commonLength(a, b)
  const after = style === "diff3" ? 0 : commonLength(a.slice(before).reverse(), b.slice(before).reverse())
  return Buffer.concat([
    join(a.slice(0, before)),
    marker("<", ours.label),
    join(a.slice(before, a.length - after)),
    ...(base === undefined || style === "merge" ? [] : [marker("|", base.label), join(linesOf(base))]),
    marker("="),
    join(b.slice(before, b.length - after)),
    marker(">", theirs.label),
    Buffer.from(a.slice(a.length - after).join(""), "latin1"),
  ])
}

const NO_NEWLINE = / \(no terminating newline\)$/

const labelOf = ({ label }: Marker): string => label.replace(/^(diff from|to): /, "")

/** The lines of a diff that one version has. An editor may have trimmed the space of an empty shared line. */
const versionIn = (diff: Buffer, sign: "-" | "+"): Buffer =>
  Buffer.from(
    (diff.toString("latin1").match(/[^\n]*\n/g) ?? [])
      .filter((line) => !line.startsWith(sign === "-" ? "+" : "-"))
      .map((line) => line.replace(/^[ +-]/, ""))
      .join(""),
    "latin1",
  )

const parseSections = ({ file, open, inner, close }: Block): Body | null => {
  const markers = inner.filter(({ character }) => "%+-\\".includes(character))
  if (markers[0]?.start !== open.end) return null
  const sides: Array<Section> = []
  const bases: Array<Section> = []
  for (const [index, marker] of markers.entries()) {
    const next = markers[index + 1] ?? close
    const content = file.subarray(marker.end, next.start)
    if (marker.character === "+") sides.push({ label: labelOf(marker), content })
    else if (marker.character === "-") bases.push({ label: labelOf(marker), content })
    // A diff's heading has a line for each of its two labels.
    else if (next.character !== "\\") {
      const from = marker.character === "\\" ? (markers[index - 1] ?? marker) : marker
      bases.push({ label: labelOf(from), content: versionIn(content, "-") })
      sides.push({ label: labelOf(marker), content: versionIn(content, "+") })
    }
  }
  if (sides.length < 2 || sides.length !== bases.length + 1) return null
  const style = markers.some(({ character }) => character === "%") ? "diff" : "snapshot"
  return { style, sides, bases, ambiguous: false }
}

/** Reads a block as jj writes one, or gives null. Its `git` style needs reading here only at the end of a file. */
export const parseJjBody = (block: Block): Body | null => {
  const { file, open, inner, close } = block
  const unended = file[close.end - 1] !== LF && [open, ...inner, close].some(({ label }) => NO_NEWLINE.test(label))
  const body = parseSections(block) ?? (unended ? parseGitBody(block, {}) : null)
  if (body === null || !unended) return body
  // When a version lacks its last newline, jj adds one to every section and leaves it off the closing marker.
  const length = file[open.end - 2] === CR ? 2 : 1
  const trim = ({ label, content }: Section): Section => ({
    label: label.replace(NO_NEWLINE, ""),
    content: content.subarray(0, -length),
  })
  return { ...body, sides: body.sides.map(trim), bases: body.bases.map(trim) }
}
