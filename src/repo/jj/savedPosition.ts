// jj has no current branch and nothing "in progress", so each workspace keeps both in one small file. See docs/jj.md.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { makeSharedDirectory, mapDiskErrors, replaceFile } from "../folder.js"
import type { Workspace, WritableWorkspace } from "./workspace.js"

// Ids go into revsets, and the file may have come with the repository.
const CommitId = Schema.String.pipe(Schema.pattern(/^[0-9a-f]{40}([0-9a-f]{24})?$/))
const ChangeId = Schema.String.pipe(Schema.pattern(/^[k-z]{32}$/))

const StoppedStack = Schema.Struct({
  /** The commits that the branches were put on. */
  onto: Schema.Array(CommitId),
  /** The branches, and where they were. */
  branches: Schema.Array(Schema.Struct({ name: Schema.String, id: CommitId })),
})

/** What makes a stopped rebase a restack. */
export type StoppedStack = typeof StoppedStack.Type

const Follower = Schema.Struct({ name: Schema.String, id: CommitId, to: ChangeId })

/** Another branch that a rebase moves when it ends: where it is, and the change that it goes to. */
export type Follower = typeof Follower.Type

const Stopped = Schema.Struct({
  operation: Schema.Literal("merge", "rebase"),
  /** A cherry-pick or revert is stored as a rebase, so that a version without this field can still finish it. */
  pick: Schema.optional(Schema.Literal("cherryPick", "revert")),
  /** The conflicted commit, which the working copy sits on. */
  at: ChangeId,
  /** The last of the new commits. */
  tip: ChangeId,
  /** The commit that was merged in, or that the new commits were put on. */
  onto: CommitId,
  /** Whether the new commits are copies, which leave their originals in place. */
  copied: Schema.Boolean,
  /** The new commits that were empty to begin with, and so are not dropped. */
  keep: Schema.Array(ChangeId),
  followers: Schema.optional(Schema.Array(Follower)),
  stack: Schema.optional(StoppedStack),
  /** The conflicted commit as it was before any resolution. */
  conflicted: Schema.optional(CommitId),
  /** How a rebase's earlier conflicts were resolved. It has its own version, and one that is unknown is ignored. */
  memory: Schema.optional(Schema.Unknown),
})

/** A merge, rebase or pick that has stopped on conflicts. */
export type Stopped = typeof Stopped.Type

const SavedPosition = Schema.Struct({
  branch: Schema.NullOr(Schema.String),
  /** The head commit that `branch` was saved for. During a stopped operation, the head that an abort returns to. */
  head: Schema.NullOr(CommitId),
  stopped: Schema.optional(Stopped),
})

export type SavedPosition = typeof SavedPosition.Type

const decode = Schema.decodeOption(Schema.parseJson(SavedPosition))

export const parseSavedPosition = (text: string): SavedPosition | null => Option.getOrNull(decode(text))

/** A separate directory, so that it can be watched without the files that every jj command touches. */
export const STATE_DIRECTORY = ".jj/vcs-toolkit"

export const stateDirectory = ({ jj }: Workspace): string => join(jj.root, STATE_DIRECTORY)

export const POSITION_FILE = "position.json"

export const positionFile = (workspace: Workspace): string => join(stateDirectory(workspace), POSITION_FILE)

/** An invalid file counts as missing. The commits and the working copy never depend on it. */
export const readSavedPosition = (workspace: Workspace): Effect.Effect<SavedPosition | null> => {
  const ignored = (problem: string) =>
    Effect.as(
      Feedback.notice(
        `${positionFile(workspace)} ${problem} and is ignored, so the current branch is inferred and a merge or rebase in progress is forgotten; delete it, and check out your branch.`,
      ),
      null,
    )
  return Effect.matchEffect(workspace.fs.readFileString(positionFile(workspace)), {
    onFailure: (error) =>
      error._tag === "SystemError" && error.reason === "NotFound" ? Effect.succeed(null) : ignored("cannot be read"),
    onSuccess: (text) => Effect.orElse(decode(text), () => ignored("is damaged")),
  })
}

/** Creates the directory. A symlink in its place, which could lead anywhere, is removed. */
export const makeStateDirectory = (workspace: WritableWorkspace): RepoEffect<void> =>
  Effect.gen(function* () {
    const [{ fs }, dir] = [workspace, stateDirectory(workspace)]
    if (yield* Effect.isSuccess(fs.readLink(dir))) yield* fs.remove(dir)
    yield* Effect.ignore(makeSharedDirectory(fs, dir))
  }).pipe(mapDiskErrors)

/** Replaces the file in one step, since reads take no lock. */
export const savePosition = (workspace: WritableWorkspace, saved: SavedPosition | null): RepoEffect<void> =>
  Effect.gen(function* () {
    const [{ fs }, path] = [workspace, positionFile(workspace)]
    yield* makeStateDirectory(workspace)
    if (saved === null) return yield* mapDiskErrors(fs.remove(path, { force: true }))
    yield* replaceFile(fs, path, `${JSON.stringify(saved)}\n`)
  }).pipe(Effect.uninterruptible)

const Checkouts = Schema.parseJson(Schema.Struct({ version: Schema.Literal(1), places: Schema.Array(Schema.String) }))
const MAX_PREVIOUS_CHECKOUTS = 50

const previousCheckoutsFile = (workspace: Workspace): string => join(stateDirectory(workspace), "left.json")

/** The branches, or detached commits, that were checked out before. Newest first. */
export const previousCheckouts = (workspace: Workspace): Effect.Effect<ReadonlyArray<string>> =>
  workspace.fs
    .readFileString(previousCheckoutsFile(workspace))
    .pipe(
      Effect.flatMap(Schema.decode(Checkouts)),
      Effect.match({ onFailure: () => [], onSuccess: ({ places }) => places }),
    )

/** Adds to that list. As with git's reflog, an undo keeps the entry, and a failure does not fail the checkout. */
export const recordCheckoutFrom = (
  workspace: WritableWorkspace,
  { branch, head }: SavedPosition,
): Effect.Effect<void> =>
  Effect.gen(function* () {
    const place = branch ?? head
    if (place === null) return
    const places = [place, ...(yield* previousCheckouts(workspace))].slice(0, MAX_PREVIOUS_CHECKOUTS)
    const text = yield* Schema.encode(Checkouts)({ version: 1, places })
    yield* replaceFile(workspace.fs, previousCheckoutsFile(workspace), text)
  }).pipe(Effect.ignore)
