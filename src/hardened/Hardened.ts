/**
 * Keeps a repository's own settings from starting programs. The profile wraps the `Runner`, so that it holds for every
 * git and jj command, whichever client sends it. It is not a sandbox: see docs/security.md.
 */
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { identity } from "effect/Function"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import * as Feedback from "../process/Feedback.js"
import { type ProcessError, Untrusted } from "../process/ProcessError.js"
import { programName } from "../process/platform.js"
import * as Runner from "../process/Runner.js"
import { auditDirectory } from "./audit.js"
import type { Finding, Trust } from "./findings.js"
import { planGit } from "./git.js"
import { planJj } from "./jj.js"
import { makeJjScanner } from "./jjScan.js"
import type { Kind } from "./policy.js"
import { makeProfile, type Planned } from "./profile.js"

export type { Finding, Kind, Trust }

// An audit has to see past the profile when that is what `Runner.current` gives.
const plainRunners = new WeakMap<Runner.Runner, Runner.Runner>()

/** A runner that rewrites or refuses each git and jj command. Other programs pass through. */
export const wrap = (runner: Runner.Runner, trust: Trust = {}): Effect.Effect<Runner.Runner, never, FileSystem> =>
  Effect.map(FileSystem, (fs) => {
    const profile = makeProfile(runner, fs, trust)
    const scanJj = makeJjScanner(profile)

    const plan = (invocation: Runner.Invocation): Planned => {
      const program = programName(invocation.program)
      if (program === "git") return planGit(profile, invocation)
      if (program === "jj") return planJj(profile, scanJj, invocation)
      return Effect.succeed({ invocation, notices: [] })
    }
    const announced = (invocation: Runner.Invocation) =>
      Effect.tap(plan(invocation), ({ notices }) => Effect.forEach(notices, Feedback.notice))

    const hardened: Runner.Runner = {
      environment: runner.environment,
      programs: runner.programs,
      run: (original) =>
        announced(original).pipe(
          Effect.flatMap(({ invocation, explain = identity }) => Effect.mapError(runner.run(invocation), explain)),
          Effect.scoped,
        ),
      stream: (original) =>
        announced(original).pipe(
          Effect.map(({ invocation, explain = identity }) => Stream.mapError(runner.stream(invocation), explain)),
          Stream.unwrapScoped,
        ),
      open: (original) =>
        Effect.gen(function* () {
          const { invocation, basis, explain = identity } = yield* announced(original)
          const conversation = yield* runner.open(invocation)
          const unchanged = Effect.filterOrFail(
            basis?.now ?? Effect.void,
            (now) => isDeepStrictEqual(now, basis?.used),
            () => new Untrusted({ setting: null, message: "The repository's settings have changed; try again." }),
          )
          return {
            write: (request) => Effect.zipRight(unchanged, conversation.write(request)),
            read: Effect.mapError(conversation.read, explain),
          }
        }),
    }
    plainRunners.set(hardened, plainRunners.get(runner) ?? runner)
    return hardened
  })

/** The current runner, hardened, for the layers above it. */
export const layer = (trust?: Trust): Layer.Layer<Runner.Runner, never, CommandExecutor | FileSystem> =>
  Layer.effect(
    Runner.Runner,
    Effect.flatMap(Runner.current, (runner) => wrap(runner, trust)),
  )

/** What the profile would override or refuse in the repository at a directory and in its submodules. */
export const audit = (
  dir: string,
  trust: Trust = {},
): Effect.Effect<ReadonlyArray<Finding>, ProcessError, CommandExecutor | FileSystem> =>
  Effect.flatMap(Effect.all([Runner.current, FileSystem]), ([runner, fs]) =>
    auditDirectory(makeProfile(plainRunners.get(runner) ?? runner, fs, trust), resolve(dir)),
  )
