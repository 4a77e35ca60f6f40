import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { optional, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { mayConflict, onRepo } from "./define.js"
import { withNextCalls } from "./integrate.js"

export const stackOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_stack",
    description: "The branches stacked with one, bottom first.",
    access: "read",
    command: ["stack list", "branch"],
    input: Schema.Struct({ branch: optional(word()) }),
    output: listOf(Model.StackBranch),
    run: (repo, { branch }) => repo.stack({ branch }),
  }),
  onRepo({
    name: "repo_restack",
    description:
      "Put each branch of a stack on its parent, and the bottom on the trunk, without merged work. Stops as a rebase does.",
    toolset: "conflicts",
    access: "localWrite",
    destructive: true,
    command: ["stack restack", "branch"],
    example: "parser --onto lexer",
    aliases: [{ words: "restack" }],
    input: Schema.Struct({ branch: optional(word()), onto: optional(word("A new parent for branch")) }),
    output: value(Model.Restacked, mayConflict),
    run: (repo, { branch, onto }) => withNextCalls(repo.restack({ branch, onto })),
  }),
]
