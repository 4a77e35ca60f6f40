// Finds the repository that a directory belongs to.

import { basename, dirname } from "node:path"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { type ProcessError, ProcessExit, UnparsableOutput } from "../process/ProcessError.js"
import { ownSpelling, realPath, splitPaths, withSlashes } from "../process/paths.js"
import type { Runner } from "../process/Runner.js"
import { commands, type ProcessEffect } from "./command.js"

/** Where a repository keeps its parts. The paths are absolute, with symlinks resolved. */
export interface Location {
  /** The top of the working tree, or `gitDir` when there is none. */
  readonly root: string
  /** This worktree's own metadata: its HEAD and index. */
  readonly gitDir: string
  /** The metadata that all worktrees share: objects, refs and config. */
  readonly commonDir: string
  /** Whether there is no working tree. */
  readonly bare: boolean
  readonly objectFormat: "sha1" | "sha256"
}

const ask = (runner: Runner, dir: string, gitDir?: string): ProcessEffect<Location> =>
  Effect.gen(function* () {
    // Without a working tree the last option fails, after the others have printed.
    const { exitCode, stdout, stderr } = yield* commands(runner, dir, gitDir).run({
      args: [
        "rev-parse",
        "--path-format=absolute",
        "--is-bare-repository",
        "--show-object-format",
        "--git-dir",
        "--git-common-dir",
        "--show-toplevel",
      ],
      okExitCodes: [0, 128],
    })
    if (exitCode !== 0 && stdout === "") {
      return yield* new ProcessExit({ command: "git rev-parse", exitCode, stdout, stderr })
    }
    const [facts = "", ...paths] = splitPaths(stdout)
    const [own, commonDir, top] = paths.map(ownSpelling)
    const [isBare, objectFormat] = facts.split("\n")
    if (own === undefined || commonDir === undefined || (objectFormat !== "sha1" && objectFormat !== "sha256")) {
      return yield* new UnparsableOutput({ command: "git rev-parse", detail: "no repository location" })
    }
    const root = top ?? (isBare === "false" && basename(own) === ".git" ? dirname(own) : null)
    return { root: root ?? own, gitDir: own, commonDir, bare: root === null, objectFormat }
  })

const says = (error: ProcessError, text: string): boolean => error._tag === "ProcessExit" && error.stderr.includes(text)

/**
 * One process, unless `safe.bareRepository=explicit` refuses `dir`. That setting is against bare repositories among
 * another's files, so one that was named exactly and is jj's store or lies in no other repository is still opened.
 */
export const locate = (runner: Runner, dir: string): Effect.Effect<Location, ProcessError, FileSystem.FileSystem> =>
  Effect.catchIf(
    ask(runner, dir),
    (error) => says(error, "cannot use bare repository"),
    (refusal) =>
      Effect.gen(function* () {
        const fs = yield* FileSystem.FileSystem
        const real = yield* Effect.mapError(realPath(fs, dir), () => refusal)
        const standsAlone = Effect.match(ask(runner, dirname(real)), {
          onSuccess: () => false,
          onFailure: (error) => says(error, "not a git repository"),
        })
        const isMeant = withSlashes(real).endsWith("/.jj/repo/store/git") || (yield* standsAlone)
        return yield* isMeant ? ask(runner, real, real) : Effect.fail(refusal)
      }),
  )
