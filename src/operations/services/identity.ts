// Asked before every call, so it is synchronous: a few `stat`s cost less than one trip to the thread pool.

import { dirname, join } from "node:path"
import type { Files } from "../../files/Files.js"

// A deleted directory's inode is often given to the next one, whose birth then tells them apart.
const stampOf = (fs: Files, path: string): string => {
  const stats = fs.probe(path)
  return stats === undefined ? "" : `${stats.dev}:${stats.ino}:${stats.birthtimeNs}`
}

const stampsFrom = (fs: Files, level: string): string => {
  const [jj, git] = [stampOf(fs, join(level, ".jj")), stampOf(fs, join(level, ".git"))]
  if (jj !== "" || git !== "") return `${level} ${jj} ${git}`
  // A bare repository's, or only a directory of that name: the repository above counts too.
  const objects = stampOf(fs, join(level, "objects"))
  return level === dirname(level) ? objects : objects + stampsFrom(fs, dirname(level))
}

/** A text that changes when the repository at or above `dir` is replaced, or jj starts or stops managing it. */
export const identityOf = (fs: Files, dir: string): string =>
  // Opening the repository says what is wrong with a path that leads nowhere.
  fs.existsSync(dir) ? stampsFrom(fs, fs.resolved(dir)) : ""
