// The account, the repository and what it holds.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accountName } from "../../forge/common/names.js"
import { orNotice } from "../../forge/ForgeEffect.js"
import { features } from "../../forge/features.js"
import * as Model from "../../forge/model.js"
import { choice, optional, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { DEFAULT_PAGE_SIZE, none, onForge, onHost, pageOf } from "./define.js"
import { isAllowed, notAllowed, resolveForge } from "./target.js"

const Info = Schema.Struct({
  platform: Model.Platform,
  version: Schema.NullOr(Schema.String),
  capabilities: Schema.Record({ key: Schema.String, value: Schema.Boolean }),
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
]
