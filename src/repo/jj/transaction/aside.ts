// Moves untracked files into `.jj` while jj would snapshot or delete them. They are renamed, never copied.

import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { foldCase } from "../../../files/paths.js"
import { parentsOf } from "../../../files/relativePaths.js"
import { fromRaw, rawPathIn } from "../../../git/plumbing/rawPaths.js"
import * as Feedback from "../../../process/Feedback.js"
import type { RepoEffect } from "../../common.js"
import { type Folder, folderAt, tryDisk } from "../../folder.js"
import type { JjWriter } from "../context.js"
import { makeStateDirectory, STATE_DIRECTORY } from "../savedPosition.js"

const ASIDE = `${STATE_DIRECTORY}/aside-1`

/** Whether a directory is a repository of its own, which jj writes into but does not snapshot. */
export const isNested = (disk: Folder, dir: string): boolean =>
  [".git", ".jj"].some((name) => disk.stat(`${dir}/${name}`) !== undefined)

/** Moves files and directories out of the working copy, by their raw paths. */
export const moveAside = (writer: JjWriter, paths: ReadonlyArray<string>): RepoEffect<void> =>
  Effect.zipRight(
    makeStateDirectory(writer),
    tryDisk(() => {
      const { fs, jj } = writer
      const [disk, at] = [folderAt(fs, jj.root), rawPathIn(jj.root)]
      for (const path of paths) {
        for (const dir of [".", ...[...parentsOf([path])].reverse()]) {
          const moved = posix.join(ASIDE, dir)
          // The rollback may remove the original, and then this one takes its place.
          if (!disk.stat(moved)?.isDirectory()) fs.mkdirSync(at(moved), { mode: disk.stat(dir)?.mode })
        }
        const target = `${ASIDE}/${path}`
        if (disk.stat(target) !== undefined) throw new Error(`${fromRaw(target)} is left from an earlier write`)
        fs.renameSync(at(path), at(target))
      }
    }),
  )

/** The paths that were moved aside and cannot be moved back, since something has taken their place. */
export const displaced = (
  { fs, jj: { root } }: JjWriter,
  paths: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<string>> =>
  tryDisk(() => {
    const [disk, at] = [folderAt(fs, root), rawPathIn(root)]
    const isTaken = (path: string): boolean => {
      const there = disk.stat(path)
      if (there === undefined) return disk.filesAbove([path]).length > 0
      const moved = `${ASIDE}/${path}`
      // jj makes an empty directory for a submodule.
      const isShared = there.isDirectory() && !disk.isEmptyDirectory(path) && disk.stat(moved)?.isDirectory()
      if (!isShared || isNested(disk, moved)) return true
      return fs.readdirSync(at(moved), "latin1").some((name) => isTaken(`${path}/${name}`))
    }
    return paths.filter(isTaken)
  })

/** Moves back everything that was moved aside, unless its place has been taken. */
export const restoreMovedAside = ({ fs, jj: { root } }: JjWriter): RepoEffect<void> =>
  tryDisk(() => {
    const at = rawPathIn(root)
    const moveBack = (dir: string): boolean => {
      const [disk, from] = [folderAt(fs, root), posix.join(ASIDE, dir)]
      const left = fs.readdirSync(at(from), "latin1").filter((name) => {
        const path = posix.join(dir, name)
        // The directory may have come with the repository.
        if (/^\.(git|jj)$/i.test(foldCase(fromRaw(path)))) return true
        const there = disk.stat(path)
        if (there !== undefined)
          return !(there.isDirectory() && disk.stat(`${from}/${name}`)?.isDirectory() && moveBack(path))
        fs.renameSync(at(`${from}/${name}`), at(path))
        return false
      })
      if (left.length === 0) fs.rmdirSync(at(from))
      return left.length === 0
    }
    return !folderAt(fs, root).stat(ASIDE)?.isDirectory() || moveBack(".")
  }).pipe(
    Effect.flatMap((isDone) =>
      isDone
        ? Effect.void
        : Feedback.notice(`Files of yours are in ${ASIDE}, since others have taken their places; move them out.`),
    ),
  )
