import * as Model from "../../repo/model.js"
import { inline } from "../text.js"
import { block, type View } from "../view.js"

export const searchViews: ReadonlyArray<View> = [
  block(Model.Match, ({ path, line, text, context, truncated }, paint) => {
    const mark = context ? "-" : ":"
    const shown = truncated ? `${text} [part of a long line]` : text
    return `${paint("magenta", inline(path))}${mark}${paint("green", String(line))}${mark}${shown}`
  }),
]
