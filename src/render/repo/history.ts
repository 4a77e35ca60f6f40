// What rewrites, merges and their conflicts come to.
import { Applied } from "../../operations/repo/patch.js"
import * as Model from "../../repo/model.js"
import { count, indent, inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { headLine, movedLine } from "./branches.js"

const rewrite = ({ rewritten, branches, ...moved }: Model.Rewrite, paint: Paint): string => {
  const commits = new Set(rewritten.map(({ from }) => from)).size
  if (commits === 0) return "No commit changed."
  const others = branches.filter(({ name }) => name !== moved.branch).map(({ name }) => inline(name))
  return joined(
    "\n",
    `Rewrote ${count(commits, "commit")}.  ${movedLine(moved, paint)}`,
    others.length > 0 && `Also moved: ${others.join(", ")}`,
  )
}

/** The changed lines are numbered, since `ID:2-4` picks among them. */
const hunk = ({ id, path, patch }: Model.Hunk, paint: Paint): string => {
  let number = 0
  const lines = patch
    .replace(/\n$/, "")
    .split("\n")
    .map((line) =>
      /^[-+]/.test(line)
        ? `${String(++number).padStart(4)} ${paint(line[0] === "+" ? "green" : "red", line)}`
        : `     ${line}`,
    )
  return [`${paint("yellow", id)}  ${paint("bold", inline(path))}`, ...lines].join("\n")
}

export const historyViews: ReadonlyArray<View> = [
  block(Model.Hunk, hunk),
  block(Model.Absorbed, ({ absorbed, left, ...result }, paint) => {
    const rows = [
      ...absorbed.map(({ hunk, path, into, subject }) => [
        hunk,
        path,
        `into ${paint("yellow", shortId(into))} ${subject}`,
      ]),
      ...left.map(({ hunk, path, reason }) => [hunk, path, `stays: ${reason}`]),
    ]
    return joined("\n", rewrite(result, paint), indent(table(rows)))
  }),
  block(Model.Rewrite, rewrite),
  block(Model.Restored, ({ paths }) =>
    joined("\n", `Restored ${count(paths.length, "file")}.`, indent(paths.map(inline).join("\n"))),
  ),
  block(Applied, ({ paths, dryRun }) =>
    joined(
      "\n",
      `${dryRun ? "The patch fits" : "Patched"} ${count(paths.length, "file")}.`,
      indent(paths.map(inline).join("\n")),
    ),
  ),
  block(Model.Committed, ({ id, branch, paths }, paint) =>
    joined("  ", headLine({ branch, head: id }, paint), `committed ${count(paths.length, "file")}`),
  ),
]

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
  block(Model.ConflictedFile, (file, paint) =>
    joined("\n", table([conflictRow(file, paint)]), ...file.regions.map((each) => region(each, paint))),
  ),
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
