import * as Model from "../../forge/model.js"
import { CheckedOut } from "../../operations/forge/checkout.js"
import { movedLine } from "../repo/branches.js"
import { joined, type Paint, shortId } from "../text.js"
import { block, row, type View } from "../view.js"
import { itemDetails, itemRow, state } from "./conversations.js"

const pullRequest = (pull: Model.PullRequest, paint: Paint): string =>
  itemDetails(
    pull,
    [
      ["head", paint("yellow", shortId(pull.head))],
      [
        "merge",
        pull.mergeability !== "unknown" &&
          joined("  ", state(pull.mergeability, paint), pull.mergeability === "blocked" && pull.mergeDetail),
      ],
      ["fork", pull.fork],
      ["retarget to", pull.retargetTo],
      ["merged as", paint("yellow", shortId(pull.mergeCommit))],
      ["reviewers", pull.requestedReviewers.join(", ")],
      ["milestone", pull.milestone],
    ],
    paint,
  )

const merged = ({ number, outcome, mergeCommit, head, url }: Model.Merged, paint: Paint): string =>
  joined(
    "\n",
    joined(
      "  ",
      paint("bold", `#${number}`),
      outcome === "merged" ? state(outcome, paint) : "will merge once its checks pass",
      mergeCommit && `as ${paint("yellow", shortId(mergeCommit))}`,
      head && paint("dim", `head ${shortId(head)}`),
    ),
    paint("dim", url),
  )

export const pullViews: ReadonlyArray<View> = [
  row(Model.PullRequestSummary, itemRow),
  block(Model.PullRequest, pullRequest),
  block(CheckedOut, ({ number, ...moved }, paint) => `#${number}  ${movedLine(moved, paint)}`),
  block(Model.Merged, merged),
]
