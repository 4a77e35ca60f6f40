// A forge and a repository on it, read with no clone: accounts, commits and files.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { FileDiff } from "../../diff/model.js"
import { touches } from "../../forge/common/files.js"
import { accountName } from "../../forge/common/names.js"
import { orNotice } from "../../forge/ForgeEffect.js"
import { features } from "../../forge/features.js"
import * as Model from "../../forge/model.js"
import { choice, integer, list, optional, word } from "../arguments.js"
import { checkLines, linesOf } from "../lines.js"
import { fromArray, listOf, type Operation, plainText, value } from "../Operation.js"
import { DEFAULT_PAGE_SIZE, forgeToolset, none, onHost, pageOf } from "./define.js"
import { isAllowed, notAllowed, resolveForge } from "./target.js"

const onForge = forgeToolset("forge")

const Info = Schema.Struct({
  platform: Model.Platform,
  version: Schema.NullOr(Schema.String),
  capabilities: Schema.Record({ key: Schema.String, value: Schema.Boolean }),
})

const rev = optional(word())
const paths = optional(list(word()))

/** What a comparison gives beside its patches. */
export const ComparedCommits = Schema.Struct({
  commits: Schema.Array(Model.CommitSummary.pick("id", "subject")),
  totalCommits: Schema.Int,
})

export const projectOperations: ReadonlyArray<Operation> = [
  onHost({
    name: "forge_info",
    description: "The platform, and which operations and options it supports.",
    access: "read",
    command: ["forge info"],
    input: none,
    output: value(Info),
    run: ({ host }) =>
      Effect.map(host.capabilities, ({ version, unsupported }) => ({
        platform: host.platform,
        version,
        capabilities: Object.fromEntries(features.map((feature) => [feature, !unsupported.includes(feature)])),
      })),
  }),
  onHost({
    name: "forge_auth_status",
    description: "Whether requests are authenticated, and the account that writes go out as.",
    access: "read",
    command: ["auth status"],
    input: none,
    output: value(Model.AuthStatus),
    run: ({ host }) => host.auth.status,
  }),
  onHost({
    name: "forge_auth_reload",
    description: "Pick up a changed login, and answer the new account.",
    access: "remoteWrite",
    idempotent: true,
    command: ["auth reload"],
    input: none,
    output: value(Schema.Struct({ ...Model.AuthStatus.fields, profile: Schema.NullOr(Model.User) })),
    run: ({ host }) =>
      Effect.gen(function* () {
        const status = yield* host.auth.reload
        if (status.username === null) return { ...status, profile: null }
        const profile = yield* orNotice<Model.User | null>(
          "The profile could not be read",
          null,
        )(host.users.view(status.username))
        return { ...status, profile }
      }),
  }),
  onHost({
    name: "forge_user_view",
    description: "A user's profile.",
    access: "read",
    command: ["user view", "username"],
    example: "my-bot",
    input: Schema.Struct({ username: word() }),
    output: value(Model.User),
    run: ({ host }, { username }) => host.users.view(username),
  }),
  onForge({
    name: "forge_repo_view",
    description: "The repository: default branch, fork parent, your role.",
    access: "read",
    command: ["repo view", "repo"],
    example: "my-org/my-project",
    input: none,
    output: value(Model.Repository),
    run: ({ forge }) => forge.repositories.view,
  }),
  onHost({
    name: "forge_repo_fork",
    description: "Fork the repository.",
    access: "remoteWrite",
    idempotent: true,
    command: ["repo fork", "repo"],
    example: "my-org/my-project",
    input: Schema.Struct({ into: optional(word("An organisation")) }),
    output: value(Model.Repository),
    run: ({ host, target }, { into }, session) =>
      Effect.gen(function* () {
        // What is written is the fork, so `--allow-repos` must name that. Without it, a served repository can be forked.
        const isListed = session.settings.allowRepos !== undefined
        const { forge } = yield* resolveForge(session, target, !isListed)
        const owner = into === undefined ? (yield* host.auth.status).username : accountName(into)
        const name = `${owner ?? "OWNER"}/${forge.repository.name}`
        if (isAllowed(session.settings, name) === false) return yield* notAllowed(name)
        return yield* forge.repositories.fork({ into })
      }),
  }),
  onHost({
    name: "forge_repo_list",
    description: "The repositories of owner, or your own. forge_repo_view reads one.",
    access: "read",
    command: ["repo list", "owner"],
    example: "my-org",
    input: none,
    output: listOf(Model.RepositorySummary),
    run: ({ host, target }, window) =>
      pageOf(host.repositories.list({ owner: target.owner }), window, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_template_list",
    description: "Issue and pull request templates. forge_template_view reads one.",
    access: "read",
    command: ["template list"],
    example: "--kind issue",
    input: Schema.Struct({ kind: optional(choice(Model.ItemKind.literals)) }),
    output: listOf(Model.TemplateSummary),
    run: ({ forge }, input) => pageOf(forge.templates.list(input), input),
  }),
  onForge({
    name: "forge_template_view",
    description: "A template's text.",
    access: "read",
    command: ["template view", "path"],
    example: ".github/pull_request_template.md",
    input: Schema.Struct({ path: word() }),
    output: value(Model.Template),
    run: ({ forge }, { path }) => forge.templates.view(path),
  }),
  onForge({
    name: "forge_code_search",
    description: "Search the code on the default branch.",
    access: "read",
    command: ["code search", "query"],
    example: "parseConfig",
    input: Schema.Struct({ query: word() }),
    output: listOf(Model.CodeMatch),
    run: ({ forge }, input) => pageOf(forge.code.search(input.query), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_commit_list",
    description: "Commits on the forge, newest first. forge_commit_view reads one.",
    access: "read",
    command: ["forge commits", "rev"],
    example: "main --path src",
    listsCommits: true,
    input: Schema.Struct({ rev: optional(word()), path: optional(word()) }),
    output: listOf(Model.CommitSummary),
    run: ({ forge }, input) => pageOf(forge.commits.list(input), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_commit_view",
    description: "A commit on the forge, with its message and changed files.",
    access: "read",
    command: ["forge commit", "sha"],
    example: "3f2a9c1",
    input: Schema.Struct({ sha: word() }),
    output: value(Model.Commit),
    run: ({ forge }, { sha }) => forge.commits.view(sha),
  }),
  onForge({
    name: "forge_file_view",
    description: "A file on the forge, as plain text.",
    access: "read",
    command: ["forge file", "path"],
    example: "README.md --rev v1.0 -R my-org/my-project",
    input: Schema.Struct({ path: word(), rev, start_line: optional(integer(1)), end_line: optional(integer(1)) }),
    output: plainText,
    run: ({ forge }, input) =>
      checkLines(input).pipe(
        Effect.zipRight(forge.files.view(input.path, input)),
        Effect.map((bytes) => linesOf(Stream.succeed(bytes), input)),
      ),
  }),
  onForge({
    name: "forge_file_list",
    description: "The paths of the files on the forge.",
    access: "read",
    command: ["forge files", "paths"],
    example: "src --rev v1.0",
    input: Schema.Struct({ rev, paths }),
    listsPaths: true,
    output: listOf(Schema.String),
    run: ({ forge }, input) => pageOf(forge.files.list(input), input),
  }),
  onForge({
    name: "forge_ref_list",
    description: "Branches or tags on the forge.",
    access: "read",
    command: ["forge refs", "kind"],
    example: "tag",
    input: Schema.Struct({ kind: choice(["branch", "tag"]) }),
    output: listOf(Model.Ref),
    run: ({ forge }, input) => pageOf(forge.refs.list(input.kind), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_compare",
    description: "The patches and latest commits that to has since its merge base with from.",
    access: "read",
    command: ["forge compare", "from", "to", "paths"],
    example: "v1.0 main src",
    whenCut: "One file's patch was cut; read the file in line ranges with forge_file_view.",
    input: Schema.Struct({ from: word(), to: word(), paths }),
    output: { ...listOf(FileDiff), extra: ComparedCommits },
    run: ({ forge }, input) =>
      Effect.map(forge.commits.compare(input.from, input.to), ({ files, commits, totalCommits }) => {
        // These stand outside the list, where the budget cannot cut them.
        const latest = commits
          .slice(0, DEFAULT_PAGE_SIZE)
          .map(({ id, subject }) => ({ id, subject: subject.slice(0, 120) }))
        return { ...fromArray(files.filter(touches(input.paths)), input), extra: { commits: latest, totalCommits } }
      }),
  }),
]
