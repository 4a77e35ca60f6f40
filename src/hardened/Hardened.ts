/**
 * Keeps a repository's own settings from starting programs. The profile wraps the `Runner`, so that it holds for every
 * git and jj command, whichever client sends it. It is not a sandbox: see docs/security.md.
 */

import { resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentFiles } from "../files/Files.js"
import type { ProcessError } from "../process/ProcessError.js"
import * as Runner from "../process/Runner.js"
import { auditDirectory } from "./audit.js"
import type { Finding, Trust } from "./findings.js"
import type { Kind } from "./policy.js"
import { makeProfile } from "./profile.js"
import { harden, plainRunner } from "./runner.js"

export type { Finding, Kind, Trust }

/** A runner that rewrites or refuses each git and jj command. Other programs pass through. */
export const wrap = (runner: Runner.Runner, trust: Trust = {}): Effect.Effect<Runner.Runner, never, FileSystem> =>
  Effect.map(currentFiles, (fs) => harden(makeProfile(runner, fs, trust)))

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
  Effect.flatMap(Effect.all([Runner.current, currentFiles]), ([runner, fs]) =>
    auditDirectory(makeProfile(plainRunner(runner), fs, trust), resolve(dir)),
  )
