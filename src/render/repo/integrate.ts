// Merges, rebases and stashes, and the conflicts that they stop on.
import * as Model from "../../repo/model.js"
import { count, indent, inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { movedLine } from "./branches.js"

const region = ({ startLine, endLine, sides, base }: Model.ConflictRegion, paint: Paint): string =>
  joined(
    "\n",
    paint("cyan", `lines ${startLine}-${endLine}`),
    ...[
      ...sides.map(({ label, text }, index) => [`${["ours", "theirs"][index] ?? `side ${index}`} (${label})`, text]),
      ...(base === null ? [] : [["base", base]]),
    ].map(([title = "", text = ""]) => joined("\n", `  ${paint("bold", title)}`, indent(text.trimEnd(), "    "))),
  )

const conflictRow = ({ kind, path }: Model.ConflictedPath, paint: Paint) => [paint("magenta", inWords(kind)), path]

const fileText = (file: Model.ConflictedFile, paint: Paint): string =>
  joined(
    "\n",
    table([conflictRow(file, paint)]),
    ...file.regions.map((each) => region(each, paint)),
    indent(inline(joined(" ", file.note, file.truncated && "`vcs conflict show` has its regions."))),
  )

/** Conflicted files with their regions. */
export const conflictsText = (files: ReadonlyArray<Model.ConflictedFile>, paint: Paint): string =>
  files.map((file) => fileText(file, paint)).join("\n")

const outcomes = { completed: "Done.", upToDate: "Already up to date.", conflicts: "Stopped on conflicts." }

const integration = (result: Model.Integration, paint: Paint): string =>
  joined(
    "\n",
    `${outcomes[result.outcome]}  ${movedLine(result, paint)}`,
    indent(table(result.conflicts.map((conflict) => conflictRow(conflict, paint)))),
    result.outcome === "conflicts" && paint("dim", "Resolve each and continue, or abort."),
  )

const stashOutcomes = { applied: "Brought back", conflicts: "Conflicts; kept", discarded: "Discarded" }

const stashSummary = (verb: string, { id, message, paths }: Model.Stashed, paint: Paint): string =>
  joined("\n", `${verb} ${paint("yellow", shortId(id))}  ${inline(message)}`, indent(paths.map(inline).join("\n")))

/** What is left to do for a branch. */
export const stackState = ({ merged, needsRestack, pushed, behind }: Model.StackBranch, paint: Paint): string =>
  merged
    ? paint("magenta", "merged")
    : paint(
        "yellow",
        joined(", ", needsRestack && "needs a restack", behind ? "behind the remote" : !pushed && "not pushed"),
      )

export const integrateViews: ReadonlyArray<View> = [
  row(Model.ConflictedPath, conflictRow),
  block(Model.ConflictedFile, fileText),
  block(Model.Resolved, ({ path, remaining }) =>
    inline(
      `Resolved ${path}.  ${remaining.length === 0 ? "No conflicts remain." : `${count(remaining.length, "file")} to go.`}`,
    ),
  ),
  block(
    Model.Aborted,
    ({ aborted, ...moved }, paint) =>
      `${aborted === null ? "Nothing was in progress." : `Aborted the ${inWords(aborted)}.`}  ${movedLine(moved, paint)}`,
  ),
  block(Model.Integration, integration),
  block(Model.TrialMerge, ({ clean, conflicts }) =>
    joined("\n", clean ? "It would merge cleanly." : "It would conflict.", indent(conflicts.map(inline).join("\n"))),
  ),
  row(Model.Stash, ({ id, message }, paint) => [paint("yellow", shortId(id)), message]),
  block(Model.Stashed, (stash, paint) => stashSummary("Put aside", stash, paint)),
  block(Model.Unstashed, ({ outcome, conflicts, ...stash }, paint) =>
    joined(
      "\n",
      stashSummary(stashOutcomes[outcome], outcome === "conflicts" ? { ...stash, paths: [] } : stash, paint),
      indent(table(conflicts.map((conflict) => conflictRow(conflict, paint)))),
      outcome === "conflicts" && paint("dim", "Resolve each, and then discard the stash."),
    ),
  ),
  row(Model.StackBranch, (branch, paint) => [
    paint("bold", branch.name),
    paint("yellow", shortId(branch.id)),
    branch.merged ? "" : `${count(branch.commits, "commit")} on ${branch.parent}`,
    stackState(branch, paint),
  ]),
  block(Model.Restacked, (result, paint) =>
    joined(
      "\n",
      integration(result, paint),
      !!result.branches?.length && inline(`Moved ${result.branches.map(({ name }) => name).join(", ")}.`),
      result.merged.length > 0 && inline(`Left out ${result.merged.join(", ")}, whose work has merged.`),
    ),
  ),
]
