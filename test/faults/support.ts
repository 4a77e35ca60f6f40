// What the fault tests share: their size, their randomness, and the search for what a call left behind.
import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { alive } from "../support/processes.js"

/** VCS_FAULTS=full runs every case, where the default runs a sample. */
export const full = process.env.VCS_FAULTS === "full"

export const seed = Number(process.env.VCS_FAULTS_SEED ?? 1)

/** Numbers from 0 up to 1, the same for the same seed. */
export const random = (start = seed) => {
  let state = start
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}

/** Processes and descriptors are counted through /proc. */
export const hasProc = process.platform === "linux"

const whileItLives = (read) => {
  try {
    return read()
  } catch {
    return ""
  }
}

export const commandOf = (pid) => whileItLives(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ")

export const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number)

/** The processes that work anywhere in a sandbox, orphans too. */
export const processesIn = (box) =>
  readdirSync("/proc")
    .map(Number)
    .filter((pid) => `${whileItLives(() => readlinkSync(`/proc/${pid}/cwd`))}/`.startsWith(`${dirname(box.home)}/`))
    .filter(alive)

/** The files under a directory, by their paths from it. */
export const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .sort()

const TRANSIENT = /\.lock$|vcs-toolkit-lock\/|vcs-index-|refs\/vcs-toolkit\/|position\.json\./

/** git's and our own locks and temporary files in a sandbox. jj's locks are the kernel's, and end with a process. */
export const litter = (box) =>
  readdirSync(dirname(box.home), { recursive: true }).filter(
    (path) => (TRANSIENT.test(path) && !/\.jj\/(?!repo\/store\/git\/).*\.lock$/.test(path)) || path.startsWith("tmp/"),
  )

/** The arguments of a read by git or jj. */
export const LOOKING =
  /^((-c \S+|--\S+) )*(log|operation log|status|version|rev-parse|rev-list|var|blame|diff-index|cat-file|symbolic-ref|for-each-ref|ls-files|diff|diff-tree|check-attr|check-ignore|merge-base|merge-file|remote|config (?!--local)|branch --show|worktree list)|--ignore-working-copy|--version/
