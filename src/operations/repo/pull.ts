// The commands about remotes that are no tools.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { repoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { choice, optional, word } from "../arguments.js"
import { type Operation, value } from "../Operation.js"
import { mayConflict, onRepo } from "./define.js"

/** Fetches, and gives the revision to take in: the named branch of the remote, or else the upstream. */
const fetchSource = (repo: Repo, { remote, branch }: Model.RemoteOptions) =>
  Effect.gen(function* () {
    if (branch !== undefined) {
      const name = `${(yield* repo.fetch({ remote, branch })).remote}/${branch}`
      // The short name reads better in a merge's message, but a tag or a local branch can have it too.
      const isPlain = (yield* repo.resolve(name)) === (yield* repo.resolve(`refs/remotes/${name}`))
      return isPlain ? name : `refs/remotes/${name}`
    }
    const { upstream } = yield* repo.snapshot
    if (upstream === null || (remote !== undefined && !upstream.startsWith(`${remote}/`))) {
      const where = remote === undefined ? "" : ` on ${remote}`
      return yield* repoError(
        "NoBranch",
        `There is no upstream branch${where}; name the remote and the branch to pull.`,
      )
    }
    yield* repo.fetch({ remote })
    return upstream
  })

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
    aliases: {
      "-r|--rebase": { mode: "rebase" },
      "--no-rebase": { mode: "merge" },
      "--ff-only": { mode: "fast_forward" },
    },
    input: Schema.Struct({
      remote: optional(word()),
      branch: optional(word()),
      mode: optional(choice(["merge", "rebase", "fast_forward"], "Default: as git's pull settings say, or else merge")),
    }),
    output: value(Model.Integration, mayConflict),
    run: (repo, input) =>
      Effect.gen(function* () {
        const mode = input.mode ?? (yield* repo.pullMode)
        const source = yield* fetchSource(repo, input)
        const { head } = yield* repo.snapshot
        if (mode === "rebase" && head !== null) return yield* repo.rebase(source)
        return yield* repo.merge(source, {
          fastForward: mode === "fast_forward" || mode === "fastForward" ? "only" : undefined,
        })
      }).pipe((pull) => repo.exclusive(pull, { description: "pull" })),
  }),
]
