// Plumbing on an index. Lists of paths are raw, and take linear time.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Files } from "../../files/Files.js"
import type { ArgumentRefused } from "../../process/ProcessError.js"
import { flag, type IndexPlumbing, literal, type Plumbing, type ProcessEffect } from "../command.js"
import { exitsWithZero, outputValue, records } from "../output.js"
import { unusable } from "../scratch.js"
import { type Done, finishBeforeInterrupt } from "../write.js"
import { isUndecodable, narrowTo, rawFields } from "./rawPaths.js"
import type { TreeEntry } from "./treeObjects.js"

/** In a sparse index, `update-index` would put an entry beside that of the directory which holds it already. */
export const FULL_INDEX = { "index.sparse": "false" }

/** Feeds rows to `update-index`, if there are any. */
export const updateIndex = (git: IndexPlumbing, flags: ReadonlyArray<string>, rows: ReadonlyArray<string>): Done => {
  const stdin = Buffer.from(`${rows.join("\0")}\0`, "latin1")
  const command = { args: ["update-index", "-z", ...flags], stdin, config: FULL_INDEX }
  return rows.length === 0 ? Effect.void : Effect.asVoid(finishBeforeInterrupt(git.run(command)))
}

/** Sets entries, which forgets their flags and their files' times. Mode `000000` removes one. */
export const setEntries = (git: IndexPlumbing, entries: ReadonlyArray<TreeEntry>): Done =>
  updateIndex(
    git,
    ["--index-info"],
    entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`),
  )

/** Stages files as they are on disk, or their absence. With `idsOnly`, their contents are not stored. */
export const stageFromDisk = (git: IndexPlumbing, paths: ReadonlyArray<string>, { idsOnly = false } = {}): Done =>
  updateIndex(git, ["--add", "--remove", "--replace", ...flag("--info-only", idsOnly), "--stdin"], paths)

/** The flags that record the files' times, without which every later status would read those files. */
export const REFRESH = ["-q", "--unmerged", "--refresh"]

export const refreshIndex = (git: IndexPlumbing): Done => Effect.asVoid(git.run({ args: ["update-index", ...REFRESH] }))

/** Makes the index hold a commit. Unchanged entries keep their file times, so that git reads no file again. */
export const readTree = (git: IndexPlumbing, commit: string | null): Done => {
  const tree = commit === null ? ["--empty"] : ["--reset", "--no-recurse-submodules", commit]
  return Effect.asVoid(git.run({ args: ["read-tree", ...tree] }))
}

/** Makes a new index of a commit. Unlike `readTree`, it needs no working tree. */
export const startIndex = (git: IndexPlumbing, commit: string): Done =>
  Effect.asVoid(git.run({ args: ["read-tree", commit] }))

/** Stores the index as a tree, and gives its id. */
export const writeTree = (git: IndexPlumbing): ProcessEffect<string> => outputValue(git, { args: ["write-tree"] })

/** Whether an index can be read and holds exactly the head commit. */
export const indexMatchesHead = (git: Plumbing): ProcessEffect<boolean> =>
  exitsWithZero(git, {
    args: ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"],
    okExitCodes: "any",
  })

/** The tracked files among at least these paths. */
export const trackedFiles = (git: Plumbing, paths: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string>> =>
  rawFields(git, ["ls-files", "-z", ...narrowTo(paths)])

/** The tracked files whose times, size or mode are not those that the index has for them. */
export const touchedFiles = (git: Plumbing): ProcessEffect<ReadonlyArray<string>> =>
  rawFields(git, ["diff-files", "-z", "--name-only", "--ignore-submodules=all"])

/** One version of a file in the index. */
export interface IndexEntry extends TreeEntry {
  /** 0 without a conflict; else 1 is the base, 2 ours and 3 theirs. */
  readonly stage: number
  /** Whether it is only the record of a conflict that has been staged since. */
  readonly resolved: boolean
}

const listEntries = (
  git: Plumbing,
  flags: ReadonlyArray<string>,
  only?: string,
): ProcessEffect<ReadonlyArray<IndexEntry>> =>
  Effect.map(
    git.run({
      args: ["ls-files", "-z", "-t", ...flags, ...(only === undefined || isUndecodable(only) ? [] : [literal(only)])],
    }),
    ({ stdout }) =>
      Array.from(
        stdout.matchAll(/(\S) (\d+) (\w+) (\d)\t([^\0]+)\0/g),
        ([, tag, mode = "", id = "", stage, path = ""]) => ({
          path,
          mode,
          id,
          stage: Number(stage),
          resolved: tag === "U",
        }),
      ).filter(({ path }) => only === undefined || path === only),
  )

/** The versions of the files that are or were conflicted: all, or the one at `path`. Current conflicts come first. */
export const conflictEntries = (git: Plumbing, path?: string): ProcessEffect<ReadonlyArray<IndexEntry>> =>
  listEntries(git, ["--unmerged", "--resolve-undo"], path)

/** A file's staged version, if it has one without a conflict. */
export const stagedEntry = (git: Plumbing, path: string): ProcessEffect<IndexEntry | undefined> =>
  Effect.map(listEntries(git, ["--stage"], path), (entries) => entries.find(({ stage }) => stage === 0))

/** Copies an index file, if there is one. */
export const copyIndex = (fs: Files, from: string, to: string): Effect.Effect<void, ArgumentRefused> =>
  Effect.gen(function* () {
    // git distrusts entries as new as the index itself; a later date would hide an edit made in that same instant.
    const written = Option.getOrElse((yield* fs.stat(from)).mtime, () => new Date(1000))
    yield* fs.copyFile(from, to)
    yield* fs.utimes(to, written, new Date(written.getTime() - 1))
  }).pipe(
    Effect.catchIf(
      (error) => error._tag === "SystemError" && error.reason === "NotFound",
      () => Effect.void,
    ),
    Effect.mapError(unusable("index", from)),
  )

/** The files, among at least these, whose staged content has a line that starts like a conflict marker. */
export const stagedWithMarkers = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
  size: number,
): ProcessEffect<ReadonlyArray<string>> => {
  if (paths.length === 0) return Effect.succeed([])
  const flags = [
    "--cached",
    "--files-with-matches",
    "-z",
    "--text",
    "--no-color",
    "--no-recurse-submodules",
    "--extended-regexp",
  ]
  const narrowed = paths.some(isUndecodable) ? [] : narrowTo(paths)
  return Effect.map(
    git.run({ args: ["grep", ...flags, "-e", `^[<|>]{${size}}`, ...narrowed], okExitCodes: [0, 1] }),
    ({ stdout }) => records(stdout),
  )
}
