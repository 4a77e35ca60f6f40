import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import type { Plumbing, ProcessEffect } from "./command.js"
import { scratchFiles } from "./scratch.js"

/** The three versions of a file. */
export type Versions = Readonly<Record<"ours" | "base" | "theirs", Uint8Array>>

/** The length of the markers in a merged text: longer than any line of `=` that a text is likely to have. */
export const MARKER_SIZE = 199

const SIDES = ["ours", "base", "theirs"] as const
const NOT_TEXT = 255

/** Merges three versions by lines; null if they are binary. Without `favour`, a conflict gets markers and its base. */
export const mergeFile = (
  git: Plumbing,
  fs: Files,
  versions: Versions,
  favour?: "ours" | "theirs",
): ProcessEffect<Uint8Array | null> =>
  Effect.gen(function* () {
    const dir = yield* scratchFiles(
      fs,
      SIDES.map((path) => ({ path, bytes: versions[path] })),
    )
    const files = SIDES.map((side) => join(dir, side))
    // The exit code counts the conflicts, up to 127.
    const { exitCode, bytes } = yield* git.run({
      args: ["merge-file", "--stdout", `--${favour ?? "diff3"}`, `--marker-size=${MARKER_SIZE}`, ...files],
      okExitCodes: [...Array(128).keys(), NOT_TEXT],
    })
    return exitCode === NOT_TEXT ? null : bytes
  }).pipe(Effect.scoped)
