import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { choice, integer, optional, path } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { none, onRepo } from "./define.js"

export const conflictOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_conflicts",
    description: "The conflicted paths and the kind of each conflict.",
    toolset: "conflicts",
    access: "read",
    core: true,
    command: ["conflict list"],
    input: none,
    output: listOf(Model.ConflictedPath),
    run: (repo) => repo.conflicts,
  }),
  onRepo({
    name: "repo_conflict_regions",
    description: "Each conflicted region of a file, with its lines, sides and base.",
    toolset: "conflicts",
    access: "read",
    core: true,
    command: ["conflict show", "path"],
    example: "src/parser.ts",
    whenCut: "Read the file from disk, or raise --output-budget.",
    input: Schema.Struct({ path: path() }),
    output: value(Model.ConflictedFile, { whole: true }),
    run: (repo, input) => repo.conflictRegions(input.path),
  }),
  onRepo({
    name: "repo_resolve_conflict",
    description: "Settle every conflict in a file.",
    toolset: "conflicts",
    access: "localWrite",
    core: true,
    destructive: true,
    command: ["conflict resolve", "path", "side"],
    example: "src/parser.ts theirs",
    input: Schema.Struct({
      path: path(),
      side: choice(["ours", "theirs", "base", "side", "file"], "file accepts the file as you edited it"),
      index: optional(integer(0, "With side: which one, from 0")),
    }),
    output: value(Model.Resolved),
    run: (repo, { path, side, index }) =>
      side !== "side" && index !== undefined && index !== 0
        ? invalid(`An index goes with the side "side", not "${side}".`)
        : repo.resolveConflict(path, side === "side" ? { side: index ?? 0 } : side),
  }),
]
