// Issues and comments, and the parts that pull requests share with them.
import * as Model from "../../forge/model.js"
import { day, indent, inline, inWords, joined, type Paint, type Tone, table } from "../text.js"
import { block, row, type View } from "../view.js"

const tones: Readonly<Record<string, Tone>> = {
  open: "green",
  passing: "green",
  approved: "green",
  mergeable: "green",
  conflicting: "red",
  blocked: "yellow",
  behind: "yellow",
  merged: "magenta",
  closed: "red",
  failing: "red",
  cancelled: "red",
  changesRequested: "red",
  pending: "yellow",
  unresolved: "yellow",
}

export const state = (word: string, paint: Paint): string => paint(tones[word] ?? "dim", inWords(word))

export const section = (title: string, body: string, paint: Paint): string =>
  body && `${paint("bold", title)}\n${indent(body)}`

type Item = Model.IssueSummary | Model.PullRequestSummary

const stateOf = (item: Item, paint: Paint): string =>
  state(item.state === "open" && "draft" in item && item.draft ? "draft" : item.state, paint)

const labels = ({ labels }: Item, paint: Paint): string => paint("cyan", labels.join(", "))

export const itemRow = (item: Item, paint: Paint): ReadonlyArray<string> => [
  paint("bold", `#${item.number}`),
  stateOf(item, paint),
  item.title,
  "sourceBranch" in item ? (item.sourceBranch ?? "") : "",
  paint("dim", item.author ?? ""),
  labels(item, paint),
]

export const heading = (item: Item, paint: Paint): string =>
  joined(
    "\n",
    paint("bold", inline(`#${item.number} ${item.title}`)),
    joined(
      "  ",
      stateOf(item, paint),
      item.author,
      day(item.createdAt),
      "sourceBranch" in item && `${item.sourceBranch ?? "?"} -> ${item.targetBranch ?? "?"}`,
      "fromFork" in item && item.fromFork === true && "from a fork",
      labels(item, paint),
    ),
    paint("dim", item.url),
  )

type Fact = readonly [name: string, value: string | null | false]

export const itemDetails = (
  item: Model.Issue | Model.PullRequest,
  facts: ReadonlyArray<Fact>,
  paint: Paint,
): string => {
  const known = [...facts, ["assignees", item.assignees.join(", ")] as const].flatMap(([name, value]) =>
    value ? [[paint("dim", name), value]] : [],
  )
  return joined("\n\n", joined("\n", heading(item, paint), table(known)), item.body.trimEnd())
}

// Bodies are indented, so that none can pass for the heading of another comment.
export const comment = ({ id, author, createdAt, body }: Model.Comment, paint: Paint): string =>
  `${paint("bold", author ?? "(unknown)")}  ${paint("dim", `${day(createdAt)}  ${id}`)}\n${indent(body.trimEnd())}`

const issue = (item: Model.Issue, paint: Paint): string =>
  itemDetails(
    item,
    [
      ["milestone", item.milestone],
      ["comments", item.commentCount ? String(item.commentCount) : null],
    ],
    paint,
  )

export const conversationViews: ReadonlyArray<View> = [
  block(Model.Comment, comment),
  row(Model.IssueSummary, itemRow),
  block(Model.Issue, issue),
  row(Model.Label, ({ name, description }, paint) => [name, paint("dim", description ?? "")]),
]
