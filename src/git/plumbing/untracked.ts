// Comparing untracked files. git diffs only the files that an index names, so they are added to a private index.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../../files/Files.js"
import * as Feedback from "../../process/Feedback.js"
import type { ProcessError } from "../../process/ProcessError.js"
import { NO_HOOKS } from "../../process/platform.js"
import { inWorkTree, literal, type Plumbing, type ProcessEffect } from "../command.js"
import type { ClientContext, Location } from "../location.js"
import { records } from "../output.js"
import { scratchDirectory, unusable } from "../scratch.js"
import { copyIndex } from "./indexFile.js"
import { rawFields, rawText } from "./rawPaths.js"

/** The untracked files, in Latin-1 so that every byte of a name survives. Nested repositories are left out. */
export const untrackedFiles = (git: Plumbing, pathspecs: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(rawFields(git, ["ls-files", "--others", "--exclude-standard", "-z", "--", ...pathspecs]), (names) =>
    names.filter((name) => !name.endsWith("/")),
  )

/** Those of some raw paths that an ignore rule matches, tracked or not. */
export const matchingIgnoreRules = (git: Plumbing, paths: ReadonlyArray<string>): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    git.run({
      args: ["check-ignore", "-z", "--stdin", "--no-index"],
      // A leading colon would be read as magic.
      stdin: Buffer.from(paths.map((path) => `./${path}\0`).join(""), "latin1"),
      okExitCodes: [0, 1],
    }),
    ({ bytes }) => new Set(records(rawText(bytes)).map((path) => path.slice(2))),
  )

const isUnreadable = (fs: Files, file: Buffer): boolean => {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === true && !fs.may("read", file)
  } catch {
    return true
  }
}

/** Leaves out, with a notice, the untracked files that may not be read. One of them would fail a whole diff. */
export const withoutUnreadable = (
  { fs, root }: ClientContext,
  files: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const start = Buffer.from(`${root}/`)
    const bytesOf = (name: string) => Buffer.from(name, "latin1")
    const unreadable = new Set(files.filter((name) => isUnreadable(fs, Buffer.concat([start, bytesOf(name)]))))
    const [first] = unreadable
    if (first === undefined) return files
    const more = unreadable.size > 1 ? ` and ${unreadable.size - 1} more` : ""
    yield* Feedback.notice(
      `Untracked files that cannot be read are left out: ${JSON.stringify(String(bytesOf(first)))}${more}.`,
    )
    return files.filter((name) => !unreadable.has(name))
  })

/** The settings of a command that writes a temporary index, which concerns no hook and no other file. */
export const PRIVATE_INDEX = { "core.hooksPath": NO_HOOKS, "core.splitIndex": "false", "core.ignoreStat": "false" }

/** The path of a temporary index that also names these files. */
export const temporaryIndexWith = (
  {
    git,
    fs,
    indexFile,
    objectFormat,
  }: Pick<ClientContext, "fs" | "indexFile" | "objectFormat"> & { readonly git: Plumbing },
  files: ReadonlyArray<string>,
): Effect.Effect<string, ProcessError, Scope.Scope> =>
  Effect.gen(function* () {
    const index = join(yield* scratchDirectory(fs), "index")
    yield* copyIndex(fs, indexFile, index)
    if (files.length === 0) return index
    // An entry without a date never matches its file, so git takes mode and content from the disk and never looks
    // for this id. Unlike `add --intent-to-add`, this writes no object and matches no pathspec.
    const placeholder = "1".repeat(objectFormat === "sha1" ? 40 : 64)
    yield* git.run({
      config: PRIVATE_INDEX,
      args: ["update-index", "-z", "--index-info"],
      stdin: Buffer.from(files.map((name) => `100644 ${placeholder}\t${name}\0`).join(""), "latin1"),
      env: { GIT_INDEX_FILE: index },
    })
    return index
  })

// jj converts no line endings by git's settings, and the private index concerns no hook or daemon.
const config = {
  "core.autocrlf": "false",
  "core.fsmonitor": "false",
  ...PRIVATE_INDEX,
  "diff.autoRefreshIndex": "true",
}

/** Gives a function that lists the files of a jj workspace that differ from a tree. jj would have to snapshot. */
export const changeLister = (
  store: Plumbing,
  fs: Files,
  { gitDir, root }: Pick<Location, "gitDir" | "root">,
): Effect.Effect<
  (tree: string, paths?: ReadonlyArray<string>) => ProcessEffect<ReadonlyArray<string>>,
  ProcessError,
  Scope.Scope
> =>
  Effect.map(scratchDirectory(fs), (scratch) => {
    const index = join(scratch, "index")
    const workTree = inWorkTree(store, gitDir, root)
    const git: Plumbing = {
      run: (command) => workTree.run({ ...command, config, env: { GIT_INDEX_FILE: index, ...command.env } }),
    }
    return (tree, paths) =>
      Effect.gen(function* () {
        if (paths?.length === 0) return []
        const pathspecs = paths?.map(literal) ?? []
        yield* git.run({ args: ["read-tree", "--reset", "--no-recurse-submodules", tree] })
        const added = yield* untrackedFiles(git, [...pathspecs, ":(exclude).jj"])
        const whole = yield* temporaryIndexWith({ git, fs, indexFile: index, objectFormat: "sha1" }, added)
        yield* Effect.mapError(fs.rename(whole, index), unusable("index", whole))
        // This also refreshes the index, which keeps the files' dates, so only the first look reads them all.
        const flags = ["--name-only", "-z", "--find-renames", "-O/dev/null", "--ignore-submodules"]
        const { stdout } = yield* git.run({ args: ["diff", ...flags, tree, "--", ...pathspecs] })
        return records(stdout)
      }).pipe(Effect.scoped)
  })
