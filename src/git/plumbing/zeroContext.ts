// git takes a hunk without context for the end of a file. `--unidiff-zero` turns that off, but then git trusts line
// numbers that may be stale, and no longer holds the other hunks to the start or the end of their files.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { quote } from "../../diff/header.js"
import { hunks } from "../../diff/hunks.js"
import { type Edit, type EditedFile, editedFiles, headerAt, startAfter } from "../../diff/placement.js"
import { parseRuns } from "../../diff/runs.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { orElseOnExit } from "../../process/retry.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines } from "../output.js"
import { entryIn, readIndex } from "./indexState.js"
import { narrowTo, rawText, toRaw } from "./rawPaths.js"

/** How a patch is about to be applied. */
interface Target {
  readonly reverse: boolean
  readonly strip: number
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

const lacksContext = ({ edits }: EditedFile): boolean => edits.some(({ hasContext }) => !hasContext)

/** The ids of files as they are now. There are none if one is missing, which is for `git apply` to report. */
const currentBlobs = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
  inIndex: boolean,
): ProcessEffect<ReadonlyArray<string | undefined>> => {
  if (paths.length === 0) return Effect.succeed([])
  return inIndex
    ? Effect.map(readIndex(git, narrowTo(paths)), (index) =>
        paths.map((path) => entryIn(index.get(toRaw(path))?.stages)?.id),
      )
    : outputLines(git, { args: ["hash-object", "-w", "--stdin-paths"], stdin: asLines(paths.map(quote)) }).pipe(
        orElseOnExit(/could not open|Unable to (hash|add)/, []),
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

/** Gives the hunks without context the line numbers that their places have now. Null if the patch has none. */
export const placeHunks = (
  git: Plumbing,
  patch: string | Uint8Array,
  { reverse, strip, inIndex, threeWay }: Target,
): ProcessEffect<Placed | null> =>
  Effect.gen(function* () {
    const lines = rawText(Buffer.from(patch)).split("\n")
    const files = editedFiles(lines, reverse, strip)
    if (!files.some(lacksContext)) return null

    // The versions that a file passes through in a series are nowhere to be read.
    const comparable = files.filter(
      (file) => file.blob !== undefined && !file.isRepeated && lacksContext(file) && !LEADS_OUT.test(file.path),
    )
    const paths = comparable.map(({ path }) => path)
    const ids = new Map(Arr.zip(comparable, yield* currentBlobs(git, paths, inIndex)))

    const strict: Array<ReadonlyArray<string>> = []
    for (const file of files) {
      const { path, blob, edits } = file
      const id = ids.get(file)
      const changes = blob && id && !id.startsWith(blob) ? yield* changesSince(git, blob, id) : undefined
      // The patch of a whole file has no context either, however much was asked for, and fits no other content.
      const mayBeWhole = ({ start, removed, hasUnchanged }: Edit) =>
        edits.length === 1 &&
        start === 0 &&
        (id === undefined ? hasUnchanged : changes === null || changes?.oldLength === removed)
      const isStrict = (edit: Edit) => edit.hasContext || mayBeWhole(edit)
      let growth = 0
      for (const edit of edits) {
        if (!isStrict(edit)) {
          // Without the version that it was made for, git can only look for the lines that a hunk removes.
          const isBlind = changes === null && edit.removed === 0
          const start = isBlind ? null : startAfter(edit, changes && !threeWay ? changes.runs : [])
          const problem = "has no certain place, since the file has changed"
          if (start === null) return yield* new ArgumentRefused({ label: LABEL, value: path, problem })
          lines[edit.row] = headerAt(edit, start, growth, reverse)
        }
        growth += edit.added - edit.removed
      }
      const body = edits.filter(isStrict).map(({ row, end }) => lines.slice(row, end))
      if (body.length > 0 && !file.isRepeated) strict.push(lines.slice(file.row, edits[0]?.row), body.flat())
    }
    return {
      patch: Buffer.from(lines.join("\n"), "latin1"),
      withContext: strict.length === 0 ? null : Buffer.from(asLines(strict.flat()), "latin1"),
    }
  })
