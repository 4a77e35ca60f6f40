// A repository that its working tree does not point to, such as one for dotfiles. The runner adds `--git-dir` to
// every command that runs there, so that no command family can forget to.
import { resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { currentFiles, type Files } from "../../files/Files.js"
import { within } from "../../files/paths.js"
import { subcommandIndex } from "../../process/invocation.js"
import type { ProcessError } from "../../process/ProcessError.js"
import { gitUserFile } from "../../process/platform.js"
import type { Invocation, Runner } from "../../process/Runner.js"
import { commands } from "../command.js"
import { type Location, locate } from "../location.js"
import { scratchFile } from "../scratch.js"

/** git's `--git-dir` and `--work-tree`. What is left out, git finds as it does without them. */
export interface SeparateOptions {
  readonly gitDir?: string | undefined
  readonly workTree?: string | undefined
}

const withOptions = (runner: Runner, dir: string, options: ReadonlyArray<string>): Runner => {
  const named = (invocation: Invocation): Invocation => {
    const { program, cwd, args, env } = invocation
    const hasOwn = () => args.slice(0, subcommandIndex(args)).some((arg) => arg.startsWith("--git-dir"))
    return program !== "git" || cwd !== dir || env?.GIT_DIR !== undefined || hasOwn()
      ? invocation
      : { ...invocation, args: [...options, ...args] }
  }
  return {
    ...runner,
    run: (invocation) => runner.run(named(invocation)),
    stream: (invocation) => runner.stream(named(invocation)),
    open: (invocation) => runner.open(named(invocation)),
  }
}

const optionsFor = (dir: string, { gitDir, workTree }: SeparateOptions): ReadonlyArray<string> => [
  ...(gitDir === undefined ? [] : [`--git-dir=${resolve(dir, gitDir)}`]),
  ...(workTree === undefined ? [] : [`--work-tree=${resolve(dir, workTree)}`]),
]

/** git takes metadata that is not called `.git` for untracked files, which a write could then commit or delete. */
const ignoreMetadata = (
  runner: Runner,
  fs: Files,
  { root, commonDir }: Location,
): Effect.Effect<ReadonlyArray<string>, ProcessError, Scope.Scope> =>
  Effect.gen(function* () {
    const steps = within(root, commonDir)
    if (steps === null) return []
    const usual = gitUserFile(runner.environment, "ignore")
    const args = ["config", "-z", "--type=path", `--default=${usual}`, "--get", "core.excludesFile"]
    const { stdout } = yield* commands(runner, root).run({ args })
    // The setting takes one file, so ours starts as a copy of the user's.
    const theirs = yield* Effect.orElseSucceed(fs.readFileString(resolve(root, stdout.slice(0, -1))), () => "")
    const pattern = steps.replace(/[\\*?[]/g, "\\$&")
    const file = yield* scratchFile(fs, "ignore", `${theirs}\n/${pattern}/\n`)
    return ["-c", `core.excludesFile=${file}`]
  })

/** The root of the repository that git finds from `dir` with these options, and a runner that finds it there. */
export const locateSeparate = (
  runner: Runner,
  dir: string,
  options: SeparateOptions,
): Effect.Effect<{ readonly root: string; readonly runner: Runner }, ProcessError, FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const location = yield* locate(withOptions(runner, dir, optionsFor(dir, options)), fs, dir)
    const { root, gitDir, bare } = location
    const place = optionsFor(root, { gitDir, workTree: bare ? undefined : root })
    const ignore = bare ? [] : yield* ignoreMetadata(withOptions(runner, root, place), fs, location)
    return { root, runner: withOptions(runner, root, [...place, ...ignore]) }
  })
