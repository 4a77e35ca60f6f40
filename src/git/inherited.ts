// git tells a hook through variables which index is being committed, and where a push's objects wait. They count only
// for the repository that they belong to, so that a hook can open any other.
import { basename, delimiter, dirname, join, resolve } from "node:path"
import type { Files } from "../files/Files.js"
import { canonicalCase, within } from "../files/paths.js"

type Variables = Readonly<Record<string, string | undefined>>

/** The top of a working tree, and its own metadata. */
interface Place {
  readonly root: string
  readonly gitDir: string
}

/** A path as the disk spells it, with links resolved. */
export const real = (fs: Files, path: string): string => canonicalCase(fs.resolved(path))

/** The first of `dir` and the directories above it that passes the test. */
export const nearest = (dir: string, test: (dir: string) => boolean): string | null =>
  test(dir) ? dir : dirname(dir) === dir ? null : nearest(dirname(dir), test)

/** Whether git started this process, as a hook or an alias. Some users set `GIT_EXEC_PATH` themselves. */
export const isStartedByGit = (env: Variables): boolean => Boolean(env.GIT_EXEC_PATH) && env.GIT_PREFIX !== undefined

/** Whether `dir` holds a repository's or a worktree's metadata. */
export const isGitDirectory = (fs: Files, dir: string): boolean =>
  fs.existsSync(join(dir, "HEAD")) && ["commondir", "objects"].some((name) => fs.existsSync(join(dir, name)))

/** Whether plain git, started where this process runs, would work on that repository. */
const isCurrent = (fs: Files, { GIT_DIR }: Variables, { root, gitDir }: Place): boolean =>
  GIT_DIR
    ? real(fs, resolve(GIT_DIR)) === gitDir
    : fs.existsSync(".") && nearest(real(fs, "."), (dir) => dir === root || fs.existsSync(join(dir, ".git"))) === root

/**
 * The index that `GIT_INDEX_FILE` names, if it is this repository's. One in a git directory belongs to that. Any other
 * belongs to the repository that was `opened` if the caller set the variable, and else to the current one.
 */
export const namedIndex = (fs: Files, env: Variables, place: Place, opened: boolean): string | null => {
  const given = env.GIT_INDEX_FILE
  if (!given) return null
  const path = resolve(place.root, given)
  const isExplicit = given !== process.env.GIT_INDEX_FILE
  // A program that a hook left running outlives the commit's index, and git would take a missing one for empty.
  if (!isExplicit && !fs.existsSync(path.endsWith(".lock") ? path : dirname(path))) return null
  const file = join(real(fs, dirname(path)), basename(path))
  const owner = nearest(dirname(file), (dir) => isGitDirectory(fs, dir))
  const isChosen = owner === null || (isExplicit && !/^index$|\.lock$/.test(basename(file)))
  const isOurs = owner === place.gitDir || (isChosen && (isExplicit ? opened : isCurrent(fs, env, place)))
  return isOurs ? file : null
}

/** The variables that show a `pre-receive` hook the pushed objects, if the push is to the repository in `commonDir`. */
export const quarantine = (fs: Files, env: Variables, commonDir: string): Variables => {
  const dir = env.GIT_QUARANTINE_PATH
  if (!dir || !fs.existsSync(dir) || within(real(fs, join(commonDir, "objects")), real(fs, dir)) === null) return {}
  return {
    GIT_QUARANTINE_PATH: dir,
    GIT_OBJECT_DIRECTORY: dir,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: env.GIT_ALTERNATE_OBJECT_DIRECTORIES,
    GIT_SHALLOW_FILE: env.GIT_SHALLOW_FILE && resolve(commonDir, env.GIT_SHALLOW_FILE),
  }
}

/** Directories of objects as one variable. Each is quoted, because a colon would otherwise separate two. */
export const alternates = (dir: string, others?: string): string =>
  [`"${dir.replace(/["\\]/g, "\\$&")}"`, ...(others ? [others] : [])].join(delimiter)
