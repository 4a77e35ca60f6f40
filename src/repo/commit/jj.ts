import * as Effect from "effect/Effect"
import { literals, messageText } from "../../git/write.js"
import { setAuthor, setCommitter } from "../../jj/rewrite.js"
import * as Feedback from "../../process/Feedback.js"
import { selectsNothing } from "../hunks/hunks.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { afterCommit, COMMIT_HOOKS, runCommitHooks, setCommitTree } from "../jj/hooks.js"
import { type Position, touchedPaths } from "../jj/position.js"
import { advanceBranch, isEditingHistory, requireIdentity, requireIdle } from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { readerOf } from "../jj/trees.js"
import { quoted, repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import type { CommitOptions, CommitWrites } from "./commit.js"
import { commitSelection, selectChanges, treeWith, untrackInWorkingCopy } from "./jj/select.js"
import { requireInCommit } from "./paths.js"

/** The message with the committer's line in its last paragraph, if that holds trailers, or else in a new one. */
const signedOff = (message: string, { status: { user } }: Position, committer?: string): string => {
  const line = `Signed-off-by: ${committer ?? `${user.name} <${user.email}>`}`
  if (message.endsWith(`\n${line}`)) return message
  return message + (/\n(\n[\w-]+: .*)+$/.test(message) ? "\n" : "\n\n") + line
}

/** Commits the `paths`, which hold all of the working copy's changes or only some. */
const record = ({ jj }: JjWriter, position: Position, message: string, paths: ReadonlyArray<string>, all: boolean) => {
  const described = position.status.workingCopy.description.trim()
  // `jj commit` would leave the rest without its description, and take it out of its bookmarks and children.
  if (!all && (described !== "" || isEditingHistory(position))) return jj.split({ message, paths })
  return Effect.zipRight(
    jj.commit({ message, paths }),
    message.includes(described)
      ? Effect.void
      : Feedback.notice(`The message replaced the working copy's description, ${quoted(described)}.`),
  )
}

const commit = (writer: JjWriter, start: Position, options: CommitOptions) =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { untrack = [], author, allowEmpty } = options
    if (selectsNothing(options) && !allowEmpty) yield* literals([])
    const text = yield* messageText(options.message)
    yield* Effect.zipRight(requireIdle(start), requireIdentity(start))
    const reader = yield* readerOf(writer)
    yield* requireInCommit(reader, start.head, untrack)
    const { position, files, ...selection } = yield* selectChanges(writer, start, reader, options)
    const { tree, message } = yield* runCommitHooks(
      writer,
      reader,
      position,
      options.skipHooks ? ["prepare-commit-msg"] : COMMIT_HOOKS,
      {
        tree: treeWith(reader, position, selection),
        message: options.signOff ? signedOff(text.replace(/\n+$/, ""), start, options.committer) : text,
        author,
      },
    )
    if (!allowEmpty && tree !== null && tree === (yield* treeOf(reader, start.head))) {
      return yield* repoError("NothingToCommit", "Nothing is left to commit after the pre-commit hook.")
    }
    const isWhole = selection.tree === null && untrack.length === 0 && selection.paths.length > 0
    if (isWhole)
      yield* record(
        writer,
        start,
        message,
        selection.paths,
        files.length === touchedPaths(position.status.changes).length,
      )
    else yield* Effect.zipRight(commitSelection(writer, reader, selection), jj.describe(message, { revision: "@-" }))
    yield* setCommitTree(writer, reader, "@-", tree)
    yield* Effect.zipRight(untrackInWorkingCopy(writer, untrack), setAuthor(jj, "@-", options))
    yield* setCommitter(jj, "@-", options)
    const paths =
      isWhole && tree === null ? files : touchedPaths(yield* view.files.changes({ from: "@--", to: "@-" })).toSorted()
    const { id, changeId } = yield* advanceBranch(writer, start)
    yield* afterCommit(writer, { head: id, branch: start.branch })
    return { id, changeId, branch: start.branch, paths }
  })

/** Commits, on jj. */
export const jjCommit = (context: JjContext): CommitWrites => ({
  commit: (options) => write(context, (writer, position) => commit(writer, position, options)),
})
