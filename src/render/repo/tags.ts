import * as Model from "../../repo/model.js"
import { day, shortId } from "../text.js"
import { row, type View } from "../view.js"

export const tagViews: ReadonlyArray<View> = [
  row(Model.Tag, ({ name, id, date, message }, paint) => [
    name,
    paint("yellow", shortId(id)),
    day(date),
    message?.split("\n", 1)[0] ?? "",
  ]),
  row(Model.Ref, ({ name, id }, paint) => [name, paint("yellow", shortId(id))]),
]
