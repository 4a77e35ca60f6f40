// The operations that issues and pull requests have alike.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { nonBlank, replacementList } from "../../forge/common/names.js"
import * as Listing from "../../forge/listing.js"
import { Comment, type Conversations, type Thread } from "../../forge/model.js"
import type { Forge, ForgeEffect } from "../../forge/service.js"
import type { Aliases } from "../aliases.js"
import { list, optional, prose, word } from "../arguments.js"
import { withTruncationMark } from "../cut.js"
import { listOf, type Operation, type Run, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import type { Session } from "../session.js"
import { DEFAULT_PAGE_SIZE, forgeToolset, number, pageOf } from "./define.js"
import type { ForgeContext } from "./target.js"

// Comments in lists are kept short, so that one long comment does not crowd out the rest.
const LINES = 12
const CHARACTERS = 4000

export const briefText = (text: string): string => {
  const kept = Array.from(
    text
      .slice(0, 2 * CHARACTERS)
      .split("\n", LINES)
      .join("\n"),
  )
    .slice(0, CHARACTERS)
    .join("")
  return kept.length >= text.trimEnd().length ? text : withTruncationMark(kept, Buffer.byteLength(text))
}

const briefComment = (comment: Comment): Comment => {
  const body = briefText(comment.body)
  return body === comment.body ? comment : { ...comment, body, truncated: true }
}

export const briefThread = (thread: Thread): Thread => ({ ...thread, comments: thread.comments.map(briefComment) })

const Labelled = Schema.Struct({ number: Schema.Int, labels: Schema.Array(Schema.String) })

/** The arguments that assign an issue or a pull request. */
export const assignment = {
  assignees: optional(list(word(), "Names or @me")),
  milestone: optional(word("Its title, or none")),
}

/** The arguments that narrow a list of issues or pull requests. */
export const itemFilter = {
  labels: optional(list(word(), "Only those with all of these")),
  author: optional(word()),
  assignee: optional(word("A name, @me or none")),
  milestone: optional(word()),
}

/** What the edit of an issue and that of a pull request share. */
export const editMetadata = (short: "issue" | "pr", noun: string) =>
  ({
    name: `forge_${short}_edit`,
    description: `Change ${noun}. A list replaces the old one.`,
    destructive: true,
    idempotent: true,
    command: [`${short} edit`, "number"],
    example: '7 --title "Start faster"',
  }) as const

export const clearAssignees: Aliases<Schema.Struct.Type<typeof assignment>> = [
  { flag: ["no-assignees"], sets: { assignees: [] } },
]

export const editFields = { number, title: optional(word()), body: optional(prose("Empty clears it")), ...assignment }

export const requireChange = (change: object): Run<void> =>
  Object.values(change).some((value) => (Array.isArray(value) ? replacementList(value) : value) !== undefined)
    ? Effect.void
    : invalid("Give a title or a body to change, or another of its fields. A blank name changes nothing.")

interface Found {
  readonly forge: Forge
  readonly number: number
}

export const conversationOperations = <Summary, SI, Whole extends object, WI, Read, RI>(kind: {
  readonly short: "issue" | "pr"
  /** With its article: "an issue". */
  readonly noun: string
  readonly toolset: "issues" | "pulls"
  readonly summary: Schema.Schema<Summary, SI>
  readonly whole: Schema.Schema<Whole, WI>
  readonly of: (forge: Forge) => Conversations<Summary, Whole>
  /** How a call says which one it means. */
  readonly picker: Schema.Schema<Read, RI>
  readonly find: (context: ForgeContext, input: Read) => Run<Found>
  /** The same for a comment. Default: `find`. */
  readonly findToChange?: (context: ForgeContext, input: Read, session: Session) => Run<Found>
  /** Follows a view, which gives the item, and a comment. */
  readonly afterwards?: (context: ForgeContext, forge: Forge, read: ForgeEffect<Whole>) => Effect.Effect<void>
}): ReadonlyArray<Operation> => {
  const { short, noun, toolset, of, picker, find, findToChange = find, afterwards = () => Effect.void } = kind
  const onForge = forgeToolset(toolset)

  const commenting: Schema.Schema<Read & { readonly body: string }, RI & { readonly body: string }> = Schema.extend(
    picker,
    Schema.Struct({ body: prose() }),
  )

  const labelling = (verb: "add" | "remove", description: string) =>
    onForge({
      access: "remoteWrite",
      name: `forge_${short}_${verb}_labels`,
      description,
      idempotent: true,
      command: [`${short} ${verb}-labels`, "number", "labels"],
      example: "7 bug",
      input: Schema.Struct({ number, labels: list(word()) }),
      output: value(Labelled),
      run: ({ forge }, { number, labels }) =>
        nonBlank(labels).length === 0
          ? invalid("Give at least one label.")
          : Effect.map(of(forge)[`${verb}Labels`](number, labels), (now) => ({ number, labels: now })),
    })

  return [
    onForge({
      name: `forge_${short}_search`,
      description: `Find ${noun} by its words. forge_${short}_view reads one.`,
      access: "read",
      command: [`${short} search`, "query"],
      example: '"slow start"',
      input: Schema.Struct({ query: word() }),
      output: listOf(kind.summary),
      run: ({ forge }, input) => pageOf(of(forge).search(input.query), input, DEFAULT_PAGE_SIZE),
    }),
    onForge({
      name: `forge_${short}_view`,
      description: `Read ${noun} with its body.`,
      access: "read",
      core: true,
      command: [`${short} view`, "number"],
      example: "7",
      input: picker,
      output: value(kind.whole),
      run: (context, input) =>
        Effect.flatMap(find(context, input), ({ forge, number }) =>
          Effect.tap(of(forge).view(number), (item) => afterwards(context, forge, Effect.succeed(item))),
        ),
    }),
    onForge({
      name: `forge_${short}_comments`,
      description: `The comments on ${noun}, long ones cut. forge_comment_view reads one whole.`,
      access: "read",
      core: true,
      command: [`${short} comments`, "number"],
      example: "7",
      aliases: [{ words: `${short} view`, flag: ["c", "comments"] }],
      input: picker,
      output: listOf(Comment),
      run: (context, input) =>
        Effect.flatMap(find(context, input), ({ forge, number }) =>
          pageOf(Listing.map(of(forge).comments(number), briefComment), input),
        ),
    }),
    onForge({
      access: "remoteWrite",
      name: `forge_${short}_comment`,
      description: `Comment on ${noun}.`,
      core: true,
      command: [`${short} comment`, "number", "body"],
      example: '7 "Fixed on main."',
      input: commenting,
      output: value(Comment),
      run: (context, input, session) =>
        input.body.trim() === ""
          ? invalid("The comment is empty; give it a body.")
          : Effect.flatMap(findToChange(context, input, session), ({ forge, number }) =>
              Effect.zipLeft(of(forge).comment(number, input.body), afterwards(context, forge, of(forge).view(number))),
            ),
    }),
    labelling("add", `Add existing labels to ${noun}.`),
    labelling("remove", `Remove labels from ${noun}.`),
  ]
}
