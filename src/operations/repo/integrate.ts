// Merges, rebases and picks, and the conflicts that they stop on.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import type { Aliases } from "../aliases.js"
import { choice, flag, integer, list, optional, path, prose, revision, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { invalid, type OperationError } from "../OperationError.js"
import { mayConflict, none, onRepo } from "./define.js"

const inToolset: typeof onRepo = (definition) => onRepo({ ...definition, toolset: "conflicts" })

const source = Schema.Struct({ source: revision("A branch, tag or commit") })

const integration = value(Model.Integration, mayConflict)

/** The commands that can stop on conflicts. */
const resumable = ["merge", "rebase", "cherry-pick", "revert"]

export const fastForward = optional(choice(["allow", "only", "never"]))

export const fastForwardAliases: Aliases<{ fast_forward: Schema.Schema.Type<typeof fastForward> }> = [
  { flag: ["ff"], sets: { fast_forward: "allow" } },
  { flag: ["ff-only"], sets: { fast_forward: "only" } },
  { flag: ["no-ff"], sets: { fast_forward: "never" } },
]

interface Choice {
  readonly side?: Extract<Model.Resolution, string> | "side" | undefined
  readonly index?: number | undefined
  readonly text?: string | undefined
}

// Clients send an index of 0 and an empty text for arguments that they do not mean.
const toResolution = ({ side, index = 0, text }: Choice): Effect.Effect<Model.Resolution, OperationError> => {
  if (side !== "side" && index !== 0) return invalid(`An index goes with the side "side", not "${side ?? "text"}".`)
  if (side !== undefined) {
    return text ? invalid("Give a side or a text, not both.") : Effect.succeed(side === "side" ? { side: index } : side)
  }
  return text === undefined
    ? invalid("Give a side (ours, theirs, both, base or file) or a text.")
    : Effect.succeed({ text })
}

const nextCalls = ({ operation, files }: Model.Stop, stash: string | undefined): string =>
  [
    "Call repo_resolve_conflict with paths and a side (ours, theirs, both) or a text, and region for just one;",
    operation === null
      ? `after an edit, with the side file.${stash === undefined ? "" : ` Then repo_unstash with discard and the id ${stash.slice(0, 12)}.`}`
      : "or edit the markers away. Then repo_continue_in_progress.",
    ...(files.some(({ truncated }) => truncated) ? ["repo_conflict_regions has the regions that are left out."] : []),
  ].join(" ")

const stashOf = (result: Model.Integration | Model.Unstashed) => ("id" in result ? result.id : result.stash)

/** Names the tools that lead on from a stop. The command's text has its own words for them. */
export const withNextCalls = <A extends Model.Integration | Model.Unstashed, E>(
  write: Effect.Effect<A, E>,
): Effect.Effect<A, E> =>
  Effect.map(write, (result) =>
    result.stop === undefined
      ? result
      : { ...result, stop: { ...result.stop, next: nextCalls(result.stop, stashOf(result)) } },
  )

export const integrateOperations: ReadonlyArray<Operation> = [
  inToolset({
    name: "repo_try_merge",
    description: "Whether a revision would merge cleanly into the head commit. Changes nothing.",
    access: "read",
    command: ["try-merge", "source"],
    example: "origin/main",
    input: source,
    output: value(Model.TrialMerge),
    run: (repo, input) => repo.tryMerge(input.source),
  }),
  inToolset({
    name: "repo_merge",
    description: "Merge a revision into the current branch.",
    access: "localWrite",
    core: true,
    command: ["merge", "source"],
    example: "origin/main",
    aliases: fastForwardAliases,
    input: Schema.Struct({
      ...source.fields,
      fast_forward: fastForward,
      message: optional(prose()),
    }),
    output: integration,
    run: (repo, input) =>
      withNextCalls(repo.merge(input.source, { fastForward: input.fast_forward, message: input.message || undefined })),
  }),
  inToolset({
    name: "repo_rebase",
    description: "Replay the current branch onto a revision. Uncommitted edits come along.",
    access: "localWrite",
    core: true,
    destructive: true,
    command: ["rebase", "onto"],
    example: "origin/main",
    input: Schema.Struct({ onto: revision(), from: optional(word("Replay only what follows this")) }),
    output: integration,
    run: (repo, { onto, from }) => withNextCalls(repo.rebase(onto, { from })),
  }),
  inToolset({
    name: "repo_cherry_pick",
    description: "Copy commits or ranges onto the current branch.",
    access: "localWrite",
    core: true,
    command: ["cherry-pick", "revs"],
    example: "main~2",
    aliases: [
      { flag: ["m"], takes: "mainline" },
      { flag: ["x"], sets: { record_origin: true } },
      { flag: ["no-edit"] },
    ],
    input: Schema.Struct({
      revs: list(revision()),
      mainline: optional(integer(1, "For a merge: the parent to compare with")),
      record_origin: flag("Name the original in the message"),
    }),
    output: integration,
    run: (repo, { revs, mainline, record_origin }) =>
      withNextCalls(repo.cherryPick(revs, { mainline, recordOrigin: record_origin })),
  }),
  inToolset({
    name: "repo_revert",
    description: "Commit the reverse of a commit or range.",
    access: "localWrite",
    command: ["revert", "rev"],
    example: "HEAD",
    aliases: [{ flag: ["m"], takes: "mainline" }, { flag: ["no-edit"] }],
    input: Schema.Struct({ rev: word(), mainline: optional(integer(1, "For a merge: the parent to keep")) }),
    output: integration,
    run: (repo, input) => withNextCalls(repo.revert(input.rev, input)),
  }),
  inToolset({
    name: "repo_continue_in_progress",
    description: "Continue the merge, rebase or pick. Takes files whose markers you edited away.",
    access: "localWrite",
    core: true,
    command: ["continue"],
    aliases: resumable.map((words) => ({ words, flag: ["continue"] })),
    input: none,
    output: integration,
    run: (repo) => withNextCalls(repo.continueInProgress),
  }),
  inToolset({
    name: "repo_abort_in_progress",
    description: "Give up the merge, rebase or pick in progress, with its resolutions.",
    access: "localWrite",
    core: true,
    destructive: true,
    idempotent: true,
    command: ["abort"],
    aliases: resumable.map((words) => ({ words, flag: ["abort"] })),
    input: none,
    output: value(Model.Aborted),
    run: (repo) => repo.abortInProgress,
  }),
  inToolset({
    name: "repo_conflicts",
    description: "The conflicted paths and the kind of each conflict.",
    access: "read",
    core: true,
    command: ["conflict list"],
    input: none,
    listsPaths: true,
    output: listOf(Model.ConflictedPath),
    run: (repo) => repo.conflicts,
  }),
  inToolset({
    name: "repo_conflict_regions",
    description: "Each conflicted region of a file, with its lines, sides and base.",
    access: "read",
    core: true,
    command: ["conflict show", "path"],
    example: "src/parser.ts",
    whenCut: "Read the file from disk, or raise --output-budget.",
    input: Schema.Struct({ path: path() }),
    output: value(Model.ConflictedFile, { whole: true }),
    run: (repo, input) => repo.conflictRegions(input.path),
  }),
  inToolset({
    name: "repo_resolve_conflict",
    description: "Settle the conflicts of files, or one region, to a side or a text.",
    access: "localWrite",
    core: true,
    destructive: true,
    command: ["conflict resolve", "paths", "side"],
    example: "src/parser.ts src/lexer.ts theirs",
    input: Schema.Struct({
      path: optional(path()),
      paths: optional(list(path())),
      side: optional(choice(["ours", "theirs", "both", "base", "side", "file"], "file: as you edited it")),
      index: optional(integer(0, "With side: which one")),
      region: optional(integer(0, "Only this one")),
      text: optional(prose("The region's new lines")),
    }),
    output: value(Model.Resolved),
    run: (repo, { path, paths = [], region, ...choice }) =>
      Effect.flatMap(toResolution(choice), (resolution) =>
        repo.resolveConflict(paths.length === 0 && path ? path : [path ?? [], paths].flat(), resolution, { region }),
      ),
  }),
]
