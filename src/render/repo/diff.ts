// Patches, line counts and the status.
import { type DiffTotals, FileDiff, FileStat, StatOrName } from "../../diff/model.js"
import * as Model from "../../repo/model.js"
import { count, inWords, type Paint, type Tone } from "../text.js"
import { block, row, type View } from "../view.js"

const kindTones: Partial<Record<Model.StatusEntry["kind"], Tone>> = {
  added: "green",
  untracked: "cyan",
  deleted: "red",
  conflicted: "magenta",
}

export const kindOf = (kind: Model.StatusEntry["kind"], paint: Paint): string =>
  paint(kindTones[kind] ?? "yellow", inWords(kind))

export const pathOf = ({ path, oldPath }: Pick<FileStat, "path" | "oldPath">): string =>
  oldPath === null ? path : `${oldPath} -> ${path}`

const lineCounts = ({ additions, deletions }: Pick<FileStat, "additions" | "deletions">, paint: Paint): string =>
  additions === null ? "" : `${paint("green", `+${additions}`)} ${paint("red", `-${deletions}`)}`

export const totalsLine = (totals: DiffTotals, paint: Paint): string =>
  `${count(totals.files, "file")}  ${lineCounts(totals, paint)}`

export const fileRow = (file: FileStat, paint: Paint): ReadonlyArray<string> => [
  kindOf(file.kind, paint),
  file.binary ? "binary" : lineCounts(file, paint),
  pathOf(file),
]

const patchTones: Readonly<Record<string, Tone>> = { "+": "green", "-": "red", "@": "cyan" }

const patch = (file: FileDiff, paint: Paint): string => {
  const lines = file.patch.replace(/\n$/, "").split("\n")
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"))
  return lines
    .map((line, index) => {
      const tone = firstHunk === -1 || index < firstHunk ? "bold" : patchTones[line.charAt(0)]
      return tone === undefined ? line : paint(tone, line)
    })
    .join("\n")
}

export const diffViews: ReadonlyArray<View> = [
  block(FileDiff, patch),
  row(FileStat, fileRow),
  row(StatOrName, (file, paint) =>
    "binary" in file ? fileRow(file, paint) : [kindOf(file.kind, paint), pathOf(file)],
  ),
  row(Model.StatusEntry, (entry, paint) => [
    kindOf(entry.kind, paint),
    entry.staged ? paint("green", entry.unstaged ? "partly staged" : "staged") : "",
    pathOf(entry),
  ]),
]
