// What a sparse checkout leaves off the disk, and a partial clone on its remote.

import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { isPresent } from "../process/paths.js"
import type { Plumbing, ProcessEffect } from "./command.js"
import { emptyTree } from "./diff.js"
import type { Location } from "./location.js"
import { records } from "./records.js"

/** The tracked files that a sparse checkout leaves out. Any other checkout costs no process. */
export const skippedFiles = (
  git: Plumbing,
  fs: FileSystem,
  { gitDir }: Location,
  pathspecs: ReadonlyArray<string>,
): ProcessEffect<ReadonlySet<string>> =>
  Effect.gen(function* () {
    if (!(yield* isPresent(fs, join(gitDir, "info", "sparse-checkout")))) return new Set<string>()
    const { stdout } = yield* git.run({ args: ["ls-files", "-z", "-t", "--", ...pathspecs] })
    return new Set(records(stdout).flatMap((row) => (row.startsWith("S ") ? row.slice(2) : [])))
  })

/** Fetches the head commit's files that a partial clone lacks. A diff asks for all at once, and a search one by one. */
export const fetchContents = (
  git: Plumbing,
  fs: FileSystem,
  { commonDir, objectFormat }: Location,
  pathspecs: ReadonlyArray<string>,
): ProcessEffect<void> =>
  Effect.gen(function* () {
    const packs = yield* Effect.orElseSucceed(fs.readDirectory(join(commonDir, "objects", "pack")), () => [])
    if (!packs.some((name) => name.endsWith(".promisor"))) return
    yield* git.run({
      // Of a file that counts as binary, only the size is read.
      config: { "core.bigFileThreshold": "1" },
      args: ["diff-tree", "-r", "--shortstat", "--no-textconv", emptyTree[objectFormat], "HEAD", "--", ...pathspecs],
    })
  })
