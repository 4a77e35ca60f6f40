import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Listing from "../../forge/listing.js"
import * as Model from "../../forge/model.js"
import { Overview, overview } from "../../forge/review/overview.js"
import { choice, integer, list, optional, prose, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { briefText, briefThread } from "./conversations.js"
import { currentPull, forgeToolset, number, pageOf } from "./define.js"
import { findPull, onPull, orCurrentPull, showPull } from "./local.js"

const onForge = forgeToolset("pulls")

const thread = Schema.Struct({ number, thread_id: word() })

const resolveOperation = (verb: "resolve" | "unresolve", description: string) =>
  onForge({
    access: "remoteWrite",
    name: `forge_thread_${verb}`,
    description,
    core: verb === "resolve" || undefined,
    idempotent: true,
    command: [`thread ${verb}`, "number", "thread_id"],
    example: "7 1042",
    input: thread,
    output: value(Model.Thread),
    run: (context, { number, thread_id }) =>
      onPull(context, number, (forge) => Effect.map(forge.threads[verb](number, thread_id), briefThread)),
  })

export const reviewOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_pr_overview",
    description: "A pull request's state, reviews, checks, unresolved threads, size, and what blocks its merge.",
    access: "read",
    core: true,
    command: ["pr status", "number"],
    example: "7",
    whenCut: "Read the rest with forge_thread_list and forge_pr_checks.",
    input: Schema.Struct(currentPull),
    output: value(Overview),
    run: (context, input) =>
      Effect.gen(function* () {
        const whole = yield* showPull(context, input.number, overview)
        return {
          ...whole,
          reviews: whole.reviews?.map((review) => ({ ...review, body: briefText(review.body) })) ?? null,
          unresolvedThreads: whole.unresolvedThreads?.map(briefThread) ?? null,
        }
      }),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_pr_review",
    description: "Submit a review, with any inline comments.",
    core: true,
    command: ["pr review", "number", "kind"],
    example: `7 comment --comment '{"path":"src/a.ts","line":3,"body":"Why?"}'`,
    aliases: [
      { flag: ["approve"], sets: { kind: "approve" } },
      { flag: ["request-changes"], sets: { kind: "request_changes" } },
    ],
    input: Schema.Struct({
      ...currentPull,
      kind: choice(["approve", "request_changes", "comment"]),
      body: optional(prose()),
      comments: optional(
        list(
          Schema.Struct({ path: word(), line: integer(1), start_line: optional(integer(1)), body: prose() }),
          "Lines are in the new version",
        ),
      ),
    }),
    output: value(Model.Review),
    run: orCurrentPull((context, number, { kind, body, comments: typed }) => {
      const comments = typed?.map(({ start_line, ...rest }) => ({ ...rest, startLine: start_line }))
      return onPull(context, number, (forge) => forge.pulls.review(number, { kind, body, comments }))
    }),
  }),
  onForge({
    name: "forge_thread_list",
    description: "A pull request's review threads, long comments cut. forge_thread_view reads one whole.",
    access: "read",
    core: true,
    command: ["thread list", "number"],
    example: "7 --state unresolved",
    input: Schema.Struct({
      ...currentPull,
      state: optional(choice(["unresolved", "resolved", "all"], "Default: all")),
    }),
    output: listOf(Model.Thread),
    run: (context, input) =>
      Effect.flatMap(findPull(context, input.number), ({ forge, number }) =>
        pageOf(Listing.map(forge.threads.list(number, { state: input.state }), briefThread), input),
      ),
  }),
  onForge({
    name: "forge_thread_view",
    description: "One review thread, whole.",
    access: "read",
    core: true,
    command: ["thread view", "number", "thread_id"],
    example: "7 1042",
    input: thread,
    output: value(Model.Thread),
    run: ({ forge }, input) => forge.threads.view(input.number, input.thread_id),
  }),
  onForge({
    access: "remoteWrite",
    name: "forge_thread_reply",
    description: "Reply in a review thread.",
    core: true,
    command: ["thread reply", "number", "thread_id", "body"],
    example: '7 1042 "Done."',
    input: Schema.Struct({ ...thread.fields, body: prose() }),
    output: value(Model.Comment),
    run: (context, { number, thread_id, body }) =>
      body.trim() === ""
        ? invalid("The reply is empty; give it a body.")
        : onPull(context, number, (forge) => forge.threads.reply(number, thread_id, body)),
  }),
  resolveOperation("resolve", "Resolve a review thread."),
  resolveOperation("unresolve", "Reopen a resolved review thread."),
]
