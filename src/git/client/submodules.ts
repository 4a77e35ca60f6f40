import { join } from "node:path"
import * as Effect from "effect/Effect"
import { positional } from "../../process/arguments.js"
import { withoutCredentials } from "../../process/invocation.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import type { Environment } from "../../process/Runner.js"
import { orElseOnExit } from "../../process/retry.js"
import { flag, type ProcessEffect, type WritePlumbing } from "../command.js"
import type { ClientContext } from "../location.js"
import { parseAll, records, requireParsed } from "../output.js"
import { type ConfigEntry, configEntries, settingsMatching } from "../plumbing/config.js"
import { trackedFiles } from "../plumbing/indexFile.js"
import { checkDestination, missingPaths, removeEmptyDirectories } from "../plumbing/newPaths.js"
import { branchName } from "../refName.js"
import { type Argument, argv, type Done, literals, type WriteContext } from "../write.js"
import { depthFlag } from "./fetch.js"
import { type NetworkEffect, networkOptions, progressFlag, resolveUrl } from "./network.js"
import { remoteReads } from "./remotes.js"

/** A submodule as `.gitmodules` declares it. Its URL holds no credentials. */
export interface Submodule {
  readonly name: string
  readonly path: string
  readonly url: string | null
  readonly branch: string | null
}

/** The state of a submodule's checkout. */
export interface SubmoduleStatus {
  readonly path: string
  /** The commit that is checked out, or else the recorded one; null in a conflict. */
  readonly id: string | null
  /** `moved` is at another commit than the recorded one. */
  readonly state: "current" | "moved" | "uninitialized" | "conflicted"
}

/** The repository's direct submodules. */
export interface SubmoduleReads {
  readonly submodules: ProcessEffect<ReadonlyArray<Submodule>>
  readonly submoduleStatus: ProcessEffect<ReadonlyArray<SubmoduleStatus>>
}

const declaredSubmodules = (entries: ReadonlyArray<ConfigEntry>): ReadonlyArray<Submodule> => {
  const values = new Map(entries.map(({ key, value }) => [key, value]))
  return [...values].flatMap(([key, path]) => {
    const name = /^submodule\.(.+)\.path$/s.exec(key)?.[1]
    if (name === undefined || path === null) return []
    const url = values.get(`submodule.${name}.url`) ?? null
    return [{ name, path, url: url && withoutCredentials(url), branch: values.get(`submodule.${name}.branch`) ?? null }]
  })
}

const states: Readonly<Record<string, SubmoduleStatus["state"]>> = {
  " ": "current",
  "+": "moved",
  "-": "uninitialized",
  U: "conflicted",
}

const parseStatus = (row: string): SubmoduleStatus | null => {
  const state = states[row.charAt(0)]
  const [, id, rest] = /^.([0-9a-f]{40,64}) (.+)$/s.exec(row) ?? []
  if (state === undefined || id === undefined || rest === undefined) return null
  // Only a checkout is followed by a description of its commit.
  const path = state === "current" || state === "moved" ? rest.replace(/ \(\S+\)$/, "") : rest
  return { path, id: state === "conflicted" ? null : id, state }
}

export const submoduleReads = ({ git, bare }: ClientContext): SubmoduleReads => ({
  submodules: configEntries(git, bare ? "--blob=HEAD:.gitmodules" : "--file=.gitmodules").pipe(
    Effect.map(declaredSubmodules),
    orElseOnExit(/No such file|unable to resolve config blob/, []),
  ),
  submoduleStatus: Effect.flatMap(git.run({ args: ["submodule", "status"] }), ({ stdout }) =>
    requireParsed("submodule", parseAll(records(stdout, "\n"), parseStatus)),
  ),
})

/** Which submodules to update, and how they may be reached. */
export interface SubmoduleUpdateOptions {
  /** Such as `https`, `ssh` or `file`. The repository's author chose the URLs, so any other protocol is denied. */
  readonly allowProtocols: ReadonlyArray<string>
  readonly paths?: ReadonlyArray<string> | undefined
  /** Also sets up the submodules that were never checked out. */
  readonly init?: boolean | undefined
  /** The submodules' own submodules get a provided credential only at the origins of the first level. */
  readonly recursive?: boolean | undefined
  readonly depth?: number | undefined
}

/** How a new submodule is cloned and recorded. */
export interface SubmoduleAddOptions {
  /** The branch to check out and to record in `.gitmodules`. Default: the remote's, which is not recorded. */
  readonly branch?: string | undefined
  /** Default: the path. */
  readonly name?: string | undefined
  readonly depth?: number | undefined
  /** The only protocols to use. Default: git's own rule, under which a local path needs `["file"]`. */
  readonly allowProtocols?: ReadonlyArray<string> | undefined
}

/** Submodules. */
export interface SubmoduleWrites {
  /** Clones a repository to a path, and stages it with `.gitmodules`. A failure leaves no clone behind. */
  readonly addSubmodule: (url: string, path: string, options?: SubmoduleAddOptions) => NetworkEffect<void>
  /** Checks out the commits that the index records, whatever `submodule.<name>.update` says. */
  readonly updateSubmodules: (options: SubmoduleUpdateOptions) => NetworkEffect<void>
}

/** The environment in which git uses these protocols and no other. */
const protocolEnvironment = (protocols: ReadonlyArray<string>): Effect.Effect<Environment, ArgumentRefused> => {
  const value = protocols.find((protocol) => !/^[a-z][a-z0-9+.-]*$/i.test(protocol))
  return value === undefined
    ? Effect.succeed({ GIT_ALLOW_PROTOCOL: protocols.join(":").toLowerCase() || "none" })
    : new ArgumentRefused({ label: "protocol", value, problem: 'is not a name such as "https"' })
}

// git 2.39 knows neither `--branch=x` nor `--name=x` here.
const spacedOption = (
  name: string,
  value: string | undefined,
  guard: (value: string) => Argument,
): ReadonlyArray<Argument> => (value === undefined ? [] : [name, guard(value)])

const addSubmodule =
  (context: WriteContext & ClientContext): SubmoduleWrites["addSubmodule"] =>
  (url, given, { branch, name, depth, allowProtocols } = {}) =>
    Effect.gen(function* () {
      const { git, fs, root, gitDir } = context
      const value = withoutCredentials(url)
      if (value !== url) {
        const problem = "was given with credentials, which .gitmodules would publish; leave them out"
        return yield* new ArgumentRefused({ label: "URL", value, problem })
      }
      const path = yield* checkDestination(fs, root, given)
      const allowed = allowProtocols === undefined ? {} : yield* protocolEnvironment(allowProtocols)
      const args = yield* argv(
        ...["submodule", "add", ...(yield* progressFlag)],
        ...spacedOption("--branch", branch, branchName),
        ...spacedOption("--name", name, (name) => positional("submodule name", name)),
        ...[depthFlag(depth), "--", positional("URL", url), path],
      )
      // A relative URL is on the server of one of the remotes.
      const urls = /^\.\.?\//.test(url)
        ? (yield* remoteReads(git).remotes).map((remote) => remote.url)
        : yield* resolveUrl(context, url)
      const network = yield* networkOptions(context, urls)

      // git keeps a clone that it could not check out, which then stands in the way of the next try.
      const places = [join(root, path), join(gitDir, "modules", name ?? path)]
      const made = yield* Effect.forEach(places, (place) => missingPaths(fs, place))
      const cleanUp = Effect.gen(function* () {
        if ((yield* trackedFiles(git, [path])).includes(path)) return
        for (const [own, ...above] of made) {
          if (own !== undefined) yield* fs.remove(own, { recursive: true, force: true })
          yield* removeEmptyDirectories(fs, above)
        }
      })
      yield* Effect.onError(git.run({ ...network, args, env: { ...network.env, ...allowed } }), () =>
        Effect.ignore(cleanUp),
      )
    })

export const submoduleWrites = (context: WriteContext & ClientContext): SubmoduleWrites => ({
  addSubmodule: addSubmodule(context),
  updateSubmodules: ({ allowProtocols, paths, init, recursive, depth }) =>
    Effect.gen(function* () {
      const { git } = context
      const allowed = yield* protocolEnvironment(allowProtocols)
      const specs = paths === undefined ? [] : yield* literals(paths)
      const flags = yield* argv(...flag("--init", init), ...flag("--recursive", recursive), depthFlag(depth))
      // This resolves relative URLs into the settings, where the credentials' origins are read from.
      if (init) yield* git.run({ args: ["submodule", "init", "--", ...specs] })
      const urls = (yield* settingsMatching(git, "^submodule\\..*\\.url$")).flatMap(({ value }) => value ?? [])
      const network = yield* networkOptions(context, urls)
      yield* git.run({
        ...network,
        args: ["submodule", "update", "--checkout", ...flags, ...(yield* progressFlag), "--", ...specs],
        env: { ...network.env, ...allowed },
      })
    }),
})

/** Checks out what the index records for those of some submodules that are set up, as a recursive pull does. */
export const checkOutSubmodules = (git: WritePlumbing, paths: ReadonlyArray<string>): Done =>
  Effect.flatMap(literals(paths), (specs) =>
    Effect.asVoid(git.run({ args: ["submodule", "update", "--recursive", "--checkout", "--", ...specs] })),
  )
