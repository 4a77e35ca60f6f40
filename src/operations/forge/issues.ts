import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Model from "../../forge/model.js"
import { choice, list, optional, prose, word } from "../arguments.js"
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
import { DEFAULT_PAGE_SIZE, forgeToolset, none, number, numbered, pageOf } from "./define.js"

const onForge = forgeToolset("issues")

const transition = (verb: "close" | "reopen", description: string) =>
  onForge({
    access: "remoteWrite",
    name: `forge_issue_${verb}`,
    description,
    idempotent: true,
    command: [`issue ${verb}`, "number"],
    example: "7",
    input: numbered,
    output: value(Model.Issue),
    run: ({ forge }, input) => forge.issues[verb](input.number),
  })

export const issueOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_issue_list",
    description: "Issues, newest first. forge_issue_view reads one.",
    access: "read",
    core: true,
    command: ["issue list"],
    example: "--assignee @me --label bug",
    input: Schema.Struct({
      state: optional(choice(["open", "closed", "all"], "Default: open")),
      ...itemFilter,
    }),
    output: listOf(Model.IssueSummary),
    run: ({ forge }, input) => pageOf(forge.issues.list(input), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_issue_create",
    description: "Open an issue.",
    core: true,
    command: ["issue create", "title"],
    example: '"Slow start" --body-file report.md --label bug',
    input: Schema.Struct({ title: word(), body: optional(prose()), labels: optional(list(word())), ...assignment }),
    output: value(Model.Issue),
    run: ({ forge }, input) => forge.issues.create(input),
  }),
  ...conversationOperations({
    short: "issue",
    noun: "an issue",
    toolset: "issues",
    summary: Model.IssueSummary,
    whole: Model.Issue,
    of: (forge) => forge.issues,
    picker: numbered,
    find: ({ forge }, { number }) => Effect.succeed({ forge, number }),
  }),
  onForge({
    access: "remoteWrite",
    ...editMetadata("issue", "an issue"),
    aliases: clearAssignees,
    input: Schema.Struct(editFields),
    output: value(Model.Issue),
    run: ({ forge }, { number, title, body, assignees, milestone }) => {
      const change = { title, body, assignees, milestone }
      return Effect.zipRight(requireChange(change), forge.issues.edit(number, change))
    },
  }),
  transition("close", "Close an issue."),
  transition("reopen", "Reopen an issue."),
  onForge({
    name: "forge_label_list",
    description: "The labels for issues and pull requests.",
    access: "read",
    command: ["label list"],
    input: none,
    output: listOf(Model.Label),
    run: ({ forge }, window) => pageOf(forge.labels.list, window),
  }),
  onForge({
    name: "forge_comment_view",
    description: "One comment on an issue or pull request, whole.",
    access: "read",
    core: true,
    command: ["comment view", "kind", "number", "comment_id"],
    example: "issue 7 1042",
    input: Schema.Struct({ kind: choice(Model.ItemKind.literals), number, comment_id: word() }),
    output: value(Model.Comment),
    run: ({ forge }, { kind, number, comment_id }) =>
      (kind === "issue" ? forge.issues : forge.pulls).viewComment(number, comment_id),
  }),
]
