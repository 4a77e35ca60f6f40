import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ChangeKind, statusLetters } from "../../diff/model.js"
import { conflictCode } from "../../git/client/status.js"
import { mapGitErrors } from "../../repo/git/errors.js"
import * as Model from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { choice, flag, optional } from "../arguments.js"
import { servedForges } from "../forge/remotes.js"
import { fromArray, listOf, type Operation, type Paging, value } from "../Operation.js"
import { Repositories } from "../services/Repositories.js"
import { checkPathsIfEmpty, none, onRepo, paths } from "./define.js"
import { ifReadable } from "./state.js"

const ServedInfo = Schema.Struct({
  ...Model.Info.fields,
  forge: Schema.NullOr(Schema.Struct({ platform: Schema.String, repository: Schema.String, remote: Schema.String })),
  writePolicy: Schema.Union(Schema.Literal("all", "none"), Schema.Array(Schema.String)),
  hardened: Schema.Boolean,
  repositories: Schema.optional(Schema.Array(Schema.Struct({ root: Schema.String, backend: Model.Backend }))),
})

/** An entry with the two letters of `git status --porcelain`. */
export const CodedEntry = Schema.Struct({ ...Model.StatusEntry.fields, code: Schema.String })

/** In git's order, which has the untracked files last. Without an index, as on jj, every change is unstaged. */
const withCodes = (repo: Repo, entries: ReadonlyArray<Model.StatusEntry>) =>
  Effect.gen(function* () {
    const letter = (kind: ChangeKind | "untracked" | null) =>
      kind === null || kind === "untracked" ? " " : statusLetters[kind]
    const codes = new Map<string, string>()
    if (repo.git !== null && entries.length > 0) {
      for (const { path, index, worktree } of (yield* mapGitErrors(repo.git.status({ untracked: false }))).entries) {
        codes.set(path, letter(index) + letter(worktree))
      }
    }
    if (entries.some(({ kind }) => kind === "conflicted")) {
      for (const { path, kind } of yield* repo.conflicts) codes.set(path, conflictCode(kind))
    }
    const codeOf = ({ path, kind }: Model.StatusEntry) =>
      kind === "untracked" ? "??" : (codes.get(path) ?? (kind === "conflicted" ? "UU" : ` ${letter(kind)}`))
    return Arr.partition(
      entries.map((entry) => ({ ...entry, code: codeOf(entry) })),
      ({ kind }) => kind === "untracked",
    ).flat()
  })

/** What `repo_snapshot` answers, with `full` and without. */
export const SnapshotOrOverview = Schema.Union(
  Schema.Struct({ ...Model.Overview.fields, rest: Schema.optional(Schema.String) }),
  Model.Snapshot,
)

/** Adds `rest`, which names the tool for each kind of thing that an overview has left out. */
const withRest = (overview: Model.Overview) => {
  const calls = [
    overview.moreCommits !== 0 && "repo_log has more commits",
    overview.commits.some(({ moreFiles }) => moreFiles) && "repo_show_commit has all of a commit's files",
    overview.moreUncommitted > 0 && "repo_status has all uncommitted files",
    overview.omitted.length > 0 && "repo_hunks with paths has the omitted hunks",
    overview.conflicts.some(({ truncated }) => truncated) && "repo_conflict_regions has all of a file's regions",
    overview.moreBranches > 0 && "repo_branches has all branches",
  ].filter(Boolean)
  return calls.length === 0 ? overview : { ...overview, rest: `${calls.join("; ")}.` }
}

/** The further fields of a status. It is `clean` if it was asked for all changes, and found none, not even put aside. */
export const StatusHeading = Schema.Struct({ ...Model.Position.fields, clean: Schema.Boolean })

const withHeading = (repo: Repo, entries: ReadonlyArray<Model.StatusEntry>, input: Paging & Model.StatusOptions) =>
  Effect.map(
    ifReadable(() => repo.position),
    (position) => ({
      ...fromArray(entries, input),
      extra: position && {
        ...position,
        clean:
          entries.length === 0 && !input.paths?.length && input.untracked !== false && position.autostash === undefined,
      },
    }),
  )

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
    description: "The branch, head, upstream, changes and operation in progress.",
    access: "read",
    checkpoint: {},
    core: true,
    command: ["snapshot"],
    aliases: [{ words: "overview", sets: { full: true } }],
    whenCut: "Read the rest with repo_log, repo_hunks and repo_conflict_regions.",
    input: Schema.Struct({ full: flag("Also its commits with files, hunks with ids, and conflicts") }),
    output: value(SnapshotOrOverview),
    run: (repo, { full }) => (full ? Effect.map(repo.overview, withRest) : repo.snapshot),
  }),
  onRepo({
    name: "repo_status",
    description: "The changed, untracked and conflicted files.",
    access: "read",
    checkpoint: {},
    core: true,
    command: ["status", "paths"],
    example: "src",
    output: { ...listOf(Model.StatusEntry), extra: StatusHeading },
    input: Schema.Struct({ paths }),
    run: (repo, input) =>
      Effect.flatMap(checkPathsIfEmpty(repo, input, repo.status(input)), (entries) =>
        withHeading(repo, entries, input),
      ),
    // An agent always sees untracked files, since its writes take them in.
    asCommand: {
      listsPaths: true,
      aliases: [
        { flag: ["u"], takes: "untracked_files" },
        { flag: ["s"], sets: { short: true } },
        { flag: ["porcelain=v1"], sets: { porcelain: true } },
      ],
      withJson: { untracked_files: "all" },
      input: Schema.Struct({
        paths,
        untracked_files: optional(choice(["no", "all"], "Default: git's status.showUntrackedFiles; with --json, all")),
        porcelain: flag("Print git's two letters before each path"),
        short: flag("The same, with paths from the current directory"),
        z: flag("As --porcelain, with NUL after each path and no quoting"),
      }),
      run: (repo, { untracked_files: mode, porcelain, short, z, ...input }) =>
        Effect.gen(function* () {
          const options = { ...input, untracked: mode === undefined ? ("configured" as const) : mode === "all" }
          const entries = yield* checkPathsIfEmpty(repo, input, repo.status(options))
          return porcelain || short || z ? yield* withCodes(repo, entries) : yield* withHeading(repo, entries, options)
        }),
    },
  }),
]
