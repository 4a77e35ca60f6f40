import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { wholeNumber } from "../../process/arguments.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { retryLockContention } from "../../process/retry.js"
import { flag, type IndexPlumbing, type Plumbing, type ProcessEffect } from "../command.js"
import { records } from "../output.js"
import { fromRaw, rawText } from "../plumbing/rawPaths.js"
import { placeHunks } from "../plumbing/zeroContext.js"
import { argv, finishBeforeInterrupt, optional, type WriteContext } from "../write.js"

/** How a patch is read. */
export interface PatchFormat {
  /** Applies the patch in reverse. */
  readonly reverse?: boolean | undefined
  /** How many leading directories to drop from its paths. Default: 1, for `a/` and `b/`. */
  readonly strip?: number | undefined
}

/** How a patch is applied. */
export interface ApplyOptions extends PatchFormat {
  /** What it changes. Default: `files`, or with `threeWay` `both`. */
  readonly to?: "files" | "index" | "both" | undefined
  /** Merges what does not fit, which can leave conflicts. */
  readonly threeWay?: boolean | undefined
  /** Gives the same result or failure, and changes nothing. */
  readonly dryRun?: boolean | undefined
  /** Lets `apply.whitespace` and `apply.ignoreWhitespace` apply. */
  readonly useSettings?: boolean | undefined
}

/** The files that a patch changed, a renamed one by its new name, and those of them that have conflicts. */
export interface Applied {
  readonly paths: ReadonlyArray<string>
  readonly conflicts: ReadonlyArray<string>
}

/** Patches. */
export interface ApplyWrites {
  /** Applies a patch, given as its content. If one hunk does not fit, nothing changes. */
  readonly applyPatch: (patch: string | Uint8Array, options?: ApplyOptions) => ProcessEffect<Applied>
}

// The user's settings would otherwise change the added lines, or where they fit.
const IGNORE_WHITESPACE_SETTINGS = ["--whitespace=nowarn", "--no-ignore-whitespace"]

const command = (patch: string | Uint8Array, { reverse, strip }: PatchFormat, flags: ReadonlyArray<string>) => {
  const stripFlag = optional(strip, (n) => Effect.map(wholeNumber("strip", n), (n) => `-p${n}`))
  return Effect.map(argv("apply", ...flag("--reverse", reverse), stripFlag, ...flags), (args) => ({
    args,
    // git calls a patch corrupt that has lost its last newline, and ignores an extra one.
    stdin: Buffer.concat([Buffer.from(patch), Buffer.from("\n")]),
  }))
}

/** The raw names that a patch's files have after it, in order. */
const namesAfter = (
  git: Plumbing,
  patch: string | Uint8Array,
  reading: PatchFormat,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(
    Effect.flatMap(command(patch, reading, [...IGNORE_WHITESPACE_SETTINGS, "--numstat", "-z"]), git.run),
    ({ bytes }) =>
      Arr.dedupeAdjacent(
        records(rawText(bytes))
          .map((row) => row.replace(/^\S+\t\S+\t/, ""))
          .sort(),
      ),
  )

/** Every raw path that a patch names, the sources of renames and copies too. */
export const patchPaths = (
  git: Plumbing,
  patch: string | Uint8Array,
  { strip }: PatchFormat,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(
    Effect.forEach([false, true], (reverse) => namesAfter(git, patch, { reverse, strip }), { concurrency: 2 }),
    (sides) => [...new Set(sides.flat())],
  )

/** Applies a patch with any runner of plumbing. */
export const applyPatch = (
  git: IndexPlumbing,
  patch: string | Uint8Array,
  { to, threeWay = false, dryRun, useSettings, ...reading }: ApplyOptions = {},
): ProcessEffect<Applied> =>
  Effect.gen(function* () {
    if (threeWay && to === "files") {
      return yield* new ArgumentRefused({ label: "target", value: to, problem: 'cannot be merged into; use "both"' })
    }
    const paths = (yield* namesAfter(git, patch, reading)).map(fromRaw)
    const flags = [
      ...(useSettings ? [] : IGNORE_WHITESPACE_SETTINGS),
      ...flag("--cached", to === "index"),
      ...flag("--index", to === "both"),
      ...flag("--3way", threeWay),
    ]
    const { reverse = false, strip } = reading
    const placed = yield* placeHunks(git, patch, { reverse, strip, inIndex: to === "index", threeWay })
    if (placed?.withContext) yield* git.run(yield* command(placed.withContext, reading, [...flags, "--check"]))
    const last = [...flag("--unidiff-zero", placed !== null), ...flag("--check", dryRun)]
    const { stderr } = yield* git.run(yield* command(placed?.patch ?? patch, reading, [...flags, ...last])).pipe(
      retryLockContention,
      finishBeforeInterrupt,
      // git lists the unmerged files only once it has written them all.
      Effect.catchTag("ProcessExit", (error) => (/^U /m.test(error.stderr) ? Effect.succeed(error) : error)),
    )
    return { paths, conflicts: paths.filter((path) => stderr.includes(`Applied patch to '${path}' with conflicts.`)) }
  })

export const applyWrites = ({ git }: WriteContext): ApplyWrites => ({
  applyPatch: (patch, options) => applyPatch(git, patch, options),
})
