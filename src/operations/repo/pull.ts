// The commands about remotes that are no tools.
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { choice, optional, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { mayConflict, onRepo } from "./define.js"

const REBASES = { merge: false, rebase: true, rebase_merges: "merges" } as const

export const pullOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_add_remote",
    description: "Add a remote.",
    toolset: "repo",
    access: "localWrite",
    // An agent that may push could otherwise push anywhere.
    commandOnly: true,
    command: ["remote add", "name", "url"],
    example: "origin https://git.example.com/my-org/my-project.git",
    input: Schema.Struct({ name: word(), url: word() }),
    output: value(Model.Remote),
    run: (repo, { name, url }) => repo.addRemote(name, url),
  }),
  onRepo({
    name: "repo_pull",
    description: "Fetch, and then merge or rebase. By default from the current branch's upstream.",
    toolset: "repo",
    access: "localWrite",
    commandOnly: true,
    destructive: true,
    network: true,
    command: ["pull", "remote", "branch"],
    example: "--rebase origin main",
    aliases: [
      { flag: ["r", "rebase"], sets: { mode: "rebase" } },
      { flag: ["rebase=true"], sets: { mode: "rebase" } },
      { flag: ["rebase=false"], sets: { mode: "merge" } },
      { flag: ["rebase=merges"], sets: { mode: "rebase_merges" } },
      { flag: ["no-rebase"], sets: { mode: "merge" } },
      { flag: ["ff"], sets: { fast_forward: "allow" } },
      { flag: ["no-ff"], sets: { fast_forward: "never" } },
      { flag: ["ff-only"], sets: { fast_forward: "only" } },
    ],
    input: Schema.Struct({
      remote: optional(word()),
      branch: optional(word()),
      mode: optional(
        choice(["merge", "rebase", "rebase_merges"], "Default: as git's pull settings say, or else merge"),
      ),
      fast_forward: optional(choice(["allow", "only", "never"])),
    }),
    output: value(Model.Integration, mayConflict),
    run: (repo, { remote, branch, mode, fast_forward }) =>
      repo.pull({ remote, branch, fastForward: fast_forward, rebase: mode && REBASES[mode] }),
  }),
]
