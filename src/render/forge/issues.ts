import * as Model from "../../forge/model.js"
import type { Paint } from "../text.js"
import { block, row, type View } from "../view.js"
import { itemRow, whole } from "./conversations.js"

const issue = (item: Model.Issue, paint: Paint): string =>
  whole(
    item,
    [
      ["milestone", item.milestone],
      ["comments", item.commentCount ? String(item.commentCount) : null],
    ],
    paint,
  )

export const issueViews: ReadonlyArray<View> = [
  row(Model.IssueSummary, itemRow),
  block(Model.Issue, issue),
  row(Model.Label, ({ name, description }, paint) => [name, paint("dim", description ?? "")]),
]
