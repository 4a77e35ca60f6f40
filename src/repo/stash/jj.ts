// A stash is two commits outside the history: a copy of the head's files, and the changes on top of it. So no rewrite
// rebases it, no push sends it, and jj's operation log covers it.

import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { overlapping } from "../../files/relativePaths.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { commitId, union } from "../../jj/quote.js"
import { trackPaths } from "../commit/jj/select.js"
import type { RepoEffect } from "../common.js"
import { conflictsAt } from "../conflicts/jj.js"
import { unknownRevision } from "../git/errors.js"
import { unchangedForGit } from "../jj/attributes.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { locate, type Position, touchedPaths } from "../jj/position.js"
import { query } from "../jj/preconditions.js"
import { BASE, bases, ENTRY, stashes } from "../jj/stashes.js"
import { refuseOverwritingEdits, requireIdle } from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { repoError } from "../RepoError.js"
import { requireNoConflicts } from "../refusals.js"
import { stashMessage } from "../stashMessages.js"
import {
  pickStash,
  requireSelection,
  type Stash,
  type Stashed,
  type StashReads,
  type StashWrites,
  type Unstashed,
} from "./stash.js"

/** Takes the changes to some files out of the working copy, into a stash. */
export const createStash = (
  { jj, view }: JjWriter,
  paths: ReadonlyArray<string>,
  message: string,
): RepoEffect<Stashed> =>
  Effect.gen(function* () {
    const description = BASE + randomUUID()
    const base = bases(description)
    const entry = `${base}+`
    yield* jj.new({ onto: "root()", message: description, edit: false })
    yield* jj.restore({ from: "@-", into: base })
    yield* jj.new({ onto: base, message: ENTRY + message, edit: false })
    yield* jj.squash({ from: "@", into: entry, paths, keepEmptied: true })
    const [commit] = yield* view.commits({ revset: entry })
    if (commit === undefined) return yield* Effect.dieMessage("The new stash is gone.")
    return { id: commit.id, message, paths: paths.toSorted() }
  })

const pathsOf = ({ view }: JjContext, { id }: Stash) =>
  Effect.map(view.files.changes({ from: `${commitId(id)}-`, to: commitId(id) }), (all) => touchedPaths(all).toSorted())

const drop = ({ jj }: JjWriter, { id }: Stash) => jj.abandon(union([commitId(id), `${commitId(id)}-`]))

/** Applies a stash, and drops it unless it conflicts. */
export const popStash = (writer: JjWriter, position: Position, stash: Stash): RepoEffect<Unstashed> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const entry = commitId(stash.id)
    const [base] = yield* view.commits({ revset: `${entry}-` })
    yield* refuseOverwritingEdits(writer, position, base?.id ?? null, stash.id)
    const result = { ...stash, paths: yield* pathsOf(writer, stash) }
    for (const path of result.paths) writer.keepEndings(toRaw(path))
    yield* jj.duplicate(entry)
    yield* jj.squash({ from: `(${entry}-)+ ~ ${entry}`, into: "@" })
    const conflicts = yield* conflictsAt(writer, yield* locate(writer))
    if (conflicts.length === 0) yield* drop(writer, stash)
    return { outcome: conflicts.length === 0 ? "applied" : "conflicts", ...result, conflicts }
  })

const requireReady = (position: Position): RepoEffect<void> =>
  position.status.builtOn
    ? repoError("Dirty", "The working-copy commit has children, which this would rewrite; check out a branch first.")
    : Effect.zipRight(requireIdle(position), requireNoConflicts(position.conflicts))

/** The stash, on jj. */
export const jjStash = (context: JjContext): StashReads & StashWrites => ({
  stashes: query(context)(stashes(context)),
  stash: ({ paths = [], message } = {}) =>
    write(context, (writer, position) =>
      Effect.gen(function* () {
        yield* requireReady(position)
        if (position.head === null) return yield* unknownRevision("HEAD")
        const named = paths.length === 0 ? ["."] : paths
        const tracked = yield* trackPaths(writer, position, named)
        const unchanged = yield* unchangedForGit(writer, tracked)
        const selected = touchedPaths(tracked.status.changes)
          .filter(overlapping(named))
          .filter((path) => !unchanged.has(path))
        yield* requireSelection(writer.fs, writer.jj.root, paths, selected)
        return yield* createStash(writer, selected, stashMessage(position.branch, message))
      }),
    ),
  unstash: ({ id, discard } = {}) =>
    write(context, (writer, position) =>
      Effect.gen(function* () {
        const stash = yield* pickStash(yield* stashes(writer), id)
        if (!discard) return yield* Effect.zipRight(requireReady(position), popStash(writer, position, stash))
        const paths = yield* pathsOf(writer, stash)
        yield* drop(writer, stash)
        return { outcome: "discarded" as const, ...stash, paths, conflicts: [] }
      }),
    ),
})
