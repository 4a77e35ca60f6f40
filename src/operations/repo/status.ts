import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { choice, optional } from "../arguments.js"
import { servedForges } from "../forge/remotes.js"
import { listOf, type Operation, value } from "../Operation.js"
import { Repositories } from "../services/Repositories.js"
import { checkPathsIfEmpty, none, onRepo, paths } from "./define.js"

const ServedInfo = Schema.Struct({
  ...Model.Info.fields,
  forge: Schema.NullOr(Schema.Struct({ platform: Schema.String, repository: Schema.String, remote: Schema.String })),
  writePolicy: Schema.Union(Schema.Literal("all", "none"), Schema.Array(Schema.String)),
  hardened: Schema.Boolean,
  repositories: Schema.optional(Schema.Array(Schema.Struct({ root: Schema.String, backend: Model.Backend }))),
})

export const statusOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_info",
    description: "The backend (git or jj), root, default branch, tool versions, forge and enabled writes.",
    access: "read",
    command: ["info"],
    input: none,
    output: value(ServedInfo),
    run: (repo, _, session) =>
      Effect.gen(function* () {
        const [info, [served]] = yield* Effect.all([repo.info, servedForges(repo)], { concurrency: 2 })
        const { allowWrite, allowTools = [] } = session.settings
        const { all, hardened } = yield* Repositories
        const repositories = (yield* all).map(({ root, backend }) => ({ root, backend }))
        return {
          ...info,
          forge: served ? { platform: served.platform, repository: served.fullName, remote: served.remote } : null,
          writePolicy: allowWrite === true ? "all" : allowTools.length === 0 ? "none" : allowTools,
          hardened,
          ...(repositories.length > 1 ? { repositories } : {}),
        } as const
      }),
  }),
  onRepo({
    name: "repo_snapshot",
    description: "The branch, head, upstream, ahead and behind counts, changes, conflicts and operation in progress.",
    access: "read",
    core: true,
    command: ["snapshot"],
    input: none,
    output: value(Model.Snapshot),
    run: (repo) => repo.snapshot,
  }),
  onRepo({
    name: "repo_status",
    description: "The changed, untracked and conflicted files.",
    access: "read",
    core: true,
    command: ["status", "paths"],
    example: "src",
    output: listOf(Model.StatusEntry),
    input: Schema.Struct({ paths }),
    run: (repo, input) => checkPathsIfEmpty(repo, input, repo.status(input)),
    // An agent always sees untracked files, since its writes take them in.
    asCommand: {
      aliases: [{ flag: ["u"], takes: "untracked_files" }],
      withJson: { untracked_files: "all" },
      input: Schema.Struct({
        paths,
        untracked_files: optional(choice(["no", "all"], "Default: git's status.showUntrackedFiles; with --json, all")),
      }),
      run: (repo, { untracked_files: mode, ...input }) =>
        checkPathsIfEmpty(
          repo,
          input,
          repo.status({ ...input, untracked: mode === undefined ? "configured" : mode === "all" }),
        ),
    },
  }),
]
