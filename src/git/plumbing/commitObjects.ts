// Commits as git stores them. Every text is raw, so that what a rewrite does not change stays the same byte for byte.
import * as Effect from "effect/Effect"
import { flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "../command.js"
import { outputValue } from "../output.js"
import type { Done } from "../write.js"
import type { ObjectStore } from "./objectStore.js"
import { fromRaw, toRaw } from "./rawPaths.js"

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
export const addTemporaryCommit = (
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
export const decodeCommitText = (commit: CommitContent, raw: string): string =>
  Effect.try(() => new TextDecoder(encodingOf(commit)).decode(Buffer.from(raw, "latin1"))).pipe(
    Effect.orElseSucceed(() => fromRaw(raw)),
    Effect.runSync,
  )

/** The commit with another message, and so in UTF-8. */
export const withMessage = (commit: CommitContent, message: string): CommitContent => ({
  ...commit,
  author: encodingOf(commit) === "UTF-8" ? commit.author : toRaw(decodeCommitText(commit, commit.author)),
  headers: commit.headers.filter((row) => !row.startsWith("encoding ")),
  message: toRaw(message),
})

export const isSignature = (header: string): boolean => /^gpgsig(-sha256)? /.test(header)

/** Makes a signed commit of objects that git has. Only git knows how to sign, and it writes no other headers. */
export const signCommit = (git: Plumbing, commit: CommitContent): ProcessEffect<string> => {
  const [, name, email, date] = /^(.*?) ?<(.*)> (.*)$/s.exec(decodeCommitText(commit, commit.author)) ?? []
  return outputValue(git, {
    args: ["commit-tree", "-S", ...commit.parents.flatMap((id) => ["-p", id]), commit.tree],
    stdin: decodeCommitText(commit, commit.message),
    config: { "i18n.commitEncoding": "UTF-8" },
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` },
  })
}

/** The committer of a commit that is made now. */
export const currentCommitter = (git: Plumbing): ProcessEffect<string> =>
  Effect.map(outputValue(git, { args: ["var", "GIT_COMMITTER_IDENT"] }), toRaw)

/** The trees of a stash: the index, the tracked files, and the untracked ones if there are any. */
export interface StashContent {
  readonly head: string
  readonly message: string
  readonly index: string
  readonly tracked: string
  readonly untracked: string | null
}

/** Makes the commits of an entry in the shape that `git stash push` gives them, and gives its id. */
export const addStashCommit = (store: ObjectStore, { head, message, ...trees }: StashContent): string => {
  const by = `git stash <git@stash> ${Math.floor(Date.now() / 1000)} +0000`
  const commit = (tree: string, parents: ReadonlyArray<string>, text: string) =>
    addCommit(store, { tree, parents, author: by, committer: by, headers: [], message: `${text}\n` })
  const parents = [head, commit(trees.index, [head], "index")]
  if (trees.untracked !== null) parents.push(commit(trees.untracked, [], "untracked files"))
  return commit(trees.tracked, parents, toRaw(message))
}

/** What a reflog says when notes have followed their commits. */
export const COPIED_NOTES = /^notes: Notes added by 'git notes copy'/

/** Gives new commits the notes of the old ones, from lines of `OLD NEW`. git copies none unless told which refs. */
export const copyNotes = (
  git: WritePlumbing,
  pairs: string,
  { all, command }: { readonly all: boolean; readonly command: "amend" | "rebase" },
): Done =>
  Effect.asVoid(
    git.run({
      args: ["notes", "copy", `--for-rewrite=${command}`],
      config: all ? { "notes.rewriteRef": "refs/notes/*" } : {},
      stdin: pairs,
    }),
  )

/** A message without stray white space, and without its comments if asked. */
export const stripMessage = (
  git: Plumbing,
  message: string,
  { comments }: { readonly comments: boolean },
): ProcessEffect<string> =>
  Effect.map(
    git.run({ args: ["stripspace", ...flag("--strip-comments", comments)], stdin: message }),
    ({ stdout }) => stdout,
  )
