import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { hasReason } from "../../repo/RepoError.js"
import { Lookup } from "../aliases.js"
import { choice, flag, list, optional, word } from "../arguments.js"
import { requireNotForkCheckout } from "../forge/local.js"
import { listOf, type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { likeGit, mayConflict, none, onRepo } from "./define.js"
import { fastForward, fastForwardAliases, withNextCalls } from "./integrate.js"

const everyTag = new Lookup({
  description: "every tag",
  find: (repo) => Effect.map(repo.listTags({ sort: "name" }), (tags) => tags.map(({ name }) => name)),
})

const REBASES = { merge: false, rebase: true, rebase_merges: "merges" } as const

export const remoteOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_remotes",
    description: "The remotes and their URLs.",
    access: "read",
    command: ["remote list"],
    input: none,
    output: listOf(Model.Remote),
    run: (repo) => repo.remotes,
    asCommand: {
      aliases: [
        { words: "remote", sets: { like_git: true } },
        { flag: ["v"], sets: { verbose: true } },
      ],
      input: Schema.Struct({ like_git: likeGit, verbose: flag("With --like-git: the URLs too") }),
      run: (repo) => repo.remotes,
    },
  }),
  onRepo({
    name: "repo_fetch",
    description: "Fetch from a remote, and list the remote branches and tags that moved.",
    access: "localWrite",
    core: true,
    idempotent: true,
    network: true,
    command: ["fetch", "remote", "branch"],
    example: "origin main",
    input: Schema.Struct({ remote: optional(word()), branch: optional(word("Default: all")) }),
    output: value(Model.Fetched),
    run: (repo, input) => repo.fetch(input),
  }),
  onRepo({
    name: "repo_push",
    description: "Push a branch, setting its upstream if it has none. Never forced.",
    access: "remoteWrite",
    core: true,
    idempotent: true,
    network: true,
    command: ["push", "remote", "branch"],
    example: "origin fix-parser",
    aliases: [{ flag: ["u", "set-upstream"] }],
    input: Schema.Struct({ branch: optional(word("Default: the current one")), remote: optional(word()) }),
    output: value(Model.Pushed),
    run: (repo, input) =>
      Effect.catchIf(
        Effect.zipRight(requireNotForkCheckout(repo, input.branch), repo.push(input)),
        hasReason("NotFound"),
        (error) =>
          Effect.gen(function* () {
            const isNamed = ({ name }: { readonly name: string }) => name === input.branch
            const isTag =
              (yield* repo.listTags({ sort: "name" })).some(isNamed) &&
              !(yield* repo.listBranches({ sort: "name" })).some(isNamed)
            return yield* isTag ? invalid(`${input.branch} is a tag, not a branch; use the tag push for it.`) : error
          }),
      ),
  }),
  onRepo({
    name: "repo_force_push",
    description: "Push a rewritten branch, or delete it there. Never over others' commits, nor the default branch.",
    access: "remoteWrite",
    core: true,
    destructive: true,
    network: true,
    command: ["force-push", "remote", "branch"],
    example: "origin fix-parser",
    aliases: [
      { words: "push", flag: ["force-with-lease"] },
      { words: "push", flag: ["f", "force"] },
      { words: "push", flag: ["d", "delete"], sets: { delete: true } },
    ],
    input: Schema.Struct({
      branch: optional(word()),
      remote: optional(word()),
      expected: optional(word("The remote's tip, to discard whoever made it")),
      delete: flag(),
    }),
    output: value(Model.ForcePushed),
    run: (repo, input) => Effect.zipRight(requireNotForkCheckout(repo, input.branch), repo.forcePush(input)),
  }),
  onRepo({
    name: "repo_tag_push",
    description: "Push tags, and a branch if given: all or nothing.",
    access: "remoteWrite",
    idempotent: true,
    network: true,
    command: ["tag push", "names"],
    example: "v1.0 --branch main",
    aliases: [{ words: "push", flag: ["tags"], positionals: ["remote", "branch"], sets: { names: everyTag } }],
    input: Schema.Struct({ names: list(word()), branch: optional(word()), remote: optional(word()) }),
    output: value(Model.PushedTags),
    run: (repo, input) => repo.pushTags(input.names, input),
  }),
  onRepo({
    name: "repo_add_remote",
    description: "Add a remote.",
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
      ...fastForwardAliases,
    ],
    input: Schema.Struct({
      remote: optional(word()),
      branch: optional(word()),
      mode: optional(
        choice(["merge", "rebase", "rebase_merges"], "Default: as git's pull settings say, or else merge"),
      ),
      fast_forward: fastForward,
    }),
    output: value(Model.Integration, mayConflict),
    run: (repo, { remote, branch, mode, fast_forward }) =>
      withNextCalls(repo.pull({ remote, branch, fastForward: fast_forward, rebase: mode && REBASES[mode] })),
  }),
]
