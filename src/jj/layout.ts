// Where a workspace keeps things. Reading three small files is much faster than asking jj.
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import { realPath } from "../files/paths.js"
import { ArgumentRefused } from "../process/ProcessError.js"

/** The directories behind a workspace. */
export interface Layout {
  /** The `.jj/repo` directory that all workspaces share. */
  readonly repoDir: string
  /** The git repository that stores the commits. */
  readonly gitDir: string
  /** Whether git shares this workspace's files. */
  readonly colocated: boolean
  /** Where git keeps `HEAD` for these files: `gitDir`, unless the workspace is a git worktree, as from jj 0.46. */
  readonly headDir: string
}

/** The nearest directory at or above `dir` that holds `.jj`, or null. */
export const findRoot = (fs: Files, dir: string): Effect.Effect<string | null> =>
  Effect.flatMap(
    Effect.orElseSucceed(fs.exists(join(dir, ".jj")), () => false),
    (found) => (found || dirname(dir) === dir ? Effect.succeed(found ? dir : null) : findRoot(fs, dirname(dir))),
  )

/** The metadata of the git worktree at `root`, if it is one of the repository in `gitDir`. */
const linkedWorktree = (fs: Files, root: string, gitDir: string) =>
  Effect.gen(function* () {
    const link = yield* fs.readFileString(join(root, ".git"))
    const dir = yield* realPath(fs, resolve(root, link.replace(/^gitdir: /, "").trimEnd()))
    return dirname(dir) === join(yield* realPath(fs, gitDir), "worktrees") ? dir : null
  })

export const readLayout = (fs: Files, root: string): Effect.Effect<Layout, ArgumentRefused> =>
  Effect.gen(function* () {
    const repo = join(root, ".jj", "repo")
    // In an added workspace this is a file that names the directory.
    const isLink = (yield* fs.stat(repo)).type === "File"
    const repoDir = yield* realPath(fs, isLink ? resolve(root, ".jj", yield* fs.readFileString(repo)) : repo)
    const store = join(repoDir, "store")
    const gitDir = resolve(store, yield* fs.readFileString(join(store, "git_target")))
    if (gitDir === join(root, ".git")) return { repoDir, gitDir, colocated: true, headDir: gitDir }
    const linked = yield* Effect.orElseSucceed(linkedWorktree(fs, root, gitDir), () => null)
    return { repoDir, gitDir, colocated: linked !== null, headDir: linked ?? gitDir }
  }).pipe(
    Effect.mapError(
      () => new ArgumentRefused({ label: "directory", value: root, problem: "is not in a git-backed jj repository" }),
    ),
  )
