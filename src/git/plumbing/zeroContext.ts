// git takes a hunk without context for the end of a file. `--unidiff-zero` turns that off, but then git trusts line
// numbers that may be stale, and no longer holds the other hunks to the start or the end of their files.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { quote } from "../../diff/header.js"
import { hunks } from "../../diff/hunks.js"
import { applyEdits, type Edit, headerAt, readEdit, startAfter } from "../../diff/placement.js"
import { parseRuns } from "../../diff/runs.js"
import { type Section, sectionsOf } from "../../diff/sections.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { orElseOnExit } from "../../process/retry.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines } from "../output.js"
import { readBlob, writeBlob } from "./catFile.js"
import { entryIn, readIndex } from "./indexState.js"
import { fromRaw, narrowToRaw, rawText } from "./rawPaths.js"

/** How a patch is about to be applied. */
interface Target {
  readonly reverse: boolean
  readonly strip: number | undefined
  readonly inIndex: boolean
  /** git then applies it to the files that it was made for, if it has them. */
  readonly threeWay: boolean
}

/** A patch for `--unidiff-zero`, and its hunks with context, which must also fit without that flag. */
interface Placed {
  readonly patch: Uint8Array
  readonly withContext: Uint8Array | null
}

const LABEL = "hunk without context for"

/** Whether a patch was refused because a file has changed too much to tell where a hunk goes. */
export const isUnplaceable = (error: unknown): boolean => error instanceof ArgumentRefused && error.label === LABEL

const LEADS_OUT = /^\/|^$|(^|\/)\.\.\//

const lacksContext = ({ from, to, isText, edits }: Section): boolean =>
  from !== null && to !== null && isText && edits.some(({ hasContext }) => !hasContext)

/** The ids of files as they are now. A missing one has none. */
const currentBlobs = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
  inIndex: boolean,
): ProcessEffect<ReadonlyArray<string | undefined>> => {
  if (paths.length === 0) return Effect.succeed([])
  if (inIndex) {
    return Effect.map(readIndex(git, narrowToRaw(paths)), (index) =>
      paths.map((path) => entryIn(index.get(path)?.stages)?.id),
    )
  }
  const stdin = Buffer.from(asLines(paths.map(quote)), "latin1")
  return outputLines(git, { args: ["hash-object", "-w", "--stdin-paths"], stdin }).pipe(
    orElseOnExit(/could not open|Unable to (hash|add)/, null),
    Effect.flatMap((ids) => {
      if (ids !== null || paths.length === 1) return Effect.succeed(ids ?? [undefined])
      const halves = Effect.forEach(Arr.split(paths, 2), (half) => currentBlobs(git, half, inIndex))
      return Effect.map(halves, Arr.flatten)
    }),
  )
}

// biome-ignore format: these belong together
const WHOLE_FILE = ["--unified=1000000000", "--text", "--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv", "--no-color"]

/** What has changed in a file since a patch was made for it. Null if git does not have that version. */
const changesSince = (git: Plumbing, blob: string, current: string) =>
  git.run({ args: ["diff", ...WHOLE_FILE, `${blob}^{blob}`, current, "--"] }).pipe(
    Effect.map(({ bytes }) => rawText(bytes)),
    Effect.map((patch) => ({ runs: parseRuns(patch), oldLength: hunks(patch)[0]?.oldLines })),
    orElseOnExit(/bad revision/, null),
  )

/** Stores a version of a file, or an empty one, with some hunks applied. Null if it is unknown, or one does not fit. */
const storeEdited = (
  git: Plumbing,
  blob: string | undefined,
  edit: (text: string) => string | null,
): ProcessEffect<string | null> =>
  Effect.gen(function* () {
    const text = edit(blob === undefined ? "" : rawText(yield* readBlob(git, blob)))
    return text === null ? null : yield* writeBlob(git, Buffer.from(text, "latin1"))
  }).pipe(orElseOnExit(/Not a valid object name|bad file/, null))

/** The files that placing must read, and the sections whose result it needs for a later one. */
const dependencies = (sections: ReadonlyArray<Section>) => {
  const [wanted, sources, feeding] = [new Set<string>(), new Set<string>(), new Set<Section>()]
  for (const section of sections.toReversed()) {
    const { from, to, isText } = section
    if (to !== null && wanted.delete(to)) feeding.add(section)
    if (from === null || !isText || !(lacksContext(section) || feeding.has(section))) continue
    // git renames and copies a file as it was before the whole patch.
    ;(from === to ? wanted : sources).add(from)
  }
  return { paths: [...wanted, ...sources].filter((path) => !LEADS_OUT.test(path)), feeding }
}

/** A file as a section finds it: its id, null if that cannot be told, and undefined if it is missing. */
type Found = string | null | undefined

/** Where the hunks of a section go in a file, and which of them git can check by itself. Null if that is not certain. */
const placeSection = (
  git: Plumbing,
  lines: ReadonlyArray<string>,
  { blobs: [blob, result], edits }: Section,
  { id, isFirst }: { readonly id: Found; readonly isFirst: boolean },
  { reverse, threeWay }: Target,
): ProcessEffect<ReadonlyArray<Edit & { readonly isStrict: boolean }> | null> =>
  Effect.gen(function* () {
    // A missing file is for git to report.
    if (id === undefined) return edits.map((edit) => ({ ...edit, isStrict: true }))
    const current = id ?? (threeWay ? blob : undefined)
    if (current === undefined) return null

    let changes = blob === undefined || id?.startsWith(blob) ? undefined : yield* changesSince(git, blob, current)
    if (changes === null && blob !== undefined) {
      // A diff does not store the working copy's side, but its other side and its hunks give it, as its id then proves.
      const back = edits.flatMap(({ row }) => readEdit(lines, row, !reverse) ?? [])
      const rebuilt = yield* storeEdited(git, result, (text) => applyEdits(text, lines, back, !reverse))
      if (rebuilt?.startsWith(blob)) changes = yield* changesSince(git, rebuilt, current)
    }
    // The patch of a whole file has no context either, however much was asked for, and fits no other content.
    const mayBeWhole = ({ start, removed, hasUnchanged }: Edit) =>
      isFirst &&
      edits.length === 1 &&
      start === 0 &&
      (blob === undefined ? hasUnchanged : changes === null || changes?.oldLength === removed)
    const placed = []
    for (const edit of edits) {
      const isStrict = edit.hasContext || mayBeWhole(edit)
      const start = isStrict
        ? edit.start
        : changes === null
          ? null
          : startAfter(edit, changes && !threeWay ? changes.runs : [])
      if (start === null) return null
      placed.push({ ...edit, start, isStrict })
    }
    if (blob !== undefined) return placed
    // Only the removed lines can vouch for the numbers, and git would go looking for others like them.
    const loose = placed.filter(({ isStrict }) => !isStrict)
    return applyEdits(rawText(yield* readBlob(git, current)), lines, loose, reverse) === null ? null : placed
  })

/** Gives the hunks without context the line numbers that their places have now. Null if the patch has none. */
export const placeHunks = (git: Plumbing, patch: string | Uint8Array, target: Target): ProcessEffect<Placed | null> =>
  Effect.gen(function* () {
    const { reverse, strip, inIndex, threeWay } = target
    const lines = rawText(Buffer.from(patch)).split("\n")
    const sections = sectionsOf(lines, reverse, strip)
    if (!sections.some(lacksContext)) return null
    const { paths, feeding } = dependencies(sections)
    const original = new Map(Arr.zip(paths, yield* currentBlobs(git, paths, inIndex)))
    const results = new Map<string | null, string | null>()

    const strict: Array<ReadonlyArray<string>> = []
    for (const section of sections) {
      const { from, to, blobs, isText, edits } = section
      const isFirst = from !== to || !results.has(from)
      const id = from === null ? undefined : isFirst ? original.get(from) : results.get(from)
      const placed = lacksContext(section)
        ? yield* placeSection(git, lines, section, { id, isFirst }, target)
        : edits.map((edit) => ({ ...edit, isStrict: true }))
      if (placed === null) {
        const problem = "has no certain place, since the file has changed"
        return yield* new ArgumentRefused({ label: LABEL, value: fromRaw(from ?? ""), problem })
      }
      let growth = 0
      for (const edit of placed) {
        if (!edit.isStrict) lines[edit.row] = headerAt(edit, edit.start, growth, reverse)
        growth += edit.added - edit.removed
      }
      const body = placed.filter(({ isStrict }) => isStrict).map(({ row, end }) => lines.slice(row, end))
      if (body.length > 0 && isFirst && from !== null && to !== null) {
        strict.push(lines.slice(section.row, edits[0]?.row), body.flat())
      }

      results.set(to, null)
      if (!feeding.has(section) || !isText) continue
      const [blob] = blobs
      const hasChanged = from !== null && blob !== undefined && !id?.startsWith(blob)
      // The next section was made for this version, which the repository may lack.
      if (hasChanged) yield* storeEdited(git, blob, (text) => applyEdits(text, lines, edits, reverse))
      if (id === null || (hasChanged && threeWay)) continue
      results.set(to, yield* storeEdited(git, id, (text) => applyEdits(text, lines, placed, reverse)))
    }
    return {
      patch: Buffer.from(lines.join("\n"), "latin1"),
      withContext: strict.length === 0 ? null : Buffer.from(asLines(strict.flat()), "latin1"),
    }
  })
