import * as Model from "../../repo/model.js"
import { indent, inline, inWords, joined, type Paint, table } from "../text.js"
import { block, type View } from "../view.js"
import { move } from "./branches.js"
import { conflictRow } from "./conflicts.js"

const outcomes = { completed: "Done.", upToDate: "Already up to date.", conflicts: "Stopped on conflicts." }

export const integration = (result: Model.Integration, paint: Paint): string =>
  joined(
    "\n",
    `${outcomes[result.outcome]}  ${move(result, paint)}`,
    indent(table(result.conflicts.map((conflict) => conflictRow(conflict, paint)))),
    result.outcome === "conflicts" && paint("dim", "Resolve each and continue, or abort."),
  )

export const integrateViews: ReadonlyArray<View> = [
  block(
    Model.Aborted,
    ({ aborted, ...moved }, paint) =>
      `${aborted === null ? "Nothing was in progress." : `Aborted the ${inWords(aborted)}.`}  ${move(moved, paint)}`,
  ),
  block(Model.Integration, integration),
  block(Model.TrialMerge, ({ clean, conflicts }) =>
    joined("\n", clean ? "It would merge cleanly." : "It would conflict.", indent(conflicts.map(inline).join("\n"))),
  ),
]
