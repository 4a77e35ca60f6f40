// Commits as git stores them. Every text is raw, so that what a rewrite does not change stays the same byte for byte.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import type { ObjectStore } from "./objectStore.js"
import { fromRaw, toRaw } from "./rawPaths.js"
import { outputValue } from "./records.js"

/** What a commit holds. */
export interface CommitContent {
  readonly tree: string
  readonly parents: ReadonlyArray<string>
  /** `Name <email> seconds zone`, as the committer is. */
  readonly author: string
  readonly committer: string
  /** The other headers, each with its name and its further lines. */
  readonly headers: ReadonlyArray<string>
  readonly message: string
}

/** A commit that exists. */
export interface StoredCommit extends CommitContent {
  readonly id: string
}

export const readCommit = (store: ObjectStore, id: string): ProcessEffect<StoredCommit> =>
  Effect.map(store.read(id), (bytes) => {
    const text = bytes.toString("latin1")
    const end = `${text}\n`.indexOf("\n\n")
    const all = text.slice(0, end).split(/\n(?! )/)
    const values = (name: string) =>
      all.flatMap((row) => (row.startsWith(`${name} `) ? row.slice(name.length + 1) : []))
    return {
      id,
      tree: values("tree")[0] ?? "",
      parents: values("parent"),
      author: values("author")[0] ?? "",
      committer: values("committer")[0] ?? "",
      headers: all.filter((row) => !/^(tree|parent|author|committer) /.test(row)),
      message: text.slice(end + 2),
    }
  })

/** Makes an unsigned commit, and gives its id. */
export const addCommit = (store: ObjectStore, commit: CommitContent): string => {
  const { tree, parents, author, committer, headers, message } = commit
  const rows = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), `author ${author}`, `committer ${committer}`]
  return store.add("commit", Buffer.from(`${[...rows, ...headers].join("\n")}\n\n${message}`, "latin1"))
}

/** Wraps a tree in a commit, for a command that takes only commits. `note` makes its id unique. */
export const addCarrier = (
  store: ObjectStore,
  tree: string,
  parents: ReadonlyArray<string> = [],
  note = "",
): string => {
  const identity = "vcs-toolkit <> 0 +0000"
  return addCommit(store, { tree, parents, author: identity, committer: identity, headers: [], message: `${note}\n` })
}

const encodingOf = ({ headers }: CommitContent): string =>
  headers.find((row) => row.startsWith("encoding "))?.slice("encoding ".length) ?? "UTF-8"

/** A raw text of a commit, read in the commit's encoding. */
export const decoded = (commit: CommitContent, raw: string): string =>
  Effect.try(() => new TextDecoder(encodingOf(commit)).decode(Buffer.from(raw, "latin1"))).pipe(
    Effect.orElseSucceed(() => fromRaw(raw)),
    Effect.runSync,
  )

/** The commit with another message, and so in UTF-8. */
export const withMessage = (commit: CommitContent, message: string): CommitContent => ({
  ...commit,
  author: encodingOf(commit) === "UTF-8" ? commit.author : toRaw(decoded(commit, commit.author)),
  headers: commit.headers.filter((row) => !row.startsWith("encoding ")),
  message: toRaw(message),
})

export const isSignature = (header: string): boolean => /^gpgsig(-sha256)? /.test(header)

/** Makes a signed commit of objects that git has. Only git knows how to sign, and it writes no other headers. */
export const signCommit = (git: Plumbing, commit: CommitContent): ProcessEffect<string> => {
  const [, name, email, date] = /^(.*?) ?<(.*)> (.*)$/s.exec(decoded(commit, commit.author)) ?? []
  return outputValue(git, {
    args: ["commit-tree", "-S", ...commit.parents.flatMap((id) => ["-p", id]), commit.tree],
    stdin: decoded(commit, commit.message),
    config: { "i18n.commitEncoding": "UTF-8" },
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` },
  })
}

/** The committer of a commit that is made now. */
export const currentCommitter = (git: Plumbing): ProcessEffect<string> =>
  Effect.map(outputValue(git, { args: ["var", "GIT_COMMITTER_IDENT"] }), toRaw)
