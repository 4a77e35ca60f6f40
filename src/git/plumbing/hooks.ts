// Runs the hooks that git would, for commits that are made without `git commit`.
import { devNull } from "node:os"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { realPath, within } from "../../files/paths.js"
import { borrowedHooks } from "../../hardened/hooks.js"
import { hookNames } from "../../process/platform.js"
import { atLeast, type Version } from "../../process/version.js"
import type { IndexPlumbing, Plumbing, ProcessEffect } from "../command.js"
import { scratchFile, unusable } from "../scratch.js"
import { configEntries, type Settings, setting } from "./config.js"

/** The hooks of a worktree. */
export interface Hooks {
  readonly has: (event: string) => Effect.Effect<boolean>
  readonly directory: string
  /** Another worktree's directory of hooks, if it serves this one, where git would not find it by itself. */
  readonly borrowed: string | null
}

/**
 * Copies a directory that ignores itself into a worktree that has the directory above it, and tells whether it did.
 * husky's stubs run the scripts beside their own place, so borrowed ones would run another branch's.
 */
const copyGenerated = (fs: Files, root: string, from: string, to: string): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    const rules = yield* fs.readFileString(join(from, ".gitignore"))
    const above = yield* realPath(fs, dirname(to))
    if (rules.trim() !== "*" || /^\.git(\/|$)/i.test(within(root, above) ?? ".git")) return false
    yield* fs.makeDirectory(to)
    // The rules come first, so that no other program sees untracked files.
    yield* Effect.zipRight(fs.writeFileString(join(to, ".gitignore"), rules), fs.copy(from, to)).pipe(
      Effect.tapError(() => fs.remove(to, { recursive: true })),
    )
    return true
  }).pipe(
    Effect.orElseSucceed(() => false),
    Effect.uninterruptible,
  )

/** Finds the hooks of the worktree at `root`, for a write. It reads the settings unless they are `known`. */
export const prepareHooks = (
  git: Plumbing,
  fs: Files,
  { root, commonDir }: { readonly root: string; readonly commonDir: string },
  known?: Settings,
): ProcessEffect<Hooks> =>
  Effect.gen(function* () {
    const settings = known ?? (yield* configEntries(git))
    const usual = join(commonDir, "hooks")
    const given = setting(settings, "core.hookspath") ?? usual
    // Only git knows what `~` and `%(prefix)` stand for.
    const args = ["config", "-z", "--type=path", "--default=", "--get", "core.hooksPath"]
    const path = /^[~%:]/.test(given) ? (yield* git.run({ args })).stdout.slice(0, -1) || usual : given
    const exists = (file: string) => Effect.isSuccess(fs.access(file))
    const own = resolve(root, path)
    const other = borrowedHooks(fs, path, root, commonDir)
    const borrowed = other === null || (yield* copyGenerated(fs, root, other, own)) ? null : other
    const dir = borrowed ?? own
    return {
      directory: dir,
      borrowed,
      has: (event) =>
        settings.some(({ key, value }) => /^hook\..*\.event$/s.test(key) && value === event)
          ? Effect.succeed(true)
          : Effect.exists(hookNames(event), (file) => exists(join(dir, file))),
    }
  })

/** The settings under which git runs no hook, from a file or from its configuration. */
export const settingsWithoutHooks = (git: Plumbing): ProcessEffect<ReadonlyArray<readonly [string, string]>> =>
  Effect.map(configEntries(git), (settings) => [
    ["core.hooksPath", devNull],
    ...settings.flatMap(({ key }) =>
      /^hook\..*\.event$/s.test(key) ? [[key.replace(/event$/, "enabled"), "false"] as const] : [],
    ),
  ])

/** Runs a hook if there is one. Gives what it printed if it refused, and otherwise null. */
export const runHook = (
  git: Plumbing,
  event: string,
  args: ReadonlyArray<string> = [],
  flags: ReadonlyArray<string> = [],
): ProcessEffect<string | null> =>
  Effect.map(
    git.run({
      args: ["hook", "run", "--ignore-missing", ...flags, event, ...(args.length === 0 ? [] : ["--", ...args])],
      okExitCodes: "any",
    }),
    (output) => (output.exitCode === 0 ? null : output.stderr),
  )

/** Runs `pre-commit` on an index, which it may change. */
export const preCommit = (git: IndexPlumbing): ProcessEffect<string | null> => runHook(git, "pre-commit")

/** Tells `post-checkout` that the head went from one commit to another. */
export const postCheckout = (git: Plumbing, from: string, to: string): ProcessEffect<string | null> =>
  runHook(git, "post-checkout", [from, to, "1"])

const withTemporaryFile = <A>(fs: Files, text: string, use: (file: string) => ProcessEffect<A>) =>
  Effect.gen(function* () {
    const file = yield* scratchFile(fs, "COMMIT_EDITMSG", text)
    return [
      yield* use(file),
      yield* Effect.mapError(fs.readFileString(file), unusable("temporary file", file)),
    ] as const
  }).pipe(Effect.scoped)

/** Runs a hook on a message, and gives the message as the hook left it. `args` follow the name of its file. */
export const messageHook = (
  git: Plumbing,
  fs: Files,
  event: "prepare-commit-msg" | "commit-msg",
  text: string,
  args: ReadonlyArray<string> = [],
): ProcessEffect<{ readonly refusal: string | null; readonly message: string }> =>
  Effect.map(
    withTemporaryFile(fs, text, (file) => runHook(git, event, [file, ...args])),
    ([refusal, message]) => ({ refusal, message }),
  )

/** Tells `post-rewrite` the lines of `OLD NEW`. As in git, its exit code does not matter. */
export const postRewrite = (
  git: Plumbing,
  version: Version,
  fs: Files,
  command: "amend" | "rebase",
  pairs: string,
): ProcessEffect<void> =>
  Effect.gen(function* () {
    if (atLeast(version, 2, 40)) {
      yield* withTemporaryFile(fs, pairs, (file) => runHook(git, "post-rewrite", [command], [`--to-stdin=${file}`]))
      return
    }
    // An older `git hook run` gives a hook no input, but an alias does.
    const args = ["rev-parse", "--path-format=absolute", "--git-path", "hooks/post-rewrite"]
    const hook = (yield* git.run({ args })).stdout.slice(0, -1)
    if (!(yield* Effect.isSuccess(fs.access(hook)))) return
    const config = { "alias.vcs-post-rewrite": '!"$VCS_HOOK"' }
    const env = { VCS_HOOK: hook }
    yield* git.run({ args: ["vcs-post-rewrite", command], config, env, stdin: pairs, okExitCodes: "any" })
  })
