// Runs the hooks that git would, for commits that are made without `git commit`.
import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Environment } from "../process/Runner.js"
import { atLeast } from "../process/version.js"
import type { Plumbing } from "./command.js"
import { scratchDirectory, unusable } from "./scratch.js"
import { type Git, plumbingOf } from "./service.js"

/** Runs a hook if there is one. Gives what it printed if it refused, and otherwise null. */
const runHook = (git: Plumbing, args: ReadonlyArray<string>, env?: Environment) =>
  Effect.map(git.run({ args: ["hook", "run", "--ignore-missing", ...args], env, okExitCodes: "any" }), (output) =>
    output.exitCode === 0 ? null : output.stderr,
  )

/** Shows `pre-commit` the index that `env` names, which it may change. */
export const preCommit = (git: Plumbing, env: Environment): Effect.Effect<string | null, ProcessError> =>
  runHook(git, ["pre-commit"], env)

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
  client: Git,
  fs: FileSystem,
  command: "amend" | "rebase",
  pairs: string,
): Effect.Effect<void, ProcessError> =>
  Effect.gen(function* () {
    const git = plumbingOf(client)
    if (atLeast(client.version, 2, 40)) {
      yield* withFile(fs, pairs, (file) => runHook(git, [`--to-stdin=${file}`, "post-rewrite", "--", command]))
      return
    }
    // An older `git hook run` gives a hook no input, but an alias does.
    const hook = yield* client.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks/post-rewrite"])
    if (!(yield* Effect.isSuccess(fs.access(hook)))) return
    const config = { "alias.vcs-post-rewrite": '!"$VCS_HOOK"' }
    const env = { VCS_HOOK: hook }
    yield* git.run({ args: ["vcs-post-rewrite", command], config, env, stdin: pairs, okExitCodes: "any" })
  })
