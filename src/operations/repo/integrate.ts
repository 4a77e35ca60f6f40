import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import type { Aliases } from "../aliases.js"
import { choice, flag, integer, list, optional, prose, revision, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { mayConflict, none, onRepo } from "./define.js"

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

export const integrateOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_try_merge",
    description: "Whether a revision would merge cleanly into the head commit. Changes nothing.",
    toolset: "conflicts",
    access: "read",
    command: ["try-merge", "source"],
    example: "origin/main",
    input: source,
    output: value(Model.TrialMerge),
    run: (repo, input) => repo.tryMerge(input.source),
  }),
  onRepo({
    name: "repo_merge",
    description: "Merge a revision into the current branch. On conflicts: resolve each, then continue.",
    toolset: "conflicts",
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
      repo.merge(input.source, { fastForward: input.fast_forward, message: input.message || undefined }),
  }),
  onRepo({
    name: "repo_rebase",
    description: "Replay the current branch onto a revision. In its conflicts, ours is onto and theirs is your commit.",
    toolset: "conflicts",
    access: "localWrite",
    core: true,
    destructive: true,
    command: ["rebase", "onto"],
    example: "origin/main",
    input: Schema.Struct({ onto: revision(), from: optional(word("Replay only what follows this")) }),
    output: integration,
    run: (repo, { onto, from }) => repo.rebase(onto, { from }),
  }),
  onRepo({
    name: "repo_cherry_pick",
    description: "Copy commits or ranges onto the current branch. Stops on conflicts as a merge does.",
    toolset: "conflicts",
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
    run: (repo, { revs, mainline, record_origin }) => repo.cherryPick(revs, { mainline, recordOrigin: record_origin }),
  }),
  onRepo({
    name: "repo_revert",
    description: "Commit the reverse of a commit or range. Stops on conflicts as a merge does.",
    toolset: "conflicts",
    access: "localWrite",
    command: ["revert", "rev"],
    example: "HEAD",
    aliases: [{ flag: ["m"], takes: "mainline" }, { flag: ["no-edit"] }],
    input: Schema.Struct({ rev: word(), mainline: optional(integer(1, "For a merge: the parent to keep")) }),
    output: integration,
    run: (repo, input) => repo.revert(input.rev, input),
  }),
  onRepo({
    name: "repo_continue_in_progress",
    description: "Continue the merge, rebase or pick once its conflicts are resolved.",
    toolset: "conflicts",
    access: "localWrite",
    core: true,
    command: ["continue"],
    aliases: resumable.map((words) => ({ words, flag: ["continue"] })),
    input: none,
    output: integration,
    run: (repo) => repo.continueInProgress,
  }),
  onRepo({
    name: "repo_abort_in_progress",
    description: "Give up the merge, rebase or pick in progress, with its resolutions.",
    toolset: "conflicts",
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
]
