import * as Model from "../../repo/model.js"
import { joined, type Paint, shortId } from "../text.js"
import { block, row, type View } from "../view.js"

export const tracking = ({ upstream, ahead, behind }: Pick<Model.Branch, "upstream" | "ahead" | "behind">): string =>
  joined(
    " ",
    upstream,
    upstream !== null && ahead === null && "(gone)",
    !!ahead && `↑${ahead}`,
    !!behind && `↓${behind}`,
  )

export const place = ({ branch, head }: Pick<Model.Moved, "branch" | "head">, paint: Paint): string =>
  `${paint("bold", branch ?? "(detached)")}  ${paint("yellow", shortId(head) || "(no commits)")}`

export const move = (moved: Model.Moved, paint: Paint): string =>
  joined(
    "  ",
    place(moved, paint),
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
  block(Model.NamedBranch, ({ name, id }, paint) => place({ branch: name, head: id }, paint)),
  block(Model.Moved, move),
  block(Model.MovedBranch, ({ name, id, previousId }, paint) =>
    move({ branch: name, head: id, previousHead: previousId }, paint),
  ),
]
