// Commits hold LF where the disk had CRLF, so jj alone cannot bring a file's bytes back. A record says which lines had
// CRLF, for each version of a file that was not on the disk as git would check it out. See docs/jj.md.
import { createHash } from "node:crypto"
import { asCheckedOut, type Conversion } from "../../../git/conversions.js"
import { writableFolder } from "../../folder.js"
import type { Workspace } from "../workspace.js"

const DIRECTORY = "vcs-toolkit-endings-1"

/** The lengths of the runs of lines that end alike. The first is of LF. */
const runsOf = (bytes: Buffer): ReadonlyArray<number> => {
  const runs: Array<number> = []
  let length = 0
  for (const [ending] of bytes.toString("latin1").matchAll(/\r?\n/g)) {
    if ((ending === "\r\n") !== (runs.length % 2 === 1)) {
      runs.push(length)
      length = 0
    }
    length++
  }
  return [...runs, length]
}

const withRuns = (stored: Buffer, runs: ReadonlyArray<number>): Buffer => {
  let [run, left] = [-1, 0]
  const text = stored.toString("latin1").replaceAll("\n", () => {
    while (left === 0 && run < runs.length) left = runs[++run] ?? 0
    left--
    return run % 2 === 1 && run < runs.length ? "\r\n" : "\n"
  })
  return Buffer.from(text, "latin1")
}

/** A file's content as a commit holds it. */
export interface FileVersion {
  readonly file: Conversion
  readonly id: string
  readonly stored: Buffer
}

/** The records of a repository, which its workspaces share as they do the stash. Each call can throw. */
export const lineEndingRecords = ({ fs, layout }: Workspace) => {
  const records = writableFolder(fs, layout.repoDir)
  const nameOf = (path: string, id: string) =>
    `${DIRECTORY}/${createHash("sha256").update(`${id} ${path}`).digest("hex")}`
  return {
    isEmpty: (): boolean => records.stat(DIRECTORY) === undefined,
    has: (path: string, id: string): boolean => records.stat(nameOf(path, id)) !== undefined,
    /** Records the line endings that a version has on disk. */
    remember: ({ file, id, stored }: FileVersion, bytes: Buffer): void => {
      const name = nameOf(file.path, id)
      if (bytes.equals(asCheckedOut(file, stored))) records.unlink(name)
      else records.write(name, { kind: "checkout", mode: 0o666, bytes: Buffer.from(`${runsOf(bytes).join(" ")}\n`) })
    },
    /** A version with the line endings that it last had on disk. */
    recall: ({ file, id, stored }: FileVersion): Buffer => {
      const text = Buffer.from(records.read(nameOf(file.path, id))?.bytes ?? []).toString()
      return /^\d[\d ]*\n$/.test(text) ? withRuns(stored, text.split(" ").map(Number)) : asCheckedOut(file, stored)
    },
  }
}
