// git's aborts reset more than the operation brought: each staged edit and, in a rebase, every edit.
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { changes } from "../../../git/changes.js"
import { conflictEntries, refreshIndex } from "../../../git/indexFile.js"
import { stagedAgainst, writeIndex } from "../../../git/indexState.js"
import { ABSENT } from "../../../git/modes.js"
import { fromRaw, toRaw } from "../../../git/rawPaths.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import { attempt, folder } from "../../folder.js"
import type { Context } from "../../git/context.js"
import { changedPaths } from "../../git/edits.js"
import { listed } from "../../messages.js"
import type { InProgress } from "../../model.js"
import { saveDifferences } from "../../undo/recording.js"
import { stateFile } from "./steps.js"

/** The edits that were made beside the conflicts, and the files that the operation itself changed. */
const findEdits = (context: Context, head: string) =>
  Effect.gen(function* () {
    const { client, git } = context
    // What git put in the index when it stopped. Without it, all that is staged may be the operation's.
    const merged = (yield* client.objectInfo("AUTO_MERGE"))?.id
    const [changed, conflicts, staged, brought] = yield* Effect.all(
      [
        changes(git, []),
        conflictEntries(git),
        stagedAgainst(git, client, merged ?? head),
        merged === undefined ? Effect.succeed(null) : changedPaths(context, head, merged),
      ],
      { concurrency: 4 },
    )
    const conflicted = new Set(conflicts.map(({ path }) => toRaw(path)))
    const edited = [
      ...changed
        .filter(({ tracked, unstaged, entry }) => tracked && (unstaged || entry?.mode === ABSENT))
        .map(({ path }) => path),
      ...staged.map(({ name }) => name),
    ]
    return {
      edited: [...new Set(edited)].filter((path) => !conflicted.has(path)),
      staged: new Map(staged.map(({ name, staged }) => [name, staged])),
      brought: new Set(brought ?? staged.map(({ name }) => name)),
    }
  })

/** Gives up an operation. An edit stays, staged or not, unless the abort has to change that same file. */
export const abort = (context: Context, kind: InProgress): Answer<void> =>
  Effect.gen(function* () {
    const { client, git } = context
    const head = yield* client.resolveCommit("HEAD")
    // Ending a bisection is a checkout, which keeps edits.
    if (kind === "bisect" || head === null) return yield* client.abort(kind)
    // The commits that a sequence has made go too, and a file that they deleted returns over whatever is there.
    const start = yield* stateFile(context, "sequencer/head")
    if (start !== null) yield* saveDifferences(context, head, start)
    const { edited, staged, brought } = yield* findEdits(context, head)
    const before = folder(client.root)
    const contents = yield* attempt(() => new Map(edited.map((path) => [path, before.read(path)])))
    yield* client.abort(kind)
    if (edited.length === 0) return

    for (const path of yield* changedPaths(context, head, "HEAD")) brought.add(path)
    const disk = folder(client.root)
    const kept = edited.filter((path) => !brought.has(path))
    yield* attempt(() => {
      for (const path of kept) if (contents.get(path) === null && disk.read(path) !== null) disk.remove(path)
      for (const path of kept) {
        const content = contents.get(path)
        if (content != null && !isDeepStrictEqual(content, disk.read(path))) disk.write(path, content)
      }
    })
    const entries = kept.flatMap((name) => {
      const slots = staged.get(name)
      return slots === undefined ? [] : [{ name, slots, skipped: false, assumedUnchanged: false }]
    })
    if (entries.length > 0) yield* Effect.zipRight(writeIndex(git, entries, client, {}), refreshIndex(git))
    const lost = edited.filter((path) => brought.has(path) && (staged.has(path) || contents.get(path) !== null))
    if (lost.length > 0) {
      yield* Feedback.notice(`The changes to ${listed(lost.map(fromRaw))} went with the abort; undo brings them back.`)
    }
  }).pipe(Effect.uninterruptible)
