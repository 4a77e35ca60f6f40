// What every command that contacts a remote needs: its address, its credentials and a reader for its progress.
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { positional } from "../../process/arguments.js"
import * as Feedback from "../../process/Feedback.js"
import { withoutCredentials } from "../../process/invocation.js"
import type { ProcessError } from "../../process/ProcessError.js"
import { retryTransient } from "../../process/retry.js"
import { type Command, flag, type ProcessEffect } from "../command.js"
import { outputLines } from "../output.js"
import { remoteName } from "../refName.js"
import { argv, type WriteContext } from "../write.js"
import { credentialEnvironment, splitPassword } from "./credentials.js"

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

/** A remote's name or a URL. A text is a URL if it holds `:` or `\`, or starts with `.`, `/` or `~`. */
export type RemoteOrUrl = string | { readonly url: string }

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

type Settings = ReadonlyArray<readonly [key: string, value: string]>
type NetworkOptions = Effect.Effect<Pick<Command, "env" | "onStderr">, CredentialError>

/** What a command needs to reach these URLs: their credentials, and a reader for its progress. */
export const networkOptions = (
  { provider, environment }: WriteContext,
  urls: ReadonlyArray<string>,
  settings?: Settings,
): NetworkOptions =>
  Effect.map(credentialEnvironment(provider, urls, environment, settings), (env) => ({ env, onStderr: reportProgress }))

/** A remote, or a URL, as commands name and reach it. */
export interface Endpoint {
  /** Null for a URL. */
  readonly name: string | null
  /** For argv. It holds no credentials. */
  readonly argument: string
  readonly urls: ReadonlyArray<string>
  /** Its `networkOptions`, for a command with these further settings and variables. */
  readonly options: (settings?: Settings, env?: WriteContext["environment"]) => NetworkOptions
}

/** Looks a remote or a URL up. The credentials in an HTTP(S) URL go through the environment. */
export const endpoint = (
  context: WriteContext,
  to: RemoteOrUrl,
  direction: "fetch" | "push",
): ProcessEffect<Endpoint> =>
  Effect.gen(function* () {
    const name = typeof to === "string" && !/[:\\]|^[./~]/.test(to) ? to : null
    const given = typeof to === "string" ? to : to.url
    const split = splitPassword(given)
    const argument = split?.url ?? (/^https?:/i.test(given) ? withoutCredentials(given) : given)
    // A user name alone may be a token, or may need a password from a helper. Only git can find out which.
    const own: Settings = split === null && argument !== given ? [[`url.${given}.insteadOf`, argument]] : []
    const urls = yield* name === null ? resolveUrl(context, argument) : remoteUrls(context, name, direction)
    const provider = split?.before(context.provider) ?? context.provider
    return {
      name,
      argument,
      urls,
      options: (settings = [], env = {}) =>
        networkOptions({ ...context, provider, environment: { ...context.environment, ...env } }, urls, [
          ...own,
          ...settings,
        ]),
    }
  })

/** An endpoint whose credentials have been looked up, for any number of commands. */
export interface Connection extends Pick<Endpoint, "name" | "argument"> {
  readonly network: Pick<Command, "env" | "onStderr">
}

/** The connection for reading from a remote or a URL. */
export const connect = (context: WriteContext, from: RemoteOrUrl): NetworkEffect<Connection> =>
  Effect.flatMap(endpoint(context, from, "fetch"), ({ name, argument, options }) =>
    Effect.map(options(), (network) => ({ name, argument, network })),
  )

/** The full ref of a remote's default branch, if it tells, and the ids of its refs that end with one of the patterns. */
export const advertisedRefs = (
  { git }: WriteContext,
  { argument, network }: Pick<Connection, "argument" | "network">,
  patterns: ReadonlyArray<string>,
  cwd?: string,
): ProcessEffect<{ readonly head: string | null; readonly refs: ReadonlyArray<readonly [ref: string, id: string]> }> =>
  Effect.map(
    retryTransient(git.run({ ...network, args: ["ls-remote", "--symref", argument, ...patterns], cwd })),
    ({ stdout }) => ({
      head: /^ref: (\S+)\tHEAD$/m.exec(stdout)?.[1] ?? null,
      refs: Array.from(stdout.matchAll(/^([0-9a-f]{40,64})\t(.+)$/gm), ([, id = "", ref = ""]) => [ref, id] as const),
    }),
  )
