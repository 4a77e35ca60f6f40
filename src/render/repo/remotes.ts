import * as Model from "../../repo/model.js"
import { inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { block, type View } from "../view.js"
import { headLine } from "./branches.js"

const pushedLine = (
  { remote, branch, ref = branch, id, outcome }: Omit<Model.ForcePushed, "previousId">,
  paint: Paint,
) => {
  const name = `${remote}/${ref.replace(/^refs\/heads\//, "")}`
  return joined("  ", id === null ? inline(name) : headLine({ branch: name, head: id }, paint), inWords(outcome))
}

export const remoteViews: ReadonlyArray<View> = [
  block(Model.Fetched, ({ remote, updated }, paint) =>
    updated.length === 0
      ? `Nothing new on ${remote}.`
      : table(
          updated.map(({ name, id, previousId }) => [
            name,
            `${shortId(previousId) || "(new)"} -> ${paint("yellow", shortId(id) || "(gone)")}`,
          ]),
        ),
  ),
  block(Model.Pushed, pushedLine),
  block(Model.ForcePushed, (pushed, paint) =>
    joined(
      "  ",
      pushedLine(pushed, paint),
      pushed.id !== pushed.previousId &&
        pushed.previousId !== null &&
        paint("dim", `(was ${shortId(pushed.previousId)})`),
    ),
  ),
  block(Model.PushedTags, ({ remote, tags, branch }, paint) =>
    joined(
      "\n",
      table(
        tags.map(({ name, id, outcome }) => [name, paint("yellow", shortId(id)), `${inWords(outcome)} on ${remote}`]),
      ),
      branch !== null && pushedLine(branch, paint),
    ),
  ),
]
