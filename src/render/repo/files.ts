import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { day, inline, shortId } from "../text.js"
import { block, type View } from "../view.js"

export const fileViews: ReadonlyArray<View> = [
  block(Schema.String, inline),
  block(Model.AnnotatedRun, ({ id, date, author, subject, startLine, lines }, paint) =>
    [
      inline(`${paint("yellow", shortId(id))}  ${day(date)}  ${subject}  ${paint("dim", `(${author.name})`)}`),
      ...lines.map((line, index) => `${paint("dim", String(startLine + index).padStart(6))}  ${line}`),
    ].join("\n"),
  ),
]
