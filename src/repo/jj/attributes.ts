// jj does not read `.gitattributes`: it records the bytes on disk where git would first encrypt, store or convert them.

import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { parentsOf } from "../../files/relativePaths.js"
import { inWorkTree, onIndex } from "../../git/command.js"
import { asCheckedOut, type Conversion, conversionsOf, isCrlfText, withLf } from "../../git/plumbing/attributes.js"
import { stageFromDisk, writeTree } from "../../git/plumbing/indexFile.js"
import { objectId, objectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw, rawText, toRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, editTree, filesAt, isRegularFile, sameEntry } from "../../git/plumbing/treeObjects.js"
import { PRIVATE_INDEX } from "../../git/plumbing/untracked.js"
import { scratchDirectory } from "../../git/scratch.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { mapGitErrors } from "../git/errors.js"
import { listedRaw, quoted, repoError } from "../RepoError.js"
import { filesInCommit, treeOf } from "../reader.js"
import type { JjContext } from "./context.js"
import { type Position, writtenPaths } from "./position.js"

type AttributeContext = Pick<JjContext, "store" | "layout" | "jj">

/** git with the workspace as its working tree. */
export const gitInWorkspace = ({ store, layout, jj }: AttributeContext) =>
  Effect.map(store, ({ git }) => inWorkTree(git, layout.gitDir, jj.root))

/** The filters and line-ending conversions that git applies to these files. */
export const conversions = (
  context: AttributeContext,
  files: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<Conversion>> =>
  files.length === 0
    ? Effect.succeed([])
    : Effect.flatMap(gitInWorkspace(context), (git) => mapGitErrors(conversionsOf(git, files)))

/** Whether git would turn the CRLF of a path's content into LF. `auto` spares a file that was committed with CRLF. */
export const turnsToLf = (context: JjContext, head: string | null, { path, text }: Conversion, bytes: Buffer) =>
  Effect.gen(function* () {
    if (text !== "auto") return text === "always" && bytes.includes("\r\n")
    if (!isCrlfText(bytes)) return false
    const blob = head === null ? null : yield* (yield* context.store).client.blob(path, { rev: head })
    return blob === null || !isCrlfText(toBuffer(yield* blob.bytes))
  })

/** Those of the files whose line endings in the working-copy commit are not the ones that git would store. */
export const withWrongEndings = (
  context: JjContext,
  { head, status }: Position,
  files: ReadonlyArray<Conversion>,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const disk = folderAt(context.fs, context.jj.root)
    const wanted = new Map<string, string>()
    for (const file of files.filter(({ text, filtered }) => text !== "never" && !filtered)) {
      const found = yield* tryDisk(() => disk.read(toRaw(file.path)))
      if (found?.kind !== "file" || !(yield* turnsToLf(context, head, file, toBuffer(found.bytes)))) continue
      const { objectFormat } = (yield* context.store).client
      wanted.set(toRaw(file.path), objectId(objectFormat, "blob", withLf(toBuffer(found.bytes))))
    }
    if (wanted.size === 0) return []
    const store = objectStore(yield* context.store)
    const recorded = yield* filesInCommit({ store }, status.workingCopy.id, wanted.keys())
    return [...recorded].flatMap(([path, { id }]) => (id === wanted.get(path) ? [] : fromRaw(path)))
  })

/** Refuses to commit the files that `core.safecrlf` has git refuse. */
const requireRoundTrip = (context: JjContext, { head }: Position, files: ReadonlyArray<Conversion>): RepoEffect<void> =>
  Effect.gen(function* () {
    for (const file of files.filter(({ mustRoundTrip, filtered }) => mustRoundTrip && !filtered)) {
      const found = yield* tryDisk(() => folderAt(context.fs, context.jj.root).read(toRaw(file.path)))
      if (found?.kind !== "file") continue
      const bytes = toBuffer(found.bytes)
      const stored = (yield* turnsToLf(context, head, file, bytes)) ? withLf(bytes) : bytes
      if (asCheckedOut(file, stored).equals(bytes)) continue
      const [from, to] = file.crlf ? ["LF", "CRLF"] : ["CRLF", "LF"]
      return yield* repoError(
        "Invalid",
        `${from} would be replaced by ${to} in ${quoted(file.path)}, which core.safecrlf forbids; save it with ${to}.`,
      )
    }
  })

/** What git would store for those of the files that the working-copy commit holds otherwise, by their raw paths. */
export const storedByGit = (
  context: JjContext,
  position: Position,
  files: ReadonlyArray<string>,
  { toCommit = false } = {},
): RepoEffect<ReadonlyMap<string, Entry>> =>
  Effect.gen(function* () {
    const all = yield* conversions(context, files)
    if (toCommit) yield* requireRoundTrip(context, position, all)
    const filtered = all.flatMap(({ path, filtered }) => (filtered ? path : []))
    const paths = [...filtered, ...(yield* withWrongEndings(context, position, all))].map(toRaw)
    if (paths.length === 0) return new Map()
    const index = join(yield* scratchDirectory(context.fs), "index")
    const git = onIndex(yield* gitInWorkspace(context), index, { config: PRIVATE_INDEX })
    const tree = yield* mapGitErrors(Effect.zipRight(stageFromDisk(git, paths), writeTree(git)))
    const store = objectStore(yield* context.store)
    const stored = yield* filesAt(store, tree, paths)
    const recorded = yield* filesInCommit({ store }, position.status.workingCopy.id, paths)
    return new Map(
      [...recorded].flatMap(([path, entry]) => {
        const id = stored.get(path)?.id ?? entry.id
        return id === entry.id || !isRegularFile(entry) ? [] : [[path, { mode: entry.mode, id }] as const]
      }),
    )
  }).pipe(Effect.scoped)

/** The working-copy commit, or its tree as git would store it if that differs. Only paths `among` are converted. */
export const workingCopyForGit = (
  context: JjContext,
  position: Position,
  among: (path: string) => boolean = () => true,
): RepoEffect<string> =>
  Effect.gen(function* () {
    const { workingCopy, changes } = position.status
    const stored = yield* storedByGit(context, position, writtenPaths(changes).filter(among))
    if (stored.size === 0) return workingCopy.id
    const store = objectStore(yield* context.store)
    return yield* Effect.zipLeft(editTree(store, yield* treeOf({ store }, workingCopy.id), stored), store.flush)
  })

/** A read goes on without a filter that the hardened profile will not start, as it does on git. */
export const orUnfiltered = <A>(read: RepoEffect<A>, unfiltered: A): RepoEffect<A> =>
  Effect.catchTag(read, "Untrusted", ({ message }) =>
    Effect.as(Feedback.notice(`Filtered files are compared as they are on disk: ${message}`), unfiltered),
  )

/** Those of the files that attributes on disk may give to a filter, or that have CRLF. This starts no process. */
const maybeConverted = (
  { fs, jj, layout }: JjContext,
  files: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<string>> =>
  tryDisk(() => {
    const [disk, paths] = [folderAt(fs, jj.root), files.map(toRaw)]
    const rules = [
      folderAt(fs, layout.gitDir).read("info/attributes"),
      ...[".", ...parentsOf(paths)].map((dir) => disk.read(posix.join(dir, ".gitattributes"))),
    ]
      .map((found) => rawText(found?.bytes ?? new Uint8Array()))
      .join("\n")
    if (/\s(filter=|ident|working-tree-encoding=)/.test(rules)) return files
    // jj has converted the line endings of all that `text=auto` takes for text.
    if (!/\s(text(?!=auto)|eol=|crlf)/.test(rules)) return []
    return paths.filter((path) => toBuffer(disk.read(path)?.bytes ?? "").includes("\r\n")).map(fromRaw)
  })

/** The files that jj calls modified, but that git would store as the head has them. */
export const unchangedForGit = (context: JjContext, position: Position): RepoEffect<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const modified = position.status.changes.flatMap(({ path, kind }) => (kind === "modified" ? path : []))
    const files = yield* Effect.orElseSucceed(maybeConverted(context, modified), () => [])
    const stored = yield* orUnfiltered(storedByGit(context, position, files), new Map())
    if (stored.size === 0) return new Set<string>()
    const store = objectStore(yield* context.store)
    const committed = yield* filesInCommit({ store }, position.head, stored.keys())
    return new Set(
      [...committed].flatMap(([path, entry]) => (sameEntry(entry, stored.get(path) ?? null) ? fromRaw(path) : [])),
    )
  })

/** Refuses files that a write would take as the working-copy commit holds them, where git would store other bytes. */
export const requireStoredAsIs = (
  context: JjContext,
  position: Position,
  files: ReadonlyArray<string>,
  instead: string,
): RepoEffect<void> =>
  Effect.flatMap(storedByGit(context, position, files), (stored) =>
    stored.size === 0
      ? Effect.void
      : repoError(
          "Unsupported",
          `.gitattributes has git filter or convert ${listedRaw(stored.keys())}, which jj cannot; ${instead}.`,
        ),
  )
