// Saves and restores linked worktrees, so that creating or removing one can be undone.
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { parentsOf } from "../../files/relativePaths.js"
import { checkOutIndex, stagedAgainst } from "../../git/plumbing/indexState.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk, writableFolder } from "../folder.js"
import { type GitContext, type GitWriter, makeWriter } from "../git/context.js"
import { type CopyOptions, loadContents, saveStates } from "../journal/contents.js"
import { blobsOf, type Head, type Worktree } from "../journal/entry.js"
import { JOURNAL_DIRECTORY, readEntryFile } from "../journal/store.js"
import type { Contents, WholeWorktree } from "./plan.js"
import { isPrivate } from "./privateModes.js"
import { editedPaths, openWorkingCopy, type WorkingCopy } from "./workingCopy.js"

/** Tells a repository from its copies. */
export const repositoryIdentity = ({ client, fs }: GitContext): string => {
  const { ino, birthtimeMs } = fs.statSync(client.commonDir)
  return `${ino} ${birthtimeMs}`
}

/** Uses the worktree at a path; null if this repository has none there. */
const inWorktree = <A>(
  writer: GitWriter,
  path: string,
  use: (other: GitWriter) => RepoEffect<A>,
): RepoEffect<A | null> => {
  const [, gitDir] = /^gitdir: ([^\n]+)/.exec(readEntryFile(writer.fs, path, ".git")?.toString() ?? "") ?? []
  if (gitDir === undefined || !writer.fs.existsSync(resolve(path, gitDir, "HEAD"))) return Effect.succeed(null)
  return Effect.flatMap(writer.client.at(path), (other) =>
    other.commonDir === writer.client.commonDir ? use(makeWriter(other, writer.fs)) : Effect.succeed(null),
  ).pipe(Effect.scoped)
}

/** The files that a checkout of the index would not give: edited, untracked and ignored ones, and submodules' files. */
const uncommittedFiles = (other: WorkingCopy): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [edited, index] = [yield* editedPaths(other), yield* other.index(["."])]
    const isTracked = (path: string) => (index.get(path)?.stages.length ?? 0) > 0
    const all = yield* tryDisk(() => folderAt(other.fs, other.client.root).leaves("."))
    return [...new Set([...edited.filter(isTracked), ...all.filter((path) => path !== ".git" && !isTracked(path))])]
  })

/** The HEAD and the uncommitted files of the worktree at a path, or null. */
export const inspectWorktree = (
  writer: GitWriter,
  path: string,
): RepoEffect<{ readonly head: Head; readonly files: ReadonlyArray<string> } | null> =>
  inWorktree(writer, path, (other) => {
    const workingCopy = openWorkingCopy(other)
    return Effect.zipWith(workingCopy.head, uncommittedFiles(workingCopy), (head, own) => {
      const disk = folderAt(writer.fs, path)
      return { head, files: own.filter((name) => !disk.isEmptyDirectory(name)) }
    })
  })

const withoutContents = (other: WorkingCopy): RepoEffect<Worktree> =>
  Effect.map(Effect.all([other.head, tryDisk(() => repositoryIdentity(other))]), ([head, repository]) => ({
    metadata: basename(other.client.gitDir),
    head,
    repository,
    files: [],
    metadataFiles: [],
    objects: [],
  }))

const saveWorktree = (other: WorkingCopy, copying: CopyOptions): RepoEffect<Worktree> =>
  Effect.gen(function* () {
    const { root, gitDir } = other.client
    const worktree = yield* withoutContents(other)
    const head = worktree.head.id
    const [own, tracked] = [yield* uncommittedFiles(other), [...(yield* other.index(["."])).keys()]]
    const disk = folderAt(other.fs, root)
    const privatePaths = yield* tryDisk(() =>
      [...parentsOf([...tracked, ...own]), ...tracked].filter((path) => isPrivate(disk.stat(path)?.mode ?? 0o777)),
    )
    const saving = { ...copying, withDirectories: true }
    const committed = { workingCopy: other, head }
    const files = yield* saveStates(other, { ...saving, root, committed }, [
      ...new Set([".git", ...own, ...privatePaths]),
    ])
    const names = yield* tryDisk(() =>
      other.fs
        .readdirSync(gitDir, "latin1")
        .filter((name) => name !== JOURNAL_DIRECTORY)
        .flatMap(folderAt(other.fs, gitDir).leaves),
    )
    const staged = (yield* stagedAgainst(other.git, other.client, head)).flatMap(({ staged }) => blobsOf(staged))
    return {
      ...worktree,
      mode: yield* tryDisk(() => other.fs.statSync(root).mode & 0o7777),
      files,
      metadataFiles: yield* saveStates(other, { ...saving, root: gitDir }, names),
      objects: head === null ? staged : [head, ...staged],
    }
  })

/**
 * Before a step, saves the worktree at a path. After it, given `before`, returns that only if the worktree is intact.
 */
export const observeWorktree = (
  writer: GitWriter,
  path: string,
  copying: CopyOptions,
  before: Worktree | null | undefined,
): RepoEffect<Worktree | null> =>
  inWorktree(writer, path, (other): RepoEffect<Worktree | null> => {
    if (before === undefined) return saveWorktree(openWorkingCopy(other), copying)
    if (before === null) return withoutContents(openWorkingCopy(other))
    const disk = folderAt(writer.fs, path)
    return tryDisk(() => (before.files.every(([name, state]) => state === null || disk.stat(name)) ? before : null))
  })

/** A saved worktree with its contents, from these entries' directories. */
export const loadWorktree = (
  context: GitContext,
  dirs: ReadonlyArray<string>,
  saved: Worktree,
): RepoEffect<WholeWorktree> =>
  Effect.zipWith(
    loadContents(context, dirs, saved.files),
    loadContents(context, dirs, saved.metadataFiles),
    (files, metadataFiles) => ({ ...saved, files, metadataFiles }),
  )

const writeMissing = ({ fs }: GitWriter, root: string, files: Contents, isThere: (name: string) => boolean) =>
  tryDisk(() => {
    const disk = writableFolder(fs, root)
    const wanted = [...files].filter(([name]) => !isThere(name)).sort(([a], [b]) => (a < b ? -1 : 1))
    for (const [name, content] of wanted) if (content?.kind !== "file" && disk.isNonDirectory(name)) disk.remove(name)
    for (const [name, content] of wanted) {
      if (content?.kind === "directory") disk.setMode(name, content.mode | 0o700)
      else if (content !== null) disk.write(name, content)
    }
    for (const [name, content] of wanted.reverse()) if (content?.kind === "directory") disk.setMode(name, content.mode)
  })

/** Restores a worktree. If its removal stopped halfway, the files that are left stay as they are. */
export const restoreWorktree = (writer: GitWriter, path: string, worktree: WholeWorktree): RepoEffect<void> =>
  Effect.gen(function* () {
    const { files, metadataFiles, mode } = worktree
    const metadata = join(writer.client.commonDir, "worktrees", worktree.metadata)
    const left = yield* tryDisk(() => {
      for (const dir of [metadata, dirname(path)]) writer.fs.mkdirSync(dir, { recursive: true })
      if (!writer.fs.existsSync(path))
        writableFolder(writer.fs, dirname(path)).setMode(toRaw(basename(path)), mode ?? 0o755)
      const disk = folderAt(writer.fs, path)
      return new Set([...files.keys()].filter((name) => disk.stat(name) !== undefined))
    })
    yield* writeMissing(writer, metadata, metadataFiles, () => false)
    yield* writeMissing(writer, path, files, (name) => name !== ".git" || left.has(name))
    yield* inWorktree(writer, path, ({ git }) => checkOutIndex(git))
    yield* writeMissing(writer, path, files, (name) => name === ".git" || left.has(name))
  })
