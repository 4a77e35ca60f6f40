// Runs the hooks that git would, for commits that are made without `git commit`.
import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import { atLeast, type Version } from "../process/version.js"
import type { IndexPlumbing, Plumbing } from "./command.js"
import { scratchDirectory, unusable } from "./scratch.js"

/** Runs a hook if there is one. Gives what it printed if it refused, and otherwise null. */
const runHook = (git: Plumbing, args: ReadonlyArray<string>) =>
  Effect.map(git.run({ args: ["hook", "run", "--ignore-missing", ...args], okExitCodes: "any" }), (output) =>
    output.exitCode === 0 ? null : output.stderr,
  )

/** Shows `pre-commit` an index, which it may change. */
export const preCommit = (git: IndexPlumbing): Effect.Effect<string | null, ProcessError> =>
  runHook(git, ["pre-commit"])

/** Tells `post-checkout` that the head went from one commit to another. */
export const postCheckout = (git: Plumbing, from: string, to: string): Effect.Effect<string | null, ProcessError> =>
  runHook(git, ["post-checkout", "--", from, to, "1"])

const withFile = <A>(fs: FileSystem, text: string, use: (file: string) => Effect.Effect<A, ProcessError>) =>
  Effect.gen(function* () {
    const file = join(yield* scratchDirectory(fs), "COMMIT_EDITMSG")
    const onFile = Effect.mapError(unusable("temporary file", file))
    yield* onFile(fs.writeFileString(file, text))
    return [yield* use(file), yield* onFile(fs.readFileString(file))] as const
  }).pipe(Effect.scoped)

/** Shows `commit-msg` a message, and gives the message as the hook left it. */
export const commitMsg = (
  git: Plumbing,
  fs: FileSystem,
  text: string,
): Effect.Effect<{ readonly refusal: string | null; readonly message: string }, ProcessError> =>
  Effect.map(
    withFile(fs, text, (file) => runHook(git, ["commit-msg", "--", file])),
    ([refusal, message]) => ({ refusal, message }),
  )

/** Tells `post-rewrite` the lines of `OLD NEW`. As in git, its exit code does not matter. */
export const postRewrite = (
  git: Plumbing,
  version: Version,
  fs: FileSystem,
  command: "amend" | "rebase",
  pairs: string,
): Effect.Effect<void, ProcessError> =>
  Effect.gen(function* () {
    if (atLeast(version, 2, 40)) {
      yield* withFile(fs, pairs, (file) => runHook(git, [`--to-stdin=${file}`, "post-rewrite", "--", command]))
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
