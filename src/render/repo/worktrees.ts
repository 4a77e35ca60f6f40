import * as Model from "../../repo/model.js"
import { row, type View } from "../view.js"
import { place } from "./branches.js"

export const worktreeViews: ReadonlyArray<View> = [
  row(Model.Worktree, ({ path, ...at }, paint) => [path, place(at, paint)]),
]
