// Finds the files and directories that have changed since a checkpoint. It goes by lstat and not by git's opinion, which
// settings, flags and filters can change. With nothing changed, it reads no directory and starts no process.

import { posix, relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Stats } from "../../files/Files.js"
import { withSlashes } from "../../files/paths.js"
import { covering, parentsOf } from "../../files/relativePaths.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { matchingIgnoreRules } from "../../git/plumbing/untracked.js"
import { ignoresCase } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { folderAt, isFileOrLink, tryDisk } from "../folder.js"
import { limits } from "../journal/entry.js"
import type { Source } from "./source.js"
import { type Closed, type FileTable, formatItem, type Item, parseItem, settledStamp, UNKNOWN_STAMP } from "./state.js"

/** A file table that can be edited: each path's stamp, and its item as text. */
export type Rows = Map<string, readonly [stamp: number, item: string]>

export const NO_FILES: FileTable = {
  paths: ".",
  stamps: Float64Array.of(UNKNOWN_STAMP),
  items: Buffer.from(formatItem({ mode: 0, closed: null })),
}

export const toRows = ({ stamps, items, ...table }: FileTable): Rows => {
  const paths = table.paths.split("\0")
  const [rows, lines]: [Rows, ReadonlyArray<string>] = [new Map(), items.toString("latin1").split("\n")]
  for (let at = 0; at < paths.length; at++) rows.set(paths[at] ?? "", [stamps[at] ?? UNKNOWN_STAMP, lines[at] ?? ""])
  return rows
}

export const toTable = (rows: Rows): FileTable => {
  const values = [...rows.values()]
  const items = Buffer.from(values.map((row) => row[1]).join("\n"), "latin1")
  return { paths: [...rows.keys()].join("\0"), stamps: new Float64Array(values.map((row) => row[0])), items }
}

export const itemAt = (rows: Rows, path: string): Item | undefined => {
  const row = rows.get(path)
  return row && parseItem(row[1])
}

/** A file that has to be read. */
export interface FoundFile {
  readonly path: string
  readonly stat: Stats
  readonly stamp: number
  readonly isIgnored: boolean
}

/** What a scan found. It has updated the rows of all but `files`. */
export interface Scan {
  readonly files: ReadonlyArray<FoundFile>
  /** What was at each path that may have changed. */
  readonly before: ReadonlyMap<string, Item | undefined>
  /** The files that a rule has begun to ignore, each with the id of its copy. */
  readonly nowIgnored: ReadonlyMap<string, string>
  /** The directories that now hold too many untracked files. */
  readonly tooLarge: ReadonlyArray<string>
}

/** Where to look. */
export interface ScanOptions {
  readonly touched: ReadonlyArray<string>
  readonly tracked: RepoEffect<ReadonlyArray<string>>
  readonly haveRulesChanged: boolean
  readonly haveTrackedChanged: boolean
  /** When the rows were recorded. */
  readonly since: number
}

/** A path to look at. */
interface Visit {
  readonly path: string
  /** The topmost untracked directory above it that this scan has found. */
  readonly owner?: string | undefined
  /** Why it was not read before, if it is in such a directory. */
  readonly wasClosed?: Closed | undefined
}

/** Whether a path ends in the directory of a repository. */
export const isMetadata = (path: string): boolean => /(^|\/)\.(git[. ]*|jj)$/i.test(path)

/** Brings the rows of directories up to date, removes those of what is gone, and lists the files to read. */
export const scan = (source: Source, rows: Rows, options: ScanOptions): RepoEffect<Scan> =>
  Effect.gen(function* () {
    const disk = folderAt(source.fs, source.root)
    const listings = new Map<string, ReadonlySet<string>>()
    const list = (dir: string) => {
      const found = listings.get(dir) ?? new Set(Option.getOrElse(Option.liftThrowable(disk.list)(dir), () => []))
      listings.set(dir, found)
      return found
    }
    // Where case is ignored, a renamed file still answers to its old name.
    const isRenamed = (path: string) => ignoresCase && path !== "." && !list(posix.dirname(path)).has(path)
    const look = (path: string) =>
      Option.getOrUndefined(Option.liftThrowable(() => (isRenamed(path) ? undefined : disk.stat(path)))())

    const before = new Map<string, Item | undefined>()
    const remember = (path: string) => before.has(path) || before.set(path, itemAt(rows, path))
    const below = (dirs: ReadonlyArray<string>) => {
      const covers = covering(dirs)
      return dirs.length === 0 ? [] : [...rows.keys()].filter((path) => covers(posix.dirname(path)))
    }
    const isDirectory = (path: string) => rows.get(path)?.[1].startsWith("directory ") === true
    const replaced = options.touched.filter((path) => path !== "." && isDirectory(path) && !look(path)?.isDirectory())
    for (const path of [...replaced, ...below(replaced)]) {
      // An undo would bring an ignored directory back empty.
      if (!rows.get(path)?.[1].endsWith(" ignored")) remember(path)
      rows.delete(path)
    }

    const trackedFiles = new Set(yield* options.tracked)
    const trackedDirs = parentsOf(trackedFiles).add(".")
    const isOrHasNewRules = (path: string) => {
      const file = posix.join(path, ".gitignore")
      return posix.basename(path) === ".gitignore" || (isDirectory(path) && !rows.has(file) && look(file) !== undefined)
    }
    const haveRulesChanged = options.haveRulesChanged || options.touched.some(isOrHasNewRules)
    const isInDoubt = ([path, [, item]]: readonly [string, readonly [number, string]]) => {
      if (!item.startsWith("directory ")) return haveRulesChanged && item.includes(" copy ") && !trackedFiles.has(path)
      return trackedDirs.has(path) ? !item.endsWith(" ") : haveRulesChanged
    }
    const doubted =
      haveRulesChanged || options.haveTrackedChanged ? [...rows].filter(isInDoubt).map(([path]) => path) : []
    const own = new Set(
      [source.dir, ...source.copies.homes].map((dir) => toRaw(withSlashes(relative(source.root, dir)))),
    )
    const nowIgnored = new Map<string, string>()
    const noteIgnored = (path: string) => {
      const old = itemAt(rows, path)
      if (old?.file !== undefined && old.place === "copy") nowIgnored.set(path, old.file.id)
    }

    const files: Array<FoundFile> = []
    const [counts, closing, tooLarge] = [new Map<string, number>(), new Set<string>(), new Set<string>()]
    const close = (path: string, stat: Stats, stamp: number, closed: Closed) => {
      const old = itemAt(rows, path)
      if (old?.file === undefined && old?.closed == null) closing.add(path)
      rows.set(path, [stamp, formatItem({ mode: stat.mode & 0o7777, closed })])
    }

    const visitDirectory = (visit: Visit, stat: Stats, stamp: number, isIgnored: boolean): ReadonlyArray<Visit> => {
      const [{ path }, old] = [visit, itemAt(rows, visit.path)]
      const closed = old?.file === undefined ? (old?.closed ?? undefined) : undefined
      const isTracked = trackedDirs.has(path)
      const reason = isTracked
        ? null
        : isIgnored
          ? "ignored"
          : closed === "large"
            ? closed
            : [...list(path)].some(isMetadata)
              ? "repository"
              : null
      if (reason !== null) {
        if (old?.file !== undefined) remember(path)
        close(path, stat, stamp, reason)
        return []
      }
      const wasClosed = visit.wasClosed ?? closed
      if (path !== "." && wasClosed === undefined) remember(path)
      rows.set(path, [stamp, formatItem({ mode: stat.mode & 0o7777, closed: null })])
      const added = [...list(path)].filter((inside) => !rows.has(inside) && !isMetadata(inside) && !own.has(inside))
      const owner = visit.owner ?? (isTracked ? undefined : path)
      if (owner !== undefined) counts.set(owner, (counts.get(owner) ?? 0) + added.length)
      return added.map((inside) => ({ path: inside, owner, wasClosed }))
    }

    const visitOther = ({ path, wasClosed }: Visit, stat: Stats | undefined, stamp: number, isIgnored: boolean) => {
      if (!isFileOrLink(stat)) {
        remember(path)
        return void rows.delete(path)
      }
      const [old, isTracked] = [itemAt(rows, path), trackedFiles.has(path)]
      // A file that only comes into view is no change. Undoing that would delete it.
      if (wasClosed === undefined || (isTracked && stat.ctimeMs > options.since)) remember(path)
      // A secret stays one while its rule is gone for a moment, as after the checkout of an old commit.
      const wasIgnored = wasClosed === "ignored" || (old?.file !== undefined && old.place === "ignored")
      if (isIgnored) noteIgnored(path)
      files.push({ path, stat, stamp, isIgnored: !isTracked && (isIgnored || wasIgnored) })
    }

    const seen = new Set<string>()
    let level: ReadonlyArray<Visit> = [...new Set([...options.touched, ...doubted])].map((path) => ({ path }))
    while (level.length > 0) {
      const now = Date.now()
      const found = level.flatMap((visit) => (seen.has(visit.path) ? [] : [{ visit, stat: look(visit.path) }]))
      for (const { path } of level) seen.add(path)
      const untracked = found.flatMap(({ visit: { path }, stat }) =>
        stat === undefined || (stat.isDirectory() ? trackedDirs : trackedFiles).has(path) ? [] : [path],
      )
      const ignored = untracked.length === 0 ? new Set() : yield* matchingIgnoreRules(yield* source.workTree, untracked)
      level = yield* tryDisk(() =>
        found.flatMap(({ visit, stat }) => {
          const [stamp, isIgnored] = [settledStamp(stat, now), ignored.has(visit.path)]
          if (stat?.isDirectory()) return visitDirectory(visit, stat, stamp, isIgnored)
          visitOther(visit, stat, stamp, isIgnored)
          return []
        }),
      )
      for (const [owner, count] of counts) if (count > limits.filesOfDirectory) tooLarge.add(owner)
      level = level.filter(({ owner = "" }) => !tooLarge.has(owner))
    }

    for (const path of tooLarge) {
      const stat = look(path)
      if (stat !== undefined) close(path, stat, UNKNOWN_STAMP, "large")
      if (before.get(path) === undefined) before.delete(path)
    }
    // The files that were known in a directory stay so when it closes, unless they are many. Then they leave the view,
    // which is no change either.
    const inside = below([...closing])
    const leaving = inside.length > limits.filesToRead || tooLarge.size > 0 ? [...closing] : []
    const isOutOfView = covering(leaving)
    const isInView = (path: string) => leaving.length === 0 || !isOutOfView(posix.dirname(path))
    for (const path of below(leaving.filter((dir) => rows.get(dir)?.[1].endsWith(" ignored")))) noteIgnored(path)
    for (const path of below(leaving)) rows.delete(path)
    for (const path of before.keys()) if (!isInView(path) && look(path) !== undefined) before.delete(path)
    return { files: files.filter(({ path }) => isInView(path)), before, nowIgnored, tooLarge: [...tooLarge] }
  })
