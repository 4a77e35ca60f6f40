import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FileDiff, FileStat } from "../../diff/model.js"
import { touches } from "../../forge/common/files.js"
import * as Listing from "../../forge/listing.js"
import * as Model from "../../forge/model.js"
import * as Feedback from "../../process/Feedback.js"
import { choice, commonDescriptions, flag, list, optional, prose, shared, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import {
  assignment,
  clearAssignees,
  conversationOperations,
  editFields,
  editMetadata,
  itemFilter,
  requireChange,
} from "./conversations.js"
import { currentPull, DEFAULT_PAGE_SIZE, forgeToolset, number, pageOf } from "./define.js"
import {
  CheckedOut,
  checkOut,
  currentSource,
  findPull,
  noticeUnpushed,
  onPull,
  orCurrentPull,
  pullToChange,
  showPull,
  upstreamOf,
} from "./local.js"
import { fullName } from "./remotes.js"

const onForge = forgeToolset("pulls")

const reviewers = optional(list(word(), "Names or org/team"))

export const pullOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_pr_list",
    description: "Pull requests, newest first. forge_pr_view reads one.",
    access: "read",
    core: true,
    command: ["pr list"],
    example: "--reviewer @me",
    input: Schema.Struct({
      state: optional(choice(["open", "closed", "merged", "all"], "Default: open")),
      ...itemFilter,
      reviewer: optional(word("Whose review is awaited")),
    }),
    output: listOf(Model.PullRequestSummary),
    run: ({ forge }, input) => pageOf(forge.pulls.list(input), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_pr_for_branch",
    description: "The pull requests from a branch, open ones first. forge_pr_view reads one.",
    access: "read",
    command: ["pr for-branch", "source_branch"],
    example: "fix-parser",
    input: Schema.Struct({ source_branch: word() }),
    output: listOf(Model.PullRequestSummary),
    run: ({ forge }, input) => forge.pulls.forBranch(input.source_branch),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_create",
    description: "Open a pull request from a pushed branch.",
    core: true,
    command: ["pr create", "title"],
    example: '"Fix the parser" --body-file notes.md --draft',
    aliases: [
      { flag: ["B", "base"], takes: "target" },
      { flag: ["H", "head"], takes: "source" },
    ],
    input: Schema.Struct({
      title: word(),
      body: optional(prose()),
      source: optional(word("branch or owner:branch. Default: the current branch")),
      target: optional(word("Default: the default branch")),
      draft: flag(),
      labels: optional(list(word())),
      reviewers,
      ...assignment,
      ...shared.repo,
    }),
    output: value(Model.PullRequest),
    run: (context, input) =>
      Effect.gen(function* () {
        const pull = yield* context.forge.pulls.create({
          ...input,
          source: input.source ?? (yield* currentSource(context)),
        })
        const upstream = upstreamOf(context)
        if (upstream !== undefined) {
          const here = fullName(context.forge.repository)
          yield* Feedback.notice(`It was opened in ${here}; to open one upstream, give ${upstream.fullName} as repo.`)
        }
        yield* noticeUnpushed(context, context.forge, Effect.succeed(pull))
        return pull
      }),
  }),
  ...conversationOperations({
    short: "pr",
    noun: "a pull request",
    toolset: "pulls",
    summary: Model.PullRequestSummary,
    whole: Model.PullRequest,
    of: (forge) => forge.pulls,
    picker: Schema.Struct(currentPull),
    find: (context, input) => findPull(context, input.number),
    findToChange: (context, input, session) => pullToChange(context, session, input.number),
    afterwards: noticeUnpushed,
  }),
  onForge({
    access: "remoteWrite",
    ...editMetadata("pr", "a pull request"),
    aliases: [
      { flag: ["B", "base"], takes: "target" },
      ...clearAssignees,
      { flag: ["no-reviewers"], sets: { reviewers: [] } },
    ],
    input: Schema.Struct({
      ...editFields,
      ...currentPull,
      reviewers,
      add_reviewers: optional(list(word(), "Ask, or ask again; withdraws nobody")),
      target: optional(word()),
    }),
    output: value(Model.PullRequest),
    run: orCurrentPull((context, number, { title, body, assignees, milestone, reviewers, add_reviewers, target }) => {
      const change = { title, body, assignees, milestone, reviewers, addReviewers: add_reviewers, target }
      return Effect.zipRight(
        requireChange(change),
        showPull(context, number, (forge) => forge.pulls.edit(number, change)),
      )
    }),
  }),
  onForge({
    name: "forge_pr_files",
    description: "A pull request's changed files, with line counts.",
    access: "read",
    command: ["pr files", "number"],
    example: "7",
    input: Schema.Struct(currentPull),
    listsPaths: true,
    aliases: [{ words: "pr diff", flag: ["name-only"], sets: { paths_only: true } }],
    output: listOf(FileStat),
    run: (context, input) => onPull(context, input.number, (forge, number) => pageOf(forge.pulls.files(number), input)),
  }),
  onForge({
    name: "forge_pr_diff",
    description: "A pull request's patch for each file.",
    access: "read",
    core: true,
    command: ["pr diff", "number", "paths"],
    example: "7 src",
    whenCut: "One file's patch was cut; check the pull request out and read the file with repo_show_file.",
    input: Schema.Struct({ ...currentPull, paths: optional(list(word(), commonDescriptions.paths)) }),
    output: listOf(FileDiff),
    run: (context, { paths = [], ...input }) =>
      onPull(context, input.number, (forge, number) => {
        const files = forge.pulls.diff(number)
        return pageOf(paths.length === 0 ? files : Listing.filter(files, touches(paths), paths), input)
      }),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_mark_ready",
    description: "Mark a draft pull request as ready.",
    idempotent: true,
    core: true,
    command: ["pr ready", "number"],
    example: "7",
    input: Schema.Struct(currentPull),
    output: value(Model.PullRequest),
    run: orCurrentPull((context, number) => showPull(context, number, (forge) => forge.pulls.markReady(number))),
  }),
  onForge({
    name: "forge_pr_checkout",
    description: "Fetch a pull request and switch to it. One from a fork becomes the branch pr-NUMBER.",
    access: "localWrite",
    idempotent: true,
    command: ["pr checkout", "number"],
    example: "7",
    input: Schema.Struct({ number, ...shared.repo }),
    output: value(CheckedOut),
    run: (context, input) => checkOut(context, input.number),
  }),
]
