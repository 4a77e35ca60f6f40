import * as Model from "../../forge/model.js"
import { day, indent, inline, joined, type Paint, table } from "../text.js"
import { block, type View } from "../view.js"
import { state } from "./parts.js"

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

export const whole = (item: Model.Issue | Model.PullRequest, facts: ReadonlyArray<Fact>, paint: Paint): string => {
  const known = [...facts, ["assignees", item.assignees.join(", ")] as const].flatMap(([name, value]) =>
    value ? [[paint("dim", name), value]] : [],
  )
  return joined("\n\n", joined("\n", heading(item, paint), table(known)), item.body.trimEnd())
}

// Bodies are indented, so that none can pass for the heading of another comment.
export const comment = ({ id, author, createdAt, body }: Model.Comment, paint: Paint): string =>
  `${paint("bold", author ?? "(unknown)")}  ${paint("dim", `${day(createdAt)}  ${id}`)}\n${indent(body.trimEnd())}`

export const conversationViews: ReadonlyArray<View> = [block(Model.Comment, comment)]
