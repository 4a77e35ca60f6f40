import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Model from "../../repo/model.js"
import { optional, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { none, onRepo } from "./define.js"

export const undoOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_op_log",
    description: "The writes that can be undone, newest first.",
    access: "read",
    checkpoint: { inCommand: true },
    core: true,
    command: ["op-log"],
    example: "-n 5",
    input: Schema.Struct({ operation: optional(word("Only this one; on jj with its refs")) }),
    output: listOf(Model.OpLogEntry),
    run: (repo, { operation, offset = 0 }) => {
      const entries = operation === undefined ? repo.opLog : Stream.fromEffect(repo.operation(operation))
      return Effect.succeed({ items: Stream.drop(entries, offset), total: null })
    },
  }),
  onRepo({
    name: "repo_undo",
    description: "Take back a local write, keeping every later edit. Again goes further back.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["undo", "operation"],
    input: Schema.Struct({ operation: optional(word("An id from the operation log. Default: the latest")) }),
    output: value(Model.Undone),
    run: (repo, { operation }) => repo.undo(operation),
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
    name: "repo_op_log_clear",
    description: "Forget this worktree's operations on git, and delete the files that were saved for undo.",
    access: "localWrite",
    // An agent could otherwise make its own writes final.
    commandOnly: true,
    destructive: true,
    command: ["op-log clear"],
    input: none,
    output: value(Model.OpLogCleared),
    run: (repo) => repo.clearOpLog,
  }),
]
