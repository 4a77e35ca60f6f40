// Finds the repository that a directory belongs to.
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import { canonicalCase, realPath, splitPaths, withSlashes } from "../files/paths.js"
import { ProcessExit, UnparsableOutput } from "../process/ProcessError.js"
import type { Runner } from "../process/Runner.js"
import { failedWith } from "../process/retry.js"
import { type Commands, commands, type ProcessEffect } from "./command.js"

/** Where a repository keeps its parts. The paths are absolute, with symlinks resolved. */
export interface Location {
  /** The top of the working tree, or `gitDir` when there is none. */
  readonly root: string
  /** This worktree's own metadata: its HEAD and index. */
  readonly gitDir: string
  /** The metadata that all worktrees share: objects, refs and config. */
  readonly commonDir: string
  /** The index in use: `index` in `gitDir`, or the one that `GIT_INDEX_FILE` names, as in a commit's hook. */
  readonly indexFile: string
  /** Whether there is no working tree. */
  readonly bare: boolean
  readonly objectFormat: "sha1" | "sha256"
}

/** What the command families of one client work with. */
export interface ClientContext extends Location {
  readonly git: Commands
  readonly fs: Files
}

const revParseLocation = (runner: Runner, dir: string, gitDir?: string): ProcessEffect<Location> =>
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
    const [own, commonDir, top] = paths.map(canonicalCase)
    const [isBare, objectFormat] = facts.split("\n")
    if (own === undefined || commonDir === undefined || (objectFormat !== "sha1" && objectFormat !== "sha256")) {
      return yield* new UnparsableOutput({ command: "git rev-parse", detail: "no repository location" })
    }
    const root = top ?? (isBare === "false" && basename(own) === ".git" ? dirname(own) : null)
    return {
      root: root ?? own,
      gitDir: own,
      commonDir,
      indexFile: join(own, "index"),
      bare: root === null,
      objectFormat,
    }
  })

/**
 * One process, unless `safe.bareRepository=explicit` refuses `dir`. That setting guards against a bare repository
 * embedded in another, so `dir` itself is still opened if it is jj's store or lies in no other repository.
 */
export const locate = (runner: Runner, fs: Files, dir: string): ProcessEffect<Location> =>
  Effect.catchIf(revParseLocation(runner, dir), failedWith(/cannot use bare repository/), (refusal) =>
    Effect.gen(function* () {
      const real = yield* Effect.mapError(realPath(fs, dir), () => refusal)
      const standsAlone = Effect.match(revParseLocation(runner, dirname(real)), {
        onSuccess: () => false,
        onFailure: failedWith(/not a git repository/),
      })
      const isIntended = withSlashes(real).endsWith("/.jj/repo/store/git") || (yield* standsAlone)
      return yield* isIntended ? revParseLocation(runner, real, real) : Effect.fail(refusal)
    }),
  )

/** git knows this tree without storing it. */
export const emptyTree = {
  sha1: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
  sha256: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
