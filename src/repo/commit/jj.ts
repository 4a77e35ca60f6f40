import * as Effect from "effect/Effect"
import { literals, messageText } from "../../git/write.js"
import { setAuthor } from "../../jj/history.js"
import * as Feedback from "../../process/Feedback.js"
import { requireHeld } from "../history/requests.js"
import { isEmpty } from "../hunks/hunks.js"
import type { Context, Writer } from "../jj/context.js"
import { type Position, touched } from "../jj/position.js"
import { advance, isAnchored, requireIdentity, requireIdle } from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { readerOf } from "../jj/trees.js"
import { quoted } from "../messages.js"
import type { CommitOptions, CommitWrites } from "./commit.js"
import { carve, forget, selectChanges, selectPaths } from "./jj/select.js"

/** The message with the user's line in its last paragraph, if that holds trailers, or else in a new one. */
const signedOff = (message: string, { status: { user } }: Position): string => {
  const line = `Signed-off-by: ${user.name} <${user.email}>`
  if (message.endsWith(`\n${line}`)) return message
  return message + (/\n(\n[\w-]+: .*)+$/.test(message) ? "\n" : "\n\n") + line
}

/** Commits the `paths`, which hold all of the working copy's changes or only some. */
const record = ({ jj }: Writer, position: Position, message: string, paths: ReadonlyArray<string>, all: boolean) => {
  const described = position.status.workingCopy.description.trim()
  // `jj commit` would leave the rest without its description, and take it out of its bookmarks and children.
  if (!all && (described !== "" || isAnchored(position))) return jj.split({ message, paths })
  return Effect.zipRight(
    jj.commit({ message, paths }),
    message.includes(described)
      ? Effect.void
      : Feedback.notice(`The message replaced the working copy's description, ${quoted(described)}.`),
  )
}

/** Each of these commits its changes below the working copy, and gives the files. */
const commitPaths = (writer: Writer, start: Position, message: string, named: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { position, files, paths } = yield* selectPaths(writer, start, named)
    yield* record(writer, start, message, paths, files.length === touched(position.status.changes).length)
    return files
  })

const commitParts = (writer: Writer, position: Position, message: string, options: CommitOptions) =>
  Effect.gen(function* () {
    const { untrack = [] } = options
    const reader = yield* readerOf(writer)
    yield* requireHeld(reader, position.head, untrack)
    yield* carve(writer, reader, yield* selectChanges(writer, position, reader, options))
    yield* Effect.zipRight(writer.jj.describe(message, { revision: "@-" }), forget(writer, untrack))
    return touched(yield* writer.view.files.changes({ from: "@--", to: "@-" })).toSorted()
  })

/** Commits, on jj, which runs no hooks. */
export const jjCommit = (context: Context): CommitWrites => ({
  commit: (options) =>
    write(context, (writer, position) =>
      Effect.gen(function* () {
        if (isEmpty(options)) yield* literals([])
        const text = yield* messageText(options.message)
        yield* Effect.zipRight(requireIdle(position), requireIdentity(position))
        const message = options.signOff ? signedOff(text.replace(/\n+$/, ""), position) : text
        const paths = yield* isEmpty({ ...options, paths: [] })
          ? commitPaths(writer, position, message, options.paths ?? [])
          : commitParts(writer, position, message, options)
        yield* setAuthor(writer.jj, "@-", options)
        const { id, changeId } = yield* advance(writer, position)
        return { id, changeId, branch: position.branch, paths }
      }),
    ),
})
