// Counts the changed files of a jj workspace against a private index, which jj itself cannot do without recording.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import type { ProcessError } from "../process/ProcessError.js"
import { inWorkTree, literal, type Plumbing, type ProcessEffect } from "./command.js"
import type { Location } from "./location.js"
import { records } from "./records.js"
import { scratchDirectory, unusable } from "./scratch.js"
import { privateIndex, temporaryIndexWith, untrackedFiles } from "./untracked.js"

// jj converts no line endings by git's settings, and the private index concerns no hook or daemon.
const config = {
  "core.autocrlf": "false",
  "core.fsmonitor": "false",
  ...privateIndex,
  "diff.autoRefreshIndex": "true",
}

/** Gives a function that counts the files of a jj workspace that differ from a tree. jj would have to snapshot. */
export const changeCounter = (
  store: Plumbing,
  fs: Files,
  { gitDir, root }: Pick<Location, "gitDir" | "root">,
): Effect.Effect<(tree: string, paths?: ReadonlyArray<string>) => ProcessEffect<number>, ProcessError, Scope.Scope> =>
  Effect.map(scratchDirectory(fs), (scratch) => {
    const index = join(scratch, "index")
    const workTree = inWorkTree(store, gitDir, root)
    const git: Plumbing = {
      run: (command) => workTree.run({ ...command, config, env: { GIT_INDEX_FILE: index, ...command.env } }),
    }
    return (tree, paths) =>
      Effect.gen(function* () {
        if (paths?.length === 0) return 0
        const pathspecs = paths?.map(literal) ?? []
        yield* git.run({ args: ["read-tree", "--reset", "--no-recurse-submodules", tree] })
        const added = yield* untrackedFiles(git, [...pathspecs, ":(exclude).jj"])
        const whole = yield* temporaryIndexWith({ git, fs, gitDir: scratch, objectFormat: "sha1" }, added)
        yield* Effect.mapError(fs.rename(whole, index), unusable("index", whole))
        // This also refreshes the index, which keeps the files' dates, so only the first look reads them all.
        const flags = ["--name-only", "-z", "--find-renames", "-O/dev/null", "--ignore-submodules"]
        const { stdout } = yield* git.run({ args: ["diff", ...flags, tree, "--", ...pathspecs] })
        return records(stdout).length
      }).pipe(Effect.scoped)
  })
