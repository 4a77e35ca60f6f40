import * as Effect from "effect/Effect"
import { positional, wholeNumber } from "../../process/arguments.js"
import { ArgumentRefused, UnparsableOutput } from "../../process/ProcessError.js"
import { retryLockContention, retryTransient } from "../../process/retry.js"
import { flag, type ProcessEffect } from "../command.js"
import { asLines, outputLines } from "../output.js"
import { branchName, fullRef, refName, remoteName } from "../refName.js"
import { argv, type Done, optional, type WriteContext } from "../write.js"
import { type Connection, connect, type NetworkEffect, progressFlag, type RemoteOrUrl } from "./network.js"

/** What to fetch. */
export interface FetchOptions {
  /** Default: every branch or, from a URL, its `HEAD`. What comes from a URL goes to `FETCH_HEAD` alone. */
  readonly branch?: string | undefined
  /** What to fetch in place of every branch, or beside `branch`, and where to. Alone, an empty list leaves that to the remote's settings. */
  readonly refspecs?: ReadonlyArray<string> | undefined
  /** Forgets the remote's branches that are gone. */
  readonly prune?: boolean | undefined
  /** With `prune`, also deletes the tags that the remote lacks. */
  readonly pruneTags?: boolean | undefined
  /** Fetches in every submodule too, or in those whose commit has changed. */
  readonly submodules?: "always" | "onDemand" | undefined
  /** True fetches every tag, and false none. Default: those in the fetched history. */
  readonly tags?: boolean | undefined
  /** Cuts the fetched history off at this many commits, also where there was more. */
  readonly depth?: number | undefined
}

/** Reading from remotes. They never prompt, and a transient failure is retried. */
export interface FetchWrites {
  /** Updates the branches under `refs/remotes/<remote>/` and adds tags. By default no local branch or tag is moved. */
  readonly fetch: (remote: RemoteOrUrl, options?: FetchOptions) => NetworkEffect<void>
  /** Fetches one ref into a full local ref, which is created or fast-forwarded. */
  readonly fetchRef: (
    remote: RemoteOrUrl,
    options: { readonly ref: string; readonly into: string },
  ) => NetworkEffect<void>
  /** Makes every ref of a mirror what it is on the remote, and deletes those that are gone. Default: `origin`. */
  readonly updateMirror: (remote?: string) => NetworkEffect<void>
  /** The refs of a remote or a URL, by their full names. An annotated tag has its commit's id. */
  readonly lsRemote: (
    remote: string,
    options?: { readonly branches?: boolean | undefined; readonly tags?: boolean | undefined },
  ) => NetworkEffect<ReadonlyArray<{ readonly name: string; readonly id: string }>>
}

export const depthFlag = (depth: number | undefined) =>
  optional(depth, (n) => Effect.map(wholeNumber("depth", n, 1), (n) => `--depth=${n}`))

/** An empty refmap keeps the remote's configured refspecs from updating anything beside what is named. */
export const FETCH = ["fetch", "--refmap=", "--no-prune-tags", "--no-recurse-submodules"]

const EVERY_REF = "+refs/*:refs/*"

/** Runs one fetch. Beside a refspec, any number of further refs or commit ids can be wanted. */
export const runFetch = (
  { git }: WriteContext,
  { argument, network }: Connection,
  flags: ReadonlyArray<string>,
  refspecs: ReadonlyArray<string>,
  wanted: ReadonlyArray<string> = [],
): Done =>
  Effect.gen(function* () {
    // Of two flags that disagree, the later one counts. git takes a refmap only beside a refspec.
    const command = FETCH.filter((word) => refspecs.length > 0 || word !== "--refmap=")
    const stdin = wanted.length === 0 ? undefined : asLines(wanted)
    const options = [...flags, ...flag("--stdin", stdin !== undefined), ...(yield* progressFlag)]
    const args = [...command, ...options, argument, ...refspecs]
    yield* git.run({ ...network, args, stdin }).pipe(retryLockContention, retryTransient)
  })

const configuredRefspecs = ({ git }: WriteContext, remote: string) =>
  outputLines(git, { args: ["config", "--get-all", `remote.${remote}.fetch`], okExitCodes: [0, 1] })

/** The refspec of a branch. A URL has no remote-tracking branch to fetch it into. */
export const branchRefspec = ({ name }: Connection, branch: string): string =>
  name === null ? `refs/heads/${branch}` : `+refs/heads/${branch}:refs/remotes/${name}/${branch}`

/** The refspecs of a remote's branches, with the user's own for pull requests and the like, lest pruning delete those. */
export const everyBranch = (context: WriteContext, from: Connection): ProcessEffect<ReadonlyArray<string>> =>
  from.name === null
    ? Effect.succeed([])
    : Effect.map(configuredRefspecs(context, from.name), (specs) => {
        // A single branch is covered already, and would fail the fetch once it is gone.
        const isExtra = (spec: string) =>
          spec.includes(`:refs/remotes/${from.name}/`) && !/^\+?refs\/heads\/[^*]*$/.test(spec)
        const configured = specs.filter((spec) => spec[0] === "^" || isExtra(spec))
        return [...new Set([branchRefspec(from, "*"), ...configured])]
      })

export const fetchWrites = (context: WriteContext): FetchWrites => {
  const { git } = context

  const run = (remote: RemoteOrUrl, flags: ReadonlyArray<string>, refspecs: ReadonlyArray<string>) =>
    Effect.flatMap(connect(context, remote), (from) => runFetch(context, from, flags, refspecs))

  return {
    fetch: (remote, { branch, refspecs, prune, pruneTags, submodules, tags, depth } = {}) =>
      Effect.gen(function* () {
        yield* argv(optional(branch, branchName), ...(refspecs ?? []).map((it) => positional("refspec", it)))
        const flags = yield* argv(
          prune ? "--prune" : "--no-prune",
          ...flag("--prune-tags", pruneTags),
          optional(submodules, (when) => `--recurse-submodules=${when === "always" ? "yes" : "on-demand"}`),
          optional(tags, (all) => (all ? "--tags" : "--no-tags")),
          depthFlag(depth),
        )
        const from = yield* connect(context, remote)
        const given = branch === undefined ? refspecs : [branchRefspec(from, branch), ...(refspecs ?? [])]
        const wanted = given ?? (yield* everyBranch(context, from))
        // Beside a refspec, git ignores `--prune-tags`.
        const everyTag = flag("refs/tags/*:refs/tags/*", prune && pruneTags && wanted.length > 0)
        yield* runFetch(context, from, flags, [...wanted, ...everyTag])
      }),
    fetchRef: (remote, { ref, into }) =>
      Effect.gen(function* () {
        const refspec = `${yield* refName(ref)}:${yield* fullRef(into)}`
        yield* run(remote, ["--no-prune", "--no-tags"], [refspec])
      }),
    updateMirror: (remote = "origin") =>
      Effect.gen(function* () {
        const specs = yield* configuredRefspecs(context, yield* remoteName(remote))
        // Anywhere else this would overwrite the user's own branches.
        if (!specs.includes(EVERY_REF)) {
          return yield* new ArgumentRefused({
            label: "remote",
            value: remote,
            problem: "is not one that this repository mirrors",
          })
        }
        yield* run(remote, ["--prune"], [EVERY_REF])
      }),
    lsRemote: (remote, { branches, tags } = {}) =>
      Effect.gen(function* () {
        // git takes a remote's name wherever it takes a URL.
        const { argument, network } = yield* connect(context, { url: remote })
        const args = ["ls-remote", ...flag("--heads", branches), ...flag("--tags", tags), argument]
        const ids = new Map<string, string>()
        for (const line of yield* retryTransient(outputLines(git, { ...network, args }))) {
          const [, id, name] = /^([0-9a-f]{40,64})\t([^^]+)(?:\^\{\})?$/.exec(line) ?? []
          if (id === undefined || name === undefined) {
            return yield* new UnparsableOutput({ command: "git ls-remote", detail: "a line without an id and a name" })
          }
          ids.set(name, id)
        }
        return Array.from(ids, ([name, id]) => ({ name, id }))
      }),
  }
}
