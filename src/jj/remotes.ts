import * as Effect from "effect/Effect"
import type { CredentialError } from "../credentials/CredentialProvider.js"
import { matchesGlob } from "../diff/glob.js"
import { flag, type ProcessEffect } from "../git/command.js"
import { branchName, remoteName } from "../git/refName.js"
import { positional } from "../process/arguments.js"
import { withoutCredentials } from "../process/invocation.js"
import { type ProcessError, UnparsableOutput } from "../process/ProcessError.js"
import type { Environment } from "../process/Runner.js"
import { retryTransient } from "../process/retry.js"
import { atLeast } from "../process/version.js"
import { KEEP_UNREACHABLE } from "./checkout.js"
import type { Argument, Commands } from "./command.js"
import type { Config } from "./config.js"
import { exact } from "./quote.js"
import { onRemote } from "./refs.js"

/** A remote. Its URLs hold no credentials. */
export interface Remote {
  readonly name: string
  readonly url: string
  readonly pushUrl: string
}

/** What to fetch. */
export interface FetchOptions {
  readonly remote: string
  /** Default: those that the remote is set to give, or with `everyBookmark` all that it has. */
  readonly bookmarks?: ReadonlyArray<string> | undefined
  readonly everyBookmark?: boolean | undefined
  /** Keeps the commits of a branch that the remote deleted. jj would abandon them and take their files off the disk. */
  readonly keepUnreachable?: boolean | undefined
}

/** Talking to git and its remotes. */
export interface Remotes {
  readonly remotes: ProcessEffect<ReadonlyArray<Remote>>
  readonly addRemote: (name: string, url: string) => ProcessEffect<void>
  readonly removeRemote: (name: string) => ProcessEffect<void>
  readonly renameRemote: (oldName: string, newName: string) => ProcessEffect<void>
  readonly setRemoteUrl: (name: string, url: string) => ProcessEffect<void>
  /** Moves the local bookmarks that track what moved. Needs git 2.41 or later. */
  readonly fetch: (options: FetchOptions) => Effect.Effect<void, ProcessError | CredentialError>
  /** As in jj, this also moves the remote's branch backwards or sideways if it is where it was last seen. */
  readonly push: (options: {
    readonly remote: string
    readonly bookmark: string
  }) => Effect.Effect<void, ProcessError | CredentialError>
  /** Imports the refs of the backing git repository. A colocated workspace does so with every command. */
  readonly import: ProcessEffect<void>
  /** Writes bookmarks and tags to the backing git repository. */
  readonly export: ProcessEffect<void>
}

/** The variables that carry the credentials for some URLs. */
export type Credentials = (urls: ReadonlyArray<string>) => Effect.Effect<Environment, CredentialError>

/** The flag that picks one bookmark where jj takes a pattern. */
export const onlyBookmarks = (name: string, bookmarks: ReadonlyArray<string>): Argument =>
  Effect.forEach(bookmarks, (bookmark) => Effect.map(branchName(bookmark), (checked) => `${name}=${exact(checked)}`))

/** Imports what git has pushed. A plain import would abandon the commits that a remote branch has left. */
export const importKeepingCommits = (jj: { readonly run: (args: ReadonlyArray<string>) => ProcessEffect<string> }) =>
  Effect.asVoid(jj.run([KEEP_UNREACHABLE, "git", "import"]))

/** Makes jj's index of commits again, so that it has the history by which git has deepened the store. */
export const reindex = (jj: Parameters<typeof importKeepingCommits>[0]) => Effect.asVoid(jj.run(["debug", "reindex"]))

/** The remotes that `git.push` names: one, or since 0.46 a list or patterns. One that matches none is given as it is. */
export const configuredPushRemotes = (
  jj: { readonly config: Pick<Config, "get"> },
  names: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(jj.config.get("git.push"), (value) => {
    if (value === null) return []
    const items = value.startsWith("[")
      ? Array.from(value.matchAll(/(["'])(.*?)\1/g), ([, , item = ""]) => item)
      : [value]
    const matching = (item: string) => {
      const glob = item.replace(/^(exact|glob):/, "").replace(/^"(.*)"$/, "$1")
      const found = names.filter((name) => matchesGlob(glob, name))
      return found.length > 0 ? found : [item]
    }
    return [...new Set(items.flatMap(matching))]
  })

const parseRemote = (line: string): ProcessEffect<Remote> => {
  const [, name, url, pushUrl] =
    /^(\S+) (.*?)(?: \(push: ((?:(?! \(push: ).)*)\))?$/.exec(withoutCredentials(line)) ?? []
  return name === undefined || url === undefined
    ? new UnparsableOutput({ command: "jj git remote list", detail: "a line has no URL" })
    : Effect.succeed({ name, url, pushUrl: pushUrl ?? url })
}

export const remotes = (jj: Commands, credentials: Credentials): Remotes => {
  const list = Effect.flatMap(jj.readOnly().query(["git", "remote", "list"]), ({ stdout }) =>
    Effect.forEach(stdout.match(/.+/g) ?? [], parseRemote),
  )
  const environment = (remote: string, which: "url" | "pushUrl") =>
    Effect.flatMap(Effect.zipRight(remoteName(remote), list), (all) =>
      credentials(all.filter(({ name }) => name === remote).map((found) => found[which])),
    )
  const write = (...args: ReadonlyArray<Argument>) => jj.write("git", "remote", ...args)
  return {
    remotes: list,
    addRemote: (name, url) => write("add", remoteName(name), positional("URL", url)),
    removeRemote: (name) => write("remove", remoteName(name)),
    renameRemote: (oldName, newName) => write("rename", remoteName(oldName), remoteName(newName)),
    setRemoteUrl: (name, url) => write("set-url", remoteName(name), positional("URL", url)),
    fetch: ({ remote, bookmarks = [], everyBookmark, keepUnreachable }) =>
      Effect.gen(function* () {
        yield* Effect.forEach(bookmarks, branchName)
        const env = yield* environment(remote, "url")
        const keep = flag(KEEP_UNREACHABLE, keepUnreachable)
        const all = flag("--branch=glob:*", everyBookmark && bookmarks.length === 0)
        yield* retryTransient(
          jj.change([keep, "git", "fetch", onRemote(remote), all, onlyBookmarks("--branch", bookmarks)], { env }),
        )
      }),
    push: ({ remote, bookmark }) =>
      Effect.gen(function* () {
        yield* branchName(bookmark)
        const env = yield* environment(remote, "pushUrl")
        // Before 0.46 this --remote is a name, unlike every other command's.
        const to = atLeast(yield* jj.version, 0, 46) ? onRemote(remote) : `--remote=${remote}`
        yield* jj.change(["git", "push", to, onlyBookmarks("--bookmark", [bookmark])], { env })
      }),
    import: jj.write("git", "import"),
    export: jj.write("git", "export"),
  }
}
