import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import type { Plumbing, ProcessEffect } from "./command.js"
import { isObjectId, records } from "./records.js"

const MAX_IGNORE_REVS_BYTES = 10_000_000

const idsIn = (fs: Files, file: string): Effect.Effect<ReadonlyArray<string>> =>
  fs.stat(file).pipe(
    Effect.filterOrFail(({ type, size }) => type === "File" && size <= MAX_IGNORE_REVS_BYTES),
    Effect.zipRight(fs.readFileString(file)),
    Effect.map((text) => text.split("\n").map((line) => line.replace(/#.*/s, "").trim().toLowerCase())),
    Effect.map((lines) => lines.filter(isObjectId)),
    Effect.orElseSucceed(() => []),
  )

/**
 * The commits in the files that `blame.ignoreRevsFile` names. Left to git, a missing file is fatal, and its complaint
 * about a line would quote any file that a repository's config points to.
 */
export const ignoredRevs = (git: Plumbing, fs: Files, root: string): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const args = ["config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile"]
    const files = records((yield* git.run({ args, okExitCodes: "any" })).stdout)
    // An empty value resets the list.
    const inEffect = files.slice(files.lastIndexOf("") + 1)
    return (yield* Effect.forEach(inEffect, (file) => idsIn(fs, resolve(root, file)))).flat()
  })
