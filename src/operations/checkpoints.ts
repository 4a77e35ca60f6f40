// The checkpoints that nobody asked for by name: around an agent's tool calls, and at reads. None of them ever fails.
import * as Arr from "effect/Array"
import type * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import { nearest } from "../git/inherited.js"
import * as Feedback from "../process/Feedback.js"
import { field } from "../process/values.js"
import { hasRepository } from "../repo/detect.js"
import type { OpLogEntry } from "../repo/model.js"
import { type Failure, listed, quoted } from "../repo/RepoError.js"
import type { Repo } from "../repo/service.js"
import { isEnabled, undoTool } from "./gate.js"
import type { Metadata } from "./Operation.js"
import { Repositories } from "./services/Repositories.js"
import type { Session } from "./session.js"
import type { ToolCall } from "./toolCall.js"

/** Takes the checkpoint of a read that has one. It gives way to any holder of the lock. */
export const checkpointAtRead = (
  { kind, settings }: Session,
  repo: Repo,
  { checkpoint }: Pick<Metadata, "checkpoint">,
  args: object,
): Effect.Effect<void> => {
  if (checkpoint === undefined || checkpoint.unless?.some((name) => field(args, name) !== undefined)) return Effect.void
  const isWanted = kind === "command" ? checkpoint.inCommand : kind === "server" && isEnabled(settings, undoTool)
  if (!isWanted) return Effect.void
  return repo.checkpoint({ waitMillis: 0, unlessFirst: kind === "command" }).pipe(
    Effect.ignore,
    Effect.catchAllDefect(() => Effect.void),
  )
}

/** A moment in an agent's work. */
export interface AgentEvent {
  readonly author: string | undefined
  /** The absolute directories that the agent works in. */
  readonly directories: ReadonlyArray<string>
  readonly before?: ToolCall | undefined
  readonly after?: ToolCall | undefined
  /** Whether the answer to it reaches nobody. */
  readonly isUnheard?: boolean
}

/** An entry that lost work, and the worktree that it belongs to. */
export interface Loss {
  readonly root: string
  readonly entry: OpLogEntry
}

export interface Findings {
  readonly losses: ReadonlyArray<Loss>
  /** Such as that a file is too large to save, which is said only once. */
  readonly notices: ReadonlyArray<string>
  readonly failures: ReadonlyArray<Cause.Cause<Failure>>
}

const LOCK_WAIT_MILLIS = 2000
const MOST_REPOSITORIES = 8

/** The root of the nearest repository at or above a path, which need not exist. */
const rootOf = (fs: Files, path: string): string | null => {
  const existing = nearest(path, (dir) => fs.existsSync(dir))
  const isRoot = (dir: string) => hasRepository(fs, dir, "jj") || hasRepository(fs, dir, "git")
  return existing === null ? null : nearest(fs.resolved(existing), isRoot)
}

// No system opens a longer path.
const isPath = (path: string): boolean => path.length <= 4096

/** Takes a checkpoint in each repository that an event concerns. */
export const checkpointAtEvent = (
  { services, files }: Session,
  { author, directories, before, after, isUnheard }: AgentEvent,
): Effect.Effect<Findings> =>
  Effect.gen(function* () {
    const places = [...directories, ...((before ?? after)?.places ?? [])].filter(isPath)
    const roots = Arr.dedupe(places.flatMap((place) => rootOf(files, place) ?? [])).slice(0, MOST_REPOSITORIES)
    const options = { author, isUnheard, next: before?.label, label: after?.label, waitMillis: LOCK_WAIT_MILLIS }
    const take = (root: string) =>
      Context.get(services, Repositories)
        .at(root)
        .pipe(
          Effect.flatMap((repo) => repo.checkpoint(options)),
          Effect.map(({ entry, missed }) =>
            [...(entry?.lost.length ? [entry] : []), ...missed].map((entry) => ({ root, entry })),
          ),
          Effect.scoped,
          Effect.sandbox,
        )
    // In turn, since worktrees of one repository share its lock and its refs.
    const { value, notices } = yield* Feedback.collectNotices(Effect.partition(roots, take))
    return { failures: value[0], losses: value[1].flat(), notices }
  })

const LONGEST_NAME = 100
const MOST_NAMES = 10

const shortened = (name: string): string => (name.length > LONGEST_NAME ? `…${name.slice(-LONGEST_NAME)}` : name)

/** Refs come first: a missing branch is harder to notice than a missing file. */
const namesOf = ({ lost }: OpLogEntry): string =>
  listed(
    Arr.partition(lost, (name) => !name.startsWith("refs/"))
      .flat()
      .map(shortened),
    MOST_NAMES,
  )

// A name must not end the line, a code span or the tag that a host puts around the line, nor hide any of it.
const escaped = (text: string): string =>
  text.replace(/[<>`\p{C}\p{Zl}\p{Zp}]/gu, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`)

/** The line that tells an agent of a loss. `undo` says how to undo the entry; the default is for a shell. */
export const lossLine = ({ root, entry }: Loss, undo = `run \`vcs undo ${entry.id}\` there`): string =>
  `${escaped(`Work was lost in ${quoted(root)}: ${namesOf(entry)}.`)} Unless that was intended, ${undo} to get it back.`
