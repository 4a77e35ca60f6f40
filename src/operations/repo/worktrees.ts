import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { directory, flag, optional, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { none, onRepo } from "./define.js"

export const worktreeOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_worktrees",
    description: "The worktrees (workspaces on jj).",
    access: "read",
    command: ["worktree list"],
    input: none,
    listsPaths: true,
    output: listOf(Model.Worktree),
    run: (repo) => repo.worktrees,
  }),
  onRepo({
    name: "repo_create_worktree",
    description: "Check out a branch in a new worktree, creating the branch if it is new.",
    access: "localWrite",
    command: ["worktree create", "path", "branch"],
    example: "../hotfix hotfix --base main",
    input: Schema.Struct({
      path: directory("Under the root's parent directory, such as ../name"),
      branch: word(),
      base: optional(word("Where a new branch starts")),
    }),
    output: value(Model.Worktree),
    run: (repo, input) => repo.createWorktree(input.path, input),
  }),
  onRepo({
    name: "repo_remove_worktree",
    description: "Remove a worktree other than the main one. Its branch stays.",
    access: "localWrite",
    destructive: true,
    command: ["worktree remove", "path"],
    example: "../hotfix",
    input: Schema.Struct({ path: directory(), force: flag("Even with uncommitted changes") }),
    output: value(Model.Worktree),
    run: (repo, input) => repo.removeWorktree(input.path, input),
  }),
]
