// Asked before every call, so it is synchronous: a few `stat`s cost less than one trip to the thread pool.
import { realpathSync, statSync } from "node:fs"
import { dirname, join } from "node:path"

// A deleted directory's inode is often given to the next one, whose birth then tells them apart.
const stampOf = (path: string): string => {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false })
  return stats === undefined ? "" : `${stats.dev}:${stats.ino}:${stats.birthtimeNs}`
}

const stampsFrom = (level: string): string => {
  const [jj, git] = [stampOf(join(level, ".jj")), stampOf(join(level, ".git"))]
  if (jj !== "" || git !== "") return `${level} ${jj} ${git}`
  // A bare repository's, or only a directory of that name: the repository above counts too.
  const objects = stampOf(join(level, "objects"))
  return level === dirname(level) ? objects : objects + stampsFrom(dirname(level))
}

/** A text that changes when the repository at or above `dir` is replaced, or jj starts or stops managing it. */
export const identityOf = (dir: string): string => {
  try {
    return stampsFrom(realpathSync.native(dir))
  } catch {
    // Opening the repository says what is wrong with the path.
    return ""
  }
}
