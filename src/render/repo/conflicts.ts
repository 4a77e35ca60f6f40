import * as Model from "../../repo/model.js"
import { count, indent, inline, inWords, joined, type Paint, table } from "../text.js"
import { block, row, type View } from "../view.js"

const region = ({ startLine, endLine, sides, base }: Model.ConflictRegion, paint: Paint): string =>
  joined(
    "\n",
    paint("cyan", `lines ${startLine}-${endLine}`),
    ...[
      ...sides.map(({ label, text }, index) => [`${["ours", "theirs"][index] ?? `side ${index}`} (${label})`, text]),
      ...(base === null ? [] : [["base", base]]),
    ].map(([title = "", text = ""]) => joined("\n", `  ${paint("bold", title)}`, indent(text.trimEnd(), "    "))),
  )

export const conflictRow = ({ kind, path }: Model.ConflictedPath, paint: Paint) => [
  paint("magenta", inWords(kind)),
  path,
]

export const conflictViews: ReadonlyArray<View> = [
  row(Model.ConflictedPath, conflictRow),
  block(Model.ConflictedFile, (file, paint) =>
    joined("\n", table([conflictRow(file, paint)]), ...file.regions.map((each) => region(each, paint))),
  ),
  block(Model.Resolved, ({ path, remaining }) =>
    inline(
      `Resolved ${path}.  ${remaining.length === 0 ? "No conflicts remain." : `${count(remaining.length, "file")} to go.`}`,
    ),
  ),
]
