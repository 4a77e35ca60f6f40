// git and jj make each file and directory anew with the default permissions, which would open a private one to everybody.
import type { WritableFolder } from "./folder.js"

/** A new mode without the access that an old one denied to the group and to others. Who could read may also execute. */
const narrowed = (mode: number, old: number): number => mode & (~0o077 | old | ((old & 0o044) >> 2))

/** Whether a mode denies what a new file or directory usually allows. */
export const isPrivate = (mode: number): boolean => (mode & 0o044) !== 0o044

/** Narrows files and directories to the modes that they had. Tells whether that changed a file. */
export const keepPrivate = (
  disk: WritableFolder,
  modes: Iterable<readonly [string, number]>,
  kind: "file" | "directory" | "any" = "any",
): boolean => {
  let changed = false
  for (const [path, old] of modes) {
    const stat = disk.stat(path)
    const found = stat?.isDirectory() ? "directory" : stat?.isFile() ? "file" : null
    if (stat === undefined || found === null || (kind !== "any" && kind !== found)) continue
    const mode = found === "directory" ? stat.mode & (~0o077 | old) : narrowed(stat.mode, old)
    if (mode === stat.mode) continue
    disk.setMode(path, mode & 0o7777)
    changed ||= found === "file"
  }
  return changed
}
