import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { flag, list, optional, revision, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { likeGit, none, onRepo, rev, sortKeys } from "./define.js"

const reference = Schema.Struct({ reference: revision("A branch, tag or commit") })

const filters = {
  remote: flag("The remotes' branches instead"),
  pattern: optional(word("A glob")),
  contains: optional(word("Only branches that have this commit")),
}

/** Null when the head is detached. */
export const CurrentBranch = Schema.Struct({ branch: Schema.NullOr(Schema.String) })

export const branchOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_branches",
    description: "The local branches (bookmarks on jj) and their upstreams.",
    access: "read",
    core: true,
    command: ["branch list", "pattern"],
    example: "'fix/*' --contains HEAD~9",
    output: listOf(Model.Branch),
    input: Schema.Struct(filters),
    run: (repo, { remote, pattern, contains }) => repo.listBranches({ remote, pattern, contains }),
    asCommand: {
      aliases: [
        { words: "branch", sets: { like_git: true } },
        { words: "branch", flag: ["l", "list"], sets: { like_git: true } },
        { flag: ["r", "remotes"], sets: { remote: true } },
      ],
      input: Schema.Struct({
        ...filters,
        pattern: optional(list(word(), "A glob")),
        contains: optional(list(word(), "Only branches that have this commit")),
        sort: sortKeys("git's keys, such as -committerdate"),
        like_git: likeGit,
      }),
      run: (repo, { remote, pattern, contains, sort }) =>
        repo.listBranches({ remote, pattern, contains, sortKeys: sort }),
    },
  }),
  onRepo({
    name: "repo_current_branch",
    description: "The current branch, or null when detached.",
    access: "read",
    command: ["branch current"],
    aliases: [{ words: "branch", flag: ["show-current"] }],
    input: none,
    output: value(CurrentBranch),
    run: (repo) => Effect.map(repo.currentBranch, (branch) => ({ branch })),
  }),
  onRepo({
    name: "repo_checkout",
    description: "Switch to a branch, or detach at another revision. Uncommitted edits are never lost.",
    access: "localWrite",
    core: true,
    idempotent: true,
    command: ["checkout", "reference"],
    example: "main",
    aliases: [{ words: "switch" }],
    input: reference,
    output: value(Model.Moved),
    run: (repo, input) => repo.checkout(input.reference),
  }),
  onRepo({
    name: "repo_new_child",
    description: "Start new work on top of a revision.",
    access: "localWrite",
    command: ["new", "reference"],
    example: "main",
    input: reference,
    output: value(Model.Moved),
    run: (repo, input) => repo.newChild(input.reference),
  }),
  onRepo({
    name: "repo_create_branch",
    description: "Create a branch.",
    access: "localWrite",
    core: true,
    command: ["branch create", "name", "rev"],
    example: "fix-parser --checkout",
    aliases: [
      { words: "checkout", flag: ["b"], sets: { checkout: true } },
      { words: "switch", flag: ["c", "create"], sets: { checkout: true } },
    ],
    input: Schema.Struct({ name: word(), rev, checkout: flag("Also switch to it") }),
    output: value(Model.NamedBranch),
    run: (repo, input) => repo.createBranch(input.name, input),
  }),
  onRepo({
    name: "repo_delete_branch",
    description: "Delete a local branch. Answers the id that brings it back.",
    access: "localWrite",
    destructive: true,
    command: ["branch delete", "name"],
    example: "fix-parser",
    aliases: [
      { words: "branch", flag: ["d", "delete"] },
      { words: "branch", flag: ["D"], sets: { force: true } },
    ],
    input: Schema.Struct({ name: word(), force: flag("Even if it is not merged") }),
    output: value(Model.Ref),
    run: (repo, input) => repo.deleteBranch(input.name, input),
  }),
  onRepo({
    name: "repo_move_branch",
    description: "Point a branch at another commit. Uncommitted edits come along.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["branch move", "name", "rev"],
    example: "main origin/main",
    aliases: [{ words: "branch", flag: ["f", "force"] }],
    input: Schema.Struct({ name: word(), rev: word() }),
    output: value(Model.MovedBranch),
    run: (repo, { name, rev }) => repo.moveBranch(name, rev),
  }),
  onRepo({
    name: "repo_rename_branch",
    description: "Rename a local branch.",
    access: "localWrite",
    command: ["branch rename", "old_name", "new_name"],
    example: "wip fix-parser",
    aliases: [{ words: "branch", flag: ["m", "move"] }],
    input: Schema.Struct({ old_name: word(), new_name: word() }),
    output: value(Model.NamedBranch),
    run: (repo, input) => repo.renameBranch(input.old_name, input.new_name),
  }),
]
