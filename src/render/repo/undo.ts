// The operation log, checkpoints, and what an undo took back.
import { markedLength } from "../../operations/cut.js"
import * as Model from "../../repo/model.js"
import { inline, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { movedLine } from "./branches.js"

const NAMES_SHOWN = 3
// An agent's command can be a whole script.
const LONGEST_LABEL = 100

const someOf = (names: ReadonlyArray<string>): string => {
  const total = markedLength(names) ?? names.length
  const shown = names.slice(0, NAMES_SHOWN).join(", ")
  return total > NAMES_SHOWN ? `${shown} and ${total - NAMES_SHOWN} more` : shown
}

const shortened = (text: string): string => {
  const letters = [...text]
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL).join("")}…` : text
}

// Without an agent, the author is the `user@host` of whoever took the checkpoint.
const agentOf = (author: string): string | undefined => (/^[^@]+$/.test(author) ? author : undefined)

const entryRow = (entry: Model.OpLogEntry, paint: Paint): ReadonlyArray<string> => {
  const { id, date, author, description, outside, lost, undone } = entry
  const isLoss = lost.length > 0 && !undone
  return [
    paint("yellow", shortId(id)),
    date,
    isLoss ? paint("red", "LOST") : "",
    joined(
      " ",
      outside ? `${paint("cyan", `[${agentOf(author) ?? "outside"}]`)} ${shortened(description)}` : description,
      undone && "(undone)",
      isLoss && paint("red", `(lost ${someOf(lost)})`),
    ),
  ]
}

const checkpoint = ({ entry, date }: Model.Checkpoint, paint: Paint): string =>
  joined(
    "\n",
    entry === null ? "Nothing changed; this state is recorded." : table([entryRow(entry, paint)]),
    paint("dim", `To return here: vcs rewind ${date}`),
  )

// A rewind to a moment after which nothing changed has no entry.
const undoLine = ({ id, description }: Model.OpLogEntry): string =>
  id === ""
    ? "Nothing was undone."
    : `${description.startsWith("undo: ") ? "Redid" : "Undid"} ${description.replace(/^(undo|redo): /, "")}.`

export const undoViews: ReadonlyArray<View> = [
  row(Model.OpLogEntry, entryRow),
  block(Model.Checkpoint, checkpoint),
  block(Model.Undone, ({ undone, ...moved }, paint) => `${inline(undoLine(undone))}  ${movedLine(moved, paint)}`),
  block(Model.OpLogCleared, ({ forgotten }) => `Forgot ${forgotten} ${forgotten === 1 ? "entry" : "entries"}.`),
]
