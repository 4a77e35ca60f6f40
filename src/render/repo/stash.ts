import * as Model from "../../repo/model.js"
import { indent, inline, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { conflictRow } from "./conflicts.js"

const outcomes = { applied: "Brought back", conflicts: "Conflicts; kept", discarded: "Discarded" }

const summary = (verb: string, { id, message, paths }: Model.Stashed, paint: Paint): string =>
  joined("\n", `${verb} ${paint("yellow", shortId(id))}  ${inline(message)}`, indent(paths.map(inline).join("\n")))

export const stashViews: ReadonlyArray<View> = [
  row(Model.Stash, ({ id, message }, paint) => [paint("yellow", shortId(id)), message]),
  block(Model.Stashed, (stash, paint) => summary("Put aside", stash, paint)),
  block(Model.Unstashed, ({ outcome, conflicts, ...stash }, paint) =>
    joined(
      "\n",
      summary(outcomes[outcome], outcome === "conflicts" ? { ...stash, paths: [] } : stash, paint),
      indent(table(conflicts.map((conflict) => conflictRow(conflict, paint)))),
      outcome === "conflicts" && paint("dim", "Resolve each, and then discard the stash."),
    ),
  ),
]
