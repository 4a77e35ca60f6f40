// Under `git --git-dir --work-tree`, only a hook's variables lead from the working tree to its repository.
import { basename, isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import type { Runner } from "../process/Runner.js"
import { commands, type ProcessEffect } from "./command.js"
import { isGitDirectory, isStartedByGit, namedIndex, nearest, real } from "./inherited.js"
import { locate } from "./location.js"

const SAMPLE = 500

/** Some of the index's files, with the inode and the time at which git last saw each. */
const seenFiles = (runner: Runner, fs: Files, gitDir: string) => {
  const env = { GIT_INDEX_FILE: namedIndex(fs, runner.environment, { root: resolve(), gitDir }, false) ?? undefined }
  const args = ["--work-tree=.", "ls-files", "-z", "--debug"]
  return Effect.map(commands(runner, gitDir, gitDir).run({ args, env, config: { "core.fsmonitor": "false" } }), (out) =>
    Array.from(
      out.stdout.matchAll(/([^\0]+)\0.*\n +mtime: (\d+).*\n.*ino: (\d+)\n.*\n.*\n/g),
      ([, path = "", mtime = "", inode = ""]) => ({ path, mtime: BigInt(mtime), inode: BigInt(inode) }),
    ).slice(0, SAMPLE),
  )
}

/**
 * The top of the hook's working tree, if no other repository lies between it and `dir`. git calls it ".", which is wrong
 * once the hook has changed directory, so it is known by holding the very files that the index has seen.
 */
const findWorkTree = (runner: Runner, fs: Files, gitDir: string, dir: string): ProcessEffect<string | null> =>
  Effect.gen(function* () {
    const { GIT_WORK_TREE, GIT_INDEX_FILE } = runner.environment
    const hasOwn = (at: string) => isGitDirectory(fs, at) || [".git", ".jj"].some((it) => fs.existsSync(join(at, it)))
    const above = (test: (at: string) => boolean) => {
      const found = nearest(dir, (at) => test(at) || hasOwn(at))
      return found !== null && test(found) ? found : null
    }
    if (GIT_WORK_TREE && isAbsolute(GIT_WORK_TREE)) return above((at) => at === real(fs, GIT_WORK_TREE))

    const files = yield* seenFiles(runner, fs, gitDir)
    const proven = above((at) =>
      files.some(({ path, mtime, inode }) => {
        const stat = fs.probe(join(at, path))
        // The index keeps 32 bits of an inode, and none on Windows.
        return stat && (inode === 0n ? stat.mtimeMs / 1000n === mtime : BigInt.asUintN(32, stat.ino) === inode)
      }),
    )
    if (proven !== null || !(GIT_WORK_TREE || GIT_INDEX_FILE)) return proven
    // Every file may have been replaced since it was staged, or there is none yet.
    const named = real(fs, resolve(GIT_WORK_TREE || "."))
    const missing = files.filter(({ path }) => !fs.existsSync(join(named, path)))
    return hasOwn(named) || missing.length * 2 > files.length ? null : above((at) => at === named)
  })

/** The repository whose hook this process runs in, if `dir` lies in its working tree and would not lead to it. */
export const hookRepository = (
  runner: Runner,
  fs: Files,
  dir: string,
): ProcessEffect<{ readonly gitDir: string; readonly workTree: string } | null> =>
  Effect.gen(function* () {
    const { GIT_DIR, GIT_WORK_TREE } = runner.environment
    if (!GIT_DIR || !isStartedByGit(runner.environment) || !fs.existsSync(".") || !fs.existsSync(dir)) return null
    const gitDir = real(fs, resolve(GIT_DIR))
    const hasUsualTree = basename(gitDir) === ".git" || fs.existsSync(join(gitDir, "gitdir"))
    if (!isGitDirectory(fs, gitDir) || (hasUsualTree && !GIT_WORK_TREE)) return null
    const workTree = yield* findWorkTree(runner, fs, gitDir, real(fs, resolve(dir)))
    if (workTree === null) return null
    const usual = yield* Effect.orElseSucceed(locate(runner, fs, workTree), () => null)
    return usual?.gitDir === gitDir && usual.root === workTree ? null : { gitDir, workTree }
  })
