import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { flag, optional, prose, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { mayConflict, none, onRepo, paths } from "./define.js"
import { withNextCalls } from "./integrate.js"

export const stashOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_stashes",
    description: "The stashes, newest first.",
    access: "read",
    command: ["stash list"],
    input: none,
    output: listOf(Model.Stash),
    run: (repo) => repo.stashes,
  }),
  onRepo({
    name: "repo_stash",
    description: "Put uncommitted changes aside, new files too.",
    access: "localWrite",
    core: true,
    command: ["stash push", "paths"],
    example: '-m "Half a parser"',
    aliases: [{ words: "stash", positionals: ["paths"] }, { flag: ["u", "include-untracked"] }],
    input: Schema.Struct({ paths, message: optional(prose()) }),
    output: value(Model.Stashed),
    run: (repo, input) => repo.stash(input),
  }),
  onRepo({
    name: "repo_unstash",
    description: "Bring a stash back (default: the newest), or discard it.",
    access: "localWrite",
    destructive: true,
    core: true,
    command: ["stash pop", "id"],
    aliases: [{ words: "unstash" }, { words: "stash drop", sets: { discard: true } }],
    input: Schema.Struct({ id: optional(word()), discard: flag() }),
    output: value(Model.Unstashed, mayConflict),
    run: (repo, input) => withNextCalls(repo.unstash(input)),
  }),
]
