import * as Model from "../../repo/model.js"
import { count, inline, joined, type Paint, shortId } from "../text.js"
import { block, row, type View } from "../view.js"
import { integration } from "./integrate.js"

/** What is left to do for a branch. */
export const stackState = ({ merged, needsRestack, pushed, behind }: Model.StackBranch, paint: Paint): string =>
  merged
    ? paint("magenta", "merged")
    : paint(
        "yellow",
        joined(", ", needsRestack && "needs a restack", behind ? "behind the remote" : !pushed && "not pushed"),
      )

export const stackViews: ReadonlyArray<View> = [
  row(Model.StackBranch, (branch, paint) => [
    paint("bold", branch.name),
    paint("yellow", shortId(branch.id)),
    branch.merged ? "" : `${count(branch.commits, "commit")} on ${branch.parent}`,
    stackState(branch, paint),
  ]),
  block(Model.Restacked, (result, paint) =>
    joined(
      "\n",
      integration(result, paint),
      !!result.branches?.length && inline(`Moved ${result.branches.map(({ name }) => name).join(", ")}.`),
      result.merged.length > 0 && inline(`Left out ${result.merged.join(", ")}, whose work has merged.`),
    ),
  ),
]
