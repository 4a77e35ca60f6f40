import * as Model from "../../repo/model.js"
import { inline, shortId } from "../text.js"
import { block, row, type View } from "../view.js"
import { move } from "./branches.js"

const headline = ({ description }: Model.OpLogEntry): string =>
  `${description.startsWith("undo: ") ? "Redid" : "Undid"} ${description.replace(/^(undo|redo): /, "")}.`

export const undoViews: ReadonlyArray<View> = [
  row(Model.OpLogEntry, ({ id, date, description, undone }, paint) => [
    paint("yellow", shortId(id)),
    date,
    undone ? `${description} (undone)` : description,
  ]),
  block(Model.Undone, ({ undone, ...moved }, paint) => `${inline(headline(undone))}  ${move(moved, paint)}`),
  block(Model.OpLogCleared, ({ forgotten }) => `Forgot ${forgotten} ${forgotten === 1 ? "entry" : "entries"}.`),
]
