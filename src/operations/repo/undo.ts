import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Model from "../../repo/model.js"
import { optional, prose, when, word } from "../arguments.js"
import { cutList } from "../cut.js"
import { listOf, type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { budgetOf } from "../settings.js"
import { none, onRepo } from "./define.js"

// One entry with thousands of paths would take a whole page.
const PATHS_LISTED = 20

const withFewPaths = (entry: Model.OpLogEntry): Model.OpLogEntry => ({
  ...entry,
  paths: cutList(entry.paths, PATHS_LISTED),
  lost: cutList(entry.lost, PATHS_LISTED),
})

export const undoOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_op_log",
    description:
      "What can be undone, newest first: our writes, and `outside` changes by other programs, with what they `lost`.",
    access: "read",
    checkpoint: { inCommand: true },
    core: true,
    command: ["op-log"],
    example: "-n 5",
    whenCut: "One entry was cut; repo_diff_stat with its id as `operation` lists its files.",
    input: Schema.Struct({ operation: optional(word("Only this one, with all its paths; on jj with its refs")) }),
    output: listOf(Model.OpLogEntry),
    run: (repo, { operation, offset = 0 }, { settings }) => {
      const log = Number.isFinite(budgetOf(settings)) ? Stream.map(repo.opLog, withFewPaths) : repo.opLog
      const entries = operation === undefined ? log : Stream.fromEffect(repo.operation(operation))
      return Effect.succeed({ items: Stream.drop(entries, offset), total: null })
    },
  }),
  onRepo({
    name: "repo_undo",
    description: "Take back a local write or an outside change, keeping every later edit. Again goes further back.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["undo", "operation"],
    aliases: [{ words: "rewind", phrase: "to" }],
    input: Schema.Struct({
      operation: optional(word("An id from the operation log. Default: our latest write")),
      to: optional(when('Take back everything since just before this id, or since a time such as "10 minutes ago"')),
    }),
    output: value(Model.Undone),
    run: (repo, { operation, to }) => {
      if (to === undefined) return repo.undo(operation)
      return operation === undefined
        ? repo.rewind(to)
        : invalid('"operation" takes back one entry, and "to" everything since a moment; give only one of them.')
    },
  }),
  onRepo({
    name: "repo_redo",
    description: "Take back the latest undo.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["redo"],
    input: none,
    output: value(Model.Undone),
    run: (repo) => repo.redo,
  }),
  onRepo({
    name: "repo_checkpoint",
    description: "Record what other programs have changed, so that it can be undone.",
    access: "localWrite",
    // An agent's host takes checkpoints for it.
    commandOnly: true,
    // On jj, reading the state would snapshot the working copy, which a checkpoint must not.
    stateless: true,
    command: ["checkpoint"],
    example: '-m "Format the sources"',
    input: Schema.Struct({ message: optional(prose("A label for the changes")) }),
    output: value(Model.Checkpoint),
    run: (repo, { message }) => repo.checkpoint({ label: message?.trim() || undefined }),
  }),
  onRepo({
    name: "repo_op_log_clear",
    description: "Forget this worktree's operations on git, and delete the files that were saved for undo.",
    access: "localWrite",
    // An agent could otherwise make its own writes final.
    commandOnly: true,
    destructive: true,
    stateless: true,
    command: ["op-log clear"],
    input: none,
    output: value(Model.OpLogCleared),
    run: (repo) => repo.clearOpLog,
  }),
]
