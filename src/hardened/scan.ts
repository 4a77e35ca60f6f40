// Reads where a git repository is and what its config says, without running anything that the config names.

import { dirname, isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import { canonicalCase, pathFrom, splitPaths } from "../files/paths.js"
import { cacheUntilChanged, type Derived } from "../files/untilChanged.js"
import { mergeEnvironment } from "../process/invocation.js"
import type { ProcessError } from "../process/ProcessError.js"
import { gitHome, gitUserConfigs } from "../process/platform.js"
import type { Environment, Output, Runner } from "../process/Runner.js"
import { requireVersion } from "../process/version.js"
import { type Setting, unreadable } from "./findings.js"
import { gitPins, include } from "./policy.js"

/** What decides which repository and which config git sees. */
export interface Place {
  readonly cwd: string
  /** git's own options, such as `--git-dir=…`. */
  readonly options: ReadonlyArray<string>
  readonly env: Environment
}

export interface Entry extends Setting {
  /** "latent" is the repository's too, but git does not see it now: a dormant include, or git-lfs's misreading. */
  readonly scope: "user" | "environment" | "repository" | "latent"
  readonly file: string
}

export interface Layout {
  readonly gitDir: string
  readonly commonDir: string
  readonly workTree: string | null
}

export interface Scan {
  /** Null outside any repository. */
  readonly layout: Layout | null
  readonly entries: ReadonlyArray<Entry>
}

export interface Scanner {
  readonly scan: (place: Place) => Effect.Effect<Scan, ProcessError>
  /** The paths that the index records as submodules. */
  readonly gitlinks: (place: Place, layout: Layout) => Effect.Effect<ReadonlyArray<string>, ProcessError>
  /** Runs a command that only reads, with the pins and no network. Any exit code is an answer. */
  readonly ask: (place: Place, ...args: ReadonlyArray<string>) => Effect.Effect<Output, ProcessError>
}

const FLOOR = [2, 38] as const
const MAX_INCLUDE_DEPTH = 10
const deciding =
  /^(PATH|HOME(DRIVE|PATH)?|USERPROFILE|APPDATA|XDG_CONFIG_HOME|GIT_(DIR|WORK_TREE|COMMON_DIR|CEILING_DIRECTORIES|CONFIG_\w+))$/
const pinned = Object.entries(gitPins).flatMap(([key, value]) => ["-c", `${key}=${value}`])

/** Stands for bytes that are not UTF-8. A name that holds it cannot be given back to git or to the file system. */
export const UNDECODABLE = "\uFFFD"

const split = (text: string, separator: string): Setting => {
  const at = text.indexOf(separator)
  return at === -1 ? { key: text, value: "true" } : { key: text.slice(0, at), value: text.slice(at + 1) }
}

const parseEntries = (listing: string): ReadonlyArray<Entry> =>
  [...listing.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)].map(([, scope = "", origin = "", text = ""]) => {
    const file = origin.startsWith("file:") ? origin.slice("file:".length) : ""
    const setting = split(text, "\n")
    if (scope === "command") return { ...setting, file, scope: file === "" ? "environment" : "latent" }
    // Apple's git lists the file that it ships as "unknown".
    return { ...setting, file, scope: /^(system|global|unknown)$/.test(scope) ? "user" : "repository" }
  })

// git-lfs splits `git config --list` at each newline and at the first "=", so one entry can pass for others.
const asLfsReads = (entry: Entry): ReadonlyArray<Entry> =>
  entry.scope !== "user" && (entry.key.includes("=") || entry.value.includes("\n"))
    ? `${entry.key}=${entry.value}`
        .split("\n")
        .map((line) => split(line, "="))
        .filter(({ key }) => key !== entry.key && /^(core|credential|http|remote)\.|lfs\./i.test(key))
        .map(({ key, value }) => ({ key: key.toLowerCase(), value, file: entry.file, scope: "latent" }))
    : []

const includedPath = ({ value, file }: Entry, home: string | undefined): string => {
  if (value.startsWith("~/") && home !== undefined) return home + value.slice(1)
  return /^(~|%\(|:\()/.test(value) ? value : pathFrom(dirname(file), value)
}

const parseLayout = ({ stdout, exitCode }: Output): Effect.Effect<Layout | null, ProcessError> => {
  if (stdout === "") return Effect.succeed(null)
  // Without a working tree, git prints the first two paths and then fails.
  const paths = splitPaths(stdout)
  const [gitDir, commonDir, workTree] = paths.map((path) => canonicalCase(resolve(path)))
  if (!gitDir || !commonDir || paths.length !== (exitCode === 0 ? 3 : 2) || stdout.includes(UNDECODABLE)) {
    return unreadable("its path is ambiguous or not UTF-8")
  }
  return Effect.succeed({ gitDir, commonDir, workTree: workTree ?? null })
}

const discoveryFiles = ({ cwd, options }: Place, { gitDir, workTree }: Layout): ReadonlyArray<string> => {
  const named = options.find((option) => option.startsWith("--git-dir="))?.slice("--git-dir=".length)
  const pointer = resolve(cwd, named ?? join(workTree ?? cwd, ".git"))
  const files = pointer === gitDir ? [] : [pointer]
  // A directory on the way up can become a repository itself.
  for (let dir = cwd; named === undefined && dir !== (workTree ?? gitDir) && dir !== dirname(dir); dir = dirname(dir)) {
    files.push(dir)
  }
  return files
}

const configFiles = (layout: Layout, entries: ReadonlyArray<Entry>, env: Record<string, string>) => [
  join(layout.commonDir, "config"),
  join(layout.gitDir, "config.worktree"),
  join(layout.gitDir, "commondir"),
  env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig",
  ...gitUserConfigs(env),
  ...entries.flatMap((entry) => [
    ...(entry.file === "" ? [] : [entry.file]),
    ...(include.test(entry.key) ? [includedPath(entry, gitHome(env))] : []),
    ...(entry.key.startsWith("includeif.onbranch:")
      ? [join(layout.gitDir, "HEAD"), join(layout.gitDir, "reftable/tables.list")]
      : []),
  ]),
]

export const makeScanner = (runner: Runner, fs: Files): Scanner => {
  const scans = cacheUntilChanged<Scan>(fs)
  const indexes = cacheUntilChanged<ReadonlyArray<string>>(fs)
  const versions = cacheUntilChanged<unknown>(fs)

  const git = ({ cwd, options, env }: Place, args: ReadonlyArray<string>) =>
    runner.run({
      program: "git",
      args: [...options, ...args],
      cwd,
      env: { ...env, LC_ALL: "C", GIT_ALLOW_PROTOCOL: "none" },
      okExitCodes: "any",
    })
  const ask: Scanner["ask"] = (place, ...args) => git(place, [...pinned, ...args])
  const succeeded = (output: Output) =>
    output.exitCode === 0 ? Effect.succeed(output) : unreadable(output.stderr.trim().replace(/^fatal: /, ""))

  // Includes whose condition is false now are read as well: a child process may find it true.
  const list = (
    place: Place,
    home: string | undefined,
    forced: ReadonlyArray<string> = [],
    depth = 0,
  ): Effect.Effect<ReadonlyArray<Entry>, ProcessError> =>
    Effect.gen(function* () {
      const includes = forced.flatMap((path) => ["-c", `include.path=${path}`])
      const output = yield* git(place, [...includes, "config", "--list", "--show-scope", "--show-origin", "-z"])
      const entries = parseEntries((yield* succeeded(output)).stdout)
      const more = entries
        .filter(({ key, scope }) => include.test(key) && key !== "include.path" && /repository|latent/.test(scope))
        .map((entry) => includedPath(entry, home))
        .filter((path) => !forced.includes(path))
      if (more.length === 0) return entries
      if (depth === MAX_INCLUDE_DEPTH) return yield* unreadable("its includes nest too deeply")
      return yield* list(place, home, [...new Set([...forced, ...more])], depth + 1)
    })

  const derive = (place: Place): Effect.Effect<Derived<Scan>, ProcessError> =>
    Effect.gen(function* () {
      const env = mergeEnvironment(runner.environment, place.env)
      const version = git({ ...place, options: [] }, ["--version"]).pipe(
        Effect.flatMap(({ stdout }) => requireVersion("git", stdout, FLOOR)),
        Effect.map((value) => ({ value, files: [] })),
      )
      const locate = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel"]
      const [, located] = yield* Effect.all([versions(env.PATH ?? "", version), git(place, locate)], { concurrency: 2 })
      const layout = yield* parseLayout(located)
      // With an absolute --git-dir, each origin is an absolute path.
      const listed = yield* list(layout ? { ...place, options: [`--git-dir=${layout.gitDir}`] } : place, gitHome(env))
      const value = { layout, entries: listed.flatMap((entry) => [entry, ...asLfsReads(entry)]) }
      if (layout === null) {
        if (listed.some(({ scope }) => scope === "repository")) return yield* unreadable(located.stderr.trim())
        return { value, files: null }
      }
      const files = [...discoveryFiles(place, layout), ...configFiles(layout, listed, env)]
      return { value, files: files.every((path) => isAbsolute(path) && !path.includes(UNDECODABLE)) ? files : null }
    })

  const scan: Scanner["scan"] = (place) =>
    Effect.suspend(() => {
      const cwd = fs.resolved(place.cwd)
      const variables = Object.entries(place.env).filter(([name, value]) => value !== undefined && deciding.test(name))
      return scans(JSON.stringify([cwd, place.options, variables]), derive({ ...place, cwd }))
    })

  const gitlinks: Scanner["gitlinks"] = (place, { gitDir, workTree }) => {
    const temporary = mergeEnvironment(runner.environment, place.env).GIT_INDEX_FILE
    const paths = ask({ ...place, cwd: workTree ?? place.cwd }, "ls-files", "--stage", "-z").pipe(
      Effect.flatMap(succeeded),
      Effect.map(({ stdout }) => [...stdout.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g)].map(([, path = ""]) => path)),
    )
    return temporary === undefined
      ? indexes(
          gitDir,
          Effect.map(paths, (value) => ({ value, files: [join(gitDir, "index")] })),
        )
      : paths
  }

  return { scan, gitlinks, ask }
}
