// jj tracks a file as soon as no rule ignores it, and a write can take a `.gitignore` off the disk. So its rules are
// copied to git's `info/exclude` beforehand, and the paths that turn out to need them stay there. Paths are raw.

import { join, posix, relative } from "node:path"
import * as Effect from "effect/Effect"
import { covering, parentsOf } from "../../../files/relativePaths.js"
import { onIndex, type Plumbing } from "../../../git/command.js"
import { rawText, toRaw } from "../../../git/plumbing/rawPaths.js"
import { scratchDirectory } from "../../../git/scratch.js"
import { exactRule, excludedBy, rulesFromRoot, unignoredFiles } from "../../../jj/ignores.js"
import * as Feedback from "../../../process/Feedback.js"
import type { RepoEffect } from "../../common.js"
import { folderAt, replaceFile, tryDisk } from "../../folder.js"
import { mapGitErrors } from "../../git/errors.js"
import { listedRaw } from "../../RepoError.js"
import { gitInWorkspace } from "../attributes.js"
import type { JjWriter } from "../context.js"

const COPIED = "# vcs-toolkit copied rules"
const END = "# vcs-toolkit end"

/** The rules of each directory's `.gitignore`, as they would be written at the root. */
const rulesIn = ({ fs, jj }: JjWriter, directories: ReadonlyArray<string>): RepoEffect<ReadonlyArray<string>> =>
  tryDisk(() => {
    const disk = folderAt(fs, jj.root)
    // A deeper file overrules those above it, as a later rule does.
    return [".", ...directories.toSorted()].flatMap((dir) => {
      const found = disk.read(posix.join(dir, ".gitignore"))
      return found?.kind === "file" ? rulesFromRoot(dir, rawText(found.bytes)) : []
    })
  })

/** This workspace's block in `info/exclude`. Null if a link leads there, which could name any file. */
const openBlock = ({ fs, jj, layout: { gitDir } }: JjWriter) =>
  tryDisk(() => {
    const disk = folderAt(fs, gitDir)
    if (disk.isNonDirectory("info") || disk.stat("info/exclude")?.isFile() === false) return null
    const begin = toRaw(`# vcs-toolkit 1 keeps these ignored for ${JSON.stringify(relative(gitDir, jj.root))}`)
    const text = rawText(disk.read("info/exclude")?.bytes ?? new Uint8Array())
    const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n")
    const first = lines.indexOf(begin)
    const last = first === -1 ? -1 : lines.indexOf(END, first)
    const others = last === -1 ? lines.filter((line) => line !== begin) : lines.toSpliced(first, last - first + 1)
    return {
      rules: last === -1 ? [] : lines.slice(first + 1, last),
      /** The number of the line that begins the block, once it is written. It goes last. */
      line: others.length + 1,
      write: (rules: ReadonlyArray<string>) => {
        const all = rules.length === 0 ? others : [...others, begin, ...rules, END]
        const bytes = Buffer.from(all.map((line) => `${line}\n`).join(""), "latin1")
        return replaceFile(fs, join(gitDir, "info", "exclude"), bytes, { durable: true })
      },
    }
  })

/** Asks git about the files on disk, as if none were tracked: git's index does not say what jj tracks. */
const askGit = <A>(writer: JjWriter, ask: (git: Plumbing) => RepoEffect<A>): RepoEffect<A> =>
  Effect.gen(function* () {
    const index = join(yield* scratchDirectory(writer.fs), "index")
    return yield* mapGitErrors(ask(onIndex(yield* gitInWorkspace(writer), index)))
  }).pipe(Effect.scoped)

const trackedFiles = ({ view }: JjWriter) => Effect.map(view.files.list(), (files) => files.map(toRaw))

/** The untracked files and directories that only the lines of `info/exclude` after `line` ignore. */
const onlyExcluded = (writer: JjWriter, line: number): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const all = (yield* askGit(writer, (git) => excludedBy(git, line))).filter((path) => !/^\.jj(\/|$)/.test(path))
    const isInside = covering(all)
    const topmost = all.filter((path) => !isInside(posix.dirname(path)))
    if (topmost.length === 0) return []
    const files = yield* trackedFiles(writer)
    const [isTracked, directories] = [covering(files), parentsOf(files)]
    const disk = folderAt(writer.fs, writer.jj.root)
    // New files must still show in a directory that is tracked now.
    const paths = yield* tryDisk(() =>
      topmost.flatMap((path) => (directories.has(path.slice(0, -1)) ? disk.leaves(path.slice(0, -1)) : [path])),
    )
    return paths.filter((path) => !isTracked(path))
  })

/** The ignore rules while a transaction runs. */
export interface PreservedRules {
  /** What jj is about to track in spite of the copied rules, as when a `!` rule among the added files names it. */
  readonly exposed: (added: ReadonlyArray<string>) => RepoEffect<ReadonlyArray<string>>
  /** Replaces the copied rules with the paths that no other rule ignores any more. */
  readonly release: RepoEffect<void>
}

interface IgnoreScope {
  /** The directories that hold tracked files. */
  readonly directories: ReadonlyArray<string>
  /** The files that jj leaves untracked although they are not ignored. */
  readonly declined: ReadonlyArray<string>
  /** When the transaction began. */
  readonly since: number
}

/** Keeps what is ignored now ignored, whatever becomes of the `.gitignore` files. */
export const preserveIgnoreRules = (
  writer: JjWriter,
  { directories, declined, since }: IgnoreScope,
): RepoEffect<PreservedRules> =>
  Effect.gen(function* () {
    const known = new Set(directories)
    const read = Effect.suspend(() => rulesIn(writer, [...known]))
    const [rules, block] = [yield* read, yield* openBlock(writer)]
    const isChanged = (now: ReadonlyArray<string>) => now.join("\n") !== rules.join("\n")
    // Copied rules are there already if a write was killed.
    const wasKilled = block?.rules.includes(COPIED) === true
    const isHeld = block !== null && (rules.length > 0 || block.rules.length > 0)
    if (isHeld) yield* block.write([...block.rules, COPIED, ...rules])

    const exposed: PreservedRules["exposed"] = (added) =>
      Effect.gen(function* () {
        for (const path of added) if (path.endsWith("/.gitignore")) known.add(posix.dirname(path))
        const now = yield* read
        if (!isChanged(now) || (block !== null && !now.some((rule) => rule.startsWith("!")))) return []
        const isKnown = covering([...(yield* trackedFiles(writer)), ...declined])
        const files = (yield* askGit(writer, unignoredFiles)).filter((path) => !isKnown(path) && !path.endsWith("/"))
        const disk = folderAt(writer.fs, writer.jj.root)
        return yield* tryDisk(() => {
          // jj passes over its own directory, and over another workspace.
          const isSkipped = covering([".jj", ...[...parentsOf(files)].filter((dir) => disk.stat(`${dir}/.jj`))])
          return files.filter((path) => !isSkipped(path) && (disk.stat(path)?.ctimeMs ?? since) < since)
        })
      })

    const release = Effect.gen(function* () {
      if (!isHeld) return
      if (!wasKilled && !isChanged(yield* read)) return yield* block.write(block.rules)
      const paths = yield* onlyExcluded(writer, block.line)
      yield* block.write(paths.map(exactRule))
      const added = paths.filter((path) => !block.rules.includes(exactRule(path)))
      if (added.length === 0) return
      yield* Feedback.notice(
        `No .gitignore names ${listedRaw(added)} any more, so ${join(writer.layout.gitDir, "info", "exclude")} now does; delete the lines there to have jj track the files.`,
      )
    })
    return { exposed, release }
  })
