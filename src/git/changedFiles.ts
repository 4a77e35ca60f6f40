// The `--name-status -z` rows that the diff commands and log print.
import type { ChangedFile, ChangeKind } from "../diff/model.js"

const kinds: Readonly<Record<string, ChangeKind>> = {
  A: "added",
  C: "copied",
  D: "deleted",
  R: "renamed",
  T: "typeChanged",
}

// In a log, a line break stands before a commit's first row. The next commit's id has no capital letter.
const STATUS = /^\n?[A-Z]/

/** Reads the rows that start at `fields[start]`. `end` is the field after them, or past the last if a row is cut. */
export const readChangedFiles = (fields: ReadonlyArray<string>, start = 0) => {
  const files: Array<ChangedFile> = []
  let end = start
  while (STATUS.test(fields[end] ?? "")) {
    const kind = kinds[fields[end++]?.trimStart().charAt(0) ?? ""] ?? "modified"
    const oldPath = kind === "renamed" || kind === "copied" ? (fields[end++] ?? "") : null
    files.push({ path: fields[end++] ?? "", oldPath, kind })
  }
  return { files, end }
}
