// Branches, tags and worktrees, here and on a remote.
import { Described, Parsed } from "../../operations/repo/revisions.js"
import * as Model from "../../repo/model.js"
import { day, inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"

export const tracking = ({ upstream, ahead, behind }: Pick<Model.Branch, "upstream" | "ahead" | "behind">): string =>
  joined(
    " ",
    upstream,
    upstream !== null && ahead === null && "(gone)",
    !!ahead && `↑${ahead}`,
    !!behind && `↓${behind}`,
  )

export const headLine = ({ branch, head }: Pick<Model.Moved, "branch" | "head">, paint: Paint): string =>
  `${paint("bold", branch ?? "(detached)")}  ${paint("yellow", shortId(head) || "(no commits)")}`

export const movedLine = (moved: Model.Moved, paint: Paint): string =>
  joined(
    "  ",
    headLine(moved, paint),
    moved.previousHead !== null &&
      moved.previousHead !== moved.head &&
      paint("dim", `was ${shortId(moved.previousHead)}`),
  )

export const branchViews: ReadonlyArray<View> = [
  row(Model.Branch, (branch, paint) => [
    branch.current ? paint("green", `* ${branch.name}`) : `  ${branch.name}`,
    paint("yellow", shortId(branch.id) || "(conflicted)"),
    tracking(branch),
  ]),
  block(Model.NamedBranch, ({ name, id }, paint) => headLine({ branch: name, head: id }, paint)),
  block(Model.Moved, movedLine),
  block(Model.MovedBranch, ({ name, id, previousId }, paint) =>
    movedLine({ branch: name, head: id, previousHead: previousId }, paint),
  ),
  row(Model.Tag, ({ name, id, date, message }, paint) => [
    name,
    paint("yellow", shortId(id)),
    day(date),
    message?.split("\n", 1)[0] ?? "",
  ]),
  row(Model.Ref, ({ name, id }, paint) => [name, paint("yellow", shortId(id))]),
  row(Model.Worktree, ({ path, ...at }, paint) => [path, headLine(at, paint)]),
]

export const revisionViews: ReadonlyArray<View> = [
  block(Parsed, ({ values }) => values.join("\n")),
  block(Described, ({ text }) => text),
]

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
