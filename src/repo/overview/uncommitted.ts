// What `git status` would say of a small working copy, without its process. It compares as git does: the head with the
// index, and the index with each file's lstat. Wherever a setting or a rare case could matter, it leaves the answer to git.
import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import type { ChangeKind } from "../../diff/model.js"
import type { Stats } from "../../files/Files.js"
import type { StatusEntry } from "../../git/client/status.js"
import { parseIgnoreRules } from "../../git/ignoreRules.js"
import { type PlainEntry, plainEntries } from "../../git/plumbing/indexFormat.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw, rawText } from "../../git/plumbing/rawPaths.js"
import { SYMLINK } from "../../git/plumbing/treeObjects.js"
import { gitUserConfigs, gitUserFile, isWindows } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { type Folder, folderAt, isFileOrLink, tryDisk } from "../folder.js"
import { changedBetween } from "../reader.js"
import { attributesText, textOfFiles, type UserContext } from "./attributes.js"

/** With more than these, git is quicker. */
const MOST_FILES = 500
const MOST_PATHS = 2000
const BYTES_TO_HASH = 4 * 1024 * 1024

const SYSTEM_CONFIGS = ["/etc", "/usr/local/etc", "/opt/homebrew/etc"].map((dir) => `${dir}/gitconfig`)

const CHANGES_STATUS =
  /\binclude|excludesfile|attributesfile|ignorecase|precompose|symlinks|trustctime|checkstat|renames|sparse/i

/** All that git reads its settings from, as one text. */
const settingsText = ({ fs, client, environment: env }: UserContext): string =>
  [
    textOfFiles(fs, [
      ...(env.GIT_CONFIG_SYSTEM === undefined ? SYSTEM_CONFIGS : [env.GIT_CONFIG_SYSTEM]),
      ...gitUserConfigs(env),
      join(client.commonDir, "config"),
      join(client.gitDir, "config.worktree"),
    ]),
    ...Object.keys(env).flatMap((name) => (/^GIT_CONFIG_(KEY|PARAMETERS)/.test(name) ? [env[name]] : [])),
  ].join("\n")

const modeOf = (stat: Stats): string => (stat.isSymbolicLink() ? SYMLINK : stat.mode & 0o100 ? "100755" : "100644")

/** How each file differs from the index. Null if that is not certain. */
const editedFiles = (context: UserContext, disk: Folder, index: ReadonlyArray<PlainEntry>, indexTime: number) => {
  const edited = new Map<string, ChangeKind>()
  const hashed: Array<string> = []
  let room = BYTES_TO_HASH
  for (const { path, mode, id, size, inode, mtimeMs, ctimeMs } of index) {
    const stat = disk.stat(path)
    // git takes missing attributes from the index.
    if (stat === undefined && path.endsWith(".gitattributes")) return null
    if (stat === undefined) edited.set(path, "deleted")
    else if (!isFileOrLink(stat) || modeOf(stat) !== mode) return null
    // git writes a size of 0 where it must not be trusted.
    else if (size !== 0 && stat.size % 2 ** 32 !== size) edited.set(path, "modified")
    else {
      const isSame = Math.abs(stat.mtimeMs - mtimeMs) + Math.abs(stat.ctimeMs - ctimeMs) < 0.01
      // A file from the second in which the index was written may have changed again within it.
      const isSettled = Math.floor(mtimeMs / 1000) < Math.floor(indexTime / 1000)
      if (isSame && isSettled && size !== 0 && stat.ino % 2 ** 32 === inode) continue
      room -= stat.size
      const bytes = room < 0 ? undefined : disk.read(path)?.bytes
      // Only a CR can be lost to a conversion of line ends.
      if (bytes === undefined || bytes.includes(13)) return null
      if (objectId(context.client.objectFormat, "blob", bytes) !== id) edited.set(path, "modified")
      hashed.push(path)
    }
  }
  return /\s(filter=|ident\b|working-tree-encoding=)/.test(hashed.length > 0 ? attributesText(context, hashed) : "")
    ? null
    : edited
}

/** The files that are neither tracked nor ignored. Null if that is not certain. */
const untrackedFiles = (disk: Folder, tracked: ReadonlySet<string>, excludes: string): ReadonlyArray<string> | null => {
  const outermost = parseIgnoreRules(excludes)
  if (outermost === null) return null
  const found: Array<string> = []
  const pending = [{ dir: ".", above: [{ start: 0, rules: outermost }] }]
  let seen = 0
  for (const { dir, above } of pending) {
    const paths = disk.list(dir)
    seen += paths.length
    const own = disk.read(posix.join(dir, ".gitignore"))
    const rules = own?.kind === "link" ? null : parseIgnoreRules(own ? rawText(own.bytes) : "")
    const isRepository = dir !== "." && paths.some((path) => /\/(\.git|HEAD)$/.test(path))
    if (rules === null || isRepository || seen > MOST_PATHS) return null
    const levels = [{ start: dir === "." ? 0 : dir.length + 1, rules }, ...above]
    const isIgnored = (path: string) =>
      levels.flatMap(({ start, rules }) => rules.findLast(({ pattern }) => pattern.test(path.slice(start))) ?? [])[0]
        ?.ignores === true
    for (const path of paths.filter((path) => path !== ".git" && !tracked.has(path))) {
      const stat = disk.stat(path)
      if (stat?.isDirectory()) {
        if (!isIgnored(`${path}/`)) pending.push({ dir: path, above: levels })
      } else if (isFileOrLink(stat) && !isIgnored(path)) found.push(path)
    }
  }
  return found
}

/** How the index differs from the head commit. Null if git could find a rename, or a change of type. */
const stagedFiles = (context: UserContext, head: string | null, index: ReadonlyArray<PlainEntry>) =>
  Effect.map(changedBetween(context, null, head), (files) => {
    const committed = new Map(files.map(({ path, after }) => [path, after]))
    const staged = new Map<string, ChangeKind>()
    for (const { path, mode, id } of index) {
      const entry = committed.get(path)
      committed.delete(path)
      if (entry != null && entry.mode !== mode) return null
      if (entry?.id !== id) staged.set(path, entry == null ? "added" : "modified")
    }
    if (committed.size > 0 && [...staged.values()].includes("added")) return null
    for (const path of committed.keys()) staged.set(path, "deleted")
    return staged
  })

/** The records of `git status`, or null where only git can tell. */
export const statusInProcess = (
  context: UserContext,
  head: string | null,
): RepoEffect<ReadonlyArray<StatusEntry> | null> =>
  Effect.gen(function* () {
    const { fs, client, root, environment } = context
    const onDisk = yield* tryDisk(() => {
      const indexTime = fs.statSync(client.indexFile).mtimeMs
      const index = isWindows ? null : plainEntries(fs.readFileSync(client.indexFile), client, MOST_FILES)
      if (index === null || CHANGES_STATUS.test(settingsText(context))) return null
      const disk = folderAt(fs, root)
      const excludes = textOfFiles(fs, [gitUserFile(environment, "ignore"), join(client.commonDir, "info", "exclude")])
      const untracked = untrackedFiles(disk, new Set(index.map(({ path }) => path)), excludes)
      const edited = untracked && editedFiles(context, disk, index, indexTime)
      return untracked && edited && { index, untracked, edited }
    }).pipe(Effect.orElseSucceed(() => null))
    const staged = onDisk && (yield* stagedFiles(context, head, onDisk.index))
    if (onDisk === null || staged === null) return null
    const record = (path: string, index: StatusEntry["index"] = null, worktree: StatusEntry["worktree"] = null) => ({
      path: fromRaw(path),
      oldPath: null,
      index,
      worktree,
      conflict: null,
      submodule: false,
    })
    const changed = new Set([...staged.keys(), ...onDisk.edited.keys()])
    return [
      ...Array.from(changed, (path) => record(path, staged.get(path), onDisk.edited.get(path))),
      ...onDisk.untracked.map((path) => record(path, null, "untracked")),
    ]
  })
