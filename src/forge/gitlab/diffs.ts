// GitLab gives each file's hunks without a header or counts, and no text at all for a file that it finds too big.

import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { quote } from "../../diff/header.js"
import { hunks } from "../../diff/hunks.js"
import type { ChangeKind, FileDiff, FileStat } from "../../diff/model.js"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import { makeApi } from "../transport/api.js"
import { readWhen } from "./pull.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

export const Change = Schema.Struct({
  old_path: Wire.Text,
  new_path: Wire.Text,
  a_mode: Wire.MaybeText,
  b_mode: Wire.MaybeText,
  new_file: Schema.Boolean,
  renamed_file: Schema.Boolean,
  deleted_file: Schema.Boolean,
  diff: Wire.Text,
  collapsed: Wire.MaybeFlag,
  too_large: Wire.MaybeFlag,
})
export type Change = typeof Change.Type

/** The old and the new mode, where both are given and they differ. */
const modeChange = ({ a_mode, b_mode }: Change): readonly [string, string] | null =>
  a_mode === null || b_mode === null || a_mode === b_mode ? null : [a_mode, b_mode]

const kindOf = (change: Change): ChangeKind => {
  if (change.new_file) return "added"
  if (change.deleted_file) return "deleted"
  if (change.renamed_file) return "renamed"
  const [before, after] = modeChange(change) ?? []
  return before?.slice(0, 2) === after?.slice(0, 2) ? "modified" : "typeChanged"
}

export const isCollapsed = (change: Change): boolean => {
  if (change.diff !== "") return false
  if (change.collapsed || change.too_large) return true
  if (kindOf(change) === "modified") return modeChange(change) === null
  // Before 18.4 nothing tells an empty file or a pure rename from a collapsed one.
  return change.collapsed === null
}

export const toFileStat = (change: Change): FileStat => {
  const binary = change.diff.startsWith("Binary files ")
  const count = (marker: RegExp) => (binary || isCollapsed(change) ? null : (change.diff.match(marker)?.length ?? 0))
  return {
    path: change.new_path,
    oldPath: change.renamed_file ? change.old_path : null,
    kind: kindOf(change),
    binary,
    additions: count(/\n\+/g),
    deletions: count(/\n-/g),
  }
}

export const toFileDiff = (change: Change): FileDiff => {
  const stat = toFileStat(change)
  const [a, b] = [quote(`a/${change.old_path}`), quote(`b/${change.new_path}`)]
  const lines = [`diff --git ${a} ${b}`]
  if (change.new_file) lines.push(`new file mode ${change.b_mode}`)
  else if (change.deleted_file) lines.push(`deleted file mode ${change.a_mode}`)
  else if (modeChange(change) !== null) lines.push(`old mode ${change.a_mode}`, `new mode ${change.b_mode}`)
  if (change.renamed_file) lines.push(`rename from ${quote(change.old_path)}`, `rename to ${quote(change.new_path)}`)
  if (change.diff !== "" && !stat.binary) {
    lines.push(`--- ${change.new_file ? "/dev/null" : a}`, `+++ ${change.deleted_file ? "/dev/null" : b}`)
  }
  const patch = `${lines.join("\n")}\n${change.diff}`
  return isCollapsed(change) ? { ...stat, patch, fullPatchBytes: null } : { ...stat, patch }
}

/** The number that a line of the new version had in the old one, or null for an added line. */
export const oldLineOf = (change: Change, newLine: number): number | null => {
  let shift = 0
  for (const hunk of hunks(change.diff)) {
    // A side without lines is numbered by the line before it.
    const newStart = hunk.newStart + Number(hunk.newLines === 0)
    if (newLine < newStart) break
    const line = hunk.lines.find((line) => line.newLine === newLine)
    if (line !== undefined) return line.oldLine
    shift += hunk.oldLines - hunk.newLines
  }
  return newLine + shift
}

/** One end of a range of lines. Its code holds the old side's count at that point, even for an added line. */
export const rangeEnd = (change: Change, newLine: number) => {
  const oldLine = change.new_file ? null : oldLineOf(change, newLine)
  const hunk = hunks(change.diff).findLast(({ newStart }) => newStart <= newLine)
  const above =
    hunk?.lines.slice(
      0,
      hunk.lines.findIndex((line) => line.newLine === newLine),
    ) ?? []
  const count = oldLine ?? (hunk?.oldStart ?? 0) + above.filter((line) => line.oldLine !== null).length
  return {
    line_code: `${createHash("sha1").update(change.new_path).digest("hex")}_${count}_${newLine}`,
    type: oldLine === null ? "new" : "old",
    old_line: oldLine ?? undefined,
    new_line: newLine,
  }
}

/** The merge request, once GitLab has worked out its diff. */
export const readWithDiff = (project: ProjectApi, number: number): ForgeEffect<Wire.MergeRequest> =>
  Effect.tap(
    readWhen(project, number, ({ diff_refs }) => diff_refs !== null),
    ({ diff_refs }) =>
      diff_refs === null
        ? refuse("Conflict", "GitLab has no diff for this merge request yet; check its branches, or try again shortly.")
        : Effect.void,
  )

// The server cuts this list into pages of 30 at most, whatever is asked for.
export const changesOf = ({ api, path }: ProjectApi, number: number): Listing.Listing<Change> =>
  makeApi(api.transport, { parameter: "per_page", size: Effect.succeed(30) }).list(
    Schema.Array(Change),
    path("merge_requests", number, "diffs"),
  )

export const listChanges = (
  project: ProjectApi,
  number: number,
  feature: "pulls.files" | "pulls.diff",
): Listing.Listing<Change> =>
  Listing.unwrap(
    Effect.gen(function* () {
      yield* project.requireFeature(feature, "check the merge request out and compare it locally")
      const { changes_count } = yield* readWithDiff(project, number)
      if (changes_count?.endsWith("+")) {
        const kept = changes_count.slice(0, -1)
        yield* Feedback.notice(`GitLab keeps only ${kept} files of this diff; check it out to see the rest.`)
      }
      return changesOf(project, number)
    }),
  )
