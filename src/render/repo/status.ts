import * as Model from "../../repo/model.js"
import { count, inWords, joined } from "../text.js"
import { block, row, type View } from "../view.js"
import { place, tracking } from "./branches.js"
import { kindOf, pathOf } from "./diff.js"

export const statusViews: ReadonlyArray<View> = [
  block(Model.Snapshot, (snapshot, paint) =>
    joined(
      "  ",
      place(snapshot, paint),
      tracking(snapshot),
      snapshot.changeCount > 0
        ? paint("yellow", count(snapshot.changeCount, "change"))
        : !snapshot.conflicted && "clean",
      snapshot.operation && paint("magenta", `${inWords(snapshot.operation)} in progress`),
      snapshot.conflicted && paint("red", "conflicted"),
      snapshot.conflictedDescendant && paint("red", "a descendant is conflicted"),
      snapshot.changeId && paint("magenta", `@ ${snapshot.changeId.slice(0, 8)}`),
      snapshot.description?.split("\n", 1)[0],
      paint("dim", snapshot.backend),
    ),
  ),
  row(Model.StatusEntry, (entry, paint) => [
    kindOf(entry.kind, paint),
    entry.staged ? paint("green", entry.unstaged ? "partly staged" : "staged") : "",
    pathOf(entry),
  ]),
]
