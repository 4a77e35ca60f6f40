// Puts a resolution in the working copy, and from there in the conflicted commit.
import { randomUUID } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import { toBuffer } from "../../../diff/text.js"
import { withLf } from "../../../git/plumbing/attributes.js"
import { addTemporaryCommit } from "../../../git/plumbing/commitObjects.js"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import { type Entry, editTree, SUBMODULE } from "../../../git/plumbing/treeObjects.js"
import { commitId } from "../../../jj/quote.js"
import { isWindows } from "../../../process/platform.js"
import type { RepoEffect } from "../../common.js"
import { mapDiskErrors } from "../../folder.js"
import { conversions, turnsToLf } from "../../jj/attributes.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import type { Position } from "../../jj/position.js"
import { restoreFiles } from "../../jj/steps.js"
import { importTree, readerOf } from "../../jj/trees.js"
import { quoted, repoError } from "../../RepoError.js"

/** A path's version in one side or base of a conflict, or null where it has none. */
export type Version = Entry | null

export const DIRECTORY = "040000"

/** The commit that has a path's conflict: the one that the operation stopped at, even once the file is edited. */
export const conflictedCommit = ({ status: { parent, workingCopy }, saved }: Position, path: string): string =>
  saved.stopped !== undefined && parent?.conflicts.includes(path) ? parent.id : workingCopy.id

/** Has jj write the file, from a commit. Writing it directly would make the change a snapshot, which an undo keeps. */
export const writeVersion = (writer: JjWriter, path: string, version: Version, bytes?: Uint8Array) =>
  Effect.gen(function* () {
    if (version === null) return yield* writer.jj.restore({ from: "root()", paths: [path] })
    if (version.mode === DIRECTORY || version.mode === SUBMODULE) {
      return yield* repoError("Unsupported", `That side of ${quoted(path)} is not a file; use \`jj restore --from\`.`)
    }
    const reader = yield* readerOf(writer)
    const { store } = reader
    const entry = { mode: version.mode, id: bytes === undefined ? version.id : store.add("blob", toBuffer(bytes)) }
    yield* writer.requireSpace(yield* store.read(entry.id))
    const tree = yield* editTree(store, store.emptyTree, new Map([[toRaw(path), entry]]))
    yield* restoreFiles(writer, [path], yield* importTree(writer, reader, tree))
  })

/** Text from the disk as a snapshot would store it. */
const asStored = (context: JjContext, { head }: Position, path: string, bytes: Buffer): RepoEffect<Buffer> =>
  Effect.gen(function* () {
    if (!bytes.includes("\r\n")) return bytes
    const byJj = ((yield* context.view.config.get("working-copy.eol-conversion")) ?? "none") !== "none"
    const byGit = Effect.exists(yield* conversions(context, [path]), (file) => turnsToLf(context, head, file, bytes))
    return byJj || (yield* byGit) ? withLf(bytes) : bytes
  })

/**
 * Gives the working-copy commit a file that still has regions. Written as text, it would count as resolved, so jj makes
 * the conflict anew, from a merge of its versions.
 */
const writeConflict = (writer: JjWriter, path: string, mode: string, bytes: Uint8Array) =>
  Effect.gen(function* () {
    const parts = Conflict.parse(bytes)
    if (Conflict.regions(parts).some(({ sides }) => sides.length > 2)) {
      return yield* repoError("Unsupported", `${quoted(path)} has over two sides; resolve it as a whole, or edit it.`)
    }
    const reader = yield* readerOf(writer)
    const { store } = reader
    const commit = (pick: (region: Conflict.Region) => Conflict.Section | undefined, note: string, parent?: string) => {
      const id = store.add("blob", toBuffer(Conflict.resolve(parts, (it) => pick(it)?.content ?? new Uint8Array())))
      const tree = editTree(store, store.emptyTree, new Map([[toRaw(path), { mode, id }]]))
      return Effect.map(tree, (tree) => addTemporaryCommit(store, tree, parent === undefined ? [] : [parent], note))
    }
    const base = yield* commit(({ bases }) => bases[0], `base\n\n${randomUUID()}`)
    const sides = yield* Effect.forEach(["ours", "theirs"], (name, n) => commit(({ sides }) => sides[n], name, base))
    yield* writer.requireSpace(bytes)
    yield* importTree(writer, reader, store.emptyTree, sides)
    yield* writer.jj.new({ onto: sides.map(commitId), edit: false })
    yield* restoreFiles(writer, [path], `${commitId(base)}++`)
    yield* writer.jj.abandon(`${commitId(base)}::`)
  })

/** Replaces the file on disk with an edit of it. With `isOpen`, that still has regions. */
export const writeEdit = (
  writer: JjWriter,
  position: Position,
  path: string,
  version: Entry,
  bytes: Uint8Array,
  isOpen: boolean,
) =>
  Effect.gen(function* () {
    const stat = yield* mapDiskErrors(writer.fs.stat(join(writer.jj.root, path)))
    const mode = isWindows ? version.mode : stat.mode & 0o100 ? "100755" : "100644"
    const stored = yield* asStored(writer, position, path, toBuffer(bytes))
    yield* isOpen && conflictedCommit(position, path) === position.status.workingCopy.id
      ? writeConflict(writer, path, mode, stored)
      : writeVersion(writer, path, { ...version, mode }, stored)
  })

/** Moves resolved files into the commit that the operation stopped at. */
export const stage = ({ jj }: JjWriter, paths: ReadonlyArray<string>): RepoEffect<void> =>
  paths.length === 0 ? Effect.void : jj.squash({ from: "@", into: "@-", paths, keepEmptied: true })
