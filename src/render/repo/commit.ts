import * as Model from "../../repo/model.js"
import { count, joined } from "../text.js"
import { block, type View } from "../view.js"
import { place } from "./branches.js"

export const commitViews: ReadonlyArray<View> = [
  block(Model.Committed, ({ id, branch, paths }, paint) =>
    joined("  ", place({ branch, head: id }, paint), `committed ${count(paths.length, "file")}`),
  ),
]
