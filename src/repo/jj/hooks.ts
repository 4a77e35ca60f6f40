// jj runs no hooks, so we have git run the ones that the same write would trigger on git.

import * as Effect from "effect/Effect"
import { splitPerson } from "../../git/client/commit.js"
import { messageHook, postRewrite, runHook } from "../../git/plumbing/hooks.js"
import { writeTree } from "../../git/plumbing/indexFile.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { differences } from "../../git/plumbing/treeObjects.js"
import { messageText } from "../../git/write.js"
import type { Commit } from "../../jj/Jj.js"
import { changeId } from "../../jj/quote.js"
import { restoreInto } from "../../jj/rewrite.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { repoError } from "../RepoError.js"
import { isConflictData, type Reader, treeOf } from "../reader.js"
import { refusedByHook } from "../refusals.js"
import { type JjWriter, resolveInGit } from "./context.js"
import type { Position } from "./position.js"
import { asGitWorktree, type GitWorktree, type HeadState } from "./transaction/gitWorktree.js"
import { importTree, readerOf } from "./trees.js"

/** The hooks that can refuse a commit. */
export type CommitHook = "pre-commit" | "pre-merge-commit" | "prepare-commit-msg" | "commit-msg"

/** Those of `git commit`, in its order. */
export const COMMIT_HOOKS: ReadonlyArray<CommitHook> = ["pre-commit", "prepare-commit-msg", "commit-msg"]

/** Those of a merge without conflicts. */
export const MERGE_HOOKS: ReadonlyArray<CommitHook> = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"]

/** Only in a colocated workspace does every command tell git where the bookmarks are. */
const exportBranch = (writer: JjWriter, { head, branch }: HeadState): RepoEffect<void> =>
  Effect.gen(function* () {
    if (writer.layout.colocated || branch === null) return
    if ((yield* resolveInGit(writer, `refs/heads/${branch}`)) !== head) yield* writer.jj.git.export
  })

/** Presents the workspace to git as a worktree, for the scope. */
export const gitWorktree = (writer: JjWriter, standing: HeadState) =>
  Effect.zipRight(exportBranch(writer, standing), asGitWorktree(writer, standing))

/** A commit that is about to be made. */
export interface PendingCommit {
  /** Computed only if there is a hook. */
  readonly tree: RepoEffect<string>
  readonly message: string
  /** Default: the head. */
  readonly parents?: ReadonlyArray<string> | undefined
  /** `Name <email>`. Default: the user. */
  readonly author?: string | undefined
}

/** A commit as the hooks have left it. */
export interface HookResult {
  /** The tree that they passed, or null if none of them looks at it. */
  readonly tree: string | null
  readonly message: string
}

/** Runs those of the hooks that exist. One that refuses fails this as `Rejected`. */
export const runCommitHooks = (
  writer: JjWriter,
  { store }: Reader,
  position: Position,
  events: ReadonlyArray<CommitHook>,
  draft: PendingCommit,
): RepoEffect<HookResult> =>
  Effect.gen(function* () {
    let { message } = draft
    const present = yield* Effect.filter(events, writer.hasHook)
    if (present.length === 0) return { tree: null, message }
    const [head = null, ...merging] = draft.parents ?? (position.head === null ? [] : [position.head])
    const staged = yield* Effect.zipLeft(draft.tree, store.flush)
    const { user } = position.status
    const { name, email } = splitPerson(draft.author) ?? user
    const { git } = yield* gitWorktree(writer, {
      head,
      branch: position.branch,
      merging,
      staged,
      author: { name, email },
    })
    let tree: string | null = null
    for (const event of present) {
      if (event === "pre-commit" || event === "pre-merge-commit") {
        const refusal = yield* runHook(git, event)
        if (refusal !== null) return yield* refusedByHook("changes", refusal)
        // git settles a merge's tree before that hook.
        if (event === "pre-commit") tree = yield* writeTree(git)
      } else if (message.trim() !== "") {
        const source = event === "commit-msg" ? [] : [merging.length > 0 ? "merge" : "message"]
        const left = yield* messageHook(git, writer.fs, event, yield* messageText(message), source)
        if (left.refusal !== null) return yield* refusedByHook("message", left.refusal)
        message = yield* messageText(left.message)
      }
    }
    return { tree, message }
  }).pipe(Effect.scoped, mapGitErrors)

/** A tree as `pre-commit` leaves it, or null if there is no such hook. */
export const runPreCommit = (
  writer: JjWriter,
  reader: Reader,
  position: Position,
  tree: RepoEffect<string>,
): RepoEffect<string | null> =>
  Effect.map(runCommitHooks(writer, reader, position, ["pre-commit"], { tree, message: "" }), (checked) => checked.tree)

/** Runs `pre-commit` if `ids` has the working-copy commit, since pushing, tagging or leaving it commits its changes. */
export const checkWorkingCopy = (writer: JjWriter, position: Position, ids: ReadonlyArray<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    const { workingCopy, changes } = position.status
    if (changes.length === 0 || !ids.includes(workingCopy.id) || !(yield* writer.hasHook("pre-commit"))) return
    const reader = yield* readerOf(writer)
    const tree = yield* treeOf(reader, workingCopy.id)
    if ((yield* runPreCommit(writer, reader, position, Effect.succeed(tree))) === tree) return
    yield* repoError("Rejected", "The pre-commit hook changed the files of the working copy; commit them first.")
  })

/** Runs only `commit-msg`, and returns the message as it leaves it. */
export const runCommitMsg = (writer: JjWriter, reader: Reader, position: Position, text: string): RepoEffect<string> =>
  Effect.gen(function* () {
    const draft = { tree: treeOf(reader, position.head), message: yield* messageText(text) }
    return (yield* runCommitHooks(writer, reader, position, ["commit-msg"], draft)).message
  })

/**
 * Sets a new commit's tree to the one that the hooks approved, even if the files have changed since. The working copy
 * keeps its files, unless other commits lie between the two and pass the change on.
 */
export const setCommitTree = (
  writer: JjWriter,
  reader: Reader,
  revset: string,
  tree: string | null,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const [commit] = tree === null ? [] : yield* writer.view.commits({ revset })
    if (tree === null || commit === undefined) return
    const changed = yield* differences(reader.store, yield* treeOf(reader, commit.id), tree)
    const paths = changed.map(({ path }) => fromRaw(path)).filter((path) => !isConflictData(path))
    if (paths.length === 0) return
    const transfer = { from: yield* importTree(writer, reader, tree), into: revset, paths }
    const hasOthers = (yield* writer.view.count(`(${revset})+ ~ @::`)) > 0
    yield* hasOthers ? writer.jj.restore(transfer) : restoreInto(writer.jj, transfer)
  })

/** Runs the hooks on commits that jj has already made below the working copy, and applies what they change. */
export const runHooksOnCommits = (
  writer: JjWriter,
  position: Position,
  events: ReadonlyArray<CommitHook>,
  revset: string,
): RepoEffect<void> =>
  Effect.gen(function* () {
    if (!(yield* Effect.exists(events, writer.hasHook))) return
    const reader = yield* readerOf(writer)
    const check = ({ id, changeId: change, parents, description, author }: Commit) =>
      Effect.gen(function* () {
        const { tree, message } = yield* runCommitHooks(writer, reader, position, events, {
          tree: treeOf(reader, id),
          message: description,
          parents,
          author: `${author.name} <${author.email}>`,
        })
        const revision = `(${changeId(change)} & ::@)`
        yield* setCommitTree(writer, reader, revision, tree)
        if (message !== description) yield* writer.jj.describe(message, { revision })
      })
    yield* Effect.forEach(yield* writer.view.commits({ revset: `(${revset}) ~ conflicts()`, reversed: true }), check)
  })

/** Asks `pre-rebase` whether the current branch may go onto a commit. */
export const runPreRebase = (writer: JjWriter, position: Position, onto: string): RepoEffect<void> =>
  Effect.gen(function* () {
    if (!(yield* writer.hasHook("pre-rebase"))) return
    const refusal = yield* runHook((yield* gitWorktree(writer, position)).git, "pre-rebase", [onto])
    if (refusal !== null) yield* refusedByHook("rebase", refusal)
  }).pipe(Effect.scoped, mapGitErrors)

/** Runs a `post-` hook after the transaction. Its failure does not fail the write. */
const runPostHook = (
  writer: JjWriter,
  now: HeadState,
  event: string,
  run: (at: GitWorktree) => RepoEffect<string | null>,
) =>
  Effect.gen(function* () {
    if (!(yield* writer.hasHook(event))) return
    yield* exportBranch(writer, now)
    const failed = (said: string) => Feedback.notice(`The change was made, but the ${event} hook failed: ${said}`)
    writer.afterwards(
      Effect.matchEffect(Effect.scoped(Effect.flatMap(asGitWorktree(writer, now), run)), {
        onFailure: ({ message }) => failed(message),
        // git ignores the exit code of the others.
        onSuccess: (said) => (said === null || event !== "post-checkout" ? Effect.void : failed(said)),
      }),
    )
  })

export const afterCommit = (writer: JjWriter, now: HeadState): RepoEffect<void> =>
  runPostHook(writer, now, "post-commit", ({ git }) => runHook(git, "post-commit"))

export const afterMerge = (writer: JjWriter, now: HeadState): RepoEffect<void> =>
  runPostHook(writer, now, "post-merge", ({ git }) => runHook(git, "post-merge", ["0"]))

export const afterCheckout = (writer: JjWriter, from: string | null, now: HeadState & { readonly head: string }) =>
  runPostHook(writer, now, "post-checkout", ({ git }) =>
    runHook(git, "post-checkout", [from ?? "0".repeat(now.head.length), now.head, "1"]),
  )

export const afterRewrite = (
  writer: JjWriter,
  command: "amend" | "rebase",
  now: HeadState & {
    readonly rewritten?: ReadonlyArray<{ readonly from: string; readonly to: string | null }> | undefined
  },
): RepoEffect<void> => {
  const pairs = (now.rewritten ?? []).flatMap(({ from, to }) => (to === null ? [] : `${from} ${to}\n`)).join("")
  const run = ({ git }: GitWorktree) =>
    Effect.flatMap(writer.store, ({ client }) =>
      Effect.as(postRewrite(git, client.version, writer.fs, command, pairs), null),
    )
  return pairs === "" ? Effect.void : runPostHook(writer, now, "post-rewrite", run)
}
