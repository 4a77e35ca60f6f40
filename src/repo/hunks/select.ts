// Splits changed files into hunks, gives each an id, and applies the chosen ones.

import { createHash } from "node:crypto"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { applyRuns, formatRun, type Run } from "../../diff/runs.js"
import type { FileRuns } from "../../git/plumbing/diffTree.js"
import type { ObjectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { type Edits, type Entry, editsOf, isRegularFile, SUBMODULE, SYMLINK } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { quoted, repoError } from "../RepoError.js"
import type { Hunk } from "./hunks.js"

/** A hunk: a run of lines, a file's mode, or all of a content that cannot be divided. */
export interface FileHunk {
  readonly id: string
  /** Tells it from hunks with the same lines, for as long as the new side of its file stays the same. */
  readonly placedId: string
  readonly file: FileRuns
  readonly kind: "lines" | "mode" | "content"
  readonly run: Run | null
}

/** The changed lines to take of each chosen hunk, which count from 1. */
export type HunkChoice = ReadonlyMap<FileHunk, (line: number) => boolean>

const hash = (...parts: ReadonlyArray<unknown>): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10)

// Part of a Git LFS pointer would point to nothing.
const isPointer = ({ removed, added }: Run): boolean =>
  [...removed, ...added].some((line) => /^oid sha256:[0-9a-f]{64}\n$/.test(line))

export const hunksOfFile = (file: FileRuns): ReadonlyArray<FileHunk> => {
  const { path, before, after, runs } = file
  const whole = (kind: FileHunk["kind"], ...content: ReadonlyArray<unknown>): FileHunk => {
    const id = hash(path, kind, content)
    return { id, placedId: id, file, kind, run: null }
  }
  const isFile = [before, after].every((entry) => entry === null || isRegularFile(entry))
  if (!isFile) return [whole("content", before, after)]
  const modes = before !== null && after !== null && before.mode !== after.mode ? [whole("mode", after.mode)] : []
  if (before?.id === after?.id) return modes
  if (runs.length === 0 || runs.some(isPointer)) return [...modes, whole("content", before?.id, after?.id)]

  const named = runs.map((run) => ({ run, id: hash(path, run.removed, run.added) }))
  const alike = Arr.groupBy(named, ({ id }) => id)
  const lines = named.map(({ run, id }): FileHunk => {
    // Committing other hunks moves no line of the new side.
    const placedId = hash(id, after?.id, run.newStart)
    return { id: alike[id]?.length === 1 ? id : placedId, placedId, file, kind: "lines", run }
  })
  return [...modes, ...lines]
}

const patchOf = ({ kind, run, file: { before, after } }: FileHunk): string => {
  if (kind === "mode") return `old mode ${before?.mode}\nnew mode ${after?.mode}\n`
  const header =
    before === null ? `new file mode ${after?.mode}\n` : after === null ? `deleted file mode ${before.mode}\n` : ""
  if (run !== null) return header + fromRaw(formatRun(run))
  const entry = after ?? before
  const what = entry?.mode === SYMLINK ? "symlink" : entry?.mode === SUBMODULE ? "submodule" : "file"
  return `${header}The ${what} changes as a whole\n`
}

export const toHunk = (hunk: FileHunk): Hunk => ({ id: hunk.id, path: fromRaw(hunk.file.path), patch: patchOf(hunk) })

/** Chooses every line of these hunks. */
export const chooseAll = (hunks: ReadonlyArray<FileHunk>): HunkChoice =>
  new Map(hunks.map((hunk) => [hunk, () => true]))

const rangesOf = ({ run }: FileHunk, given: string, lines: string) =>
  Effect.forEach(lines.split(","), (range) => {
    if (run === null) return repoError("Invalid", `The hunk ${quoted(given)} has no lines to pick; give its id alone.`)
    const count = run.removed.length + run.added.length
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? []
    const [from, to] = [Number(first), Number(last)]
    return from >= 1 && from <= to && to <= count
      ? Effect.succeed({ from, to })
      : repoError(
          "Invalid",
          `${quoted(given)} must pick among the hunk's changed lines 1 to ${count}, as ID:1-${count} does.`,
        )
  })

/** What some ids stand for. One that matches no hunk is refused. */
export const choose = (hunks: ReadonlyArray<FileHunk>, ids: ReadonlyArray<string>): RepoEffect<HunkChoice> =>
  Effect.gen(function* () {
    const byId = new Map(hunks.flatMap((hunk) => [hunk.id, hunk.placedId].map((id) => [id, hunk])))
    const chosen = new Map<FileHunk, ReadonlyArray<{ readonly from: number; readonly to: number }>>()
    for (const given of ids) {
      const [id = "", ...lines] = given.replace(/\s/g, "").toLowerCase().split(":")
      const hunk = byId.get(id)
      if (hunk === undefined) {
        return yield* repoError("NotFound", `No hunk has the id ${quoted(id)} now; list the hunks again.`)
      }
      const ranges = lines.length === 0 ? [{ from: 1, to: Infinity }] : yield* rangesOf(hunk, given, lines.join(":"))
      chosen.set(hunk, [...(chosen.get(hunk) ?? []), ...ranges])
    }
    return new Map(
      Array.from(chosen, ([hunk, ranges]) => [
        hunk,
        (line: number) => ranges.some(({ from, to }) => from <= line && line <= to),
      ]),
    )
  })

/** The files of a choice with all of their changes. */
export const diskEdits = (choice: HunkChoice): Edits => editsOf(Array.from(choice.keys(), ({ file }) => file))

/** The hunks and lines that a choice leaves out, in the files that it touches. */
export const complement = (hunks: ReadonlyArray<FileHunk>, choice: HunkChoice): HunkChoice => {
  const files = new Set(Array.from(choice.keys(), ({ file }) => file))
  const rest = hunks.filter(({ file }) => files.has(file))
  return new Map(rest.map((hunk) => [hunk, (line) => choice.get(hunk)?.(line) !== true]))
}

const entryWith = (
  store: ObjectStore,
  file: FileRuns,
  chosen: ReadonlyArray<readonly [FileHunk, (line: number) => boolean]>,
) =>
  Effect.gen(function* () {
    const { before, after } = file
    const has = (kind: FileHunk["kind"]) => chosen.some(([hunk, takes]) => hunk.kind === kind && takes(1))
    const keepsMode = isRegularFile(before) && isRegularFile(after) && !has("mode")
    const mode = (keepsMode ? before : (after ?? before))?.mode ?? ""
    if (has("content")) return after && { mode, id: after.id }
    const picks = chosen.flatMap(([{ run }, takes]) => (run === null ? [] : [{ run, takes }]))
    if (picks.length === 0) return has("mode") && before !== null ? { mode, id: before.id } : before
    const old = before === null ? "" : (yield* store.read(before.id)).toString("latin1")
    const text = applyRuns(
      old,
      picks.sort((a, b) => a.run.oldStart - b.run.oldStart),
    )
    // A new file of which no line is taken, or a deleted one of which none is left.
    if (text === "" && (before === null || after === null)) return null
    return { mode, id: store.add("blob", Buffer.from(text, "latin1")) }
  })

/** The files as they are with only the chosen changes made. Their contents may be new in the store. */
export const editsFor = (store: ObjectStore, choice: HunkChoice): RepoEffect<Edits> =>
  Effect.gen(function* () {
    const edits = new Map<string, Entry | null>()
    for (const chosen of Object.values(Arr.groupBy(choice, ([{ file }]) => `/${file.path}`))) {
      const [[{ file }]] = chosen
      edits.set(file.path, yield* entryWith(store, file, chosen))
    }
    return edits
  })
