// Untracked files wait in `.jj` while jj would snapshot or delete them. They are renamed, never copied.

import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { fromRaw } from "../../../git/rawPaths.js"
import * as Feedback from "../../../process/Feedback.js"
import { folded } from "../../../process/paths.js"
import type { Answer } from "../../common.js"
import { attempt, type Folder, folderAt, rawPathIn } from "../../folder.js"
import { parentsOf } from "../../paths.js"
import type { Writer } from "../context.js"
import { makeStateDirectory, STATE_DIRECTORY } from "../pin.js"

const ASIDE = `${STATE_DIRECTORY}/aside-1`

/** Whether a directory is a repository of its own, which jj writes into but does not snapshot. */
export const isNested = (disk: Folder, dir: string): boolean =>
  [".git", ".jj"].some((name) => disk.stat(`${dir}/${name}`) !== undefined)

/** Moves files and directories out of the working copy, by their raw paths. */
export const moveAside = (writer: Writer, paths: ReadonlyArray<string>): Answer<void> =>
  Effect.zipRight(
    makeStateDirectory(writer),
    attempt(() => {
      const { fs, jj } = writer
      const [disk, at] = [folderAt(fs, jj.root), rawPathIn(jj.root)]
      for (const path of paths) {
        for (const dir of [".", ...[...parentsOf([path])].reverse()]) {
          const twin = posix.join(ASIDE, dir)
          // The rollback may remove the original, and then this one takes its place.
          if (!disk.stat(twin)?.isDirectory()) fs.mkdirSync(at(twin), { mode: disk.stat(dir)?.mode })
        }
        const target = `${ASIDE}/${path}`
        if (disk.stat(target) !== undefined) throw new Error(`${fromRaw(target)} is left from an earlier write`)
        fs.renameSync(at(path), at(target))
      }
    }),
  )

/** Those of the paths that were moved aside whose files could not all return now. */
export const displaced = ({ fs, jj: { root } }: Writer, paths: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  attempt(() => {
    const [disk, at] = [folderAt(fs, root), rawPathIn(root)]
    const isTaken = (path: string): boolean => {
      const there = disk.stat(path)
      if (there === undefined) return disk.filesAbove([path]).length > 0
      const twin = `${ASIDE}/${path}`
      // jj makes an empty directory for a submodule.
      const isShared = there.isDirectory() && !disk.isEmptyDirectory(path) && disk.stat(twin)?.isDirectory()
      if (!isShared || isNested(disk, twin)) return true
      return fs.readdirSync(at(twin), "latin1").some((name) => isTaken(`${path}/${name}`))
    }
    return paths.filter(isTaken)
  })

/** Returns whatever was moved aside, unless its place has been taken. */
export const restoreMovedAside = ({ fs, jj: { root } }: Writer): Answer<void> =>
  attempt(() => {
    const at = rawPathIn(root)
    const empty = (dir: string): boolean => {
      const [disk, from] = [folderAt(fs, root), posix.join(ASIDE, dir)]
      const left = fs.readdirSync(at(from), "latin1").filter((name) => {
        const path = posix.join(dir, name)
        // The directory may have come with the repository.
        if (/^\.(git|jj)$/i.test(folded(fromRaw(path)))) return true
        const there = disk.stat(path)
        if (there !== undefined)
          return !(there.isDirectory() && disk.stat(`${from}/${name}`)?.isDirectory() && empty(path))
        fs.renameSync(at(`${from}/${name}`), at(path))
        return false
      })
      if (left.length === 0) fs.rmdirSync(at(from))
      return left.length === 0
    }
    return !folderAt(fs, root).stat(ASIDE)?.isDirectory() || empty(".")
  }).pipe(
    Effect.flatMap((isDone) =>
      isDone
        ? Effect.void
        : Feedback.notice(`Files of yours are in ${ASIDE}, since others have taken their places; move them out.`),
    ),
  )
