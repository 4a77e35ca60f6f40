// Puts a client together.
import { resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as CredentialProvider from "../credentials/CredentialProvider.js"
import { currentFiles } from "../files/Files.js"
import type { ProcessError } from "../process/ProcessError.js"
import * as Runner from "../process/Runner.js"
import { requireVersion } from "../process/version.js"
import { withNormalPaths } from "./client/paths.js"
import { gitReads } from "./client/reads.js"
import { locateSeparate, type SeparateOptions } from "./client/separate.js"
import { gitWrites } from "./client/writes.js"
import { commands } from "./command.js"
import { namedIndex, quarantine } from "./inherited.js"
import { locate } from "./location.js"
import { normalizer } from "./pathSpellings.js"
import { withPendingWork } from "./pendingWork.js"
import type { Git } from "./service.js"

type Opened = Effect.Effect<Git, ProcessError, CommandExecutor | FileSystem | Scope.Scope>

/** Opens the repository that git finds from `dir` alone. */
export const openAt = (dir: string): Opened =>
  Effect.gen(function* () {
    const runner = yield* Runner.current
    const provider = yield* CredentialProvider.current
    const fs = yield* currentFiles
    const probe = yield* Effect.cached(
      Effect.flatMap(runner.run({ program: "git", args: ["--version"] }), ({ stdout }) =>
        requireVersion("git", stdout, [2, 38]),
      ),
    )

    const open = (start: string, isFirst = false): ReturnType<Git["at"]> =>
      Effect.gen(function* () {
        // A git that is too old also fails to locate, and its version is the better explanation.
        const [version, located] = yield* Effect.zip(probe, Effect.either(locate(runner, fs, start)), {
          concurrent: true,
        })
        const found = yield* located
        const location = { ...found, indexFile: namedIndex(fs, runner.environment, found, isFirst) ?? found.indexFile }
        const git = withPendingWork(
          commands(runner, location.root, location.bare ? location.gitDir : undefined),
          location,
          quarantine(fs, runner.environment, location.commonDir),
        )
        const context = { ...location, git, fs, provider, environment: runner.environment }
        return {
          ...location,
          ...withNormalPaths({ ...(yield* gitReads(context)), ...gitWrites(context) }, normalizer(fs, location.root)),
          version,
          at: (other) => open(resolve(location.root, other)),
          run: (args, options) => Effect.map(git.run({ ...options, args }), ({ stdout }) => stdout.replace(/\n$/, "")),
          runRaw: (args, options) => git.run({ ...options, args, okExitCodes: options?.okExitCodes ?? "any" }),
        }
      })

    return yield* open(resolve(dir), true)
  })

/** Opens the repository that git finds from `dir` with these options. */
export const openSeparate = (dir: string, options: SeparateOptions): Opened =>
  Effect.flatMap(Runner.current, (runner) => locateSeparate(runner, resolve(dir), options)).pipe(
    Effect.flatMap(({ root, runner }) => Effect.provideService(openAt(root), Runner.Runner, runner)),
  )
