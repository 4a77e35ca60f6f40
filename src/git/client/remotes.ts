import * as Effect from "effect/Effect"
import { positional } from "../../process/arguments.js"
import { withoutCredentials } from "../../process/invocation.js"
import { flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "../command.js"
import { records } from "../output.js"
import { remoteName } from "../refName.js"
import { argv, type Done, type WriteContext, write } from "../write.js"

/** A remote and the URL that it is fetched from, after `insteadOf` and without credentials. */
export interface Remote {
  readonly name: string
  readonly url: string
}

/** The configured remotes. */
export interface RemoteReads {
  /** In name order. A remote without a URL to fetch from is left out. */
  readonly remotes: ProcessEffect<ReadonlyArray<Remote>>
}

export const remoteReads = (git: Plumbing): RemoteReads => ({
  remotes: Effect.map(git.run({ args: ["remote", "--verbose"] }), ({ stdout }) =>
    records(stdout, "\n").flatMap((row) => {
      // A partial clone's filter follows in brackets.
      const [, name, url] = /^([^\t]+)\t(.+) \(fetch\)(?: \[.*\])?$/s.exec(row) ?? []
      return name === undefined || url === undefined ? [] : [{ name, url: withoutCredentials(url) }]
    }),
  ),
})

/** Changes to the configured remotes. */
export interface RemoteWrites {
  readonly addRemote: (name: string, url: string) => Done
  readonly removeRemote: (name: string) => Done
  readonly renameRemote: (oldName: string, newName: string) => Done
  /** With `push`, sets the URL for pushes alone. */
  readonly setRemoteUrl: (name: string, url: string, options?: { readonly push?: boolean | undefined }) => Done
}

export const remoteWrites = ({ git }: WriteContext): RemoteWrites => ({
  addRemote: (name, url) => write(git, argv("remote", "add", remoteName(name), positional("URL", url))),
  removeRemote: (name) => write(git, argv("remote", "remove", remoteName(name))),
  renameRemote: (oldName, newName) => write(git, argv("remote", "rename", remoteName(oldName), remoteName(newName))),
  setRemoteUrl: (name, url, { push } = {}) =>
    write(git, argv("remote", "set-url", ...flag("--push", push), remoteName(name), positional("URL", url))),
})

/** Has a remote also fetch the branches that match a pattern. */
export const addFetchedBranches = (git: WritePlumbing, remote: string, pattern: string): Done =>
  write(
    git,
    argv("config", "--add", `remote.${remote}.fetch`, `+refs/heads/${pattern}:refs/remotes/${remote}/${pattern}`),
  )
