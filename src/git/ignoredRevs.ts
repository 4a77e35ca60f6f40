// The commits that `blame.ignoreRevsFile` names. Left to git, a missing file is fatal, and its complaint about a line
// would quote any file that a repository's config points to.

import { resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { isObjectId, records } from "./records.js"

const MAX_BYTES = 10_000_000

const idsIn = (fs: FileSystem, file: string): Effect.Effect<ReadonlyArray<string>> =>
  fs.stat(file).pipe(
    Effect.filterOrFail(({ type, size }) => type === "File" && size <= MAX_BYTES),
    Effect.zipRight(fs.readFileString(file)),
    Effect.map((text) => text.split("\n").map((line) => line.replace(/#.*/s, "").trim().toLowerCase())),
    Effect.map((lines) => lines.filter(isObjectId)),
    Effect.orElseSucceed(() => []),
  )

/** The ids in those of the files that exist. A relative path starts at `root`. */
export const ignoredRevs = (git: Plumbing, fs: FileSystem, root: string): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const args = ["config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile"]
    const files = records((yield* git.run({ args, okExitCodes: "any" })).stdout)
    // An empty value takes back the ones before it.
    const inEffect = files.slice(files.lastIndexOf("") + 1)
    return (yield* Effect.forEach(inEffect, (file) => idsIn(fs, resolve(root, file)))).flat()
  })
