import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { positional, wholeNumber } from "../../process/arguments.js"
import * as Feedback from "../../process/Feedback.js"
import { ArgumentRefused, type ProcessError, UnparsableOutput } from "../../process/ProcessError.js"
import { retryLockContention, retryTransient } from "../../process/retry.js"
import { type Command, flag } from "../command.js"
import { outputLines } from "../output.js"
import { branchName, fullRef, refName, remoteName } from "../refName.js"
import { argv, optional, type WriteContext } from "../write.js"
import { credentialEnvironment } from "./credentials.js"

const meter = /^(?:remote: )?([A-Z][a-z ]+: +(?:\d+% \((\d+)\/(\d+)\)|(\d+)(?=,| *$)))/

/** For `onStderr`: reports a line such as "Receiving objects:  40% (2/5)" as progress, and ignores any other. */
const reportProgress = (line: string): Effect.Effect<void> => {
  const [, message, done, total, counted] = meter.exec(line) ?? []
  return message === undefined
    ? Effect.void
    : Feedback.progress({
        message,
        current: Number(done ?? counted),
        total: total === undefined ? undefined : Number(total),
      })
}

/** The result of a command that contacts a remote. */
export type NetworkEffect<A> = Effect.Effect<A, ProcessError | CredentialError>

/** What to fetch. */
export interface FetchOptions {
  /** Default: every branch. */
  readonly branch?: string | undefined
  /** What to fetch in place of every branch, and where to. An empty list leaves that to the remote's settings. */
  readonly refspecs?: ReadonlyArray<string> | undefined
  /** Forgets the remote's branches that are gone. */
  readonly prune?: boolean | undefined
  /** With `prune`, also deletes the tags that the remote lacks. */
  readonly pruneTags?: boolean | undefined
  /** Fetches in every submodule too, or in those whose commit has changed. */
  readonly submodules?: "always" | "onDemand" | undefined
  readonly depth?: number | undefined
}

/** Reading from remotes. They never prompt, and a transient failure is retried. */
export interface FetchWrites {
  /** Updates the branches under `refs/remotes/<remote>/` and adds tags. By default no local branch or tag is moved. */
  readonly fetch: (remote: string, options?: FetchOptions) => NetworkEffect<void>
  /** Fetches one ref into a full local ref, which is created or fast-forwarded. */
  readonly fetchRef: (remote: string, options: { readonly ref: string; readonly into: string }) => NetworkEffect<void>
  /** Makes every ref of a mirror what it is on the remote, and deletes those that are gone. Default: `origin`. */
  readonly updateMirror: (remote?: string) => NetworkEffect<void>
  /** The refs of a remote or a URL, by their full names. An annotated tag has its commit's id. */
  readonly lsRemote: (
    remote: string,
    options?: { readonly branches?: boolean | undefined; readonly tags?: boolean | undefined },
  ) => NetworkEffect<ReadonlyArray<{ readonly name: string; readonly id: string }>>
}

/** The URLs that a remote fetches from or pushes to, after `insteadOf`. Fails for a remote that does not exist. */
export const remoteUrls = ({ git }: WriteContext, remote: string, direction: "fetch" | "push") =>
  Effect.flatMap(
    argv("remote", "get-url", ...(direction === "push" ? ["--push", "--all"] : []), remoteName(remote)),
    (args) => outputLines(git, { args }),
  )

/** The same for a remote or a URL. */
export const resolveUrl = ({ git }: WriteContext, remote: string) =>
  Effect.flatMap(argv("ls-remote", "--get-url", positional("URL", remote)), (args) => outputLines(git, { args }))

/** `--progress`, if anyone listens. */
export const progressFlag: Effect.Effect<ReadonlyArray<string>> = Effect.map(Feedback.wantsProgress, (wanted) =>
  flag("--progress", wanted),
)

/** What a command needs to reach these URLs: their credentials, and a reader for its progress. */
export const networkOptions = (
  { provider, environment }: WriteContext,
  urls: ReadonlyArray<string>,
  settings?: ReadonlyArray<readonly [key: string, value: string]>,
): Effect.Effect<Pick<Command, "env" | "onStderr">, CredentialError> =>
  Effect.map(credentialEnvironment(provider, urls, environment, settings), (env) => ({ env, onStderr: reportProgress }))

export const depthFlag = (depth: number | undefined) =>
  optional(depth, (n) => Effect.map(wholeNumber("depth", n, 1), (n) => `--depth=${n}`))

/** An empty refmap keeps the remote's configured refspecs from updating anything beside what is named. */
export const FETCH = ["fetch", "--refmap=", "--no-prune-tags", "--no-recurse-submodules"]

const EVERY_REF = "+refs/*:refs/*"

export const fetchWrites = (context: WriteContext): FetchWrites => {
  const { git } = context

  const run = (remote: string, flags: ReadonlyArray<string>, refspecs: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const network = yield* networkOptions(context, yield* remoteUrls(context, remote, "fetch"))
      // Of two flags that disagree, the later one counts. git takes a refmap only beside a refspec.
      const command = FETCH.filter((word) => refspecs.length > 0 || word !== "--refmap=")
      const args = [...command, ...flags, ...(yield* progressFlag), remote, ...refspecs]
      yield* git.run({ ...network, args }).pipe(retryLockContention, retryTransient)
    })

  const configuredRefspecs = (remote: string) =>
    outputLines(git, { args: ["config", "--get-all", `remote.${remote}.fetch`], okExitCodes: [0, 1] })

  // Without the user's refspecs, such as one for pull requests, pruning would delete what they brought.
  const everyBranch = (remote: string) =>
    Effect.map(configuredRefspecs(remote), (specs) => {
      // A single branch is covered already, and would fail the fetch once it is gone.
      const isExtra = (spec: string) =>
        spec.includes(`:refs/remotes/${remote}/`) && !/^\+?refs\/heads\/[^*]*$/.test(spec)
      const configured = specs.filter((spec) => spec[0] === "^" || isExtra(spec))
      return [...new Set([`+refs/heads/*:refs/remotes/${remote}/*`, ...configured])]
    })

  return {
    fetch: (remote, { branch, refspecs, prune, pruneTags, submodules, depth } = {}) =>
      Effect.gen(function* () {
        yield* argv(remoteName(remote), optional(branch, branchName))
        const flags = yield* argv(
          prune ? "--prune" : "--no-prune",
          ...flag("--prune-tags", pruneTags),
          optional(submodules, (when) => `--recurse-submodules=${when === "always" ? "yes" : "on-demand"}`),
          depthFlag(depth),
        )
        const given = branch === undefined ? refspecs : [`+refs/heads/${branch}:refs/remotes/${remote}/${branch}`]
        const all = given ?? (yield* everyBranch(remote))
        yield* run(remote, flags, yield* Effect.forEach(all, (refspec) => positional("refspec", refspec)))
      }),
    fetchRef: (remote, { ref, into }) =>
      Effect.gen(function* () {
        const refspec = `${yield* refName(ref)}:${yield* fullRef(into)}`
        yield* run(remote, ["--no-prune", "--no-tags"], [refspec])
      }),
    updateMirror: (remote = "origin") =>
      Effect.gen(function* () {
        const specs = yield* Effect.flatMap(remoteName(remote), configuredRefspecs)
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
        const network = yield* networkOptions(context, yield* resolveUrl(context, remote))
        const args = ["ls-remote", ...flag("--heads", branches), ...flag("--tags", tags), remote]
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
